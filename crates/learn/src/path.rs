//! The Viterbi path through states that cost something to change.

/// The state at each step of the cheapest path. `costs` has a row of `states` for each step, and each
/// change of state costs `change` more.
pub fn cheapest(costs: &[f32], states: usize, change: f32) -> Vec<u32> {
    let best = |totals: &[f32]| (0..states).min_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
    let (mut totals, mut sources) = (vec![0.0; states], Vec::with_capacity(costs.len()));
    for row in costs.chunks_exact(states) {
        let leader = best(&totals);
        let least = totals[leader];
        for (state, (total, cost)) in totals.iter_mut().zip(row).enumerate() {
            sources.push(if *total - least < change { state } else { leader } as u32);
            *total = (*total - least).min(change) + cost;
        }
    }
    let mut state = best(&totals) as u32;
    let step_back = |sources: &[u32]| {
        let source = sources[state as usize];
        std::mem::replace(&mut state, source)
    };
    let mut path: Vec<u32> = sources.chunks_exact(states).rev().map(step_back).collect();
    path.reverse();
    path
}

/// The ranges over which `states` stay the same.
pub fn stretches<T: PartialEq>(states: &[T]) -> impl Iterator<Item = std::ops::Range<usize>> {
    states.chunk_by(|a, b| a == b).scan(0, |end, own| {
        *end += own.len();
        Some(*end - own.len()..*end)
    })
}
