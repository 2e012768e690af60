//! Sound that is read a frame at a time, so that 16-bit samples never need a copy as floats.

use core::ops::Range;

use super::spectral::HOP;
use crate::simd::dot;

/// A stretch of sound at [`RATE`](super::RATE).
#[derive(Clone, Copy)]
pub enum Samples<'a> {
    /// Finite, with full scale at 1.
    Floats(&'a [f32]),
    /// In two pieces, as a ring holds them.
    Pcm([&'a [i16]; 2]),
}

impl<'a, T: AsRef<[f32]> + ?Sized> From<&'a T> for Samples<'a> {
    fn from(samples: &'a T) -> Self {
        Self::Floats(samples.as_ref())
    }
}

impl<'a> Samples<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Floats(samples) => samples.len(),
            Self::Pcm([first, second]) => first.len() + second.len(),
        }
    }

    /// As much of `range` as there is.
    pub(crate) fn part(self, range: Range<usize>) -> Self {
        let within = |before: usize, len: usize| {
            range.start.saturating_sub(before).min(len)..range.end.saturating_sub(before).min(len)
        };
        match self {
            Self::Floats(samples) => Self::Floats(&samples[within(0, samples.len())]),
            Self::Pcm([first, second]) => {
                Self::Pcm([&first[within(0, first.len())], &second[within(first.len(), second.len())]])
            }
        }
    }

    /// The samples from `start` on, as many as `spare` has room for.
    pub(crate) fn read<'s>(self, start: usize, spare: &'s mut [f32]) -> &'s [f32]
    where
        'a: 's,
    {
        match self.part(start..start + spare.len()) {
            Self::Floats(samples) => samples,
            Self::Pcm([first, second]) => {
                for (at, piece) in [(0, first), (first.len(), second)] {
                    spare[at..].iter_mut().zip(piece).for_each(|(to, &sample)| *to = f32::from(sample) / 32_768.0);
                }
                &spare[..first.len() + second.len()]
            }
        }
    }
}

/// Where the `window` around the loudest half second of `samples` starts, and how loud that is.
pub fn loudest<'a>(samples: impl Into<Samples<'a>>, window: usize) -> (usize, f32) {
    const REACH: usize = 7;
    let (samples, mut spare) = (samples.into(), [0.0; HOP]);
    if samples.len() <= window {
        return (0, 0.0);
    }
    let (mut energies, mut best) = ([0.0; 2 * REACH + 1], (0, -1.0));
    for newest in 0..samples.len() / HOP + REACH {
        energies.copy_within(1.., 0);
        energies[2 * REACH] = samples.read(newest * HOP, &mut spare).as_array().map_or(0.0, |block: &[f32; HOP]| {
            // The change over 8 samples is largest at 1 kHz, where tyres are, and small for wind and rumble.
            let changes: [f32; HOP - 8] = core::array::from_fn(|at| block[at + 8] - block[at]);
            dot(&changes, &changes)
        });
        let sum = energies.iter().sum();
        if newest >= REACH && sum > best.1 {
            best = (newest - REACH, sum);
        }
    }
    (centred(best.0 * HOP + HOP / 2, window, samples.len()).start, best.1)
}

/// The `window` around `centre`, moved and cut to lie within `len` samples.
pub fn centred(centre: usize, window: usize, len: usize) -> Range<usize> {
    let start = centre.saturating_sub(window / 2).min(len.saturating_sub(window));
    start..len.min(start + window)
}
