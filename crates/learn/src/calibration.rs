//! The powers of a blend, fitted to held-out posteriors. With one member this is temperature scaling.

use groundsense_core::simd::softmax_rows;
use groundsense_data::checkpoint;
use nalgebra::{DMatrix, DVector};

/// A power stays positive, so calibration never reverses an answer, however few the rows.
const LEAST_POWER: f64 = 0.02;
const MOST_POWER: f64 = 10.0;

/// Fitted powers, and the mean log-loss that they reach.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Calibration {
    pub powers: Vec<f32>,
    pub log_loss: f64,
}

/// The posteriors of members with these `logs` (from `Blend::to_logs`) and `powers`.
pub fn blend(logs: &[&[f32]], powers: &[f32], classes: usize) -> Vec<f32> {
    let mut scores = vec![0.0; logs[0].len()];
    for (logs, power) in logs.iter().zip(powers) {
        scores.iter_mut().zip(*logs).for_each(|(score, log)| *score += power * log);
    }
    softmax_rows(&mut scores, classes);
    scores
}

/// The loss, its gradient and its Hessian.
fn measure(logs: &[&[f32]], labels: &[u32], powers: &DVector<f64>) -> (f64, DVector<f64>, DMatrix<f64>) {
    checkpoint();
    let (members, classes, rows) = (logs.len(), logs[0].len() / labels.len(), labels.len() as f64);
    let posteriors = blend(logs, powers.map(|power| power as f32).as_slice(), classes);
    let mut log_posteriors = posteriors.clone();
    groundsense_core::simd::ln_in_place(&mut log_posteriors);
    // As in Platt's targets, n rows without a mistake do not prove a certainty beyond 1 - 1/(n + 2).
    let doubt = 1.0 / (rows as f32 + 2.0);
    let (mut loss, mut gradient, mut hessian) = (0.0, DVector::zeros(members), DMatrix::zeros(members, members));
    let mut means = vec![0.0; members];
    for (row, &label) in labels.iter().enumerate() {
        let own = row * classes..(row + 1) * classes;
        let (p, at) = (&posteriors[own.clone()], |member: usize| &logs[member][own.clone()]);
        let by_target = |x: &[f32]| (1.0 - doubt) * x[label as usize] + doubt * x.iter().sum::<f32>() / classes as f32;
        loss -= f64::from(by_target(&log_posteriors[own.clone()]));
        for a in 0..members {
            means[a] = p.iter().zip(at(a)).map(|(p, log)| p * log).sum();
            gradient[a] += f64::from(means[a] - by_target(at(a)));
            for b in 0..=a {
                let terms = p.iter().zip(at(a)).zip(at(b)).map(|((p, x), y)| p * (x - means[a]) * (y - means[b]));
                hessian[(a, b)] += f64::from(terms.sum::<f32>());
            }
        }
    }
    hessian.fill_upper_triangle_with_lower_triangle();
    (loss / rows, gradient / rows, hessian / rows)
}

/// Minimises the log-loss, which is convex in the powers, by a projected Newton method.
pub fn fit(logs: &[&[f32]], labels: &[u32]) -> Calibration {
    let mut powers = DVector::from_element(logs.len(), 1.0 / logs.len() as f64);
    let (mut loss, mut gradient, mut hessian) = measure(logs, labels, &powers);
    'newton: for _ in 0..30 {
        for member in 0..logs.len() {
            let is_pinned = powers[member] == if gradient[member] > 0.0 { LEAST_POWER } else { MOST_POWER };
            hessian[(member, member)] += if is_pinned { 1e9 } else { 1e-6 };
        }
        let Some(step) = hessian.clone().cholesky().map(|factor| factor.solve(&gradient)) else { break };
        if step.dot(&gradient) < 1e-5 * loss {
            break;
        }
        for halvings in 0..12 {
            let tried = (&powers - &step / f64::from(1 << halvings)).map(|power| power.clamp(LEAST_POWER, MOST_POWER));
            let measured = measure(logs, labels, &tried);
            if measured.0 < loss {
                ((loss, gradient, hessian), powers) = (measured, tried);
                continue 'newton;
            }
        }
        break;
    }
    Calibration { powers: powers.iter().map(|&power| power as f32).collect(), log_loss: loss }
}
