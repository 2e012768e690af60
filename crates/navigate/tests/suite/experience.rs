//! Each kind of cost, on drives whose cost can be worked out by hand.

use std::f64::consts::{FRAC_PI_2, PI};

use groundsense_data::{Footprint, Pose, Run, Trail};
use groundsense_navigate::experience::{CostKind, Felt, Surroundings, felt};

const YAW: f64 = 0.7;

/// Three seconds at 20 Hz. `pose` gives metres ahead and to the left of the start, roll, pitch and the turn so far.
fn drive(kind: &str, columns: &[(&str, f32)], pose: impl Fn(f64) -> [f64; 5]) -> Result<Vec<Felt>, String> {
    let (sine, cosine) = YAW.sin_cos();
    let at = |step: u32| {
        let time = f64::from(step) / 20.0;
        let [ahead, left, roll, pitch, turn] = pose(time);
        let position = [ahead * cosine - left * sine, ahead * sine + left * cosine, 0.0];
        Pose { time, position, attitude: Pose::attitude_of([roll, pitch, YAW + turn]) }
    };
    let values = columns.iter().map(|own| vec![own.1; 61]).collect();
    let run = Run { poses: (0..=60).map(at).collect(), values, ..Run::default() };
    let trail = Trail { columns: columns.iter().map(|own| own.0.into()).collect(), ..Trail::default() };
    let around = Surroundings {
        footprint: Footprint { length: 0.8, width: 0.6 },
        // It rises by a fifth along the robot's heading.
        height: &|[x, y]| Some(0.2 * (x * cosine + y * sine)),
        sensed: &|times| Some(times.end - times.start + 1.5),
    };
    felt(&trail, &run, &kind.parse::<CostKind>()?, &around)
}

#[track_caller]
fn assert_costs(felt: &[Felt], expected: f64) {
    assert_eq!(felt.len(), 21);
    assert!(felt.iter().all(|own| (own.cost / expected - 1.0).abs() < 2e-3), "{:?}, not {expected}", felt[0]);
}

fn squashed(cost: f64) -> f64 {
    10.0 * (cost / 10.0).tanh()
}

fn forward(time: f64) -> [f64; 5] {
    [0.5 * time, 0.0, 0.0, 0.0, 0.0]
}

#[test]
fn driving_as_commanded_costs_one_in_any_direction() {
    for (ahead, left, bearing) in [(0.5, 0.0, 0.0), (-0.3, 0.0, PI), (0.0, 0.2, FRAC_PI_2), (0.2, -0.2, -PI / 4.0)] {
        let commands = [("v_cmd", ahead as f32), ("vy_cmd", left as f32)];
        let felt = drive("velocity", &commands, |time| [ahead * time, left * time, 0.0, 0.0, 0.0]).unwrap();
        assert_costs(&felt, squashed(1.0));
        assert!((felt[0].heading - YAW - bearing).abs() < 1e-6);
    }
}

#[test]
fn a_commanded_curve_is_no_fault_of_the_ground() {
    let circle = |time: f64| [0.5 * time.sin(), 0.5 * (1.0 - time.cos()), 0.0, 0.0, time];
    assert_costs(&drive("velocity", &[("v_cmd", 0.5), ("w_cmd", 1.0)], circle).unwrap(), squashed(1.0));
}

#[test]
fn slipping_costs_more_and_sliding_back_costs_the_most() {
    assert_costs(&drive("velocity", &[("v_cmd", 2.0)], forward).unwrap(), squashed(4.0));
    assert_costs(&drive("velocity", &[("v_cmd", -0.5)], forward).unwrap(), 10.0);
}

#[test]
fn standing_and_turning_on_the_spot_give_no_sample() {
    let spin = |time| [0.0, 0.0, 0.0, 0.0, time];
    assert_eq!(drive("velocity", &[("v_cmd", 0.0), ("w_cmd", 1.0)], spin), Ok(Vec::new()));
    assert_eq!(drive("slope", &[], spin), Ok(Vec::new()));
    assert!(drive("velocity", &[], forward).unwrap_err().contains("v_cmd"));
}

#[test]
fn slope_and_difference_are_in_degrees() {
    let rolled = |time| [0.5 * time, 0.0, 3_f64.to_radians(), 0.0, 0.0];
    assert_costs(&drive("slope", &[], rolled).unwrap(), squashed(4.0));
    assert_costs(&drive("difference", &[], rolled).unwrap(), squashed(1.0));
    let tipping = |time: f64| [0.5 * time, 0.0, 0.0, (2.0 * time).to_radians(), 0.0];
    assert_costs(&drive("difference", &[], tipping).unwrap(), squashed(3.0));
}

#[test]
fn tilt_comes_from_footholds_or_else_from_the_map() {
    // A diagonal is 1 m long, and rises by a fifth of the robot's 0.8 m.
    assert_costs(&drive("tilt", &[], forward).unwrap(), 0.16);
    let feet = [("fl", [0.3, 0.4, 0.3]), ("fr", [0.3, -0.4, 0.1]), ("rl", [-0.3, 0.4, 0.0]), ("rr", [-0.3, -0.4, 0.0])];
    let axes =
        |(foot, place): (&str, [f32; 3])| [0, 1, 2].map(|at| (format!("{foot}_{}", ["x", "y", "z"][at]), place[at]));
    let columns = feet.map(axes).concat();
    let columns: Vec<_> = columns.iter().map(|own| (&*own.0, own.1)).collect();
    assert_costs(&drive("tilt", &columns, forward).unwrap(), 0.3);
}

#[test]
fn vibration_and_columns_keep_their_scale() {
    assert_costs(&drive("vibration", &[], forward).unwrap(), 3.5);
    assert_costs(&drive("column:Power", &[("power", 240.0)], forward).unwrap(), 240.0);
}
