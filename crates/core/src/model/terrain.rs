//! The whole chain of a terrain model, from a window of samples to what the filter needs.

use super::{Job, ModelError, Reader};
use crate::classify::{Blend, Novelty, Scaler};
use crate::features::{Layout, Norms, Recipe};
use crate::simd::softmax_rows;
use crate::track::{Filter, Watch};
use crate::{MAX_CLASSES, Scratch};

/// Features of the newest samples of a window, their scaling, and the classifiers that read them.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Head<'a> {
    pub recipe: Recipe<'a>,
    /// The rising places of the only features that are read. If empty, all are.
    pub kept: &'a [u32],
    pub scaler: Scaler<'a>,
    pub blend: Blend<'a>,
}

impl<'a> Head<'a> {
    /// Puts it in `place`, since each move of a head deepens a microcontroller's stack.
    #[inline(never)]
    fn read<'p>(
        reader: &mut Reader<'a>,
        layout: Layout,
        classes: usize,
        place: &'p mut Option<Self>,
    ) -> Result<&'p Self, ModelError> {
        // No recipe begins with a zero.
        let kept: &[u32] = if reader.take_zero() { reader.array()? } else { &[] };
        let recipe = Recipe::read(reader, layout)?;
        let are_features = kept.last().is_none_or(|&last| (last as usize) < recipe.dims());
        ModelError::check(are_features && kept.is_sorted_by(|a, b| a < b), "kept features")?;
        let dims = if kept.is_empty() { recipe.dims() } else { kept.len() };
        let scaler = Scaler::read(reader, dims)?;
        Ok(place.insert(Self { recipe, kept, scaler, blend: Blend::read(reader, dims, classes)? }))
    }

    /// The features that the classifiers read.
    pub fn dims(&self) -> usize {
        if self.kept.is_empty() { self.recipe.dims() } else { self.kept.len() }
    }

    /// Moves the `kept` features of `rows`, which have `dims` each, to their start. Returns how many values that is.
    pub fn narrow(kept: &[u32], dims: usize, rows: &mut [f32]) -> usize {
        let mut len = 0;
        for start in (0..rows.len()).step_by(dims) {
            for &feature in kept {
                rows[len] = rows[start + feature as usize];
                len += 1;
            }
        }
        if kept.is_empty() { rows.len() } else { len }
    }

    fn scratch_len(&self, windows: usize) -> usize {
        self.recipe.scratch_len(windows).max(self.blend.scratch_len(windows))
    }

    /// `features` must have room for a row for each window, and keeps them.
    fn run<'w>(
        &self,
        windows: impl Iterator<Item = &'w [f32]>,
        features: &mut [f32],
        out: &mut [f32],
        scratch: &mut [f32],
    ) {
        let features = &mut features[..out.len() / self.blend.classes() * self.recipe.dims()];
        self.recipe.extract(windows, features, scratch);
        let len = Self::narrow(self.kept, self.recipe.dims(), features);
        let features = &mut features[..len];
        self.scaler.apply(features);
        self.blend.posteriors(features, out, scratch);
    }
}

/// A head that reads half a window. It looks at the window's start, middle and end, which adds to the
/// main head's answer. Its look at the end also lets the filter see a change of terrain sooner.
#[derive(Clone, Copy)]
pub struct QuickHead<'a> {
    #[allow(missing_docs)]
    pub head: Head<'a>,
    /// The power of the main head's posterior in the window's answer.
    pub main_power: f32,
    /// The power of each look's posterior.
    pub look_power: f32,
}

impl QuickHead<'_> {
    /// For each look at a window of `frames`, the frames up to its end. The last is the whole window.
    pub fn looks(frames: usize) -> [usize; 3] {
        [frames / 2, frames * 3 / 4, frames]
    }
}

/// Where [`TerrainModel::observe`] puts its results, one row for each window.
pub struct Observation<'a> {
    /// Each class's probability, from the window alone.
    pub posteriors: &'a mut [f32],
    /// Each class's weight for [`Filter::advance`].
    pub evidence: &'a mut [f32],
    /// Above 1, the window is unlike the training data.
    pub novelty: &'a mut [f32],
}

/// A terrain model, read in place.
#[derive(Clone, Copy)]
pub struct TerrainModel<'a> {
    /// Samples a second.
    pub rate: f32,
    /// Samples from one answer to the next.
    pub hop: usize,
    /// What a frame holds.
    pub layout: Layout,
    /// What the sensors showed in training.
    pub norms: Norms,
    /// Reads the whole window.
    pub main: Head<'a>,
    /// Reads parts of it.
    pub quick: Option<QuickHead<'a>>,
    /// Tells ground unlike any trained on, from the main head's features.
    pub novelty: Novelty<'a>,
    /// Tells it from successive windows.
    pub watch: &'a Watch,
    /// Joins the answers of successive windows.
    pub filter: Filter<'a>,
    /// Sorted hashes of the stretches trained on, which let an evaluation leave them out.
    pub fingerprints: &'a [u32],
    /// What training chose and scored, as JSON.
    pub summary: &'a str,
    channel_names: &'a str,
    class_names: &'a str,
}

