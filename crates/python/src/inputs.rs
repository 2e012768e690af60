//! Python's data as the inputs that the library holds. `groundsense._inputs` has put it in plain shapes.

use std::collections::HashMap;
use std::path::PathBuf;

use groundsense::held::{Cells, Held};
use groundsense::{Georeference, Grid};
use numpy::{Element, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub fn copied<T: Element + Copy>(array: &PyReadonlyArray1<'_, T>) -> Vec<T> {
    array.as_array().to_vec()
}

/// The number of columns, and the values row by row.
pub fn flat(array: &PyReadonlyArray2<'_, f32>) -> (usize, Vec<f32>) {
    let array = array.as_array();
    (array.ncols(), array.as_slice().map_or_else(|| array.iter().copied().collect(), <[f32]>::to_vec))
}

#[derive(FromPyObject)]
enum Column<'py> {
    Floats(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Instants(PyReadonlyArray1<'py, i64>, bool),
    Texts(PyReadonlyArray1<'py, i64>, Vec<String>),
}

impl Column<'_> {
    fn cells(self) -> Cells {
        match self {
            Self::Floats(own) => Cells::Floats(copied(&own)),
            Self::Integers(own) => Cells::Integers(copied(&own)),
            Self::Instants(own, is_utc) => Cells::Instants { nanoseconds: copied(&own), is_utc },
            Self::Texts(own, words) => Cells::Texts { places: copied(&own), words },
        }
    }
}

/// A `groundsense.Grid`.
#[derive(FromPyObject)]
pub struct Raster<'py> {
    values: PyReadonlyArray2<'py, f32>,
    cell: Option<f64>,
    origin: [f64; 2],
    epsg: Option<u32>,
    colours: Option<PyReadonlyArray3<'py, u8>>,
}

impl Raster<'_> {
    pub fn grid(&self) -> PyResult<Grid> {
        let (values, colours) = (self.values.as_array(), self.colours.as_ref().map(|own| own.as_array()));
        let ((rows, cols), cell, [west, south]) = (values.dim(), self.cell.unwrap_or(f64::NAN), self.origin);
        if self.cell.is_some_and(|cell| !(cell > 0.0 && (cell + west + south).is_finite())) {
            return Err(PyValueError::new_err("a map's cell must be above 0, and its origin finite"));
        }
        if values.is_empty() || colours.is_some_and(|own| own.dim() != (rows, cols, 3)) {
            return Err(PyValueError::new_err("a map must have cells, and its colours the shape (rows, columns, 3)"));
        }
        Ok(Grid {
            place: Georeference { rows, cols, cell, west, north: south + rows as f64 * cell, epsg: self.epsg },
            values: flat(&self.values).1,
            colours: colours.map(|own| own.rows().into_iter().map(|own| [own[0], own[1], own[2]]).collect()),
        })
    }
}

fn held(kind: &str, value: &Bound<'_, PyAny>) -> PyResult<Held> {
    Ok(match kind {
        "table" => {
            let columns = value.extract::<Vec<(String, Column<'_>)>>()?.into_iter();
            let columns: Vec<_> = columns.map(|(name, column)| (name, column.cells())).collect();
            if columns.iter().any(|own| own.1.len() != columns[0].1.len()) {
                return Err(PyValueError::new_err("a table's columns must be of one length"));
            }
            Held::Table(columns.into())
        }
        "sound" => {
            let (format, bytes): (String, PyReadonlyArray1<'_, u8>) = value.extract()?;
            Held::Sound(format.parse().map_err(PyValueError::new_err)?, bytes.as_slice()?.into())
        }
        "cloud" => {
            let (names, bytes): (_, PyReadonlyArray1<'_, u8>) = value.extract()?;
            Held::Cloud(names, bytes.as_slice()?.into())
        }
        "map" => Held::Map(value.extract::<Raster<'_>>()?.grid()?.into()),
        _ => Held::Model(value.extract::<&[u8]>()?.into()),
    })
}

/// Each input's name, and its kind and value.
pub type Inputs<'py> = HashMap<PathBuf, (String, Bound<'py, PyAny>)>;

/// Copies the inputs, since Python may change them while the job runs.
pub fn copy(inputs: Inputs<'_>) -> PyResult<HashMap<PathBuf, Held>> {
    inputs.into_iter().map(|(name, (kind, value))| Ok((name, held(&kind, &value)?))).collect()
}
