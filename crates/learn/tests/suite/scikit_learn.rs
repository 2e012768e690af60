//! Against the answers that `oracle/make_answers.py` took from scikit-learn and SciPy.

use groundsense_core::classify::svm::{KernelRows, Role, Sigmoid, Solver, couple, pairs};
use groundsense_core::simd::padded;
use groundsense_learn::scores::paired_t_test;
use groundsense_learn::{Examples, Settings, fit, posteriors};

fn answers(name: &str) -> Vec<f32> {
    let all: serde_json::Value = serde_json::from_str(include_str!("../oracle/answers.json")).unwrap();
    serde_json::from_value(all[name].clone()).unwrap()
}

fn problem() -> Examples {
    let labels: Vec<u32> = answers("labels").iter().map(|&label| label as u32).collect();
    Examples {
        dims: 4,
        classes: 3,
        rows: answers("rows"),
        folds: (0..labels.len() as u32).map(|row| row % 5).collect(),
        labels,
    }
}

#[track_caller]
fn assert_matches(found: &[f32], name: &str, tolerance: f32) {
    assert_eq!(found.len(), answers(name).len());
    let worst = found.iter().zip(answers(name)).map(|(found, expected)| (found - expected).abs()).fold(0.0, f32::max);
    assert!(found.iter().all(|value| value.is_finite()) && worst <= tolerance, "{name} is off by {worst}");
}

#[test]
fn posteriors_match() {
    let cases = [
        ("knn", Settings::Knn { k: 7 }, 1e-5),
        ("naive_bayes", Settings::NaiveBayes { smoothing: 0.0 }, 1e-4),
        ("lda", Settings::Lda { shrinkage: 0.2 }, 1e-4),
        ("qda", Settings::Qda { shrinkage: 0.2 }, 1e-4),
        ("logistic", Settings::Logistic { l2: 0.05, pace: groundsense_learn::Pace::USUAL }, 0.01),
        // libsvm draws its own folds for the sigmoids. The tests below check each of its steps exactly.
        ("svm", Settings::Svm { c: 2.0, gamma: 0.2 }, 0.08),
    ];
    for (name, settings, tolerance) in cases {
        assert_matches(&posteriors(&fit::fit(settings, &problem(), 0), 4, 3, &answers("queries")), name, tolerance);
    }
}

struct PlainKernel(Vec<Vec<f32>>, usize);

impl KernelRows for PlainKernel {
    fn fetch(&mut self, _: usize) {}

    fn get(&self, row: usize) -> [&[f32]; 2] {
        self.0[row].split_at(self.1).into()
    }
}

fn gaussian(a: &[f32], b: &[f32]) -> f32 {
    (-0.2 * a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>()).exp()
}

#[test]
fn svm_decision_values_match() {
    let (examples, queries, mut decisions) = (problem(), answers("queries"), vec![0.0; 75]);
    for (pair, (first, second)) in pairs(3).enumerate() {
        let sides = [first, second].map(|class| {
            let mut rows: Vec<_> = examples.iter().filter(|own| own.1 == class).map(|own| Some(own.0)).collect();
            rows.resize(padded(rows.len()), None);
            rows
        });
        let places = sides.concat();
        let kernel_row = |a: Option<&[f32]>| {
            places.iter().map(|&b| a.zip(b).map_or(0.0, |(a, b)| gaussian(a, b))).collect::<Vec<_>>()
        };
        let mut kernel = PlainKernel(places.iter().map(|&row| kernel_row(row)).collect(), sides[0].len());
        let mut scratch = vec![0.0; Solver::scratch_len(places.len())];
        let role = |place: usize| if places[place].is_some() { Role::Train } else { Role::Rest };
        let mut solver = Solver::new([sides[0].len(), sides[1].len()], role, &mut scratch);
        // The solution must not depend on the smaller C that it starts from.
        solver.solve(0.3, &mut kernel);
        let bias = solver.solve(2.0, &mut kernel);
        for (index, query) in queries.chunks(4).enumerate() {
            decisions[3 * index + pair] =
                bias + kernel_row(Some(query)).iter().zip(solver.weights()).map(|(k, w)| k * w).sum::<f32>();
        }
    }
    assert_matches(&decisions, "svm_decisions", 3e-3);
}

#[test]
fn platt_scaling_matches() {
    let sigmoid = Sigmoid::fit(&answers("platt_positives"), &answers("platt_negatives"));
    let found: Vec<f32> = answers("platt_decisions").iter().map(|&decision| sigmoid.probability(decision)).collect();
    assert_matches(&found, "platt_probabilities", 1e-4);
}

#[test]
fn coupling_matches() {
    let mut found = [0.0; 75];
    answers("svm_pairwise")
        .chunks(3)
        .zip(found.chunks_mut(3))
        .for_each(|(pairwise, out)| couple(pairwise, &mut [0.0; 9], out));
    // libsvm iterates only to about this tolerance.
    assert_matches(&found, "svm", 3e-3);
}

#[test]
fn the_paired_t_test_matches() {
    let values: Vec<f64> = answers("t_test").into_iter().map(f64::from).collect();
    assert!((paired_t_test(&values[..5], &values[5..10]).unwrap() - values[10]).abs() < 1e-5);
    assert_eq!(paired_t_test(&values[..5], &values[..5]), Some(1.0));
    assert_eq!(paired_t_test(&[0.5], &[0.4]), None);
}