impl<'a> TerrainModel<'a> {
    /// Checks `file` and returns a view of it. `file` must start at a multiple of 4; 64 is faster.
    pub fn open(file: &'a [u8]) -> Result<Self, ModelError> {
        Self::from_body(super::open(file, Job::Terrain)?)
    }

    /// Like [`Self::open`], for a body whose checksum has been checked.
    // Inlined, it keeps one more copy of the view on a microcontroller's stack.
    #[inline(never)]
    pub fn from_body(body: &'a [u8]) -> Result<Self, ModelError> {
        let reader = &mut Reader::new(body)?;
        let rate = reader.float()?;
        ModelError::check((1.0..=1e6).contains(&rate), "sample rate")?;
        let hop = reader.count_in(1..=1 << 24, "hop")?;
        let layout = Layout::read(reader)?;
        let (channel_names, class_names) = (reader.text()?, reader.text()?);
        let classes = class_names.split('\0').count();
        ModelError::check(channel_names.split('\0').count() == layout.width(), "channels")?;
        ModelError::check((2..=MAX_CLASSES).contains(&classes), "classes")?;
        let (still_linear, still_angular) = (reader.float()?, reader.float()?);
        let gyro_ratios = if reader.flag()? { Some([reader.float()?, reader.float()?]) } else { None };
        let norms = Norms { still_linear, still_angular, gyro_ratios, senses_gravity: reader.flag()? };
        let (mut main, mut quick, mut powers) = (None, None, [0.0; 2]);
        let main = Head::read(reader, layout, classes, &mut main)?;
        if reader.flag()? {
            let samples = Head::read(reader, layout, classes, &mut quick)?.recipe.samples;
            ModelError::check(samples <= main.recipe.samples / 2, "windows")?;
            powers = [reader.float()?, reader.float()?];
        }
        let novelty = Novelty::read(reader, main.dims())?;
        let watch = &reader.matrix(1, 1)?[0];
        let filter = Filter::read(reader, classes)?;
        let (fingerprints, summary) = (reader.array()?, reader.text()?);
        Ok(Self {
            rate,
            hop,
            layout,
            norms,
            main: *main,
            quick: quick.map(|head| QuickHead { head, main_power: powers[0], look_power: powers[1] }),
            novelty,
            watch,
            filter,
            fingerprints,
            summary,
            channel_names,
            class_names,
        })
    }

    /// The channels, in the order of a frame.
    pub fn channels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.channel_names.split('\0')
    }

    /// The classes, in the order of the probabilities.
    pub fn classes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.class_names.split('\0')
    }

    /// Frames in a window.
    pub fn window(&self) -> usize {
        self.main.recipe.samples
    }

    fn widest(&self) -> usize {
        self.main.recipe.dims().max(self.quick.as_ref().map_or(0, |quick| quick.head.recipe.dims()))
    }

    /// The scratch that [`Self::observe`] needs for this many windows at once.
    pub fn scratch_len(&self, windows: usize) -> usize {
        let quick = self.quick.as_ref().map_or(0, |quick| quick.head.scratch_len(windows));
        let step = self.main.scratch_len(windows).max(quick).max(self.novelty.scratch_len(windows));
        Scratch::needed(&[windows * self.widest(), windows * self.filter.classes(), step])
    }

    /// Classifies whole windows of frames, laid end to end.
    pub fn observe(&self, windows: &[f32], out: Observation<'_>, scratch: &mut [f32]) {
        let (width, classes) = (self.layout.width(), self.filter.classes());
        let windows = windows.chunks_exact(self.window() * width);
        let mut scratch = Scratch::new(scratch);
        let (features, looked) = (scratch.take(windows.len() * self.widest()), scratch.take(windows.len() * classes));
        self.main.run(windows.clone(), features, out.posteriors, scratch.rest());
        self.novelty.scores(&features[..windows.len() * self.main.dims()], out.novelty, scratch.rest());

        if let Some(QuickHead { head, main_power, look_power }) = &self.quick {
            Blend::to_logs(out.posteriors);
            out.posteriors.iter_mut().for_each(|log| *log *= main_power);
            for frames in QuickHead::looks(self.window()) {
                head.run(windows.clone().map(|window| &window[..frames * width]), features, looked, scratch.rest());
                Blend::to_logs(looked);
                out.posteriors.iter_mut().zip(&*looked).for_each(|(sum, log)| *sum += look_power * log);
            }
            softmax_rows(out.posteriors, classes);
        }
        out.evidence.copy_from_slice(out.posteriors);
        Blend::to_logs(out.evidence);
        self.filter.weigh(out.evidence, self.quick.as_ref().map(|_| &*looked));
    }
}
