//! The mean spectrum of each class, for people to look at.

use groundsense_core::features::Recipe;
use groundsense_core::signal::real_fft;

use crate::terrain::dataset::Dataset;
use crate::terrain::dataset::folds::Slice;

/// Mean power spectral densities.
#[derive(Clone, Debug)]
pub struct Spectra {
    /// The frequency of each bin.
    pub hertz: Vec<f64>,
    /// The vibration channels.
    pub channels: Vec<String>,
    /// `[channel][class][bin]`: the mean over windows, in decibels of the channel's SI unit squared per hertz.
    /// A class without windows has no bins.
    pub decibels: Vec<Vec<Vec<f64>>>,
}

impl Spectra {
    pub(crate) fn of(dataset: &Dataset, slices: &[Slice<'_>]) -> Self {
        let (len, bins, width) = (dataset.window, Recipe::bins(dataset.window), dataset.width());
        let taper: Vec<f32> =
            (0..len).map(|at| (std::f32::consts::PI * (at as f32 + 0.5) / len as f32).sin().powi(2)).collect();
        let scale = 2.0 / (dataset.rate * f64::from(taper.iter().map(|weight| weight * weight).sum::<f32>()));
        let stride = (slices.iter().map(|slice| slice.range.len()).sum::<usize>() / 4000).max(len);
        let of_channel = |channel: usize| {
            let mut sums = vec![(0.0, vec![0.0; bins - 1]); dataset.classes.len()];
            for window in slices.iter().flat_map(|slice| slice.windows(len, stride)) {
                let values = window.frames[channel..].iter().step_by(width);
                let mean = values.clone().sum::<f32>() / len as f32;
                let mut samples: Vec<f32> = values.zip(&taper).map(|(value, weight)| (value - mean) * weight).collect();
                samples.resize(2 * bins, 0.0);
                real_fft(&mut samples);
                let (count, powers) = &mut sums[window.label as usize];
                *count += 1.0;
                for (power, [re, im]) in powers.iter_mut().zip(&samples.as_chunks().0[1..]) {
                    *power += f64::from(*re).powi(2) + f64::from(*im).powi(2);
                }
            }
            let in_decibels = |(count, powers): (f64, Vec<f64>)| {
                powers
                    .iter()
                    .filter(|_| count > 0.0)
                    .map(|power| 10.0 * (power * scale / count + 1e-20).log10())
                    .collect()
            };
            sums.into_iter().map(in_decibels).collect()
        };
        let vibration = dataset.channels.layout.vibration();
        Self {
            hertz: (1..bins).map(|bin| bin as f64 * dataset.rate / (2 * bins) as f64).collect(),
            channels: dataset.channels.names[..vibration].to_vec(),
            decibels: (0..vibration).map(of_channel).collect(),
        }
    }
}
