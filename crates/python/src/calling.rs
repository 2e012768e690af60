//! Runs a long call on threads of its own, while Python's thread shows progress and watches for Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use groundsense::{Error, Interrupt, Notice, Notices, Observer, Result, checkpoint};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

const GLANCE: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Heard {
    notices: Notices,
    progress: Mutex<Option<(String, usize, usize)>>,
}

impl Observer for Heard {
    fn notice(&self, notice: Notice) {
        self.notices.notice(notice);
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        checkpoint();
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = Some((task.into(), done, total));
    }
}

fn messages(py: Python<'_>) -> PyResult<Bound<'_, PyModule>> {
    py.import("groundsense._messages")
}

/// The library's error as the usual exception.
pub fn raised(py: Python<'_>, error: Error) -> PyErr {
    let made = messages(py).and_then(|own| own.call_method1("exception", (error.to_string(),)));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// Gives each notice as a warning.
pub fn warn(py: Python<'_>, notices: Vec<Notice>) -> PyResult<()> {
    notices.into_iter().try_for_each(|notice| {
        let (Notice::Note(what) | Notice::Damage(what)) = &notice;
        messages(py)?.call_method1("warn", (what.to_string(), matches!(notice, Notice::Damage(_)))).map(drop)
    })
}

/// Runs `work` on this thread, since it is over before another would have started. It must not use rayon.
pub fn briefly<T: Send>(py: Python<'_>, work: impl FnOnce(&dyn Observer) -> Result<T> + Send) -> PyResult<T> {
    let notices = Notices::default();
    let outcome = py.detach(|| work(&notices));
    warn(py, notices.take())?;
    outcome.map_err(|error| raised(py, error))
}

/// Runs `work` on a new pool of `threads`, which also suits a process that was forked. `None` is one for each core.
/// Ctrl-C stops it at its next [`checkpoint`].
pub fn patiently<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(&dyn Observer) -> Result<T> + Send,
) -> PyResult<T> {
    let (heard, interrupt, (sender, receiver)) = (Heard::default(), Interrupt::default(), mpsc::channel());
    let (obeyed, mut bar) = (interrupt.clone(), None::<Py<PyAny>>);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).start_handler(move |_| obeyed.obey());
    let pool = pool.build().map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let mut glance = |py: Python<'_>| {
        py.check_signals()?;
        let Some(progress) = heard.progress.lock().unwrap_or_else(PoisonError::into_inner).clone() else {
            return Ok(());
        };
        let bar = match &mut bar {
            Some(bar) => bar,
            none => none.insert(messages(py)?.call_method0("Progress")?.unbind()),
        };
        bar.call_method1(py, "show", progress).map(drop)
    };
    let (heard, pool, glance) = (&heard, &pool, &mut glance);
    let outcome: PyResult<_> = py.detach(move || {
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(heard))))));
            loop {
                match receiver.recv_timeout(GLANCE) {
                    Ok(outcome) => break Ok(outcome),
                    Err(_) => Python::attach(&mut *glance).inspect_err(|_: &PyErr| interrupt.raise())?,
                }
            }
        })
    });
    bar.map(|bar| bar.call_method0(py, "close")).transpose()?;
    let outcome = outcome?;
    warn(py, heard.notices.take())?;
    match outcome {
        Ok(done) => done.map_err(|error| raised(py, error)),
        Err(_) => Err(PyRuntimeError::new_err("groundsense has a bug here; standard error says where")),
    }
}
