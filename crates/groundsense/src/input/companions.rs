//! Tells which files belong to one run by their names, as `pro_07.csv` does with `imu_07.csv`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use groundsense_data::{Channel, Entry, Reading, Sensor};
use groundsense_formats::export::Export;
use groundsense_formats::recording::RecordingReader;
use groundsense_formats::{bag, container};

/// What the files of one run share: their folder, and their names from the first separator on.
fn run_of(path: &Path) -> (PathBuf, String) {
    let unpacked = container::unpacked(path);
    let stem = unpacked.file_stem().unwrap_or_default().to_string_lossy();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    (folder.into(), stem.split_once(['_', '-']).map_or("", |(_, run)| run).into())
}

/// The file's channels; `None` if it is not a recording, or is a bag, which holds its own companions.
fn channels(path: &Path, reading: &Reading) -> Option<Vec<Channel>> {
    let reader = (path.is_file() && !bag::is_bag(path)).then(|| RecordingReader::open(path, reading).ok())??;
    Some(reader.channels().cloned().collect())
}

fn imu_axes(channels: &[Channel]) -> Vec<String> {
    channels.iter().filter(|channel| channel.sensor < Sensor::Unknown).map(|own| own.name.clone()).collect()
}

/// Joins the entries of each run into one, that of the accelerometer. Files that have an axis in common,
/// or that all have none, are runs of their own.
pub fn join(entries: Vec<Entry>, reading: &Reading) -> Vec<Entry> {
    let mut runs: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    entries.iter().enumerate().for_each(|(at, entry)| runs.entry(run_of(&entry.path)).or_default().push(at));
    let mut entries: Vec<Option<Entry>> = entries.into_iter().map(Some).collect();
    for members in runs.into_values().filter(|members| members.len() > 1) {
        let with_axes = |at: usize| Some((at, imu_axes(&channels(&entries[at].as_ref()?.path, reading)?)));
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

/// The recordings among `paths` that can only be parts of one run. Where two have an IMU's axis in common, or else
/// all their channels, as `acc1.csv` and `acc2.csv` have, nothing tells which goes with which.
fn unmistakable(paths: &[PathBuf], folder: &Path, reading: &Reading) -> Vec<PathBuf> {
    let marks = |path: &PathBuf| {
        let all = channels(path, reading)?;
        let axes = Some(imu_axes(&all)).filter(|axes| !axes.is_empty());
        Some(axes.unwrap_or_else(|| vec![all.into_iter().map(|own| own.name + ",").collect()]))
    };
    let mut marked: Vec<_> = paths.iter().filter_map(|path| Some((path, marks(path)?))).collect();
    let mut counts = HashMap::new();
    marked.iter().flat_map(|own| &own.1).for_each(|mark| *counts.entry(mark.clone()).or_insert(0) += 1);
    // A phone's export has several accelerometers, and knows which is the one.
    let export = counts.values().any(|&count| count > 1).then(|| Export::at(folder, reading)).flatten();
    let chosen = export.map_or(Vec::new(), |own| [vec![own.accelerometer], own.companions].concat());
    marked.retain(|(path, marks)| chosen.contains(path) || marks.iter().all(|mark| counts[mark] == 1));
    marked.into_iter().map(|own| own.0.clone()).collect()
}

/// The files whose names make them one run's, and those of them that are [`unmistakable`].
type Namesakes = (Vec<PathBuf>, Option<Vec<PathBuf>>);

/// Finds the companions that nobody named. Each folder is listed once, and each file opened once.
#[derive(Debug, Default)]
pub struct Finder(Mutex<HashMap<PathBuf, HashMap<String, Namesakes>>>);

impl Finder {
    /// The other recordings of the same run beside `path`.
    pub fn beside(&self, path: &Path, reading: &Reading) -> Vec<PathBuf> {
        if !path.is_file() || bag::is_bag(path) {
            return Vec::new();
        }
        let list = |folder: &PathBuf| {
            let mut runs: HashMap<_, Namesakes> = HashMap::new();
            for path in folder.read_dir().into_iter().flatten().flatten().map(|found| found.path()) {
                runs.entry(run_of(&path).1).or_default().0.push(path);
            }
            runs
        };
        let ((folder, run), mut folders) = (run_of(path), self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let (all, parts) = folders.entry(folder.clone()).or_insert_with_key(list).entry(run).or_default();
        let parts = parts.get_or_insert_with(|| unmistakable(all, &folder, reading)).iter().cloned();
        let (own, mut others): (Vec<_>, Vec<_>) = parts.partition(|part| part.file_name() == path.file_name());
        others.sort();
        if own.is_empty() { Vec::new() } else { others }
    }
}
