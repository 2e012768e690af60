//! The files that make up one map.

use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Grid, Result};

use super::projection::Projection;
use super::{Outcome, Stored, named, nav2};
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

fn world_files(map: &Path) -> Vec<PathBuf> {
    let extensions: &[&str] = match Format::of(map) {
        Some(Format::Png) => &["pgw", "pngw", "wld", "PGW"],
        Some(Format::GeoTiff) => &["tfw", "tifw", "wld", "TFW"],
        _ => &[],
    };
    extensions.iter().map(|extension| map.with_extension(extension)).collect()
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

fn side_text(path: &Path) -> Outcome<Option<String>> {
    if !path.is_file() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(1 << 20).read_to_end(&mut bytes));
    read.map_err(|error| Error::in_file(path.display(), error))?;
    Ok(Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()))
}

/// The text of the first XML element whose tag holds `mark`.
pub fn element<'a>(xml: &'a str, mark: &str) -> Option<&'a str> {
    Some(xml.split_once(mark)?.1.split_once('>')?.1.split_once('<')?.0.trim())
}

/// Takes from the files beside a map what the map itself did not say.
pub fn read_beside(map: &Path, stored: &mut Stored) -> Outcome<()> {
    for path in world_files(map) {
        let (None, Some(text)) = (stored.transform, side_text(&path)?) else { continue };
        let numbers: Option<Vec<f64>> =
            text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
        let Some(&[a, d, b, e, x, y]) = numbers.as_deref() else {
            return Err(Error::in_file(path.display(), "a world file must hold six numbers").into());
        };
        // A world file gives the middle of the first cell.
        stored.transform = Some([x - (a + b) / 2.0, a, b, y - (d + e) / 2.0, d, e]);
    }
    let auxiliary = side_text(&auxiliary_file(map))?.unwrap_or_default();
    stored.scale = stored.scale.or(element(&auxiliary, "<Scale").and_then(|text| text.parse().ok()));
    stored.offset = stored.offset.or(element(&auxiliary, "<Offset").and_then(|text| text.parse().ok()));
    if stored.projection.unit.is_none() {
        let own = element(&auxiliary, "<SRS").map(|text| text.replace("&quot;", "\""));
        if let Some(text) = own.or(side_text(&map.with_extension("prj"))?) {
            stored.projection = Projection::of_text(&text);
        }
    }
    Ok(())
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
        Ok(Self { written: Vec::new(), stale: if map.is_file() { side_files(map) } else { Vec::new() } })
    }

    pub fn add(&mut self, path: &Path, fill: impl FnOnce(&mut BufWriter<OutputFile>) -> Outcome<()>) -> Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, OutputFile::create(path)?);
        let file = fill(&mut out).and_then(|()| Ok(out.into_inner().map_err(|error| error.into_error())?));
        self.written.push(named(path, file)?);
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
