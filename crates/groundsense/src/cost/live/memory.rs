//! An hour of driving at most, in blocks that either train or test.

use std::sync::Arc;

use groundsense_learn::Random;
use groundsense_learn::cost::Samples;
use rand::prelude::*;

use super::Gathered;

pub const SAMPLES_A_SECOND: usize = 10;
pub const BLOCK_SECONDS: usize = 10;
const BLOCK: usize = BLOCK_SECONDS * SAMPLES_A_SECOND;
const MOST_BLOCKS: usize = 360;
/// One block in so many is held out, and is never trained on.
const HELD_OUT: usize = 4;

#[derive(Clone)]
pub struct Memory {
    dims: usize,
    /// The oldest first, each with whether it is held out.
    blocks: Vec<(Arc<Gathered>, bool)>,
    open: Arc<Gathered>,
    /// All blocks that were ever filled.
    pub filled: usize,
}

impl Memory {
    pub fn new(dims: usize) -> Self {
        Self { dims, blocks: Vec::new(), open: Arc::default(), filled: 0 }
    }

    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    pub fn add(&mut self, gathered: &Gathered) {
        for (rows, &cost) in gathered.rows.chunks_exact(self.dims).zip(&gathered.costs) {
            let open = Arc::make_mut(&mut self.open);
            open.rows.extend(rows);
            open.costs.push(cost);
            if open.costs.len() == BLOCK {
                self.filled += 1;
                self.blocks.push((std::mem::take(&mut self.open), self.filled.is_multiple_of(HELD_OUT)));
            }
            // Old blocks go at random, so that ground of long ago fades and does not vanish at once.
            if self.blocks.len() > MOST_BLOCKS {
                self.blocks.remove(Random::seed_from_u64(self.filled as u64).random_range(0..MOST_BLOCKS / 2));
            }
        }
    }

    /// One in `every` of the samples that train, or of those that are held out. Each block is a run.
    pub fn samples(&self, is_held_out: bool, every: usize) -> Samples {
        let seconds_in_sample = every as f64 / SAMPLES_A_SECOND as f64;
        let mut samples = Samples { dims: self.dims, seconds_in_sample, ..Samples::default() };
        // A held-out block's first and last second share their driving with the blocks beside it.
        let margin = if is_held_out { SAMPLES_A_SECOND } else { 0 };
        for (run, (block, _)) in self.blocks.iter().filter(|own| own.1 == is_held_out).enumerate() {
            for at in (margin..BLOCK - margin).step_by(every) {
                samples.rows.extend(&block.rows[at * self.dims..][..self.dims]);
                samples.costs.push(block.costs[at]);
                samples.runs.push(run as u32);
            }
        }
        samples
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_hours_keep_one_with_the_latest_and_never_train_on_what_is_held_out() {
        let mut memory = Memory::new(1);
        for block in 0..3600 {
            memory.add(&Gathered { rows: vec![0.0; BLOCK], costs: vec![block as f32; BLOCK] });
        }
        let [train, test] = [false, true].map(|is_held_out| memory.samples(is_held_out, 1));
        assert_eq!(train.run_count() + test.run_count(), MOST_BLOCKS);
        assert!((70..110).contains(&test.run_count()) && test.costs.last() == Some(&3599.0));
        assert!(
            train.costs.iter().all(|block| block % 4.0 != 3.0) && test.costs.iter().all(|block| block % 4.0 == 3.0)
        );
        assert!(train.costs[0] < 3000.0, "some ground of long ago is left");
    }
}
