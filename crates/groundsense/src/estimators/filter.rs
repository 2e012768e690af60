use std::ops::Range;

use groundsense_core::MAX_CLASSES;
use groundsense_core::classify::Blend;
use groundsense_core::track::{Filter, FilterSettings};
use groundsense_data::{Error, Result, checkpoint};
use groundsense_learn::filter::{FittedFilter, Stream, Tuning, log_priors};
use groundsense_learn::path::stretches;
use groundsense_learn::scores::Confusion;
use groundsense_learn::{Random, Words};
use rand::prelude::*;

use super::folds::count_classes;
use super::sealed::{seal, unseal};
use super::{Preset, Rows};
use crate::terrain::{DWELLS, TrainOptions};

/// How a [`BayesFilter`] is fitted.
#[derive(Clone, Copy, Debug)]
pub struct FilterOptions {
    /// How many windows hold each sample: the window over the hop.
    pub overlap: f32,
    #[allow(missing_docs)]
    pub preset: Preset,
    /// Replace the fitted bounds on the chance of staying.
    pub stay: Option<(f32, f32)>,
    /// Replaces the fitted factor that moves that chance.
    pub factor: Option<f32>,
}

/// What a filter remembers of a stream: its belief, and the chance of staying.
pub type Memory = (Vec<f32>, f32);

/// The adaptive Bayes filter of a terrain model, for any classifier's probabilities.
pub struct BayesFilter {
    classes: usize,
    words: Words,
}

/// The values of `rows`, each of which must sum to one.
fn probabilities(rows: Rows<'_>) -> Result<Vec<f32>> {
    let values = rows.to_vec(f32::INFINITY)?;
    let is_sound = |row: &[f32]| row.iter().all(|&own| own >= 0.0) && (row.iter().sum::<f32>() - 1.0).abs() < 0.05;
    match values.chunks_exact(rows.width()).position(|row| !is_sound(row)) {
        Some(row) => Err(Error::new(format!(
            "row {row} holds no probabilities, which are not negative and sum to 1; logits need a softmax first"
        ))),
        None => Ok(values),
    }
}

fn streams_of(rows: usize, groups: Option<&[u32]>) -> Result<Vec<Range<usize>>> {
    match groups {
        Some(groups) if groups.len() != rows => {
            Err(Error::new(format!("X has {rows} rows, and groups has {}", groups.len())))
        }
        Some(groups) => Ok(stretches(groups).collect()),
        None => Ok(std::iter::once(0..rows).collect()),
    }
}

/// The rows of each drive to tune on. Without changes of class the stickiest filter would win, so then they are spliced.
fn drives(labels: &[u32], streams: Vec<Range<usize>>, classes: usize, overlap: f32) -> Vec<Vec<usize>> {
    let of_stream = |own: &Range<usize>| own.clone().collect::<Vec<_>>();
    let drives: Vec<Vec<usize>> = streams.iter().map(of_stream).collect();
    let stays: Vec<&[usize]> = drives.iter().flat_map(|own| own.chunk_by(|&a, &b| labels[a] == labels[b])).collect();
    if stays.len() - drives.len() >= classes {
        return drives;
    }
    let windows = |seconds: f64| (seconds / TrainOptions::default().window * f64::from(overlap)) as usize;
    let (mut dwells, mut pieces) = (DWELLS.map(windows).into_iter().cycle(), Vec::new());
    for mut rest in stays {
        while !rest.is_empty() {
            pieces.extend(rest.split_off(..dwells.next().unwrap_or(1).min(rest.len())));
        }
    }
    pieces.shuffle(&mut Random::seed_from_u64(0));
    vec![pieces.concat()]
}

