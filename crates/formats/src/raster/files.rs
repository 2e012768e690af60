//! The files that make up one map.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Grid, Result};

use super::{Outcome, named, nav2};
use crate::output::OutputFile;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Ascii,
    GeoTiff,
    Png,
    Nav2,
}

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "asc" => Some(Self::Ascii),
            "tif" | "tiff" => Some(Self::GeoTiff),
            "png" => Some(Self::Png),
            "yaml" | "yml" => Some(Self::Nav2),
            _ => None,
        }
    }
}

pub fn colour_file(map: &Path) -> PathBuf {
    map.with_added_extension("colour.png")
}

/// Where GDAL keeps what a format has no room for.
pub fn auxiliary_file(map: &Path) -> PathBuf {
    map.with_added_extension("aux.xml")
}

/// The files beside a map that belong to it, whether or not they exist.
pub fn side_files(map: &Path) -> Vec<PathBuf> {
    let own = match Format::of(map) {
        Some(Format::Ascii) => Some("prj"),
        Some(Format::Png) => Some("pgw"),
        _ => None,
    };
    [colour_file(map), auxiliary_file(map)].into_iter().chain(own.map(|own| map.with_extension(own))).collect()
}

/// The files that `write_costs` may write or replace. Fails if it does not know the extension.
pub fn cost_files(path: &Path) -> Result<Vec<PathBuf>> {
    let beside = match Format::of(path) {
        Some(Format::Nav2) => nav2::side_files(path).to_vec(),
        Some(_) => side_files(path),
        None => return Err(Error::in_file(path.display(), "a cost map's name must end in .tif, .asc, .png or .yaml")),
    };
    Ok([vec![path.to_owned()], beside].concat())
}

/// Files of which none appears until all are written.
pub struct FileSet {
    written: Vec<OutputFile>,
    /// An earlier map's, which would be read with the new one.
    stale: Vec<PathBuf>,
}

impl FileSet {
    pub fn replacing(map: &Path, grid: &Grid) -> Result<Self> {
        let cells = grid.place.cells();
        if cells == 0 || grid.values.len() != cells || grid.colours.as_ref().is_some_and(|all| all.len() != cells) {
            return Err(Error::in_file(
                map.display(),
                "cannot be written: the grid is empty, or is not of its stated size",
            ));
        }
        // With no earlier map, a file that shares only its stem may belong to another.
        let stale = if map.is_file() { side_files(map) } else { vec![colour_file(map), auxiliary_file(map)] };
        Ok(Self { written: Vec::new(), stale })
    }

    pub fn add(&mut self, path: &Path, fill: impl FnOnce(&mut BufWriter<OutputFile>) -> Outcome<()>) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, OutputFile::create(path)?);
        let file = fill(&mut out).and_then(|()| Ok(out.into_inner().map_err(|error| error.into_error())?));
        self.written.push(named(path, file.and_then(|file| Ok(file.sync().map(|()| file)?)))?);
        self.stale.retain(|stale| stale != path);
        Ok(())
    }

    pub fn add_text(&mut self, path: &Path, text: &str) -> Result<()> {
        self.add(path, |out| Ok(out.write_all(text.as_bytes())?))
    }

    pub fn finish(self) -> Result<()> {
        self.written.into_iter().rev().try_for_each(OutputFile::finish)?;
        let mut stale = self.stale.iter().filter(|path| path.is_file());
        stale.try_for_each(|path| fs::remove_file(path).map_err(|error| Error::in_file(path.display(), error)))
    }
}
