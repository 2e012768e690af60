use groundsense_core::classify::Blend;
use groundsense_core::track::{Filter, FilterSettings};

use crate::assert_close;

const SETTINGS: FilterSettings = FilterSettings {
    least_stay: 0.6,
    most_stay: 0.9,
    factor: 1.25,
    main_power: 1.0,
    quick_power: 0.0,
    prior_power: 1.0,
    report_power: 1.0,
    rewind: 2,
};
const CHANGES: [f32; 9] = [0.0, 0.75, 0.25, 0.5, 0.0, 0.5, 1.0, 0.0, 0.0];

fn beliefs(priors: [f32; 3], posteriors: &[[f32; 3]]) -> Vec<[f32; 3]> {
    let log_priors = priors.map(f32::ln);
    let filter = Filter { settings: SETTINGS, log_priors: &log_priors, changes: &CHANGES };
    let mut belief = filter.start([0.0; 12]);
    let step = |&(mut row): &[f32; 3]| {
        Blend::to_logs(&mut row);
        filter.weigh(&mut row, None);
        filter.advance(&mut belief, &row);
        filter.report(&belief, &mut row);
        row
    };
    posteriors.iter().map(step).collect()
}

#[test]
fn three_steps_match_a_hand_calculation() {
    let found = beliefs([0.5, 0.25, 0.25], &[[0.8, 0.1, 0.1], [0.8, 0.1, 0.1], [0.2, 0.6, 0.2]]);
    // Over the priors, the evidence is 4 : 1 : 1, twice, and then 1 : 6 : 2.
    // Agreement lifts the stay from 0.6 to 0.75, and a uniform belief moves to 6 : 5 : 5.
    assert_close(&found[0], &[24.0, 5.0, 5.0].map(|weight| weight / 34.0), 3e-4);
    // Agreement again: the stay reaches its bound of 0.9, and the belief moves to 22.35 : 6.3 : 5.35.
    assert_close(&found[1], &[89.4, 6.3, 5.35].map(|weight| weight / 101.05), 3e-4);
    // Disagreement: the stay falls to 0.72, and the belief moves to 66.748 : 23.31 : 10.992.
    assert_close(&found[2], &[66.748, 139.86, 21.984].map(|weight| weight / 228.592), 3e-4);
}

#[test]
fn one_bad_window_cannot_poison_the_filter() {
    for bad in [[0.0, 1.0, 0.0], [0.0; 3], [f32::NAN; 3], [f32::INFINITY, 0.0, 0.0]] {
        let found = beliefs([1.0 / 3.0; 3], &[[0.0, 0.0, 1.0], bad, [0.1, 0.1, 0.8], [0.1, 0.1, 0.8], [0.1, 0.1, 0.8]]);
        assert!(found.iter().all(|belief| (belief.iter().sum::<f32>() - 1.0).abs() < 1e-5), "{bad:?}");
        assert!(found[4][2] > 0.7, "{bad:?} left {:?}", found[4]);
    }
}

#[test]
fn a_stop_takes_back_its_last_windows_but_a_footfall_does_not() {
    let filter = Filter { settings: SETTINGS, log_priors: &[0.0; 3], changes: &CHANGES };
    for (driven, expected) in [(20, 2), (21, 2), (4, 0)] {
        let mut belief = filter.start([0.0; 12]);
        (0..driven).for_each(|_| filter.advance(&mut belief, &[0.1, 0.1, 0.8]));
        (0..2).for_each(|_| filter.advance(&mut belief, &[0.98, 0.01, 0.01]));
        assert_eq!(belief.class(), 0);
        (0..3).for_each(|_| filter.rest(&mut belief));
        assert_eq!(belief.class(), expected);
    }
}
