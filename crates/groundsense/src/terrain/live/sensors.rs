//! Brings a stream's windows to the model's units, and doubts a sensor that fits none.

use groundsense_core::model::TerrainModel;
use groundsense_core::track::Signs;
use groundsense_data::{Error, Notice};

use crate::input::units::{self, AccelUnit, GravityMeter, GyroGauge, NOTED_GAIN, WRONG_GAIN};

/// For so many lengths of a window after the gyroscope fitted no unit, too little is known of it to trust it.
const PROBATION: usize = 2;
const TRAINING: &str = "the training data";

/// What may be amiss with a sensor. Each is said once, however often it comes back.
#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Unit(AccelUnit),
    NoGravity,
    Gain([f32; 2]),
    /// The logarithm of the gain that converts it.
    GyroUnit(f32),
    StrangeGyro,
}

#[derive(Default)]
pub struct Sensors {
    pub gravity: GravityMeter,
    /// The range of gravity's size in training, if it is known.
    usual_gravity: Option<[f32; 2]>,
    gyro: GyroGauge,
    /// The windows for which the gyroscope is still in doubt.
    probation: usize,
    said: Vec<Finding>,
}

impl Sensors {
    pub fn new(usual_gravity: Option<[f32; 2]>) -> Self {
        Self { usual_gravity, ..Self::default() }
    }

    /// Converts the newest `window`, and tells what its samples show.
    pub fn read(&mut self, chain: &TerrainModel<'_>, window: &mut [f32], notices: &mut Vec<Notice>) -> Signs {
        let (size, is_checked) = (self.gravity.size(), chain.norms.senses_gravity);
        let unit = if is_checked { units::accel_unit(size) } else { Some(("", 1.0)) };
        let (size, is_silent) = (size * unit.map_or(1.0, |unit| unit.1), size == 0.0);
        let shows_gain = is_checked && unit.is_some() && self.gravity.shows_gain();
        let missed =
            |factor| self.usual_gravity.filter(|&usual| shows_gain && units::is_other_gain(size, usual, factor));
        // A wrong gain is undone, but still doubted, since nothing shows whether the gyroscope shares it.
        let undoing = missed(WRONG_GAIN).map_or(1.0, |[least, most]| least.midpoint(most) / size);
        let gain = unit.map(|unit| unit.1 * undoing);
        let (mut signs, log_gain) = Signs::read(chain, window, gain, is_silent, &mut self.gyro);

        self.probation = self.probation.saturating_sub(1);
        if log_gain.is_none() {
            // A wild stretch must not weigh on the mean for ever.
            (self.gyro, self.probation) = (GyroGauge::default(), (PROBATION * chain.window()).div_ceil(chain.hop));
        }
        signs.has_strange_units |= missed(WRONG_GAIN).is_some() || (self.probation > 0 && !is_silent);

        let findings = [
            unit.filter(|unit| unit.1 != 1.0).map(Finding::Unit),
            (unit.is_none() && !is_silent).then_some(Finding::NoGravity),
            missed(NOTED_GAIN).map(Finding::Gain),
            log_gain.filter(|&own| own != 0.0 && self.probation == 0).map(Finding::GyroUnit),
            log_gain.is_none().then_some(Finding::StrangeGyro),
        ];
        for finding in findings.into_iter().flatten() {
            if !self.said.contains(&finding) {
                self.said.push(finding);
                notices.push(finding.notice(size));
            }
        }
        signs
    }
}

impl Finding {
    /// `size` is gravity's.
    fn notice(self, size: f32) -> Notice {
        Notice::Note(Error::new(match self {
            Self::NoGravity => return Notice::Damage(Error::new(units::no_gravity(size, TRAINING))),
            Self::Unit(unit) => units::accel_note(unit),
            Self::Gain(usual) => units::gain_note(size, usual, TRAINING),
            Self::GyroUnit(log_gain) => units::gyro_note(log_gain),
            Self::StrangeGyro => {
                "the gyroscope is out of all proportion to the accelerometer; check their units".into()
            }
        }))
    }
}
