//! Finds out, on held-out runs, which teachers help.
//!
//! Two tests are made. The held-out error shows harm on ground like that driven. A teacher matters most on ground not
//! yet driven, and the only sign of that is whether it ranks the driven ground as the robot felt it.

use rayon::prelude::*;

use super::{Lesson, Samples, Teacher, Trained, predict, rmse};
use crate::scores::Spread;

/// With fewer runs, a teacher is taken on trust.
const RUNS_TO_RANK: usize = 3;
const RUNS_TO_SCORE: usize = 10;
/// A teacher is doubted if it does harm by the first of these many standard errors, and dropped at the second.
const HARM: [f64; 2] = [1.0, 2.0];
/// The same, for how far its rank correlation with the felt costs lies below the robot's own.
const SHORTFALL: [f64; 2] = [0.2, 0.3];
const DOUBTFUL_WEIGHT: f32 = 0.3;
/// A teacher of another kind of cost lends its poses only if its rank correlation reaches this.
const ALIKE: f64 = 0.6;

/// What held-out runs say of one teacher.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Verdict {
    /// From 1, for a teacher that is trusted, to 0 for one that is dropped.
    pub weight: f32,
    /// The rank correlation of its own answers with the felt costs.
    pub agreement: Option<f64>,
    /// The held-out RMSE with it alone.
    pub rmse: Option<f64>,
}

/// Each value's rank, less the mean rank. Equal values share theirs.
fn ranks(values: &[f32]) -> Vec<f64> {
    let (mut sorted, mut ranks, mut below) = (Vec::from_iter(values.iter().zip(0..)), vec![0.0; values.len()], 0);
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(b.0));
    for equals in sorted.chunk_by(|a, b| a.0 == b.0) {
        equals.iter().for_each(|&(_, at)| ranks[at] = below as f64 + (equals.len() as f64 - values.len() as f64) / 2.0);
        below += equals.len();
    }
    ranks
}

/// Spearman's correlation; zero where either side is constant.
fn rank_correlation(a: &[f32], b: &[f32]) -> f64 {
    let (a, b) = (ranks(a), ranks(b));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(1e-12)
}

/// By how many standard errors, over runs, `taught` errs more than `direct`.
fn harm(samples: &Samples, taught: &[f32], direct: &[f32]) -> f64 {
    let mut by_run = vec![0.0; samples.run_count()];
    for (at, (&run, cost)) in samples.runs.iter().zip(&samples.costs).enumerate() {
        by_run[run as usize] += f64::from((taught[at] - cost).powi(2) - (direct[at] - cost).powi(2));
    }
    let Spread { mean, deviation } = Spread::of(by_run).unwrap_or_default();
    mean / (deviation / (samples.run_count() as f64).sqrt()).max(1e-12)
}

fn weight(fault: f64, [doubted, dropped]: [f64; 2]) -> f32 {
    if fault > dropped {
        0.0
    } else if fault > doubted {
        DOUBTFUL_WEIGHT
    } else {
        1.0
    }
}

/// Fits `lesson` with the teachers that help, the best first. The paper's recipe trusts its teacher.
pub(super) fn fit<'a>(lesson: &Lesson<'a>, samples: &Samples) -> Trained {
    if lesson.teachers.is_empty() || lesson.recipe.is_paper || samples.run_count() < RUNS_TO_RANK {
        let verdicts = vec![Verdict { weight: 1.0, agreement: None, rmse: None }; lesson.teachers.len()];
        return Trained { fitted: lesson.fit(samples, None), verdicts, direct_rmse: None };
    }
    let direct = lesson.alone().fit(samples, None);
    let own_agreement = rank_correlation(&direct.held_out, &samples.costs);
    let test = |&teacher: &Teacher<'a>| {
        let agreement = rank_correlation(&predict(&teacher.model.regression, samples.plain())[0], &samples.costs);
        let by_rank = weight(own_agreement - agreement, SHORTFALL);
        let mut teacher = match teacher.is_alike {
            true => Teacher { weight: by_rank, ..teacher },
            false => Teacher { is_alike: agreement >= ALIKE && by_rank == 1.0, ..teacher },
        };
        let can_score = teacher.weight > 0.0 && samples.run_count() >= RUNS_TO_SCORE;
        let taught = can_score.then(|| Lesson { teachers: vec![teacher], ..lesson.clone() }.fit(samples, None));
        let by_error = taught.as_ref().map_or(1.0, |own| weight(harm(samples, &own.held_out, &direct.held_out), HARM));
        let rmse = taught.as_ref().and_then(|taught| rmse(&taught.held_out, &samples.costs));
        teacher.weight *= by_error;
        let verdict = Verdict { weight: teacher.weight, agreement: Some(agreement), rmse };
        (verdict, teacher, taught.filter(|_| by_error == 1.0))
    };
    let mut tested: Vec<_> = lesson.teachers.par_iter().map(test).collect();
    let (verdicts, direct_rmse) = (tested.iter().map(|own| own.0).collect(), rmse(&direct.held_out, &samples.costs));
    tested.retain(|own| own.0.weight > 0.0);
    tested.sort_by(|a, b| b.0.agreement.unwrap_or(0.0).total_cmp(&a.0.agreement.unwrap_or(0.0)));
    let kept = Lesson { teachers: tested.iter().map(|own| own.1).collect(), ..lesson.clone() };
    let ready = match &mut tested[..] {
        [] => Some(direct),
        [only] => only.2.take(),
        _ => None,
    };
    Trained { fitted: ready.unwrap_or_else(|| kept.fit(samples, None)), verdicts, direct_rmse }
}

#[cfg(test)]
mod tests {
    use super::rank_correlation;

    #[test]
    fn rank_correlation_matches_hand_worked_cases() {
        // Ranks 1 2 3 4 5 against 1 3 2 5 4: 1 - 6 * 4 / (5 * 24).
        assert!((rank_correlation(&[1.0, 2.0, 3.0, 4.0, 50.0], &[0.1, 0.5, 0.2, 9.0, 7.0]) - 0.8).abs() < 1e-12);
        // Centred ranks -1 0 1 against -0.5 -0.5 1.
        assert!((rank_correlation(&[1.0, 2.0, 3.0], &[4.0, 4.0, 6.0]) - 0.75_f64.sqrt()).abs() < 1e-12);
        assert_eq!(rank_correlation(&[1.0, 2.0, 3.0], &[4.0; 3]), 0.0);
    }
}
