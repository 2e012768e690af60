//! The readers take paths, so each input is put in files.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Writes the file of this name, or removes it, and gives its path.
pub fn put(name: impl AsRef<Path>, bytes: Option<&[u8]>) -> PathBuf {
    let path = FOLDER.path().join(name);
    match bytes {
        Some(bytes) => fs::write(&path, bytes).unwrap(),
        None => drop(fs::remove_file(&path)),
    }
    path
}

/// The pieces of an input that holds several files or messages, with `<cut>` between them.
#[allow(dead_code, reason = "some targets take one file")]
pub fn pieces(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(input);
    std::iter::from_fn(move || {
        let all = rest?;
        let end = all.windows(5).position(|window| window == b"<cut>");
        rest = end.map(|end| &all[end + 5..]);
        Some(&all[..end.unwrap_or(all.len())])
    })
}
