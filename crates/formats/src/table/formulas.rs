//! Text that a spreadsheet would run is written behind an apostrophe, which reading takes off again.

/// Apostrophes that a name has of its own count too, or it would lose one in reading.
fn needs_apostrophe(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
        && text.len() > 1
        && !text.parse().is_ok_and(f64::is_finite)
}

/// What goes before `text` in a cell.
pub fn prefix(text: &str) -> &'static str {
    if needs_apostrophe(text) { "'" } else { "" }
}

/// The text that `cell` stands for.
pub fn unprefixed(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_apostrophe(text)).unwrap_or(cell)
}
