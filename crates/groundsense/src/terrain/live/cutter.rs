//! Cuts a tracker's samples into windows, at the model's rate and in its units.

use std::collections::VecDeque;

use groundsense_core::model::TerrainModel;
use groundsense_core::signal::Windower;
use groundsense_core::track::Signs;
use groundsense_data::{Error, Notice, Result};

use super::sensors::Sensors;
use crate::input::clock::Runs;
use crate::input::rate::ToRate;
use crate::input::{MARKS, REAL};

/// What is known of a window before it is classified.
pub struct Cut {
    pub start: f64,
    pub end: f64,
    pub signs: Signs,
}

pub struct Cutter<'m> {
    pub chain: TerrainModel<'m>,
    to_rate: Option<ToRate>,
    windower: Windower<Vec<f32>>,
    /// The numbers of the latest frames that were not measured.
    stand_ins: VecDeque<usize>,
    frames_seen: usize,
    runs: usize,
    follows_gap: bool,
    pub sensors: Sensors,
    /// While there is odometry: when it last showed the robot standing.
    pub stood_at: Option<f64>,
    reported_rate: bool,
    pub notices: Vec<Notice>,
    pub windows: Vec<f32>,
    pub cuts: Vec<Cut>,
}

impl Runs for Cutter<'_> {
    fn begin(&mut self, period: f64) -> Result<()> {
        let (layout, rate) = (self.chain.layout, f64::from(self.chain.rate));
        self.to_rate = match ToRate::new(period, rate, layout.width() + MARKS, layout.vibration()) {
            Ok(to_rate) => Some(to_rate),
            Err(error) if self.runs == 0 => return Err(error),
            // A stream that began well may recover.
            Err(error) => {
                self.notices.push(Notice::Damage(Error::new(format!("a stretch after a gap was left out: {error}"))));
                None
            }
        };
        if self.to_rate.as_ref().is_some_and(ToRate::resamples) && !std::mem::replace(&mut self.reported_rate, true) {
            let cause = format!("resampled from {:.1} Hz to the model's {rate:.1} Hz", 1.0 / period);
            self.notices.push(Notice::Note(Error::new(cause)));
        }
        self.windower.restart();
        self.follows_gap = self.runs > 0;
        self.runs += 1;
        Ok(())
    }

    #[inline]
    fn frame(&mut self, time: f64, frame: &[f32]) {
        let Some(mut to_rate) = self.to_rate.take_if(|to_rate| to_rate.resamples()) else {
            if let Some(period) = self.to_rate.as_ref().map(|to_rate| to_rate.period) {
                self.take(time, period, frame);
            }
            return;
        };
        let period = to_rate.period;
        to_rate.push(time, frame, |time, frame| self.take(time, period, frame));
        self.to_rate = Some(to_rate);
    }
}

impl<'m> Cutter<'m> {
    pub fn new(chain: TerrainModel<'m>, sensors: Sensors) -> Self {
        let (width, window) = (chain.layout.width(), chain.window());
        Self {
            chain,
            to_rate: None,
            windower: Windower::new(vec![0.0; 2 * window * width], width, window, chain.hop),
            stand_ins: VecDeque::with_capacity(window + 1),
            frames_seen: 0,
            runs: 0,
            follows_gap: false,
            sensors,
            stood_at: None,
            reported_rate: false,
            notices: Vec::new(),
            windows: Vec::new(),
            cuts: Vec::new(),
        }
    }

    /// Takes a frame at the model's rate.
    #[inline]
    pub fn take(&mut self, time: f64, period: f64, frame: &[f32]) {
        let (channels, marks) = frame.split_at(self.chain.layout.width());
        self.frames_seen += 1;
        if self.stand_ins.front().is_some_and(|&number| number + self.chain.window() <= self.frames_seen) {
            self.stand_ins.pop_front();
        }
        if marks[1] != REAL {
            self.stand_ins.push_back(self.frames_seen);
        }
        if let Some(window) = self.windower.push(channels) {
            self.windows.extend_from_slice(window);
            self.describe(time + period, period);
        }
    }

    /// Converts the newest window's units, and notes what its samples show.
    fn describe(&mut self, end: f64, period: f64) {
        let first = self.windows.len() - self.chain.window() * self.chain.layout.width();
        let mut signs = self.sensors.read(&self.chain, &mut self.windows[first..], &mut self.notices);
        let start = end - self.chain.window() as f64 * period;
        signs.follows_gap = std::mem::take(&mut self.follows_gap);
        signs.is_patched = self.stand_ins.len() * 10 > self.chain.window();
        // A window that is half standing feels smoother than its ground.
        if let Some(stands) = self.stood_at.map(|time| time > (start + end) / 2.0) {
            (signs.is_still, signs.has_stopped) = (stands, stands);
        }
        self.cuts.push(Cut { start, end, signs });
    }
}
