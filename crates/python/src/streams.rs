//! The library's trackers and counters, each with the model that it borrows.

use std::sync::{Mutex, MutexGuard, PoisonError};

use groundsense::{Error, Notice, Result, checkpoint, terrain, vehicle};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use self_cell::self_cell;

use crate::calling::{patiently, raised, warn};
use crate::inputs::{copied, flat};

/// A push of more values than this is a long call.
const MOST_INLINE: usize = 50_000;

fn sized<T: Send>(py: Python<'_>, values: usize, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    if values > MOST_INLINE { patiently(py, None, |_| work()) } else { py.detach(work).map_err(|own| raised(py, own)) }
}

fn locked<T>(state: &Mutex<T>) -> MutexGuard<'_, T> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

type Tracking<'m> = terrain::Tracker<'m>;
self_cell!(
    struct OwnedTracker {
        owner: terrain::Model,
        #[not_covariant]
        dependent: Tracking,
    }
);

/// Its start, end, label, raw label, status, probabilities and novelty.
type Answer = (f64, f64, usize, usize, &'static str, Vec<f32>, f32);

#[pyclass(frozen, module = "groundsense._native")]
pub struct Tracker(Mutex<OwnedTracker>);

impl Tracker {
    fn advance(
        &self,
        py: Python<'_>,
        values: usize,
        feed: impl FnOnce(&mut Tracking<'_>, &mut dyn FnMut(&mut Tracking<'_>)) -> Result<Option<Notice>> + Send,
    ) -> PyResult<Vec<Answer>> {
        let (answers, notices) = sized(py, values, || {
            locked(&self.0).with_dependent_mut(|_, tracker| {
                let mut answers = Vec::new();
                let mut answer = |tracker: &mut Tracking<'_>| {
                    checkpoint();
                    tracker.answer(|own| {
                        let probabilities = own.probabilities.into();
                        answers.push((
                            own.start,
                            own.end,
                            own.label,
                            own.raw_label,
                            own.status.name(),
                            probabilities,
                            own.novelty,
                        ));
                    });
                };
                let notice = feed(tracker, &mut answer)?;
                answer(tracker);
                Ok((answers, tracker.notices().chain(notice).collect()))
            })
        })?;
        warn(py, notices).map(|()| answers)
    }
}

#[pymethods]
impl Tracker {
    #[new]
    fn new(py: Python<'_>, model: &[u8]) -> PyResult<Self> {
        let model = terrain::Model::from_bytes(model).map_err(|error| raised(py, error))?;
        Ok(Self(Mutex::new(OwnedTracker::new(model, |model| Tracking::new(model)))))
    }

    fn push(
        &self,
        py: Python<'_>,
        times: PyReadonlyArray1<'_, f64>,
        samples: PyReadonlyArray2<'_, f32>,
    ) -> PyResult<Vec<Answer>> {
        let (times, (width, samples)) = (copied(&times), flat(&samples));
        self.advance(py, samples.len(), |tracker, answer| {
            let mut lost = 0;
            for (&time, values) in times.iter().zip(samples.chunks(width.max(1))) {
                if !(time.is_finite() && values.iter().all(|value| value.is_finite())) {
                    lost += 1;
                    continue;
                }
                tracker.push(time, values)?;
                if samples.len() > MOST_INLINE && tracker.has_full_batch() {
                    answer(tracker);
                }
            }
            Ok((lost > 0)
                .then(|| Notice::Damage(Error::new(format!("samples that are not finite were left out: {lost}")))))
        })
    }

    fn finish(&self, py: Python<'_>) -> PyResult<Vec<Answer>> {
        self.advance(py, 0, |tracker, _| tracker.finish().map(|()| None))
    }
}

type Counting<'m> = vehicle::Counter<'m>;
self_cell!(
    struct OwnedCounter {
        owner: Option<vehicle::Model>,
        #[not_covariant]
        dependent: Counting,
    }
);

/// Its time, start, end, status, class and probabilities, direction and height.
type Event = (f64, f64, f64, &'static str, Option<(usize, Vec<f32>)>, Option<&'static str>, Option<f32>);

#[pyclass(frozen, module = "groundsense._native")]
pub struct Counter(Mutex<OwnedCounter>);

impl Counter {
    fn advance(
        &self,
        py: Python<'_>,
        values: usize,
        feed: impl FnOnce(&mut Counting<'_>, &mut dyn FnMut(vehicle::Event)) + Send,
    ) -> PyResult<Vec<Event>> {
        sized(py, values, || {
            let mut events = Vec::new();
            let mut found = |own: vehicle::Event| {
                let answer = own.answer.map(|answer| (answer.label(), answer.probabilities));
                let direction = own.direction.map(vehicle::Direction::name);
                events.push((own.time, own.start, own.end, own.status.name(), answer, direction, own.height));
            };
            locked(&self.0).with_dependent_mut(|_, counter| feed(counter, &mut found));
            Ok(events)
        })
    }
}

#[pymethods]
impl Counter {
    #[new]
    fn new(py: Python<'_>, rate: u32, channels: u8, model: Option<&[u8]>) -> PyResult<Self> {
        let made = model.map(vehicle::Model::from_bytes).transpose().and_then(|model| {
            OwnedCounter::try_new(model, |own| {
                Counting::new(rate, channels.into(), own.as_ref().map(vehicle::Classifier::new))
            })
        });
        Ok(Self(Mutex::new(made.map_err(|error| raised(py, error))?)))
    }

    fn push(&self, py: Python<'_>, frames: PyReadonlyArray2<'_, f32>) -> PyResult<Vec<Event>> {
        let (width, samples) = flat(&frames);
        self.advance(py, samples.len(), |counter, found| {
            for block in samples.chunks(width.max(1) << 16) {
                checkpoint();
                counter.push(block, &mut *found);
            }
        })
    }

    fn skip(&self, py: Python<'_>, frames: u32) -> PyResult<Vec<Event>> {
        self.advance(py, 0, |counter, found| counter.skip(frames.into(), found))
    }

    fn finish(&self, py: Python<'_>) -> PyResult<Vec<Event>> {
        self.advance(py, 0, |counter, found| counter.finish(found))
    }
}
