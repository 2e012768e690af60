//! Recordings in folders, where a subfolder's name is the class of all that it holds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use groundsense_data::{Entry, Error, Notice, Reading, Result};
use groundsense_formats::container::{TABLE_EXTENSIONS, TEXT_EXTENSIONS, holds_none, is_named};
use groundsense_formats::export::Export;
use groundsense_formats::recording::RecordingReader;
use groundsense_formats::{audacity, bag, manifest, sound};
use walkdir::WalkDir;

use super::{bags, companions};
use crate::Observer;

/// What a job reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Motion,
    Sound,
}

impl Medium {
    /// Joins the streams that belong together, which sounds do not have.
    pub fn join(self, entries: Vec<Entry>, reading: &Reading) -> Vec<Entry> {
        if self == Self::Motion { companions::join(bags::join(entries), reading) } else { entries }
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

/// Text files, workbooks and zips are also notes and label files, so they count only where they hold a recording.
fn is_recording(path: &Path, reading: &Reading) -> bool {
    let open = |path: &Path| RecordingReader::open(path, reading);
    let is_table = is_named(path, TABLE_EXTENSIONS) || has_extension(path, &["zip"]);
    bag::is_bag(path)
        || (is_table && !holds_none(path, open) && !matches!(manifest::read(path), Ok(Some(_))))
        || (is_named(path, TEXT_EXTENSIONS) && open(path).is_ok())
}

fn name_of(folder: &Path) -> Option<String> {
    Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
}

fn has_own_labels(path: &Path, reading: &Reading) -> bool {
    (!sound::is_sound(path) && RecordingReader::open(path, reading).is_ok_and(|mut reader| reader.select_label()))
        || audacity::beside(path).is_some()
        || Export::at(path, reading).is_some_and(|export| export.annotations().is_ok_and(|notes| !notes.is_empty()))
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
    let why = |path: &PathBuf| {
        [TEXT_EXTENSIONS, TABLE_EXTENSIONS]
            .iter()
            .any(|own| is_named(path, own))
            .then(|| RecordingReader::open(path, reading).err())?
    };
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
    // Excel marks an open workbook with a file whose name begins with `~$`.
    let is_shown = |found: &walkdir::DirEntry| {
        found.depth() == 0 || !matches!(found.file_name().as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..])
    };
    let (mut paths, mut others, mut subfolders) = (Vec::new(), Vec::new(), Vec::new());
    let mut walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown);
    let is_export =
        |path: &Path| medium == Medium::Motion && (bag::is_rosbag2_folder(path) || Export::at(path, reading).is_some());
    while let Some(found) = walk.next() {
        match found {
            Ok(found) if found.file_type().is_dir() && is_export(found.path()) => {
                paths.push(found.into_path());
                walk.skip_current_dir();
            }
            Ok(found) if found.file_type().is_dir() && found.depth() == 1 => subfolders.push(found.into_path()),
            Ok(found) if !found.file_type().is_file() => {}
            Ok(found) if medium.is_in(found.path(), reading) => paths.push(found.into_path()),
            Ok(found) => others.push(found.into_path()),
            Err(error) => observer.notice(Notice::Damage(Error::in_file(root.display(), error))),
        }
    }
    if medium == Medium::Sound {
        paths.sort_by_cached_key(|path| natural_order(path));
    }
    // With a rate, the rows of a label file would pass for samples.
    let is_labels =
        |path: &PathBuf| RecordingReader::open(path, &Reading::default()).is_err() && audacity::read(path).is_ok();
    let label_files: HashSet<_> = paths.iter().filter_map(|path| audacity::beside(path)).collect();
    others.retain(|other| !label_files.contains(other));
    paths.retain(|path| !label_files.contains(path) || !is_labels(path));
    note_the_rest(root, &subfolders, &paths, &others, reading, observer);
    let mut entries = medium.join(paths.iter().map(|path| Entry::whole(path)).collect(), reading);
    for entry in &mut entries {
        // An export's folder is its own class, unless it lies in the folder of one.
        let below = entry.path.strip_prefix(root).ok();
        let is_export = entry.path.is_dir() && !bag::is_rosbag2_folder(&entry.path);
        let folders = if is_export && !is_one_of_several { below } else { below.and_then(Path::parent) };
        entry.spans[0].label = match folders.and_then(|folders| folders.iter().next()) {
            Some(class) => Some(class.to_string_lossy().into_owned()),
            None => name_of(root).filter(|_| is_one_of_several && !has_own_labels(&entry.path, reading)),
        };
    }
    if entries.is_empty() {
        let wanted = if medium == Medium::Motion { "recordings" } else { "sound files" };
        Err(Error::in_file(root.display(), format!("the folder holds no {wanted}")))
    } else {
        Ok(entries)
    }
}
