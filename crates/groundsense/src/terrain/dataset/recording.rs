//! One recording in memory, for training and evaluation.

use std::ops::Range;

use groundsense_core::features::Levels;
use groundsense_data::{Entry, Error, Moment, Notice, Result, Span, label_key};
use groundsense_formats::audacity;
use groundsense_formats::export::Export;
use groundsense_learn::scores::quantile;

use super::NAMELESS;
use super::channels::Channels;
use super::room::Room;
use crate::input::clock::{Clock, Runs};
use crate::input::rate::ToRate;
use crate::input::source::{Next, Source};
use crate::input::units::{self, GravityGauge};
use crate::input::{MARKS, spans};
use crate::{Data, Observer};

/// So many samples are read between two looks at the room that is left.
const BLOCK: usize = 1 << 14;

/// An unbroken run of evenly spaced frames, with their marks.
#[derive(Default)]
pub struct Run {
    pub period: f64,
    pub times: Vec<f64>,
    pub frames: Vec<f32>,
}

impl Runs for Vec<Run> {
    fn begin(&mut self, period: f64) -> Result<()> {
        self.push(Run { period, ..Run::default() });
        Ok(())
    }

    #[inline]
    fn frame(&mut self, time: f64, frame: &[f32]) {
        if let Some(run) = self.last_mut() {
            run.times.push(time);
            run.frames.extend_from_slice(frame);
        }
    }
}

pub struct Recording {
    pub entry: Entry,
    pub runs: Vec<Run>,
    /// The least and the greatest stamp, and the first.
    pub stamps: Range<f64>,
    pub first_stamp: f64,
    /// The names behind the frames' label numbers; `None` if it has no labels of its own.
    pub labels: Option<Vec<String>>,
    /// `None` if its axes cannot show gravity.
    pub gravity: Option<GravityGauge>,
}

/// A folder's name wins over a label column that says one thing, but cannot stand for several.
fn check_folder_label(entry: &Entry, folder_label: &str, own: &[String], observer: &dyn Observer) -> Result<()> {
    let about = |cause| Error::in_file(entry.path.display(), cause);
    let Some(other) = own.iter().find(|label| label_key(label) != label_key(folder_label)) else { return Ok(()) };
    if own.iter().any(|label| label_key(label) != label_key(other)) {
        let remedy = "move it out of the class folders, or label it in a manifest";
        return Err(about(format!(
            "its folder says {folder_label:?}, and its label column {}; {remedy}",
            own.join(", ")
        )));
    }
    observer.notice(Notice::Note(about(format!(
        "labelled {folder_label:?} by its folder, though its label column says {other:?}"
    ))));
    Ok(())
}

impl Recording {
    /// `window` is in seconds.
    pub fn read(
        data: &Data,
        entry: &Entry,
        channels: &Channels,
        window: f64,
        room: &Room,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (layout, names) = (channels.layout, channels.names.iter().map(String::as_str).collect::<Vec<_>>());
        let mut source = Source::open(&entry.path, || data.companions(entry), &names, data.reading(), observer)?;
        let needs_labels = entry.spans.iter().any(|span| span.label.is_none());
        let folder_label =
            entry.spans[0].label.as_ref().filter(|&label| label != NAMELESS && entry.spans[0].origin.is_none());
        let lacks_labels = needs_labels && audacity::beside(&entry.path).is_none();
        let has_label_column = (needs_labels || folder_label.is_some()) && source.read_labels(lacks_labels);
        let mut clock = Clock::new(layout.width() + MARKS, layout.vibration(), window);
        let (mut runs, mut gravity, mut first_stamp) = (Vec::<Run>::new(), GravityGauge::default(), None);
        let located = |error| Error::in_file(entry.path.display(), error);
        let (mut samples, bytes) = (0, size_of::<f64>() + size_of_val(source.frame()));
        loop {
            match source.next()? {
                Next::Sample(time) => {
                    first_stamp.get_or_insert(time);
                    gravity.see(time, source.accelerometer());
                    clock.push(time, source.frame(), &mut runs).map_err(located)?;
                    samples += 1;
                    if samples == BLOCK {
                        room.take(std::mem::take(&mut samples), bytes, source.name())?;
                    }
                }
                Next::Drained => {}
                Next::End => break,
            }
        }
        room.take(samples, bytes, source.name())?;
        for cause in clock.finish(&mut runs).map_err(located)? {
            observer.notice(Notice::Note(Error::in_file(entry.path.display(), cause)));
        }
        // Over a long run, the clock has learned the rate better than it could from the first second.
        for run in runs.iter_mut().filter(|run| run.times.len() as f64 * run.period > 10.0 * window) {
            run.period = (run.times[run.times.len() - 1] - run.times[0]) / (run.times.len() - 1) as f64;
        }
        if let Some(folder_label) = folder_label {
            check_folder_label(entry, folder_label, &source.labels.take().unwrap_or_default(), observer)?;
        }
        let gravity = (layout.accel > 0 && source.can_show_gravity()).then_some(gravity);
        let first_stamp = first_stamp.unwrap_or(0.0);
        let mut recording =
            Self { entry: entry.clone(), runs, stamps: source.stamps, first_stamp, labels: source.labels, gravity };
        if needs_labels && !has_label_column {
            let stretches = match (audacity::beside(&entry.path), Export::at(&entry.path, data.reading())) {
                (Some(label_file), _) => Some(audacity::read(&label_file)?),
                (None, Some(export)) => spans::until_the_next(export.annotations()?, &recording.stamps)?,
                (None, None) => None,
            };
            stretches.map_or(Ok(()), |stretches| recording.paint(&stretches, layout.width()))?;
        }
        Ok(recording)
    }

