//! The windows of unlabelled recordings in which the robot moves, and their features.

use std::ops::Range;

use groundsense_core::features::Levels;
use groundsense_data::{Error, Notice};
use groundsense_learn::Examples;
use groundsense_learn::path::stretches;
use groundsense_learn::scores::quantile;
use rayon::prelude::*;

use crate::Observer;
use crate::terrain::Preset;
use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::{Slice, Split, Window};
use crate::terrain::dataset::pieces::Piece;
use crate::terrain::training::design::Design;

/// The noise of a cheap accelerometer, in m/s², and of a gyroscope, in rad/s. Driving shakes more.
const NOISE: [f32; 2] = [0.05, 0.003];
/// An idling motor shakes the accelerometer up to this much, and hardly turns the body.
const IDLING: f32 = 0.3;
/// A robot is also still below this share of its median shaking.
const STILL_SHARE: f32 = 0.1;
/// Shaking this many times as hard says little about the ground, since speed does the same.
const SPEED_GAIN: f32 = 1.22;
/// Nor does a slope that moves this much of gravity, in m/s², to another axis.
const SLOPE: f32 = 1.0;
const NUISANCE_WINDOWS: usize = 200;

/// Successive windows in which the robot moves.
pub struct Run {
    pub piece: usize,
    /// The first one's place among the piece's windows.
    first: usize,
    /// Their places among the windows of all runs.
    pub rows: Range<usize>,
}

/// Windows that overlap by half.
pub struct Windows {
    pub runs: Vec<Run>,
    /// For each piece, the time and vibration level of each window.
    pub levels: Vec<Vec<(f64, f32)>>,
    /// The levels of the runs' windows.
    pub moving_levels: Vec<f32>,
    pub still_seconds: f64,
    hop: usize,
}

/// Tells from the deviations of the accelerometer and the gyroscope whether the robot stands.
fn still_test(dataset: &Dataset, levels: &[Vec<[f32; 2]>], given: Option<f64>) -> impl Fn([f32; 2]) -> bool {
    let layout = dataset.channels.layout;
    // Only gravity vouches for the unit.
    let most_noise = match (dataset.senses_gravity, layout.gyro) {
        (false, _) => [1e-9; 2],
        (true, 0) => [NOISE[0], f32::MAX],
        (true, _) => [IDLING, NOISE[1]],
    };
    let within = |own: [f32; 2], most: [f32; 2]| own[0] <= most[0] && own[1] <= most[1];
    // A gyroscope that is frozen must not make all smooth ground still.
    let is_quiet = move |own: [f32; 2]| within(own, most_noise) && (own[1] > 1e-9 || own[0] <= NOISE[0]);
    let shaking = [0, 1].map(|which| {
        let moving = levels.iter().flatten().filter(|&&own| !is_quiet(own)).map(|own| own[which]);
        (STILL_SHARE * quantile(moving.collect(), 0.5).unwrap_or(0.0)).max(1e-9)
    });
    move |own| given.map_or(is_quiet(own) || within(own, shaking), |level| f64::from(own[0]) <= level)
}

/// For each piece, the times that its recording's clock passes twice. No row of a manifest can tell them apart.
fn repeated_times(dataset: &Dataset, observer: &dyn Observer) -> Vec<Vec<Range<f64>>> {
    let times = |piece: &Piece| piece.seconds(0..piece.times.len(), dataset.rate);
    let mut repeated = vec![Vec::new(); dataset.pieces.len()];
    let mut order: Vec<_> = dataset.pieces.iter().enumerate().map(|(at, own)| (own.entry, times(own), at)).collect();
    order.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.start.total_cmp(&b.1.start)));
    for own in order.chunk_by(|a, b| a.0 == b.0) {
        let mut first = None;
        for (place, (_, early, a)) in own.iter().enumerate() {
            let is_within = |late: &Range<f64>| late.start < early.end - 1.5 / dataset.rate;
            for (_, late, b) in own[place + 1..].iter().take_while(|later| is_within(&later.1)) {
                [a, b].into_iter().for_each(|&at| repeated[at].push(late.start..late.end.min(early.end)));
                first.get_or_insert(late.start);
            }
        }
        if let Some(time) = first {
            let cause = format!("its clock jumps back to {time:.3} s; times that come twice were left out");
            observer.notice(Notice::Damage(Error::in_file(&dataset.entries[own[0].0].name, cause)));
        }
    }
    repeated
}

