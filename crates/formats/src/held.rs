//! Inputs that a caller holds in memory. Each goes by a name, which the readers take in place of a file's path, so
//! that manifests, options and messages treat it as they treat a file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use groundsense_data::Grid;

use crate::sound::RawFormat;

/// The cells of a table's column.
pub enum Cells {
    /// NaN is an empty cell.
    Floats(Vec<f64>),
    #[allow(missing_docs)]
    Integers(Vec<i64>),
    /// Nanoseconds since 1970, on a wall clock unless `is_utc`. The least integer is an empty cell.
    #[allow(missing_docs)]
    Instants { nanoseconds: Vec<i64>, is_utc: bool },
    /// Each cell's place among `words`. One outside them is empty.
    #[allow(missing_docs)]
    Texts { places: Vec<i64>, words: Vec<String> },
}

impl Cells {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Their number.
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(own) => own.len(),
            Self::Integers(own) | Self::Instants { nanoseconds: own, .. } | Self::Texts { places: own, .. } => {
                own.len()
            }
        }
    }
}

/// What stands for a file.
#[derive(Clone)]
pub enum Held {
    /// Named columns of one length.
    Table(Arc<[(String, Cells)]>),
    /// Interleaved frames.
    Sound(RawFormat, Arc<[u8]>),
    /// Its cell is NaN if it has no place yet.
    Map(Arc<Grid>),
    /// The names of a point's fields, and each point's as little-endian 64-bit floats.
    Cloud(Vec<String>, Arc<[u8]>),
    /// The bytes of a model file.
    Model(Arc<[u8]>),
}

thread_local!(static HELD: RefCell<Arc<HashMap<PathBuf, Held>>> = RefCell::default());

/// Lets the threads of rayon's current pool read `inputs`, in place of any that they could read before.
pub fn hold(inputs: HashMap<PathBuf, Held>) {
    let inputs = Arc::new(inputs);
    rayon::broadcast(|_| HELD.set(inputs.clone()));
}

/// The input of this name.
pub fn get(name: &Path) -> Option<Held> {
    HELD.with_borrow(|inputs| inputs.get(name).cloned())
}
