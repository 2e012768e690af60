//! Recordings in folders, where a subfolder's name is the class of all that it holds.

use std::path::{Path, PathBuf};

use groundsense_data::{Entry, Error, Notice, Result};
use groundsense_formats::manifest;
use groundsense_formats::recording::RecordingReader;
use walkdir::WalkDir;

use super::companions;
use crate::Observer;

const TEXT: [&str; 3] = ["txt", "log", "dat"];

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Text files are also notes and label files, so they count only where they have a recording's header.
fn is_recording(path: &Path) -> bool {
    (has_extension(path, &["csv", "tsv"]) && !matches!(manifest::read(path), Ok(Some(_))))
        || (has_extension(path, &TEXT) && RecordingReader::open(path).is_ok())
}

fn name_of(folder: &Path) -> Option<String> {
    Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
}

fn has_own_labels(path: &Path) -> bool {
    RecordingReader::open(path).is_ok_and(|mut reader| reader.select_label())
        || (!has_extension(path, &["txt"]) && path.with_extension("txt").is_file())
}

/// Says what is not read: each subfolder that is no class after all, and how many other files there are.
fn note_the_rest(root: &Path, subfolders: &[PathBuf], paths: &[PathBuf], others: &[PathBuf], observer: &dyn Observer) {
    let why = |path: &PathBuf| has_extension(path, &TEXT).then(|| RecordingReader::open(path).err())?;
    for folder in subfolders.iter().filter(|folder| !paths.iter().any(|path| path.starts_with(folder))) {
        let first = others.iter().filter(|path| path.starts_with(folder)).find_map(why);
        let cause = first.map_or(String::new(), |why| format!(" ({why})"));
        observer.notice(Notice::Note(Error::in_file(
            folder.display(),
            format!("holds no recordings, so it is no class{cause}"),
        )));
    }
    if let Some(first) = others.first() {
        let cause =
            format!("files that are not recordings were left out: {}, such as {}", others.len(), first.display());
        observer.notice(Notice::Note(Error::in_file(root.display(), cause)));
    }
}

/// The recordings below `root`. Where it `is_one_of_several`, it may itself be the folder of a class.
pub fn list(root: &Path, is_one_of_several: bool, observer: &dyn Observer) -> Result<Vec<Entry>> {
    let is_shown =
        |found: &walkdir::DirEntry| found.depth() == 0 || !found.file_name().as_encoded_bytes().starts_with(b".");
    let (mut paths, mut others, mut subfolders) = (Vec::new(), Vec::new(), Vec::new());
    for found in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        match found {
            Ok(found) if found.file_type().is_dir() && found.depth() == 1 => subfolders.push(found.into_path()),
            Ok(found) if !found.file_type().is_file() => {}
            Ok(found) if is_recording(found.path()) => paths.push(found.into_path()),
            Ok(found) => others.push(found.into_path()),
            Err(error) => observer.notice(Notice::Damage(Error::in_file(root.display(), error))),
        }
    }
    note_the_rest(root, &subfolders, &paths, &others, observer);
    let mut entries = companions::join(paths.iter().map(|path| Entry::whole(path)).collect());
    for entry in &mut entries {
        let folders = entry.path.strip_prefix(root).ok().and_then(Path::parent);
        entry.spans[0].label = match folders.and_then(|folders| folders.iter().next()) {
            Some(class) => Some(class.to_string_lossy().into_owned()),
            None => name_of(root).filter(|_| is_one_of_several && !has_own_labels(&entry.path)),
        };
    }
    if entries.is_empty() {
        Err(Error::in_file(root.display(), "the folder holds no CSV recordings"))
    } else {
        Ok(entries)
    }
}