/// The mean change of the features of `windows` with more speed, and with a slope along each axis.
fn nuisances(design: &Design, dataset: &Dataset, windows: &[Window<'_>]) -> Vec<Vec<f32>> {
    let sample: Vec<_> = windows.iter().step_by(windows.len().div_ceil(NUISANCE_WINDOWS).max(1)).collect();
    let mean = |change: &dyn Fn(usize, f32) -> f32| {
        let values = sample.iter().flat_map(|own| own.frames).zip((0..dataset.width()).cycle());
        let frames: Vec<f32> = values.map(|(&value, channel)| change(channel, value)).collect();
        let changed = sample.iter().zip(frames.chunks_exact(dataset.window * dataset.width()));
        let rows = design.rows(&changed.map(|(&&own, frames)| Window { frames, ..own }).collect::<Vec<_>>());
        Examples::unlabelled(design.recipe().dims(), rows).class_means()
    };
    let sloped = |axis| mean(&|channel, value| if channel == axis { value + SLOPE } else { value });
    let changed = (0..dataset.channels.layout.accel).map(sloped).chain([mean(&|_, value| value * SPEED_GAIN)]);
    let usual = mean(&|_, value| value);
    changed.map(|own| own.iter().zip(&usual).map(|(own, usual)| (own - usual) as f32).collect()).collect()
}

impl Windows {
    /// `still` is the level up to which the robot stands, if it is known.
    pub fn of(dataset: &Dataset, still: Option<f64>, observer: &dyn Observer) -> Self {
        let (layout, len, hop) = (dataset.channels.layout, dataset.window, dataset.window / 2);
        let deviations = |window: Window<'_>| {
            let Levels { linear, angular, .. } = Levels::of(layout, window.frames);
            [if layout.gyro == layout.vibration() { angular } else { linear }, angular].map(f32::exp)
        };
        let levels: Vec<Vec<_>> = dataset
            .pieces
            .par_iter()
            .map(|own| Slice::whole(own).windows(len, hop).map(deviations).collect())
            .collect();
        let (is_still, repeated) = (still_test(dataset, &levels, still), repeated_times(dataset, observer));
        let mut all = Self { runs: Vec::new(), levels: Vec::new(), moving_levels: Vec::new(), still_seconds: 0.0, hop };
        for (index, (piece, levels)) in dataset.pieces.iter().zip(&levels).enumerate() {
            let is_used = |(at, &own): (usize, &[f32; 2])| {
                let times = piece.seconds(at * hop..at * hop + len, dataset.rate);
                !is_still(own)
                    && !repeated[index].iter().any(|twice| twice.start < times.end && times.start < twice.end)
            };
            let used: Vec<bool> = levels.iter().enumerate().map(is_used).collect();
            for own in stretches(&used).filter(|own| used[own.start]) {
                let row = all.moving_levels.len();
                all.runs.push(Run { piece: index, first: own.start, rows: row..row + own.len() });
                all.moving_levels.extend(levels[own].iter().map(|own| own[0]));
            }
            all.still_seconds += (levels.iter().filter(|&&own| is_still(own)).count() * hop) as f64 / dataset.rate;
            all.levels
                .push(piece.times[len / 2..].iter().step_by(hop).zip(levels).map(|(&at, own)| (at, own[0])).collect());
        }
        all
    }

    /// The features of the runs' windows, and how a little more speed or slope would change them.
    pub fn features(&self, dataset: &Dataset) -> (Examples, Vec<f32>) {
        let split = Split { slices: dataset.pieces.iter().map(Slice::whole).collect(), lone_classes: Vec::new() };
        let design = Design::new(dataset, &split, dataset.window, Preset::Default);
        let of_run = |run: &Run| {
            let rest = run.first * self.hop..split.slices[run.piece].range.end;
            split.slices[run.piece].part(rest).windows(dataset.window, self.hop).take(run.rows.len())
        };
        let windows: Vec<_> = self.runs.iter().flat_map(of_run).collect();
        // Wheels and motors tell the speed more than the ground.
        let (dims, mut rows) = (design.recipe().dims(), design.rows(&windows));
        let kept = dims - design.recipe().held_dims();
        (1..windows.len()).for_each(|row| rows.copy_within(row * dims..row * dims + kept, row * kept));
        rows.truncate(windows.len() * kept);
        let nuisances = nuisances(&design, dataset, &windows).into_iter().flat_map(|own| own.into_iter().take(kept));
        (Examples::unlabelled(kept, rows), nuisances.collect())
    }

    /// The frames that surely belong to `own` windows of `run`. A change lies within the window at either end, and
    /// so may a stop anywhere in the run's last.
    pub fn frames(&self, dataset: &Dataset, run: &Run, own: Range<usize>) -> Range<usize> {
        let (first, last) = (run.first + own.start, run.first + own.end - 1);
        let start = match (first, own.start) {
            (0, _) => 0,
            (_, 0) => first * self.hop + dataset.window,
            _ => first * self.hop + dataset.window * 3 / 4,
        };
        let end = if last + 1 == self.levels[run.piece].len() {
            dataset.pieces[run.piece].times.len()
        } else {
            last * self.hop + if own.end == run.rows.len() { 0 } else { dataset.window / 4 }
        };
        start..end.max(start)
    }
}
