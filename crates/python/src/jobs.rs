//! Runs the command line's jobs on Python's inputs, and returns their outcomes as plain values.

use std::ffi::OsString;
use std::path::PathBuf;

use groundsense::plan::{self, Picture, ReadOptions};
use groundsense::{Grid, Observer, Reading, Samples, cost, held, map};
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple};

use crate::calling::{briefly, patiently, raised};
use crate::cluster::{Leader, OnCluster, Worker};
use crate::inputs::{self, Inputs, Raster};

/// A CSV file of fewer bytes is read in about a millisecond.
const SMALL_TABLE: u64 = 1 << 20;

/// The arguments of a `groundsense.Grid`.
fn grid_fields(py: Python<'_>, Grid { place, values, colours }: Grid) -> PyResult<Bound<'_, PyDict>> {
    let colours = colours.map(|own| own.into_flattened().into_pyarray(py).reshape([place.rows, place.cols, 3]));
    let fields = PyDict::new(py);
    fields.set_item("values", values.into_pyarray(py).reshape([place.rows, place.cols])?)?;
    fields.set_item("cell", place.cell)?;
    fields.set_item("origin", (place.west, place.north - place.rows as f64 * place.cell))?;
    fields.set_item("epsg", place.epsg)?;
    fields.set_item("colours", colours.transpose()?)?;
    Ok(fields)
}

/// Runs a command line. With a `gathering`, its units of work go to a cluster.
#[pyfunction]
pub fn run<'py>(
    py: Python<'py>,
    words: Vec<OsString>,
    inputs: Inputs<'py>,
    wants_all: bool,
    threads: Option<usize>,
    gathering: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyDict>> {
    let inputs = inputs::copy(inputs)?;
    let outcome = patiently(py, threads, |observer| {
        held::hold(inputs);
        match gathering {
            Some(gathering) => {
                groundsense_cli::call(words, wants_all, &OnCluster(observer, Leader { gathering, observer }))
            }
            None => groundsense_cli::call(words, wants_all, observer),
        }
    })?;
    let columns =
        outcome.columns.into_iter().map(|own| (own.name, own.values.into_pyarray(py), own.words, own.is_count));
    let grids = outcome.grids.into_iter().map(|grid| grid_fields(py, grid));
    let fields = PyDict::new(py);
    fields.set_item("figures", outcome.figures.to_string())?;
    fields.set_item("text", groundsense_cli::aligned(&outcome.tables))?;
    fields.set_item("page", outcome.page)?;
    fields.set_item("columns", columns.collect::<Vec<_>>())?;
    fields.set_item("model", PyBytes::new(py, &outcome.model))?;
    fields.set_item("grids", grids.collect::<PyResult<Vec<_>>>()?)?;
    Ok(fields)
}

/// Runs a command line as a cluster's worker, and returns what it made of `units`.
#[pyfunction]
pub fn run_share(
    py: Python<'_>,
    words: Vec<OsString>,
    inputs: Inputs<'_>,
    wants_all: bool,
    threads: usize,
    units: Vec<usize>,
) -> PyResult<Vec<u8>> {
    let inputs = inputs::copy(inputs)?;
    patiently(py, Some(threads), |_| {
        held::hold(inputs);
        // The leader notices all that comes before the work, too.
        let worker = OnCluster(&groundsense::Notices::default(), Worker::of(units));
        let ended = groundsense_cli::call(words, wants_all, &worker);
        worker.1.made(ended.err())
    })
}

#[pyfunction]
#[pyo3(signature = (path, cell, height_scale, origin, colour, layer, topics))]
#[expect(clippy::too_many_arguments, reason = "they are the fields of ReadOptions")]
pub fn read_map(
    py: Python<'_>,
    path: PathBuf,
    cell: Option<f64>,
    height_scale: Option<f64>,
    origin: Option<[f64; 2]>,
    colour: Option<PathBuf>,
    layer: Option<String>,
    topics: Vec<String>,
) -> PyResult<Bound<'_, PyDict>> {
    let options = ReadOptions { cell, height_scale, origin, colour, topics, layer };
    grid_fields(py, patiently(py, None, |observer| plan::read_map(&path, &options, observer))?)
}

/// The channels' names, the times, and a row of values for each.
#[pyfunction]
pub fn read(
    py: Python<'_>,
    path: PathBuf,
    channels: Vec<String>,
    rate: Option<f64>,
    topics: Vec<String>,
    columns: Vec<(String, String)>,
    threads: Option<usize>,
) -> PyResult<Bound<'_, PyTuple>> {
    if rate.is_some_and(|rate| !(rate > 0.0 && rate.is_finite())) {
        return Err(PyValueError::new_err("rate must be above 0"));
    }
    let reading = Reading { rate, topics, columns };
    let work = |observer: &dyn Observer| groundsense::read(&path, &channels, &reading, observer);
    let is_small = path.extension().is_some_and(|own| own == "csv")
        && path.metadata().is_ok_and(|own| own.is_file() && own.len() < SMALL_TABLE);
    let Samples { channels, times, values } = if is_small { briefly(py, work) } else { patiently(py, threads, work) }?;
    let values = values.into_pyarray(py).reshape([times.len(), channels.len()])?;
    (channels, times.into_pyarray(py), values).into_pyobject(py)
}

fn placed(raster: &Raster<'_>) -> PyResult<Grid> {
    Some(raster.grid()?)
        .filter(|grid| !grid.place.cell.is_nan())
        .ok_or_else(|| PyValueError::new_err("the map has no cell"))
}

#[pyfunction]
pub fn write_map(py: Python<'_>, path: PathBuf, raster: Raster<'_>, is_costs: bool) -> PyResult<()> {
    let grid = placed(&raster)?;
    patiently(py, None, |_| if is_costs { cost::write_costs(&path, &grid, None) } else { map::write(&path, &grid) })
}

/// The map as a PNG file, with `lines` on it.
#[pyfunction]
pub fn picture(py: Python<'_>, raster: Raster<'_>, is_costs: bool, lines: Vec<Vec<[f64; 2]>>) -> PyResult<Vec<u8>> {
    let (grid, kind) = (placed(&raster)?, if is_costs { Picture::Costs } else { Picture::Heights });
    patiently(py, None, |_| Ok(plan::picture(&grid, kind, &lines)))
}

#[pyfunction]
pub fn read_model(py: Python<'_>, path: PathBuf) -> PyResult<Vec<u8>> {
    py.detach(|| groundsense::read_model(&path)).map_err(|error| raised(py, error))
}

/// Whatever was at `path` stays until the new file is whole.
#[pyfunction]
pub fn write_file(py: Python<'_>, path: PathBuf, bytes: &[u8]) -> PyResult<()> {
    py.detach(|| groundsense::write_file(&path, bytes)).map_err(|error| raised(py, error))
}
