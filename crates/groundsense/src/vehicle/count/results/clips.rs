//! Writes each pass-by as a clip, with what a person needs to label it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use groundsense_core::sound::{RATE, Recipe};
use groundsense_data::{Error, Result};
use groundsense_formats::{audacity, sound};
use groundsense_learn::Random;
use groundsense_learn::likeness::group_by_likeness;
use rand::prelude::*;
use serde::{Deserialize, Serialize};

use super::columns::measure;
use super::label_files::LabelFiles;
use crate::rows::Cell;
use crate::vehicle::Event;
use crate::vehicle::count::Setup;
use crate::vehicle::naming::classifier;
use crate::vehicle::sounds::timeline::Timeline;

const PREFIX: &str = "pass-";
/// Clips of this many seconds of one recording are a group, so that held-out scores are of other traffic.
const GROUP_SECONDS: f64 = 1800.0;

/// Where clips go.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipOptions {
    /// New or empty.
    pub folder: PathBuf,
    /// The share that is set aside at random, unlabelled, to score a model on.
    pub audit: f64,
    /// Picks that share.
    pub seed: u64,
}

impl ClipOptions {
    /// The usual share for the audit.
    pub const AUDIT: f64 = 0.15;

    /// Into `folder`, with the usual audit.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), audit: Self::AUDIT, seed: 0 }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Written {
    name: String,
    seconds: f64,
    /// Without a model: the shape of its spectrum.
    likeness: Vec<f32>,
}

pub struct ClipFolder<'a> {
    options: &'a ClipOptions,
    needs_likeness: bool,
}

/// Whether `path` is named as our clips are: `pass-001-name-000012.345.wav`.
pub fn is_clip(path: &Path) -> bool {
    let middle = path.file_name().and_then(|name| name.to_str()?.strip_prefix(PREFIX)?.strip_suffix(".wav"));
    middle
        .and_then(|middle| middle.rsplit_once('-'))
        .is_some_and(|(_, time)| time.len() >= 10 && time.parse::<f64>().is_ok())
}

fn stem(timeline: &Timeline, recording: usize) -> String {
    let stem = timeline.recordings[recording].path.file_stem().unwrap_or_default().to_string_lossy();
    if stem == "-" { "stream".into() } else { stem.into() }
}

impl<'a> ClipFolder<'a> {
    /// Refuses a folder with anything but the clips of a run that was cut short, since it may hold somebody's labels.
    pub fn create(options: &'a ClipOptions, has_model: bool) -> Result<Self> {
        let in_folder = |cause: String| Error::in_file(options.folder.display(), cause);
        let listing = fs::create_dir_all(&options.folder).and_then(|()| fs::read_dir(&options.folder));
        let is_ours = |name: &str| name.starts_with('.') || is_clip(name.as_ref());
        let mut found = listing.map_err(|error| in_folder(error.to_string()))?.flatten();
        if let Some(other) = found.find(|found| !is_ours(&found.file_name().to_string_lossy())) {
            let name = other.file_name();
            return Err(in_folder(format!("already holds {}; give the clips a new or empty folder", name.display())));
        }
        Ok(Self { options, needs_likeness: !has_model })
    }

    pub fn write(&self, timeline: &Timeline, recording: usize, time: f64, mut clip: Vec<f32>) -> Result<Written> {
        let plain = stem(timeline, recording).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = format!("{PREFIX}{:03}-{plain:.40}-{time:010.3}.wav", recording + 1);
        let likeness = if self.needs_likeness {
            classifier::spectrum_shape(&clip, Recipe::bins_at(timeline.recordings[recording].info.rate))
        } else {
            Vec::new()
        };
        let peak = clip.iter().fold(1e-12, |peak: f32, sample| peak.max(sample.abs()));
        // 16 bits would not hold it otherwise.
        if !(0.01..=1.0).contains(&peak) {
            clip.iter_mut().for_each(|sample| *sample *= 0.5 / peak);
        }
        let path = self.options.folder.join(&name);
        // What a run that was cut short left here is replaced. If it is a link, its target is not.
        let _ = fs::remove_file(&path);
        let written = File::create_new(&path).and_then(|mut file| file.write_all(&sound::wav_bytes(&clip, RATE, 1)));
        written.inspect_err(|_| drop(fs::remove_file(&path))).map_err(|error| Error::in_file(path.display(), error))?;
        Ok(Written { name, seconds: clip.len() as f64 / f64::from(RATE), likeness })
    }

