//! Cuts the loudest window out of each stretch of a recording, in constant memory.

use std::ops::Range;

use groundsense_core::sound::spectral::HOP;
use groundsense_core::sound::{RATE, loudest};
use groundsense_data::{Moment, Notice, Result, Span};
use groundsense_formats::sound::{Block, SoundReader};
use groundsense_formats::when::When;

use super::recordings::notices;
use super::timeline::Timeline;
use crate::input::spans;
use crate::vehicle::hearing::converter::{Converter, to_one_channel};

/// The samples to either side of a window that are kept with it: whole hops, about a second.
const MARGIN: usize = 30 * HOP;
/// A long stretch is searched so many samples at a time.
const BATCH: usize = 30 * RATE as usize;

/// Gives `take` the mid and side at 16 kHz, each block after its place, for as long as it asks for more.
/// Returns the place reached.
pub fn read(reader: &mut SoundReader, mut take: impl FnMut(u64, [&[f32]; 2]) -> bool) -> Result<u64> {
    let (rate, channels) = (reader.info().rate, reader.info().channels);
    let (mut converter, mut frames, mut place) = (Converter::new(rate, channels), 0, 0);
    loop {
        let block = reader.next_block()?;
        let samples = converter.convert(if let Block::Samples(samples) = block { Some(samples) } else { None });
        let wants_more = take(place, samples);
        place += samples[0].len() as u64;
        match block {
            Block::Samples(samples) if wants_more => frames += (samples.len() / channels) as u64,
            Block::Skipped(skipped) if wants_more => {
                frames += skipped;
                place = (frames as f64 / converter.step()) as u64;
            }
            _ => return Ok(place),
        }
    }
}

/// The loudest window of a stretch, or all of a shorter one, with some of the sound around it.
#[derive(Default)]
pub struct Cut {
    pub samples: Vec<f32>,
    /// Where the window is in them. It starts at a whole number of hops.
    pub window: Range<usize>,
    /// The seconds from the recording's start to the window's middle.
    pub time: f64,
}

impl Cut {
    pub fn window(&self) -> &[f32] {
        &self.samples[self.window.clone()]
    }
}

struct Cutter {
    places: Range<u64>,
    waiting: Vec<f32>,
    side: Vec<f32>,
    /// The place after them.
    end: u64,
    best: Option<(f32, Cut)>,
}

impl Cutter {
    fn search(&mut self, window: usize) {
        let (start, loudness) = loudest(&self.waiting, window);
        if self.best.as_ref().is_none_or(|best| loudness > best.0) {
            let (before, len) = (start.min(MARGIN) / HOP * HOP, window.min(self.waiting.len()));
            let kept = start - before..self.waiting.len().min(start + len + MARGIN);
            let mut samples = self.waiting[kept.clone()].to_vec();
            to_one_channel(&mut samples, self.side.get(kept).unwrap_or_default());
            let middle = self.end.saturating_sub((self.waiting.len() - start - len / 2) as u64);
            let cut = Cut { samples, window: before..before + len, time: middle as f64 / f64::from(RATE) };
            self.best = Some((loudness, cut));
        }
    }

    fn take(&mut self, place: u64, [samples, side]: [&[f32]; 2], window: usize) {
        let index = |end: u64| end.saturating_sub(place).min(samples.len() as u64) as usize;
        let own = index(self.places.start)..index(self.places.end);
        if !own.is_empty() {
            self.end = place + own.end as u64;
            self.waiting.extend_from_slice(&samples[own.clone()]);
            self.side.extend_from_slice(side.get(own).unwrap_or_default());
        }
        if self.waiting.len() > BATCH + 2 * window {
            self.search(window);
            self.waiting.drain(..BATCH);
            self.side.drain(..BATCH.min(self.side.len()));
        }
    }

    fn finish(mut self, window: usize) -> Cut {
        self.search(window);
        self.best.map(|best| best.1).unwrap_or_default()
    }
}

/// The seconds of `recording` that `span` is about.
pub fn seconds_of(span: &Span, recording: usize, timeline: &Timeline) -> Result<Range<f64>> {
    let start = timeline.moments[recording];
    let place = |moment: Option<Moment>, or: f64| {
        let when = match moment {
            None => return Ok(or),
            Some(Moment::Seconds(seconds)) => seconds.to_string().parse()?,
            // On a recording with a clock, what would lie past its end is a time of day.
            Some(Moment::TimeOfDay(of_day)) if start + of_day > timeline.end(recording) + 1.0 => {
                When::Colons { elapsed: of_day, of_day }
            }
            Some(Moment::TimeOfDay(seconds)) => When::Seconds(seconds),
        };
        timeline.moment(when, Some(recording)).map(|moment| moment - start)
    };
    let ends = place(span.start, 0.0).and_then(|start| Ok(start.max(0.0)..place(span.end, f64::INFINITY)?));
    ends.map_err(|cause| spans::error(span, &timeline.recordings[recording].name, cause))
}

/// Gives `take` the place of each of `stretches` with its cut, which is empty if it holds no sound.
/// Returns what was noticed.
pub fn cut(
    mut reader: SoundReader,
    stretches: &[Range<f64>],
    window: usize,
    mut take: impl FnMut(usize, Cut),
) -> Result<Vec<Notice>> {
    let place = |seconds: f64| (seconds * f64::from(RATE)).round() as u64;
    let cutter = |own: &Range<f64>| Cutter {
        places: place(own.start)..place(own.end),
        waiting: Vec::new(),
        side: Vec::new(),
        end: 0,
        best: None,
    };
    let (mut ahead, mut open): (Vec<_>, Vec<(usize, Cutter)>) =
        (stretches.iter().map(cutter).enumerate().collect(), Vec::new());
    ahead.sort_by_key(|own| std::cmp::Reverse(own.1.places.start));
    read(&mut reader, |place, samples| {
        let end = place + samples[0].len() as u64;
        open.extend(std::iter::from_fn(|| ahead.pop_if(|own| own.1.places.start < end)));
        open.iter_mut().for_each(|own| own.1.take(place, samples, window));
        open.extract_if(.., |own| own.1.places.end <= end).for_each(|(at, cutter)| take(at, cutter.finish(window)));
        !(open.is_empty() && ahead.is_empty())
    })?;
    open.into_iter().chain(ahead).for_each(|(at, cutter)| take(at, cutter.finish(window)));
    Ok(notices(&mut reader))
}
