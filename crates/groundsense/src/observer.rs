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

    /// The processes over which `classify`, `count` and `compare` spread their work.
    fn cluster(&self) -> Option<&dyn crate::Cluster> {
        None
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

/// Runs a reader that gathers its notices, and passes them on.
pub(crate) fn hearing<T>(observer: &dyn Observer, read: impl FnOnce(&mut Vec<Notice>) -> T) -> T {
    let mut notices = Vec::new();
    let outcome = read(&mut notices);
    notices.into_iter().for_each(|notice| observer.notice(notice));
    outcome
}

/// Passes on each notice once, for a job that reads one file in several roles.
pub(crate) struct Once<'a>(pub &'a dyn Observer, pub Notices);

impl Observer for Once<'_> {
    fn notice(&self, notice: Notice) {
        let mut heard = self.1.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !heard.contains(&notice) {
            heard.push(notice.clone());
            self.0.notice(notice);
        }
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        self.0.progress(task, done, total);
    }
}
