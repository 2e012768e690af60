//! The cost of ground that the robot has not driven: a rule of thumb, and as much of a teacher as its own driving bears out.

use groundsense_core::ground::{CLIMB, LARGEST_RISE_AHEAD, ROUGHNESS, SLOPE_AHEAD, WORST_RISE};

/// Poses tell as much as one independent sample in so many seconds.
const SECONDS_APART: f32 = 2.0;
/// The deviation of the credence, before any driving.
const CREDENCE_SPREAD: f32 = 0.6;
/// Log-odds beyond this say no more.
const CERTAIN: f32 = 7.0;

pub fn sigmoid(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub fn log_odds(place: f32) -> f32 {
    (place.max(0.0) / (1.0 - place).max(0.0)).ln().clamp(-CERTAIN, CERTAIN)
}

/// The log-odds of a cost's place in its range, as they are assumed before any driving.
pub struct Rule {
    /// How they rise with some features.
    pub leaning: &'static [(usize, f32)],
    /// Their value on flat ground, and its deviation between robots.
    flat: [f32; 2],
    /// How far a teacher is believed that is not the robot's twin.
    pub credence: f32,
}

/// A robot is slowed by a rise under any wheel or foot, by rough ground under its belly, and by climbing.
pub const SLOWING: Rule =
    Rule { leaning: &[(WORST_RISE, 1.5), (ROUGHNESS, 10.0), (CLIMB, 1.5)], flat: [-4.5, 1.0], credence: 0.15 };
/// Of other costs, it is only assumed that they rise with the ground.
pub const RISING: Rule =
    Rule { leaning: &[(SLOPE_AHEAD, 3.0), (LARGEST_RISE_AHEAD, 1.0)], flat: [-3.0, 3.0], credence: 0.8 };

impl Rule {
    /// The log-odds of a `row`, and by how much a teacher's answer for it exceeds them.
    pub fn terms(&self, row: &[f32], taught: Option<f32>) -> [f32; 2] {
        let own = self.flat[0] + self.leaning.iter().map(|&(feature, gain)| gain * row[feature]).sum::<f32>();
        [own, taught.map_or(0.0, |place| log_odds(place) - own.clamp(-CERTAIN, CERTAIN))]
    }
}

/// What makes the terms of a [`Rule`] fit one robot.
#[derive(Clone, Copy)]
pub struct Guess {
    shift: f32,
    /// From 0, where the rule alone counts, to 1, where the teacher alone does.
    pub credence: f32,
}

impl Guess {
    /// The most probable, by Newton's method, from a first `credence`. Each of the `felt` terms and places stands
    /// for so many `seconds`.
    pub fn fit(rule: &Rule, credence: f32, felt: &[([f32; 2], f32)], seconds: f32) -> Self {
        let [of_shift, of_credence] = [rule.flat[1], CREDENCE_SPREAD].map(|own| SECONDS_APART / (seconds * own * own));
        let mut guess = Self { shift: 0.0, credence };
        for _ in 0..12 {
            let mut pulls = [-of_shift * guess.shift, of_credence * (credence - guess.credence)];
            let [mut plain, mut mixed, mut taught] = [of_shift, 0.0, of_credence];
            for &(terms @ [_, excess], place) in felt {
                let answer = guess.place(terms);
                let (error, curvature) = (place - answer, answer * (1.0 - answer));
                pulls = [pulls[0] + error, pulls[1] + error * excess];
                [plain, mixed, taught] =
                    [plain + curvature, mixed + curvature * excess, taught + curvature * excess * excess];
            }
            // The credence moves within its bounds, and the shift as is best for that. Long steps would overshoot.
            let step = (plain * pulls[1] - mixed * pulls[0]) / (plain * taught - mixed * mixed).max(1e-12);
            let step = step.clamp(-0.2, 0.2).clamp(-guess.credence, 1.0 - guess.credence);
            guess.shift += ((pulls[0] - mixed * step) / plain).clamp(-1.5, 1.5);
            guess.credence = (guess.credence + step).clamp(0.0, 1.0);
        }
        guess
    }

    /// The place in the range of costs.
    pub fn place(self, [own, excess]: [f32; 2]) -> f32 {
        sigmoid(own + self.shift + self.credence * excess)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn much_driving_gives_the_true_shift_and_credence_and_none_gives_the_first() {
        for (shift, credence) in [(2.0, 0.6), (-3.0, 0.0), (0.0, 1.0)] {
            let terms = (0..200).map(|at| [(at % 20) as f32 * 0.4 - 5.0, (at / 20) as f32 - 4.0]);
            let felt: Vec<_> = terms.map(|terms| (terms, sigmoid(terms[0] + shift + credence * terms[1]))).collect();
            let [much, none] = [1e3, 1e-6].map(|seconds| Guess::fit(&SLOWING, 0.3, &felt, seconds));
            assert!((much.shift - shift).abs() < 0.01 && (much.credence - credence).abs() < 0.01);
            assert!(none.shift.abs() < 0.01 && (none.credence - 0.3).abs() < 0.01);
        }
    }
}
