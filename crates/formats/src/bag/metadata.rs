//! The files that a bag has, against those that it should have.
//!
//! Each file describes itself, so `metadata.yaml` only serves to tell what is missing.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Notice, Result};
use yaml_rust2::parser::{Event, Parser};

use super::paths::{METADATA, Name, file_name, files, is_bag};

const LONGEST: u64 = 64 << 20;

pub struct Listing {
    pub files: Vec<PathBuf>,
    /// The number of messages that were recorded.
    pub promised: Option<u64>,
    pub notices: Vec<Notice>,
}

/// The files and the count of messages that `metadata.yaml` gives. It is read as events, which expand no aliases.
fn read(path: &Path) -> Option<(Vec<String>, u64)> {
    let text = io::read_to_string(File::open(path).ok()?.take(LONGEST)).ok()?;
    let (mut parser, mut depth, mut key) = (Parser::new_from_str(&text), 0, String::new());
    let (mut names, mut count) = (Vec::new(), None);
    loop {
        match parser.next_token().ok()?.0 {
            Event::MappingStart(..) | Event::SequenceStart(..) => depth += 1,
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            // Files and topics have counts too, further in.
            Event::Scalar(word, ..) if depth == 2 => {
                count = if key == "message_count" { word.parse().ok() } else { count };
                key = word;
            }
            Event::Scalar(word, ..) if key == "relative_file_paths" => names.push(file_name(Path::new(&word))),
            Event::StreamEnd => return Some((names, count?)).filter(|(names, _)| !names.is_empty()),
            _ => {}
        }
    }
}

/// What a file is called, whether it is compressed or not.
fn plain_name(file: impl AsRef<Path>) -> String {
    file_name(file.as_ref()).trim_end_matches(".zstd").to_owned()
}

/// The `listed` ones of `files`, once each. `None` if there are none: they were renamed then, and the count of
/// messages tells whether all are there.
fn find(listed: &[String], files: &[PathBuf], folder: &Path, notices: &mut Vec<Notice>) -> Option<Vec<PathBuf>> {
    let said = |cause: String| Error::in_file(folder.display(), cause);
    let by_name: HashMap<_, _> = files.iter().map(|file| (file_name(file), file)).collect();
    let by_plain_name: HashMap<_, _> = files.iter().map(|file| (plain_name(file), file)).collect();
    let (mut seen, mut found, mut missing) = (HashSet::new(), Vec::new(), Vec::new());
    for name in listed.iter().filter(|name| seen.insert(plain_name(name))) {
        match by_name.get(name).or(by_plain_name.get(&plain_name(name))) {
            Some(&file) => found.push(file.clone()),
            None => missing.push(Notice::Damage(said(format!("its file {name} is missing")))),
        }
    }
    if found.is_empty() {
        return None;
    }
    let strays = files.iter().filter(|file| !seen.contains(&plain_name(file)));
    let left_out = |file: &PathBuf| format!("{} is not in {METADATA}, and is left out", file_name(file));
    notices.extend(missing.into_iter().chain(strays.map(|file| Notice::Note(said(left_out(file))))));
    Some(found)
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
    if path.is_dir() && files.iter().filter_map(|file| Name::of(file)).any(|name| name.kind != ".bag") {
        if let Some((listed, count)) = read(&path.join(METADATA)) {
            promised = Some(count);
            if let Some(files) = find(&listed, &files, path, &mut notices) {
                return Ok(Listing { files, promised, notices });
            }
        } else {
            let loss = "whatever the recorder had not yet written is lost";
            let cause = format!("{METADATA} is missing or unreadable, as after a power loss; {loss}");
            notices.push(Notice::Damage(said(cause)));
        }
    }
    files.dedup_by_key(|file| plain_name(file));
    let numbers: Vec<u64> = files.iter().filter_map(|file| Name::of(file)?.number).collect();
    let missing = |pair: &[u64]| format!("the files between numbers {} and {} are missing", pair[0], pair[1]);
    let gaps = numbers.windows(2).filter(|pair| pair[1] - pair[0] > 1);
    notices.extend(gaps.map(|pair| Notice::Damage(said(missing(pair)))));
    Ok(Listing { files, promised, notices })
}