    /// Writes `manifest.csv`, `audit.csv`, a label file for each recording, and any triggers.
    pub fn finish(&self, setup: &Setup<'_>, clips: &[(usize, Event, Written)]) -> Result<()> {
        let (mut files, timeline) = (LabelFiles::new(&self.options.folder, setup.observer), setup.timeline);
        let shapes: Vec<&[f32]> = clips.iter().map(|clip| &clip.2.likeness[..]).collect();
        let likeness = if self.needs_likeness { group_by_likeness(&shapes) } else { Vec::new() };
        let mut order: Vec<usize> = (0..clips.len()).collect();
        order.shuffle(&mut Random::seed_from_u64(self.options.seed));
        let (audit, rest) =
            order.split_at_mut((clips.len() as f64 * self.options.audit.clamp(0.0, 1.0)).round() as usize);
        audit.sort_unstable();
        let confidence = |at: usize| clips[at].1.answer.as_ref().map(|answer| answer.confidence());
        let rank = |at: usize| likeness.get(at).copied().unwrap_or((0, confidence(at).unwrap_or(0.0)));
        rest.sort_by(|&a, &b| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)).then(a.cmp(&b)));
        let label = |at: usize| clips[at].1.answer.as_ref().map(|answer| setup.classes[answer.label()]);

        let mut label_files = BTreeMap::<usize, String>::new();
        for (at, (recording, event, _)) in clips.iter().enumerate() {
            let guess = label(at).map_or_else(|| format!("? {}", rank(at).0 + 1), str::to_owned);
            let text = if audit.binary_search(&at).is_ok() { "? audit" } else { &guess };
            *label_files.entry(*recording).or_default() += &audacity::line(event.start.max(0.0), event.end, text);
        }
        for (recording, text) in label_files {
            files.add_labels(&stem(timeline, recording), recording, &text)?;
        }
        if let Some(triggers) = setup.triggers.as_ref().filter(|triggers| !triggers.columns.is_empty()) {
            let columns: Vec<&str> =
                ["file", "time"].into_iter().chain(triggers.columns.iter().map(String::as_str)).collect();
            let rows = clips.iter().map(|(_, event, clip)| {
                let values = event.trigger.iter().flat_map(|trigger| &trigger.values).map(|&value| measure(value));
                [Cell::text(&*clip.name), Cell::Number(clip.seconds / 2.0, 3)].into_iter().chain(values).collect()
            });
            files.add_table("triggers", &columns, rows)?;
        }
        let row = |at: usize, is_audit: bool| {
            let (recording, event, clip) = &clips[at];
            let name = &*timeline.recordings[*recording].name;
            let hint = match likeness.get(at) {
                Some(&(group, _)) => Cell::Count(group as u64 + 1),
                None => Cell::maybe(confidence(at), |confidence| Cell::Number(confidence.into(), 4)),
            };
            // The audit is a sample of the very same traffic. A group of its own lets it be scored all the same.
            let group =
                format!("{name} #{}{}", (event.time / GROUP_SECONDS) as u64 + 1, if is_audit { " audit" } else { "" });
            // A guess would sway whoever labels the audit.
            let guess = Cell::maybe(label(at).filter(|_| !is_audit), Cell::text);
            let mut cells = vec![Cell::text(&*clip.name), guess, Cell::text(group)];
            cells.extend([Cell::text(name), Cell::Number(event.time, 3), Cell::text(event.status.name())]);
            cells.extend((!is_audit).then_some(hint));
            cells
        };
        let hint = if self.needs_likeness { "likeness" } else { "confidence" };
        let columns = ["file", "label", "group", "source", "source_time", "status", hint];
        files.add_table("audit", &columns[..6], audit.iter().map(|&at| row(at, true)))?;
        files.add_table("manifest", &columns, rest.iter().map(|&at| row(at, false)))?;
        files.finish();
        Ok(())
    }
}
