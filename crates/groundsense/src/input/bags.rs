//! Bags among a job's files.

use std::collections::HashSet;
use std::path::PathBuf;

use groundsense_data::Entry;
use groundsense_formats::bag;

/// These entries, with the files of each split bag as one.
pub fn join(entries: Vec<Entry>) -> Vec<Entry> {
    let mut left = entries.into_iter();
    let paths: Vec<PathBuf> = left.clone().map(|entry| entry.path).collect();
    let given: HashSet<_> = paths.iter().cloned().collect();
    let entry = |path: PathBuf| {
        let own = given.contains(&path).then(|| left.find(|entry| entry.path == path));
        own.flatten().unwrap_or_else(|| Entry::whole(&path))
    };
    bag::recordings(paths).into_iter().map(entry).collect()
}