    /// Sets the frames' labels from stretches that count from the recording's start.
    fn paint(&mut self, stretches: &[Span], label_place: usize) -> Result<()> {
        let names = self.labels.insert(Vec::new());
        for stretch in stretches {
            let [start, end] =
                [stretch.start, stretch.end].map(|moment| self.first_stamp + moment.map_or(0.0, Moment::seconds));
            if start > self.stamps.end {
                return Err(spans::selects_nothing(stretch, &self.entry.name, &self.stamps));
            }
            for run in &mut self.runs {
                let frames = run.within(&(start..end));
                let own = run.frames.chunks_exact_mut(label_place + MARKS).take(frames.end).skip(frames.start);
                own.for_each(|frame| frame[label_place] = names.len() as f32);
            }
            names.push(stretch.label.clone().unwrap_or_default());
        }
        Ok(())
    }

    pub fn file(&self) -> std::path::Display<'_> {
        self.entry.path.display()
    }

    pub fn seconds(&self) -> f64 {
        self.runs.iter().map(|run| run.times.len() as f64 * run.period).sum()
    }

    /// The rate of its longest run.
    pub fn rate(&self) -> Option<f64> {
        self.runs.iter().max_by_key(|run| run.times.len()).map(|run| 1.0 / run.period)
    }

    /// Brings every run to `rate`. It is an error if the longest cannot be; a shorter one is left out.
    pub fn resample(&mut self, rate: f64, channels: &Channels, observer: &dyn Observer) -> Result<()> {
        let (width, own_rate) = (channels.layout.width() + MARKS, self.rate());
        for run in std::mem::take(&mut self.runs) {
            match ToRate::new(run.period, rate, width, channels.layout.vibration()) {
                Ok(mut to_rate) if to_rate.resamples() => {
                    self.runs.begin(to_rate.period)?;
                    for (&time, frame) in run.times.iter().zip(run.frames.chunks_exact(width)) {
                        to_rate.push(time, frame, |time, frame| self.runs.frame(time, frame));
                    }
                }
                Ok(_) => self.runs.push(run),
                Err(error) if own_rate == Some(1.0 / run.period) => return Err(Error::in_file(self.file(), error)),
                Err(error) => {
                    let cause = format!("the stretch from {:.3} s was left out: {error}", run.times[0]);
                    observer.notice(Notice::Damage(Error::in_file(self.file(), cause)));
                }
            }
        }
        Ok(())
    }

    pub fn rescale(&mut self, channels: &Channels, which: Range<usize>, gain: f32) {
        let width = channels.layout.width() + MARKS;
        self.runs.iter_mut().for_each(|run| units::rescale(&mut run.frames, width, which.clone(), gain));
    }

    /// The median `Levels::gyro_ratio` and `Levels::angular` of some of its windows.
    pub fn gyro_levels(&self, channels: &Channels, window: usize) -> Option<[f32; 2]> {
        let layout = groundsense_core::features::Layout { held: channels.layout.held + MARKS, ..channels.layout };
        let windows: Vec<&[f32]> =
            self.runs.iter().flat_map(|run| run.frames.chunks_exact(window * layout.width())).collect();
        let levels = windows.iter().step_by(windows.len().div_ceil(15).max(1)).map(|window| Levels::of(layout, window));
        let (ratios, angulars) = levels.filter_map(|levels| Some((levels.gyro_ratio?, levels.angular))).unzip();
        Some([quantile(ratios, 0.5)?, quantile(angulars, 0.5)?])
    }
}

impl Run {
    /// The frames whose times lie in `times`.
    pub fn within(&self, times: &Range<f64>) -> Range<usize> {
        let [start, end] = [times.start, times.end].map(|edge| self.times.partition_point(|&time| time < edge - 1e-6));
        start..end.max(start)
    }
}
