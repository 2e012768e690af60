//! Which paths are bags, and which files make up each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::container::{self, Part};

pub(super) const METADATA: &str = "metadata.yaml";
const KINDS: [&str; 3] = [".bag", ".mcap", ".db3"];
/// What SQLite keeps beside a database.
const SIDE_FILES: [&str; 3] = [".db3-wal", ".db3-shm", ".db3-journal"];
/// The most that lies between two files of one recording, in nanoseconds.
const SEAM: u64 = 5_000_000_000;

/// The parts of a name such as `drive_3.bag.active`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name {
    stem: String,
    pub kind: &'static str,
    pub number: Option<u64>,
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Name {
    pub fn of(path: &Path) -> Option<Self> {
        let name = file_name(path);
        let name = name.trim_end_matches(".active").trim_end_matches(".zstd");
        let kind = KINDS.into_iter().find(|kind| name.to_ascii_lowercase().ends_with(kind))?;
        let whole = &name[..name.len() - kind.len()];
        let numbered = whole.rsplit_once('_').and_then(|(stem, number)| Some((stem, Some(number.parse().ok()?))));
        let (stem, number) = numbered.unwrap_or((whole, None));
        // With --split and no -O, ROS 1 puts the time at which each file began before its number.
        let is_time =
            |end: &&str| end.bytes().map(|c| if c.is_ascii_digit() { b'0' } else { c }).eq(*b"0000-00-00-00-00-00");
        let time = stem.get(stem.len().saturating_sub(19)..).filter(is_time).filter(|_| number.is_some());
        let stem = time.map_or_else(|| stem.to_owned(), |time| format!("{}*", &stem[..stem.len() - time.len()]));
        Some(Self { stem, kind, number })
    }

    /// The name of all files of its split bag.
    fn series(&self) -> Option<String> {
        self.number.map(|_| format!("{}_*{}", self.stem, self.kind))
    }
}

/// What a folder holds, but for hidden files and SQLite's own.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listed = folder.join(".").read_dir().into_iter().flatten().flatten();
    let is_shown = |name: &String| !name.starts_with('.') && !SIDE_FILES.iter().any(|side| name.ends_with(side));
    listed.map(|entry| folder.join(entry.file_name())).filter(|path| is_shown(&file_name(path))).collect()
}

/// The files of bags in a folder, in order. Of a compressed file and its unpacked copy, the copy comes first.
fn bag_files(folder: &Path) -> Vec<(Name, PathBuf)> {
    let files = entries(folder).into_iter().filter(|path| path.is_file());
    let mut named: Vec<_> = files.filter_map(|path| Some((Name::of(&path)?, path))).collect();
    named.sort_by(|(a, a_path), (b, b_path)| (a.number, a_path).cmp(&(b.number, b_path)));
    named
}

/// The files that hold the bag at `path`, in order.
pub fn files(path: &Path) -> Vec<PathBuf> {
    let wanted = file_name(path);
    let named = if path.is_dir() {
        bag_files(path)
    } else if path.exists() {
        return vec![path.into()];
    } else if wanted.contains('*') {
        let mut beside = bag_files(path.parent().unwrap_or(path));
        beside.retain(|(name, _)| name.series().as_ref() == Some(&wanted));
        beside
    } else {
        Vec::new()
    };
    named.into_iter().map(|(_, path)| path).collect()
}

/// Whether `path` is a bag: a file that begins or is named as one, a rosbag2 folder, a folder with one bag and
/// nothing else, or a split bag named as in `drive_*.bag`.
pub fn is_bag(path: &Path) -> bool {
    if path.is_file() {
        Name::of(path).is_some() || container::begins_as_a_bag(path)
    } else if path.is_dir() {
        let is_one_bag = || {
            let all = entries(path);
            all.iter().all(|file| file.is_file() && Name::of(file).is_some()) && recordings(all).len() == 1
        };
        is_rosbag2_folder(path) || is_one_bag()
    } else {
        !path.exists() && !files(path).is_empty()
    }
}

