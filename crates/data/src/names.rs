//! What two spellings of one name have in common.

use unicode_normalization::UnicodeNormalization;

/// Of a column's name: its letters and digits, in lower case.
pub fn key(name: &str) -> String {
    name.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Of a class or group: all but its letter case, spacing, Unicode form and a closing full stop.
pub fn label_key(label: &str) -> String {
    let plain: String = label.nfkc().flat_map(char::to_lowercase).collect();
    plain.trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ")
}
