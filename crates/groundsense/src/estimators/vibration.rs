use groundsense_core::features::{LARGEST, MIN_WINDOW};
use groundsense_core::signal::MAX_FFT;
use groundsense_data::{Error, Notice, Result, checkpoint, key};
use groundsense_formats::channel_named;
use serde::{Deserialize, Serialize};

use super::sealed::{seal, unseal};
use super::{Preset, RowWise, Rows, names};
use crate::Observer;
use crate::input::units::GravityGauge;
use crate::terrain::{Channels, Design};

/// Windows that are converted at once.
const BATCH: usize = 8;
/// About this many frames show where gravity points, and how large the slow channels are.
const SAMPLED_FRAMES: usize = 1 << 16;

/// Where a window's values go in the frames that the features read.
#[derive(Serialize, Deserialize)]
struct Columns {
    samples: usize,
    /// For each place in a frame, the caller's column and its factor to SI units.
    sources: Vec<(usize, f32)>,
}

impl Columns {
    /// The frames of `windows`. One that is too short is lengthened with its last frame.
    fn arrange<'b>(&self, windows: &'b Rows<'_>, [given, frames]: &'b mut [Vec<f32>; 2]) -> Result<&'b [f32]> {
        let (width, samples, given) = (self.sources.len(), self.samples, windows.read(given, LARGEST)?);
        if samples >= MIN_WINDOW && self.sources.iter().enumerate().all(|(at, &source)| source == (at, 1.0)) {
            return Ok(given);
        }
        frames.clear();
        for window in given.chunks_exact(samples * width) {
            for frame in (0..samples.max(MIN_WINDOW)).map(|at| &window[at.min(samples - 1) * width..]) {
                frames.extend(self.sources.iter().map(|&(column, to_si)| frame[column] * to_si));
            }
        }
        Ok(frames)
    }
}

/// The features of a terrain model. A row of its input is a window of frames, each with a value for every channel.
#[derive(Serialize, Deserialize)]
pub struct VibrationFeatures {
    columns: Columns,
    design: Design,
    names: Vec<String>,
}

impl VibrationFeatures {
    /// Learns from `windows` where gravity points. `channels` are named as a recording's columns are, and `rate` is
    /// their samples a second.
    pub fn fit(
        windows: Rows<'_>,
        channels: &[String],
        rate: f64,
        preset: Preset,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (width, given) = (channels.len(), channels.iter().map(|name| channel_named(name)).collect::<Vec<_>>());
        let Channels { names, layout } = Channels::arrange(given.clone())
            .map_err(|cause| Error::new(cause.replace(", or choose with --channels", ", and put the channels last")))?;
        let source =
            |name: &String| match (0..width).filter(|&at| key(&given[at].name) == key(name)).collect::<Vec<_>>()[..] {
                [column] => Ok((column, given[column].to_si as f32)),
                _ => Err(Error::new(format!("more than one of the channels is {name}"))),
            };
        let columns =
            Columns { samples: windows.width() / width, sources: names.iter().map(source).collect::<Result<_>>()? };
        let samples = columns.samples;
        if !(rate > 0.0 && rate.is_finite()) {
            return Err(Error::new(format!("the rate must be above 0, and is {rate}")));
        } else if windows.count() == 0 || !windows.width().is_multiple_of(width) {
            return Err(Error::new(format!(
                "a window of {} values is no whole number of frames of {width} channels",
                windows.width()
            )));
        } else if samples > MAX_FFT {
            return Err(Error::new(format!("a window has {samples} samples, and the most is {MAX_FFT}")));
        } else if samples < MIN_WINDOW {
            let cause = format!("a window has {samples} samples; its last is repeated up to {MIN_WINDOW}");
            observer.notice(Notice::Note(Error::new(cause)));
        }
        let (mut sampled, mut buffers, mut shown) = (Vec::new(), Default::default(), 0);
        let step = (windows.count() * samples).div_ceil(SAMPLED_FRAMES);
        for (at, window) in windows.chunks(1).enumerate() {
            checkpoint();
            let frames = columns.arrange(&window, &mut buffers)?;
            if at.is_multiple_of(step) {
                let mut gauge = GravityGauge::default();
                let with_axes = frames.chunks_exact(width).step_by(samples.div_ceil(16)).filter(|_| layout.accel == 3);
                with_axes.for_each(|frame| gauge.see(0.0, [frame[0], frame[1], frame[2]]));
                shown += usize::from(gauge.unit().is_some());
                sampled.extend_from_slice(frames);
            }
        }
        let senses_gravity = 2 * shown >= windows.count().div_ceil(step);
        let design =
            Design::for_frames(layout, sampled.chunks_exact(width), senses_gravity, samples.max(MIN_WINDOW), preset);
        Ok(Self { names: names::of_vibration(&design.recipe(), &names, rate), columns, design })
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(unseal(bytes)?.0)
    }

    #[allow(missing_docs)]
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(self, &[])
    }

    /// The name of each feature.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

impl RowWise for VibrationFeatures {
    fn outputs(&self) -> usize {
        self.design.recipe().dims()
    }

    fn effort(&self, windows: Rows<'_>) -> usize {
        200 * windows.width().max(64)
    }

    fn apply(&self, windows: Rows<'_>, out: &mut [f32]) -> Result<()> {
        let (recipe, width) = (self.design.recipe(), self.columns.sources.len());
        windows.check_width(self.columns.samples * width)?;
        windows.check_room(self.outputs(), out)?;
        let (mut buffers, mut scratch) = (Default::default(), vec![0.0; recipe.scratch_len(windows.count())]);
        for (windows, out) in windows.chunks(BATCH).zip(out.chunks_mut(BATCH * recipe.dims())) {
            checkpoint();
            let frames = self.columns.arrange(&windows, &mut buffers)?;
            recipe.extract(frames.chunks_exact(recipe.samples * width), out, &mut scratch);
        }
        Ok(())
    }
}