/// Whether a bag would lose by this file's being overwritten.
pub fn is_part_of_a_bag(file: &Path) -> bool {
    let name = file_name(file);
    let is_bags = match Name::of(file) {
        // Other databases have this ending too.
        Some(_) if name.ends_with(".db3") => file.is_file() && Part::open(file, &mut Vec::new()).is_ok(),
        Some(_) => true,
        None if name == METADATA => is_rosbag2_folder(&file.with_file_name(".")),
        None => name.ends_with(".db3-wal") || (file.is_file() && container::begins_as_a_bag(file)),
    };
    file.is_file() && is_bags
}

/// Whether rosbag2 made this folder: it has `metadata.yaml`, or its files are named after it and numbered from 0.
pub fn is_rosbag2_folder(path: &Path) -> bool {
    let named = bag_files(path);
    let Some((first, _)) = named.first() else { return false };
    let folder = file_name(&path.canonicalize().unwrap_or_default());
    let is_its_own = |(name, _): &(Name, PathBuf)| name.kind != ".bag" && name.stem == folder;
    (path.join(METADATA).is_file() && first.kind != ".bag")
        || (first.number == Some(0) && named.iter().all(is_its_own) && is_one_recording(&files(path)))
}

/// Parts a path into its bag and the topic below it, if any: `drive.bag/imu/data` into `drive.bag` and `/imu/data`.
/// `None` if it leads into no bag.
pub fn split(path: &Path) -> Option<(PathBuf, Option<String>)> {
    let bag = path.ancestors().find(|above| above.exists() || !files(above).is_empty())?;
    let below = path.strip_prefix(bag).ok()?.iter().map(|word| format!("/{}", word.to_string_lossy()));
    let topic = Some(below.collect::<String>()).filter(|topic| !topic.is_empty());
    // No topic has a dot in its name, so this is a file that is not there.
    let is_a_file = bag.is_dir() && topic.as_ref().is_some_and(|topic| topic.contains('.'));
    (!is_a_file && is_bag(bag)).then(|| (bag.into(), topic))
}

/// The path of a topic below its bag.
pub fn join(bag: &Path, topic: &str) -> PathBuf {
    bag.join(topic.trim_start_matches('/'))
}

/// Whether each of these files begins where the one numbered before it ends. People number their drives in the same
/// way as a recorder numbers its files.
fn is_one_recording(files: &[PathBuf]) -> bool {
    let numbers: Vec<u64> = files.iter().filter_map(|file| Name::of(file)?.number).collect();
    let span = |file: &PathBuf| Part::open(file, &mut Vec::new()).ok()?.span();
    let mut seams = (1..numbers.len()).filter(|&next| numbers[next] - numbers[next - 1] <= 1).peekable();
    let continues = |next: usize| match (span(&files[next - 1]), span(&files[next])) {
        (Some(before), Some(after)) if numbers[next] > numbers[next - 1] => {
            after.1 > before.1 && after.0 <= before.1.saturating_add(SEAM)
        }
        _ => true,
    };
    files.len() == 1 || (seams.peek().is_some() && seams.all(continues))
}

/// These paths, with all the files of each split bag given as one path, such as `drive_*.bag`.
pub fn recordings(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let series = |path: &PathBuf| Some(path.with_file_name(Name::of(path).filter(|_| path.is_file())?.series()?));
    let mut counts: BTreeMap<PathBuf, usize> = BTreeMap::new();
    paths.iter().filter_map(series).for_each(|series| *counts.entry(series).or_default() += 1);
    counts.retain(|series, &mut count| {
        let all = files(series);
        count > 1 && count == all.len() && is_one_recording(&all)
    });
    let once = |path: PathBuf| match series(&path).and_then(|series| Some((counts.get_mut(&series)?, series))) {
        Some((count, series)) => (std::mem::take(count) > 0).then_some(series),
        None => Some(path),
    };
    paths.into_iter().filter_map(once).collect()
}
