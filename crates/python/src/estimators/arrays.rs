//! NumPy's arrays as the library's rows, and its outputs as arrays.

use groundsense::estimators::{RowWise, Rows};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray2, PyUntypedArray};
use pyo3::prelude::*;

use crate::calling::{patiently, raised};

/// Multiplications that are over before another thread could make use of the GIL.
const INSTANT: usize = 2_000_000;
/// Those that are over before more threads would pay, or anyone could press Ctrl-C.
pub const BRIEF: usize = 100_000_000;

/// A two-dimensional array of either precision, in rows.
pub enum Matrix<'py> {
    Singles(PyReadonlyArray2<'py, f32>),
    Doubles(PyReadonlyArray2<'py, f64>),
}

impl<'py> Matrix<'py> {
    /// Borrows `array`, or a copy of it if its rows do not lie end to end.
    pub fn of(array: &Bound<'py, PyUntypedArray>) -> PyResult<Self> {
        let is_in_rows = array.is_c_contiguous() && array.is_aligned();
        let array = if is_in_rows { array.clone().into_any() } else { array.call_method1("copy", ("C",))? };
        match array.cast::<PyArray2<f64>>() {
            Ok(doubles) => Ok(Self::Doubles(doubles.try_readonly()?)),
            Err(_) => Ok(Self::Singles(array.cast::<PyArray2<f32>>()?.try_readonly()?)),
        }
    }

    pub fn rows(&self) -> PyResult<Rows<'_>> {
        Ok(match self {
            Self::Singles(own) => Rows::singles(own.as_slice()?, own.shape()[1]),
            Self::Doubles(own) => Rows::doubles(own.as_slice()?, own.shape()[1]),
        })
    }
}

pub fn numbers(array: Option<Bound<'_, PyArray1<u32>>>) -> PyResult<Option<Vec<u32>>> {
    Ok(array.map(|array| array.to_vec()).transpose()?)
}

/// Zeros from NumPy, which raises MemoryError where Rust would abort.
pub fn zeros<T: Element>(py: Python<'_>, rows: usize, width: usize) -> PyResult<Bound<'_, PyArray2<T>>> {
    if rows * width < 1 << 20 {
        return Ok(PyArray2::zeros(py, [rows, width], false));
    }
    Ok(py.import("numpy")?.call_method1("zeros", ((rows, width), T::get_dtype(py)))?.cast_into()?)
}

/// Probabilities in double precision, in which scikit-learn expects each row to sum to one.
pub fn widened<'py>(py: Python<'py>, values: &[f32], classes: usize) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let out = zeros(py, values.len() / classes, classes)?;
    for (out, row) in out.readwrite().as_slice_mut()?.chunks_exact_mut(classes).zip(values.chunks_exact(classes)) {
        let sum: f64 = row.iter().copied().map(f64::from).sum();
        out.iter_mut().zip(row).for_each(|(out, &value)| *out = f64::from(value) / sum);
    }
    Ok(out)
}

/// Fills `out` with as much ceremony as the work is worth.
pub fn apply(
    py: Python<'_>,
    work: &impl RowWise,
    rows: Rows<'_>,
    threads: Option<usize>,
    out: &mut [f32],
) -> PyResult<()> {
    let outcome = match rows.count().saturating_mul(work.effort(rows)) {
        ..INSTANT => work.apply(rows, out),
        INSTANT..BRIEF => py.detach(|| work.apply(rows, out)),
        BRIEF.. => return patiently(py, threads, |_| work.apply_in_parallel(rows, out)),
    };
    outcome.map_err(|error| raised(py, error))
}
