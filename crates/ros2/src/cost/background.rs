//! One job at a time, on threads of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};
use std::task::Waker;

use groundsense::{Error, Notice, Notices, Observer, Result};

use super::Voice;
use crate::Node;

pub struct Background<T> {
    pool: rayon::ThreadPool,
    running: Option<Receiver<(Result<T>, Vec<Notice>)>>,
    waker: Waker,
}

impl<T: Send + 'static> Background<T> {
    pub fn new(node: &Node, threads: usize) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::new)?;
        Ok(Self { pool, running: None, waker: node.waker() })
    }

    pub fn is_idle(&self) -> bool {
        self.running.is_none()
    }

    /// The node wakes when the job ends. Its inputs came over the network, so not even a panic may end the node.
    pub fn start(&mut self, job: impl FnOnce(&dyn Observer) -> Result<T> + Send + 'static) {
        let ((sender, receiver), waker) = (channel(), self.waker.clone());
        self.running = Some(receiver);
        self.pool.spawn(move || {
            let notices = Notices::default();
            let outcome = catch_unwind(AssertUnwindSafe(|| job(&notices)));
            let _ = sender.send((outcome.unwrap_or_else(|_| Err(Error::new("an internal error"))), notices.take()));
            waker.wake();
        });
    }

    /// The job's outcome, once it has ended.
    pub fn finished(&mut self, voice: &Voice<'_>) -> Option<Result<T>> {
        let (outcome, notices) = self.running.as_ref()?.try_recv().ok()?;
        notices.into_iter().for_each(|(Notice::Note(what) | Notice::Damage(what))| voice.complain(what));
        self.running = None;
        Some(outcome)
    }
}
