//! Recordings in folders, where a subfolder's name is the class of all that it holds.

use std::path::{Path, PathBuf};

use groundsense_data::{Entry, Error, Notice, Reading, Result};
use groundsense_formats::recording::RecordingReader;
use groundsense_formats::{manifest, sound};
use walkdir::WalkDir;

use super::companions;
use crate::Observer;

const TEXT: [&str; 3] = ["txt", "log", "dat"];

/// What a job reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Motion,
    Sound,
}

impl Medium {
    /// Joins the streams that belong together, which sounds do not have.
    pub fn join(self, entries: Vec<Entry>, reading: &Reading) -> Vec<Entry> {
        if self == Self::Motion { companions::join(entries, reading) } else { entries }
    }

    fn is_in(self, path: &Path, reading: &Reading) -> bool {
        match self {
            Self::Motion => is_recording(path, reading),
            Self::Sound => has_extension(path, sound::EXTENSIONS) || has_extension(path, &["raw", "pcm"]),
        }
    }
}

/// Sorts `part2` before `part10`, since a recorder's files are counted in order.
pub(crate) fn natural_order(path: &Path) -> Vec<u8> {
    let runs = path.as_os_str().as_encoded_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let zeros = |run: &[u8]| vec![b'0'; if run[0].is_ascii_digit() { 20_usize.saturating_sub(run.len()) } else { 0 }];
    runs.flat_map(|run| zeros(run).into_iter().chain(run.iter().copied())).collect()
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Text files are also notes and label files, so they count only where they have a recording's header.
fn is_recording(path: &Path, reading: &Reading) -> bool {
    (has_extension(path, &["csv", "tsv"]) && !matches!(manifest::read(path), Ok(Some(_))))
        || (has_extension(path, &TEXT) && RecordingReader::open(path, reading).is_ok())
}

fn name_of(folder: &Path) -> Option<String> {
    Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
}

fn has_own_labels(path: &Path, reading: &Reading) -> bool {
    (!sound::is_sound(path) && RecordingReader::open(path, reading).is_ok_and(|mut reader| reader.select_label()))
        || (!has_extension(path, &["txt"]) && path.with_extension("txt").is_file())
}

/// Says what is not read: each subfolder that is no class after all, and how many other files there are.
fn note_the_rest(
    root: &Path,
    subfolders: &[PathBuf],
    paths: &[PathBuf],
    others: &[PathBuf],
    reading: &Reading,
    observer: &dyn Observer,
) {
    let why = |path: &PathBuf| has_extension(path, &TEXT).then(|| RecordingReader::open(path, reading).err())?;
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
pub fn list(
    root: &Path,
    medium: Medium,
    is_one_of_several: bool,
    reading: &Reading,
    observer: &dyn Observer,
) -> Result<Vec<Entry>> {
    let is_shown =
        |found: &walkdir::DirEntry| found.depth() == 0 || !found.file_name().as_encoded_bytes().starts_with(b".");
    let (mut paths, mut others, mut subfolders) = (Vec::new(), Vec::new(), Vec::new());
    for found in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        match found {
            Ok(found) if found.file_type().is_dir() && found.depth() == 1 => subfolders.push(found.into_path()),
            Ok(found) if !found.file_type().is_file() => {}
            Ok(found) if medium.is_in(found.path(), reading) => paths.push(found.into_path()),
            Ok(found) => others.push(found.into_path()),
            Err(error) => observer.notice(Notice::Damage(Error::in_file(root.display(), error))),
        }
    }
    if medium == Medium::Sound {
        paths.sort_by_cached_key(|path| natural_order(path));
        let label_files: std::collections::HashSet<_> = paths.iter().map(|path| path.with_extension("txt")).collect();
        others.retain(|other| !label_files.contains(other));
    }
    note_the_rest(root, &subfolders, &paths, &others, reading, observer);
    let mut entries = medium.join(paths.iter().map(|path| Entry::whole(path)).collect(), reading);
    for entry in &mut entries {
        let folders = entry.path.strip_prefix(root).ok().and_then(Path::parent);
        entry.spans[0].label = match folders.and_then(|folders| folders.iter().next()) {
            Some(class) => Some(class.to_string_lossy().into_owned()),
            None => name_of(root).filter(|_| is_one_of_several && !has_own_labels(&entry.path, reading)),
        };
    }
    if entries.is_empty() {
        let wanted = if medium == Medium::Motion { "CSV recordings" } else { "sound files" };
        Err(Error::in_file(root.display(), format!("the folder holds no {wanted}")))
    } else {
        Ok(entries)
    }
}
