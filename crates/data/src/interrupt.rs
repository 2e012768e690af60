//! Stops a job from outside, for a front end whose process must live on.
//!
//! The job's threads [`obey`](Interrupt::obey) one [`Interrupt`], and its long loops pass a [`checkpoint`]. Stopping
//! unwinds the job, so unfinished outputs are removed and no partial result comes back.

use std::cell::OnceCell;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local!(static OBEYED: OnceCell<Interrupt> = const { OnceCell::new() });

/// A request to stop, which its clones share.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Makes this thread's checkpoints heed it, for the rest of the thread's life.
    pub fn obey(&self) {
        OBEYED.with(|own| drop(own.set(self.clone())));
    }

    /// Asks the job to stop.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Unwinds, without a message, if this thread's job was asked to stop.
#[inline]
pub fn checkpoint() {
    if OBEYED.with(|own| own.get().is_some_and(Interrupt::is_raised)) && !std::thread::panicking() {
        resume_unwind(Box::new(()));
    }
}
