//! Brings a run of samples to a model's rate.

use groundsense_core::features::USED_BANDWIDTH;
use groundsense_core::signal::Resampler;
use groundsense_data::{Error, Result};

/// Rates this close count as one: crystals and their estimates differ by less.
pub const SAME_RATE: f64 = 0.02;
const MOST_DECIMATION: f64 = 2000.0;
/// For a rate that no IMU has.
pub const TIME_UNIT_HINT: &str = "if its times are not seconds, give the unit in the header, as in \"time (ms)\"";

pub struct ToRate {
    resampler: Option<Resampler<Vec<f32>>>,
    input_period: f64,
    /// Seconds between the frames that come out.
    pub period: f64,
}

impl ToRate {
    /// Refuses input that lacks the bandwidth of a model at `rate`.
    pub fn new(input_period: f64, rate: f64, width: usize, vibration: usize) -> Result<Self> {
        let (found, step) = (1.0 / input_period, 1.0 / input_period / rate);
        if !(0.02..=MOST_DECIMATION).contains(&step) {
            return Err(Error::new(format!(
                "the samples come at {found:.4} Hz, and the model's at {rate:.1}; {TIME_UNIT_HINT}"
            )));
        }
        if step < USED_BANDWIDTH.into() {
            return Err(Error::new(format!(
                "the samples come at {found:.1} Hz, too slowly to hold the vibration that a model of \
                 {rate:.1} Hz reads; record faster, or train with --model-rate {found:.0}"
            )));
        }
        if (step - 1.0).abs() <= SAME_RATE {
            return Ok(Self { resampler: None, input_period, period: input_period });
        }
        let resampler = Resampler::new(vec![0.0; Resampler::storage_len(width, step)], width, vibration, step);
        Ok(Self { resampler: Some(resampler), input_period, period: 1.0 / rate })
    }

    pub fn resamples(&self) -> bool {
        self.resampler.is_some()
    }

    #[inline]
    pub fn push(&mut self, time: f64, frame: &[f32], mut emit: impl FnMut(f64, &[f32])) {
        match &mut self.resampler {
            Some(resampler) => resampler.push(frame, |early, frame| emit(time - early * self.input_period, frame)),
            None => emit(time, frame),
        }
    }
}
