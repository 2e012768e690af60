//! Opens any bytes as a model, and runs whatever opens. The fuzz target `model` shares it.

use std::sync::LazyLock;

use groundsense_core::model::{CostModel, HEADER_BYTES, Job, Observation, TerrainModel, VehicleModel, header};
use groundsense_core::sound::{Detector, RATE, SHORTEST_WINDOW};
use groundsense_core::stream::{TerrainStream, VehicleStream};

/// Values. `svm-knn` with the most neighbours and classes needs four fifths of it.
const MOST_MEMORY: usize = 32 << 20;
/// Of ordinary samples, of silence, and of the least and the greatest.
const SIZES: [f32; 4] = [1.0, 0.0, 1e-42, f32::MAX];

/// From -1 to 1.
fn noise(mut state: u32) -> impl Iterator<Item = f32> {
    std::iter::repeat_with(move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state as i32 as f32 / i32::MAX as f32
    })
}

/// Noise that swells and fades as a car does.
static PASS_BY: LazyLock<Vec<i16>> = LazyLock::new(|| {
    let size = |at: u32| 9000.0 / (1.0 + (2.0 * at as f32 / RATE as f32 - 4.0).powi(2));
    (0..4 * RATE).zip(noise(0)).map(|(at, sample)| (size(at) * sample) as i16).collect()
});

fn memory(len: usize) -> Vec<f32> {
    assert!(len <= MOST_MEMORY, "the model asks for {len} values of memory");
    vec![f32::NAN; len]
}

#[track_caller]
pub fn assert_probabilities(row: &[f32]) {
    assert!(row.iter().all(|&own| own >= 0.0) && (row.iter().sum::<f32>() - 1.0).abs() < 1e-4, "{row:?}");
}

fn terrain(model: &TerrainModel<'_>, choice: u8, samples: impl Iterator<Item = f32>) {
    let (width, classes) = (model.layout.width(), model.classes().count());
    let mut frames: Vec<f32> = samples.take(2 * model.window() * width).collect();
    frames.iter_mut().step_by(width).for_each(|sample| *sample += 9.81);
    let mut own = memory(TerrainStream::memory_len(model));
    let mut stream = TerrainStream::new(model, &mut own).unwrap();
    let mut rest = &frames[..(model.window() + model.window().min(3 * model.hop)) * width];
    while !rest.is_empty() {
        rest = &rest[stream.push(rest).unwrap() * width..];
        if let Some(answer) = stream.poll() {
            [answer.probabilities, answer.raw_probabilities].into_iter().for_each(assert_probabilities);
            assert!(answer.label < classes);
        }
    }
    if choice.is_multiple_of(2) {
        // A desktop takes windows side by side.
        let [mut posteriors, mut evidence] = [(); 2].map(|()| vec![0.0; 2 * classes]);
        let out = Observation { posteriors: &mut posteriors, evidence: &mut evidence, novelty: &mut [0.0; 2] };
        model.observe(&frames, out, &mut memory(model.scratch_len(2)));
        posteriors.chunks(classes).chain(evidence.chunks(classes)).for_each(assert_probabilities);
    }
}

fn vehicle(model: VehicleModel<'_>, choice: u8, mut samples: impl Iterator<Item = f32>) {
    let (mut own, mut detector) = (memory(VehicleStream::memory_len(Some(&model))), Detector::new(8000.0));
    let mut stream = VehicleStream::new(Some(model), &mut detector, &mut own).unwrap();
    let values: Vec<f32> = samples.by_ref().take(model.columns().count()).collect();
    let clip: Vec<i16> = samples.take(SHORTEST_WINDOW).map(|sample| (9000.0 * sample) as i16).collect();
    assert_probabilities(stream.classify(&clip, &values).unwrap().probabilities);
    // Listening takes far longer than the rest.
    if choice == 1 {
        stream.push(&PASS_BY);
        stream.finish();
        assert_probabilities(stream.poll().expect("the pass-by is found").answer.probabilities);
    }
}

fn cost(CostModel { recipe, regression, .. }: CostModel<'_>, mut samples: impl Iterator<Item = f32>) {
    let mut patch = vec![[0.0; 16]; recipe.points().count() * recipe.planes()];
    patch.as_flattened_mut().fill_with(|| samples.next().unwrap_or(0.0));
    patch[5][0] = f32::NAN;
    let (mut features, mut work) = (vec![[0.0; 16]; recipe.shape().values()], memory(16 * regression.work_len()));
    recipe.fill_unknown(&mut patch);
    recipe.features(&patch, &mut features);
    let [costs, deviations] = regression.predict(&mut features, work.as_chunks_mut().0);
    assert!(costs.iter().all(|cost| (regression.range[0]..=regression.range[1]).contains(cost)), "{costs:?}");
    assert!(deviations.iter().all(|own| (0.0..=f32::MAX).contains(own)), "{deviations:?}");
}

/// Gives `file` the header that its body needs. Its last byte of header, which is otherwise zero, picks the input.
/// Returns whether it then opened.
pub fn run(file: &[u8]) -> bool {
    let Some((head, body)) = file.split_first_chunk::<HEADER_BYTES>() else { return false };
    let (job, choice) = ([Job::Cost, Job::Terrain, Job::Vehicle][usize::from(head[12] % 3)], head[HEADER_BYTES - 1]);
    let file = [&header(job, body), body].concat();
    let samples = noise(choice.into()).map(|sample| sample * SIZES[usize::from(choice / 64)]);
    match job {
        Job::Terrain => TerrainModel::open(&file).map(|model| terrain(&model, choice, samples)).is_ok(),
        Job::Vehicle => VehicleModel::open(&file).map(|model| vehicle(model, choice, samples)).is_ok(),
        Job::Cost => CostModel::open(&file).map(|model| cost(model, samples)).is_ok(),
    }
}
