//! `groundsense._native`: turns Python's values into the library's, calls it without the GIL, and turns results back.

mod calling;
mod estimators;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `groundsense` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| groundsense_cli::run(words))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    estimators::register(module)?;
    module.add_function(wrap_pyfunction!(command, module)?)
}
