use std::sync::{Mutex, PoisonError};

use groundsense_data::Notice;

/// Hears what a job has to say while it runs. The library itself never prints.
pub trait Observer: Sync {
    /// Something was repaired, converted or left out.
    fn notice(&self, notice: Notice);

    /// `done` of `total` steps of `task` are finished.
    fn progress(&self, _task: &str, _done: usize, _total: usize) {}

    /// Whether the user has asked a live count to end.
    fn should_stop(&self) -> bool {
        false
    }
}

/// An [`Observer`] that keeps the notices.
#[derive(Debug, Default)]
pub struct Notices(Mutex<Vec<Notice>>);

impl Notices {
    /// The notices since the last call.
    pub fn take(&self) -> Vec<Notice> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Observer for Notices {
    fn notice(&self, notice: Notice) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(notice);
    }
}
