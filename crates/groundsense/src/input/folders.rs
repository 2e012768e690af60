//! Recordings in folders, where a subfolder's name is the class of all that it holds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use groundsense_data::{Entry, Error, Notice, Result, Sensor, Span};
use groundsense_formats::manifest;
use groundsense_formats::recording::RecordingReader;
use walkdir::WalkDir;

use crate::Observer;

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Text files are also notes and label files, so they count only where they have a recording's header.
fn is_recording(path: &Path) -> bool {
    (has_extension(path, &["csv", "tsv"]) && !matches!(manifest::read(path), Ok(Some(_))))
        || (has_extension(path, &["txt", "log", "dat"]) && RecordingReader::open(path).is_ok())
}

/// What the files of one run share: their folder, and their names from the first separator on.
fn run_of(path: &Path) -> Option<(&Path, &str)> {
    let stem = path.file_stem()?.to_str()?;
    Some((path.parent()?, stem.split_once(['_', '-']).map_or("", |(_, run)| run)))
}

/// The file's IMU axes; `None` if it cannot be read.
fn imu_axes(path: &Path) -> Option<Vec<String>> {
    let reader = RecordingReader::open(path).ok()?;
    Some(
        reader
            .channels()
            .filter(|channel| channel.sensor < Sensor::Unknown)
            .map(|channel| channel.name.clone())
            .collect(),
    )
}

/// The recordings that go with `path` by their names, as `pro_07.csv` does with `imu_07.csv`.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let beside = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter().flatten();
    let paths: Vec<PathBuf> = beside.map(|found| found.into_path()).collect();
    let is_companion = |other: &&PathBuf| {
        run_of(other).zip(run_of(path)).is_some_and(|(other, own)| other.1 == own.1)
            && is_recording(other)
            && imu_axes(other).is_some_and(|axes| axes.is_empty())
    };
    paths.iter().filter(is_companion).cloned().collect()
}

pub fn list(root: &Path, observer: &dyn Observer) -> Result<Vec<Entry>> {
    let is_shown =
        |found: &walkdir::DirEntry| found.depth() == 0 || !found.file_name().as_encoded_bytes().starts_with(b".");
    let (mut paths, mut others) = (Vec::new(), Vec::new());
    for found in WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        match found {
            Ok(found) if !found.file_type().is_file() => {}
            Ok(found) if is_recording(found.path()) => paths.push(found.into_path()),
            Ok(found) => others.push(found.into_path()),
            Err(error) => observer.notice(Notice::Damage(Error::in_file(root.display(), error))),
        }
    }
    if let Some(first) = others.first() {
        let cause = format!("left out {} files that are not recordings, such as {}", others.len(), first.display());
        observer.notice(Notice::Note(Error::in_file(root.display(), cause)));
    }

    let mut runs: BTreeMap<_, Vec<&PathBuf>> = BTreeMap::new();
    paths.iter().for_each(|path| runs.entry(run_of(path)).or_default().push(path));
    let mut entries = Vec::new();
    for files in runs.into_values() {
        let (slow, main): (Vec<_>, Vec<_>) =
            files.iter().partition(|path| files.len() > 1 && imu_axes(path).is_some_and(|axes| axes.is_empty()));
        let (main, with) = if main.len() == 1 { (main, slow) } else { (files, Vec::new()) };
        for path in main {
            let below = path.strip_prefix(root).unwrap_or(path);
            let class = below.parent().and_then(|folders| folders.iter().next());
            let spans =
                vec![Span { label: class.map(|class| class.to_string_lossy().into_owned()), ..Span::default() }];
            let with = with.iter().map(|&path: &&PathBuf| path.clone()).collect();
            entries.push(Entry { name: path.display().to_string(), path: path.clone(), with, spans });
        }
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    if entries.is_empty() {
        Err(Error::in_file(root.display(), "the folder holds no CSV recordings"))
    } else {
        Ok(entries)
    }
}
