use super::*;
use crate::cost::paper::STEPS;

fn case(side: usize) -> (Regressor, Vec<f32>, Vec<f32>) {
    let random = &mut Random::seed_from_u64(1);
    let mut regressor = Regressor::new(Shape { channels: 1, side }, &STEPS, 1.0, random);
    regressor.add_adapter(3);
    regressor.layers[0].weights.values = vec![0.8, 0.5, -0.4];
    let batch = (0..3 * side * side * 16).map(|_| random.random_range(-2.0..2.0)).collect();
    (regressor, batch, (0..16).map(|_| random.random_range(2.0..4.0)).collect())
}

#[test]
fn gradients_match_finite_differences() {
    let squared_error = |answer: f32, target: f32| ((answer - target).powi(2), 2.0 * (answer - target));
    for loss in [squared_error, percentage_error] {
        let (mut regressor, batch, targets) = case(8);
        regressor.differentiate(&batch, |at, answer| loss(answer, targets[at]).1);
        for (layer, is_bias) in (0..regressor.layers.len()).flat_map(|layer| [(layer, false), (layer, true)]) {
            let own = &regressor.layers[layer];
            let gradients = &if is_bias { &own.biases } else { &own.weights }.gradients;
            let largest = gradients.iter().fold(0.0, |largest: f32, own| largest.max(own.abs()));
            for index in (0..gradients.len()).step_by(gradients.len().div_ceil(12)) {
                let [low, high] = [-4e-3, 4e-3].map(|nudge| {
                    let mut moved = regressor.clone();
                    let own = &mut moved.layers[layer];
                    (if is_bias { &mut own.biases } else { &mut own.weights }).values[index] += nudge;
                    moved
                        .forward(&batch)
                        .iter()
                        .zip(&targets)
                        .map(|(&a, &t)| f64::from(loss(a, t).0) / 16.0)
                        .sum::<f64>()
                });
                let error = ((high - low) / 8e-3 - f64::from(gradients[index])).abs();
                assert!(error < 0.05 * f64::from(largest), "layer {layer}: off by {error} of {largest}");
            }
        }
    }
}

#[test]
fn core_gives_the_same_answers_and_a_copy_serves_another_width() {
    let ((mut regressor, batch, _), (mut wide, wide_batch, _), mut words) = (case(8), case(16), Words::default());
    regressor.write(&mut words);
    let network = Network::read(&mut words.reader(), regressor.input).unwrap();
    let answers = network.run(batch.as_chunks().0, &mut vec![[f32::NAN; 16]; network.work_len()]);
    assert!(answers.iter().zip(regressor.forward(&batch)).all(|(a, b)| (a - b).abs() < 1e-5));
    assert_eq!(Regressor::copy_of(&network, 16).forward(&wide_batch), wide.forward(&wide_batch));
}

#[test]
fn a_convolution_is_the_plain_sum() {
    let random = &mut Random::seed_from_u64(2);
    for (channels, side, batch) in [(8, 6, 16), (16, 8, 32), (8, 5, 16), (1, 8, 16)] {
        let (input, step) = (Shape { channels, side }, Step { kernel: 3, outputs: 11, pools: false, rectifies: false });
        let [weights, biases, values] = [11 * 9 * channels, 11, input.values() * batch]
            .map(|len| (0..len).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f32>>());
        let (mut out, rows) = (vec![0.0; step.output(input).values() * batch], side - 2);
        convolution::forward(step, input, [&weights, &biases], &values, &mut out);
        for (at, found) in out.into_iter().enumerate() {
            let (output, row, col) = (at / batch / rows / rows, at / batch / rows % rows, at / batch % rows);
            let under =
                |tap: usize| values[((tap / 9 * side + row + tap / 3 % 3) * side + col + tap % 3) * batch + at % batch];
            let sum: f32 = (0..9 * channels).map(|tap| weights[output * 9 * channels + tap] * under(tap)).sum();
            assert!((found - sum - biases[output]).abs() < 1e-4, "{channels} {side} {at}");
        }
    }
}

#[test]
fn frozen_layers_stay_and_an_adapter_before_them_learns() {
    let (mut regressor, batch, targets) = case(8);
    let before = regressor.clone();
    regressor.frozen = 1..3;
    (0..5).for_each(|_| regressor.learn(&batch, |at, answer| answer - targets[at], 0.01, 0.1));
    let stayed = regressor.layers.iter().zip(&before.layers).map(|(a, b)| a.weights.values == b.weights.values);
    assert_eq!(stayed.collect::<Vec<_>>(), [false, true, true, false, false]);
}