impl BayesFilter {
    /// Tunes a filter to held-out probabilities in time order. Each run of equal `groups` is a stream of its own.
    /// Without `labels`, it keeps the settings that tuning starts from.
    pub fn fit(
        held_out: Rows<'_>,
        labels: Option<&[u32]>,
        groups: Option<&[u32]>,
        options: &FilterOptions,
    ) -> Result<Self> {
        let FilterOptions { overlap, preset, stay, factor } = *options;
        let (classes, mut logs) = (held_out.width(), probabilities(held_out)?);
        let named = labels.map_or(Ok(0), |labels| count_classes(labels, held_out.count()))?;
        if !(named.max(2)..=MAX_CLASSES).contains(&classes) {
            return Err(Error::new(format!(
                "the filter takes a column for each of 2 to {MAX_CLASSES} classes, and has {classes}"
            )));
        } else if !(1.0..=10_000.0).contains(&overlap) {
            return Err(Error::new(format!("overlap must be from 1 to 10000, and is {overlap}")));
        } else if stay.is_some_and(|(least, most)| !(0.0 <= least && least <= most && most < 1.0)) {
            return Err(Error::new("stay must be a lower and an upper bound, from 0 to below 1"));
        } else if factor.is_some_and(|factor| !(1.0..=1e6).contains(&factor)) {
            return Err(Error::new("factor must be from 1 to 1000000"));
        }
        let (labels, streams) = (labels.unwrap_or_default(), streams_of(held_out.count(), groups)?);
        let confusion = Confusion::of(labels, &logs, classes);
        Blend::to_logs(&mut logs);
        let stream = |rows: Vec<usize>| Stream {
            logs: rows.iter().flat_map(|row| &logs[row * classes..][..classes]).copied().collect(),
            quick_logs: None,
            truth: rows.iter().map(|&row| labels[row]).collect(),
            stopped: vec![false; rows.len()],
        };
        let drives = if labels.is_empty() { Vec::new() } else { drives(labels, streams, classes, overlap) };
        let streams: Vec<Stream> = drives.into_iter().map(stream).collect();
        let counts: Vec<usize> = confusion.counts.iter().map(|own| own.iter().sum::<u64>() as usize).collect();
        let tuning = if preset == Preset::Paper { Tuning::Paper } else { Tuning::Field { overlap } };
        let (mut fitted, mut words) =
            (FittedFilter::fit(&streams, &confusion, log_priors(&counts), tuning), Words::default());
        let own = &mut fitted.settings;
        (own.least_stay, own.most_stay) = stay.unwrap_or((own.least_stay, own.most_stay));
        own.factor = factor.unwrap_or(own.factor);
        fitted.write(&mut words);
        Ok(Self { classes, words })
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (classes, words) = unseal(bytes)?;
        Filter::read(&mut words.reader(), classes).map_err(Error::new)?;
        Ok(Self { classes, words })
    }

    #[allow(missing_docs)]
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(&self.classes, self.words.bytes())
    }

    fn filter(&self) -> Filter<'_> {
        Filter::read(&mut self.words.reader(), self.classes).expect("it was checked")
    }

    /// The bounds on the chance of staying, and the factor that moves it.
    pub fn settings(&self) -> ((f32, f32), f32) {
        let FilterSettings { least_stay, most_stay, factor, .. } = self.filter().settings;
        ((least_stay, most_stay), factor)
    }

    /// The beliefs after each of `rows`, and the memory with which the last stream goes on. The first stream goes on
    /// from `memory`, and each further run of equal `groups` starts afresh.
    pub fn run(&self, rows: Rows<'_>, groups: Option<&[u32]>, memory: Option<Memory>) -> Result<(Vec<f32>, Memory)> {
        rows.check_width(self.classes)?;
        let (filter, mut values) = (self.filter(), probabilities(rows)?);
        let mut belief = match memory {
            Some((storage, stay)) if storage.len() == filter.storage_len() => filter.resume(storage, stay),
            Some(_) => return Err(Error::new("the stream is another filter's")),
            None => filter.start(vec![0.0; filter.storage_len()]),
        };
        Blend::to_logs(&mut values);
        filter.weigh(&mut values, None);
        for stream in streams_of(rows.count(), groups)? {
            if stream.start > 0 {
                filter.restart(&mut belief);
            }
            for row in values[stream.start * self.classes..stream.end * self.classes].chunks_exact_mut(self.classes) {
                checkpoint();
                filter.advance(&mut belief, row);
                filter.report(&belief, row);
            }
        }
        Ok((values, belief.into_parts()))
    }
}
