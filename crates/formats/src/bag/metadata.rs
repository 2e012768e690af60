//! The files that a bag has, against those that it should have.
//!
//! Each file describes itself, so `metadata.yaml` only serves to tell what is missing.

use std::path::{Path, PathBuf};

use groundsense_data::{Error, Notice, Result};

use super::paths::{METADATA, Name, file_name, files, is_bag};

pub struct Listing {
    pub files: Vec<PathBuf>,
    /// The number of messages that were recorded.
    pub promised: Option<u64>,
    pub notices: Vec<Notice>,
}

/// The files and the count of messages that `metadata.yaml` gives.
fn parse(text: &str) -> Option<(Vec<String>, u64)> {
    let (above, below) = text.split_once("relative_file_paths:")?;
    let mut lines = below.lines().map(str::trim);
    let inline = lines.next()?.trim_matches(['[', ']']).split(',');
    let items = inline.chain(lines.map_while(|line| line.strip_prefix("- ")));
    let names =
        items.map(|item| file_name(Path::new(item.trim().trim_matches(['"', '\''])))).filter(|name| !name.is_empty());
    // Files and topics have counts too, further in.
    let indent = above.rsplit('\n').next()?;
    let count = text.lines().find_map(|line| line.strip_prefix(indent)?.strip_prefix("message_count:"))?;
    Some((names.collect(), count.trim().parse().ok()?))
}

pub fn listing(path: &Path) -> Result<Listing> {
    let said = |cause: String| Error::in_file(path.display(), cause);
    let (mut files, mut promised, mut notices) = (files(path), None, Vec::new());
    if files.is_empty() && !path.exists() {
        return Err(said("there is no such file".into()));
    }
    if path.is_dir() && !files.is_empty() && !is_bag(path) {
        return Err(said("holds more than one bag, or other files too; name the bag".into()));
    }
    let packed = |file: &Path| file_name(file).trim_end_matches(".zstd").to_owned();
    if path.is_dir() && files.iter().filter_map(|file| Name::of(file)).any(|name| name.kind != ".bag") {
        match std::fs::read_to_string(path.join(METADATA)).ok().as_deref().and_then(parse) {
            Some((listed, count)) => {
                promised = Some(count);
                let find = |name: &String| {
                    let unpacked = || files.iter().find(|file| packed(file) == packed(Path::new(name)));
                    files.iter().find(|file| file_name(file) == *name).or_else(unpacked).cloned()
                };
                let found: Vec<PathBuf> = listed.iter().filter_map(find).collect();
                // If none is found, they were renamed, and the count tells whether all are there.
                if !found.is_empty() {
                    let missing = listed.iter().filter(|name| find(name).is_none());
                    notices.extend(missing.map(|name| Notice::Damage(said(format!("its file {name} is missing")))));
                    let strays = files.iter().filter(|file| found.iter().all(|found| packed(found) != packed(file)));
                    let left_out = |file: &PathBuf| format!("{} is not in {METADATA}, and is left out", file_name(file));
                    notices.extend(strays.map(|file| Notice::Note(said(left_out(file)))));
                    return Ok(Listing { files: found, promised, notices });
                }
            }
            None => notices.push(Notice::Damage(said(format!(
                "{METADATA} is missing or unreadable, as after a power loss; whatever the recorder had not yet written is lost"
            )))),
        }
    }
    files.dedup_by_key(|file| packed(file));
    let numbers: Vec<u64> = files.iter().filter_map(|file| Name::of(file)?.number).collect();
    for pair in numbers.windows(2).filter(|pair| pair[1] - pair[0] > 1) {
        notices
            .push(Notice::Damage(said(format!("the files between numbers {} and {} are missing", pair[0], pair[1]))));
    }
    Ok(Listing { files, promised, notices })
}
