//! The two parts that a process can play on a Dask cluster. `groundsense._dask` carries the bytes between them.

use std::sync::OnceLock;

use groundsense::{Cluster, Error, Notice, Observer, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// An observer whose job is spread.
pub struct OnCluster<'a, C>(pub &'a dyn Observer, pub C);

impl<C: Cluster + Sync> Observer for OnCluster<'_, C> {
    fn notice(&self, notice: Notice) {
        self.0.notice(notice);
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        self.0.progress(task, done, total);
    }

    fn cluster(&self) -> Option<&dyn Cluster> {
        Some(&self.1)
    }
}

pub struct Leader<'a> {
    pub gathering: Py<PyAny>,
    pub observer: &'a dyn Observer,
}

impl Cluster for Leader<'_> {
    fn spread(&self, units: &[usize], _work: &dyn Fn(&[usize]) -> Vec<u8>) -> Result<Vec<Vec<u8>>> {
        let failed = |error: PyErr| Error::new(format!("on the cluster: {error}"));
        let shares = Python::attach(|py| self.gathering.call_method1(py, "start", (units,))?.extract(py));
        let (shares, mut made) = (shares.map_err(failed)?, Vec::new());
        while made.len() < shares {
            self.observer.progress("on the cluster", made.len(), shares);
            let next = Python::attach(|py| -> PyResult<_> {
                let bytes: Option<PyBackedBytes> = self.gathering.call_method0(py, "next")?.extract(py)?;
                Ok(bytes.map(|bytes| bytes.to_vec()))
            });
            made.extend(next.map_err(failed)?);
        }
        Ok(made)
    }
}

pub struct Worker {
    share: Vec<usize>,
    made: OnceLock<Vec<u8>>,
}

impl Worker {
    pub fn of(share: Vec<usize>) -> Self {
        Self { share, made: OnceLock::new() }
    }

    /// What it made of its share, or else the error that `ended` the job before that.
    pub fn made(self, ended: Option<Error>) -> Result<Vec<u8>> {
        self.made.into_inner().ok_or_else(|| ended.unwrap_or_else(|| Error::new("a worker found nothing to do")))
    }
}

impl Cluster for Worker {
    fn spread(&self, _units: &[usize], work: &dyn Fn(&[usize]) -> Vec<u8>) -> Result<Vec<Vec<u8>>> {
        self.made.get_or_init(|| work(&self.share));
        Err(Error::new("the share is done"))
    }
}
