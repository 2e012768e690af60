//! The fitted halves of the scikit-learn estimators. Each class is made by its `fit`, or from a pickle's bytes.

mod arrays;

use arrays::{BRIEF, Matrix, apply, numbers, widened, zeros};
use groundsense::Kind;
use groundsense::estimators::{self, ClassifierOptions, FilterOptions, Memory, Preset, RowWise};
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2, PyUntypedArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::calling::{patiently, raised};

type Array<'py> = Bound<'py, PyUntypedArray>;
type Numbers<'py> = Bound<'py, PyArray1<u32>>;

fn preset_named(name: Option<&str>) -> PyResult<Preset> {
    match name {
        None | Some("default") => Ok(Preset::Default),
        Some("paper") => Ok(Preset::Paper),
        Some(name) => Err(PyValueError::new_err(format!("preset must be None or 'paper', and is '{name}'"))),
    }
}

fn kind_named(name: &str) -> PyResult<Option<Kind>> {
    match Kind::named(name) {
        None if name != "auto" => {
            let names = Kind::ALL.map(Kind::name).join(", ");
            Err(PyValueError::new_err(format!("no classifier is named '{name}'; there are auto, {names}")))
        }
        kind => Ok(kind),
    }
}

/// A class around the library's `$inner` that pickles, and has these further methods.
macro_rules! fitted {
    ($name:ident($inner:ty) { $($methods:tt)* }) => {
        #[pyclass(frozen, module = "groundsense._native")]
        struct $name($inner);

        #[pymethods]
        impl $name {
            #[new]
            fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
                <$inner>::from_bytes(bytes).map(Self).map_err(|error| raised(py, error))
            }

            fn __getnewargs__(&self) -> (Vec<u8>,) {
                (self.0.to_bytes(),)
            }

            $($methods)*
        }
    };
}

fn features<'py>(work: &impl RowWise, x: &Array<'py>, threads: Option<usize>) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let matrix = Matrix::of(x)?;
    let out = zeros(x.py(), matrix.rows()?.count(), work.outputs())?;
    apply(x.py(), work, matrix.rows()?, threads, out.readwrite().as_slice_mut()?)?;
    Ok(out)
}

fitted!(FittedClassifier(estimators::Classifier) {
    #[staticmethod]
    fn fit(
        x: &Array<'_>,
        labels: Numbers<'_>,
        groups: Option<Numbers<'_>>,
        options: (String, String, bool, bool, u64),
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (name, given, calibrate, scale, seed) = options;
        let given = serde_json::from_str(&given).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let options = ClassifierOptions { kind: kind_named(&name)?, given, calibrate, scale, seed };
        let (matrix, labels, groups) = (Matrix::of(x)?, labels.to_vec()?, numbers(groups)?);
        let rows = matrix.rows()?;
        patiently(x.py(), threads, |_| estimators::Classifier::fit(rows, &labels, groups.as_deref(), &options)).map(Self)
    }

    fn probabilities<'py>(&self, x: &Array<'py>, threads: Option<usize>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let matrix = Matrix::of(x)?;
        let mut out = vec![0.0; matrix.rows()?.count() * self.0.outputs()];
        apply(x.py(), &self.0, matrix.rows()?, threads, &mut out)?;
        widened(x.py(), &out, self.0.outputs())
    }

    fn summary(&self) -> (Vec<(String, String)>, usize) {
        (self.0.chosen().to_vec(), self.0.iterations())
    }
});

fitted!(FittedVibration(estimators::VibrationFeatures) {
    #[staticmethod]
    fn fit(x: &Array<'_>, channels: Vec<String>, rate: f64, preset: Option<&str>) -> PyResult<Self> {
        let (matrix, preset) = (Matrix::of(x)?, preset_named(preset)?);
        let rows = matrix.rows()?;
        patiently(x.py(), Some(1), |heard| estimators::VibrationFeatures::fit(rows, &channels, rate, preset, heard)).map(Self)
    }

    fn transform<'py>(&self, x: &Array<'py>, threads: Option<usize>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        features(&self.0, x, threads)
    }

    fn names(&self) -> Vec<String> {
        self.0.names().to_vec()
    }
});

fitted!(FittedSound(estimators::SoundFeatures) {
    #[staticmethod]
    fn fit(x: &Array<'_>, rate: f64, preset: Option<&str>) -> PyResult<Self> {
        let (matrix, preset) = (Matrix::of(x)?, preset_named(preset)?);
        let rows = matrix.rows()?;
        patiently(x.py(), Some(1), |heard| estimators::SoundFeatures::fit(rows, rate.round() as u32, preset, heard)).map(Self)
    }

    fn transform<'py>(&self, x: &Array<'py>, threads: Option<usize>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        features(&self.0, x, threads)
    }

    fn names(&self) -> Vec<String> {
        self.0.names()
    }
});

fitted!(FittedFilter(estimators::BayesFilter) {
    #[staticmethod]
    fn fit(
        x: &Array<'_>,
        labels: Option<Numbers<'_>>,
        groups: Option<Numbers<'_>>,
        tuning: (f32, Option<String>),
        stay: Option<[f32; 2]>,
        factor: Option<f32>,
    ) -> PyResult<Self> {
        let (overlap, preset) = tuning;
        let options = FilterOptions { overlap, preset: preset_named(preset.as_deref())?, stay: stay.map(Into::into), factor };
        let (matrix, labels, groups) = (Matrix::of(x)?, numbers(labels)?, numbers(groups)?);
        let (rows, labels, groups) = (matrix.rows()?, labels.as_deref(), groups.as_deref());
        patiently(x.py(), None, |_| estimators::BayesFilter::fit(rows, labels, groups, &options)).map(Self)
    }

    fn run<'py>(
        &self,
        x: &Array<'py>,
        groups: Option<Numbers<'_>>,
        memory: Option<Memory>,
    ) -> PyResult<(Bound<'py, PyArray2<f64>>, Memory)> {
        let (py, matrix, groups) = (x.py(), Matrix::of(x)?, numbers(groups)?);
        let rows = matrix.rows()?;
        let run = || self.0.run(rows, groups.as_deref(), memory);
        let (beliefs, memory) = match rows.count() * rows.width() * 1000 {
            ..BRIEF => run().map_err(|error| raised(py, error))?,
            BRIEF.. => patiently(py, Some(1), |_| run())?,
        };
        Ok((widened(py, &beliefs, rows.width())?, memory))
    }

    fn settings(&self) -> ((f32, f32), f32) {
        self.0.settings()
    }
});

/// Each row's fold of whole groups.
#[pyfunction]
fn folds<'py>(labels: Numbers<'py>, groups: Option<Numbers<'_>>) -> PyResult<Numbers<'py>> {
    let folds = estimators::folds(&labels.to_vec()?, numbers(groups)?.as_deref());
    Ok(PyArray1::from_vec(labels.py(), folds.map_err(|error| raised(labels.py(), error))?))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<FittedClassifier>()?;
    module.add_class::<FittedVibration>()?;
    module.add_class::<FittedSound>()?;
    module.add_class::<FittedFilter>()?;
    module.add_function(wrap_pyfunction!(folds, module)?)
}
