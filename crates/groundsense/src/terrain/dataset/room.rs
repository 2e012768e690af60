//! Refuses more data than a job can hold in memory, before the memory runs out.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use groundsense_data::{Error, Result};

/// 23 days at 100 Hz, or 55 hours at 1 kHz.
const MOST_SAMPLES: usize = 200_000_000;

/// What the threads that read one job's recordings hold together.
#[derive(Default)]
pub struct Room {
    samples: AtomicUsize,
    refusal: OnceLock<Error>,
}

/// Whether the system would give so many more `bytes`. An allocation that fails would end the process.
pub fn has_room_for(bytes: usize) -> bool {
    // Asking for a little, and giving it back, would change how the allocator serves what follows.
    bytes < 1 << 26 || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}

impl Room {
    /// Counts so many more `samples` of `file`, each of so many `bytes`.
    pub fn take(&self, samples: usize, bytes: usize, file: &str) -> Result<()> {
        let all = self.samples.fetch_add(samples, Ordering::Relaxed) + samples;
        let remedy = "give fewer or shorter recordings, or fewer --channels";
        let cause = if all > MOST_SAMPLES {
            format!("with it, the recordings hold over {MOST_SAMPLES} samples, the most that this job takes; {remedy}")
        // Cutting the recordings into pieces takes nearly twice as much again.
        } else if !has_room_for(all.saturating_mul(bytes * 7 / 4)) {
            format!("the memory is too small for the {all} samples read so far; {remedy}")
        } else {
            return self.check();
        };
        Err(self.refusal.get_or_init(|| Error::in_file(file, cause)).clone())
    }

    /// Fails once anything has been refused.
    pub fn check(&self) -> Result<()> {
        self.refusal.get().cloned().map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_refusal_stands_for_every_reader() {
        let room = Room::default();
        assert_eq!(room.take(MOST_SAMPLES, 0, "a.csv").and(room.check()), Ok(()));
        let refusal = room.take(1, 0, "b.csv").unwrap_err();
        assert!(refusal.to_string().starts_with("b.csv: with it, the recordings hold over 200000000 samples"));
        assert_eq!(room.take(1, 0, "c.csv"), Err(refusal));
        assert!(Room::default().take(1 << 20, usize::MAX >> 8, "a.csv").unwrap_err().cause.contains("memory"));
    }
}
