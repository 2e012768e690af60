//! Tells which files belong to one run by their names, as `pro_07.csv` does with `imu_07.csv`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use groundsense_data::{Entry, Reading, Sensor};
use groundsense_formats::recording::RecordingReader;
use groundsense_formats::{bag, container};

/// What the files of one run share: their folder, and their names from the first separator on.
fn run_of(path: &Path) -> (PathBuf, String) {
    let unpacked = container::unpacked(path);
    let stem = unpacked.file_stem().unwrap_or_default().to_string_lossy();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    (folder.into(), stem.split_once(['_', '-']).map_or("", |(_, run)| run).into())
}

/// The file's IMU axes; `None` if it is not a recording, or is a bag, which holds its own companions.
fn imu_axes(path: &Path, reading: &Reading) -> Option<Vec<String>> {
    let reader = (path.is_file() && !bag::is_bag(path)).then(|| RecordingReader::open(path, reading).ok())??;
    Some(reader.channels().filter(|channel| channel.sensor < Sensor::Unknown).map(|own| own.name.clone()).collect())
}

/// Joins the entries of each run into one, that of the accelerometer. Files that have an axis in common,
/// or that all have none, are runs of their own.
pub fn join(entries: Vec<Entry>, reading: &Reading) -> Vec<Entry> {
    let mut runs: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    entries.iter().enumerate().for_each(|(at, entry)| runs.entry(run_of(&entry.path)).or_default().push(at));
    let mut entries: Vec<Option<Entry>> = entries.into_iter().map(Some).collect();
    for members in runs.into_values().filter(|members| members.len() > 1) {
        let with_axes = |at: usize| Some((at, imu_axes(&entries[at].as_ref()?.path, reading)?));
        let members: Vec<_> = members.into_iter().filter_map(with_axes).collect();
        let mut axes: Vec<_> = members.iter().flat_map(|(at, axes)| axes.iter().map(move |axis| (axis, *at))).collect();
        axes.sort();
        let Some(&(_, main)) = axes.first().filter(|_| axes.windows(2).all(|pair| pair[0].0 != pair[1].0)) else {
            continue;
        };
        let others = members.iter().filter(|(at, _)| *at != main);
        let with = others.filter_map(|(at, _)| Some(entries[*at].take()?.path)).collect();
        entries[main] = entries[main].take().map(|entry| Entry { with, with_is_guessed: true, ..entry });
    }
    entries.into_iter().flatten().collect()
}

/// Finds the companions that nobody named. Each folder is listed once.
#[derive(Debug, Default)]
pub struct Finder(Mutex<HashMap<PathBuf, HashMap<String, Vec<PathBuf>>>>);

impl Finder {
    /// The recordings of the same run beside `path`, which have none of its axes.
    pub fn beside(&self, path: &Path, reading: &Reading) -> Vec<PathBuf> {
        let ((folder, run), Some(own)) = (run_of(path), imu_axes(path, reading)) else { return Vec::new() };
        let list = |folder: &PathBuf| {
            let mut runs: HashMap<_, Vec<_>> = HashMap::new();
            for path in folder.read_dir().into_iter().flatten().flatten().map(|found| found.path()) {
                runs.entry(run_of(&path).1).or_default().push(path);
            }
            runs
        };
        let mut folders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut found = folders.entry(folder).or_insert_with_key(list).get(&run).cloned().unwrap_or_default();
        drop(folders);
        found.retain(|other| other.file_name() != path.file_name());
        found.retain(|other| imu_axes(other, reading).is_some_and(|axes| axes.iter().all(|axis| !own.contains(axis))));
        found.sort();
        found
    }
}
