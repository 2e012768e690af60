//! `groundsense._native`: turns Python's values into the library's, calls it without the GIL, and turns results back.

mod calling;
mod cluster;
mod estimators;
mod inputs;
mod jobs;
mod streams;

use std::ffi::OsString;

use pyo3::prelude::*;

/// The C library's allocator returns a call's memory to the system, and faulting it in again can take longer than the work.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `groundsense` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| groundsense_cli::run(words))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    estimators::register(module)?;
    module.add_class::<streams::Tracker>()?;
    module.add_class::<streams::Counter>()?;
    module.add_function(wrap_pyfunction!(jobs::run, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::run_share, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::read, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::read_map, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::read_model, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::write_map, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::picture, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::write_file, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)
}
