//! Maps of heights or costs: ESRI ASCII, GeoTIFF and PNG heightmaps, and the pictures and Nav2 maps made of them.

mod ascii;
mod bands;
mod beside;
mod files;
pub(crate) mod geokeys;
mod geotiff;
mod heightmap;
mod image;
mod nav2;
mod picture;
pub(crate) mod projection;
mod stored;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use groundsense_data::{Error, Grid, Notice, Result};

use crate::held::{self, Held};
use files::{FileSet, Format};
pub use files::{cost_files, side_files};
pub use nav2::level as nav2_level;
pub use picture::{Picture, picture};
use stored::Stored;
pub(crate) use stored::check_size;

/// Why a file failed, before its name is added.
type Outcome<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn named<T>(path: &Path, outcome: Outcome<T>) -> Result<T> {
    outcome.map_err(|cause| match cause.downcast::<Error>() {
        Ok(placed) => *placed,
        Err(cause) => Error::in_file(path.display(), cause),
    })
}

/// What a map's file does not say, or says wrongly.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// A cell's side in metres.
    pub cell: Option<f64>,
    /// Metres for each unit of the file's values.
    pub height_scale: Option<f64>,
    /// The south-west corner.
    pub origin: Option<[f64; 2]>,
    /// A PNG or TIFF image of the same extent.
    pub colour: Option<PathBuf>,
    /// In a bag: the topics to prefer.
    pub topics: Vec<String>,
    /// Of a GridMap: the layer to read, in place of `elevation`.
    pub layer: Option<String>,
}

/// Whether a file's extension is that of a map that [`read`] and [`write()`] know.
pub fn is_raster_name(path: impl AsRef<Path>) -> bool {
    Format::of(path.as_ref()).is_some_and(|format| format != Format::Nav2)
}

/// Whether a file is named as a map is, or begins as an ESRI ASCII grid does, which is often called `.txt`.
pub fn is_raster(path: &Path) -> bool {
    let begins_as_one = |(format, file): (Format, BufReader<File>)| {
        format != Format::Ascii || file.buffer().get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"ncols"))
    };
    matches!(held::get(path), Some(Held::Map(_)))
        || is_raster_name(path)
        || (path.is_file() && open(path).is_ok_and(begins_as_one))
}

/// Opens a file, and tells its format by its first bytes.
fn open(path: &Path) -> Outcome<(Format, BufReader<File>)> {
    let unreadable = |error: std::io::Error| format!("cannot be read: {error}");
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(unreadable)?);
    let format = match file.fill_buf().map_err(unreadable)? {
        [] => return Err("is empty".into()),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Format::GeoTiff,
        [0x89, b'P', b'N', b'G', ..] => Format::Png,
        _ => Format::Ascii,
    };
    Ok((format, file))
}

/// The bytes in a file, which limit the cells that its header can honestly claim. A pipe may have any number.
fn length(file: &BufReader<File>) -> u64 {
    file.get_ref().metadata().ok().filter(|about| about.is_file()).map_or(u64::MAX, |about| about.len())
}

fn read_stored(path: &Path) -> Outcome<Stored> {
    if let Some(Held::Map(grid)) = held::get(path) {
        return Stored::of_grid(&grid);
    }
    let (format, file) = open(path)?;
    let mut stored = match format {
        Format::GeoTiff => geotiff::read(file)?,
        Format::Png => heightmap::read(file)?,
        _ => ascii::read(path, file)?,
    };
    beside::read(path, &mut stored)?;
    Ok(stored)
}

/// Reads a map, in metres, north up, with square cells.
pub fn read(path: &Path, options: &ReadOptions) -> Result<(Grid, Vec<Notice>)> {
    let mut stored = named(path, read_stored(path))?;
    let beside = Some(files::colour_file(path)).filter(|path| path.is_file());
    if let Some(colour) = options.colour.as_ref().or(beside.as_ref()) {
        stored.colours = Some(named(colour, image::read_colours(colour, stored.rows, stored.cols))?);
    }
    let mut notes = Vec::new();
    let grid = named(path, stored.into_grid(options, &mut notes))?;
    Ok((grid, notes.into_iter().map(|note| Notice::Note(Error::in_file(path.display(), note))).collect()))
}

/// Writes heights as `.tif`, `.asc` or a 16-bit `.png`, with the [`side_files`] that [`read`] needs to give them back.
pub fn write(path: &Path, grid: &Grid) -> Result<()> {
    let mut files = FileSet::replacing(path, grid)?;
    match Format::of(path) {
        Some(Format::GeoTiff) => files.add(path, |out| geotiff::write(out, grid))?,
        Some(Format::Ascii) => ascii::write(&mut files, path, grid)?,
        Some(Format::Png) => heightmap::write(&mut files, path, grid)?,
        _ => return Err(Error::in_file(path.display(), "a map's name must end in .tif, .asc or .png")),
    }
    if let Some(colours) = &grid.colours {
        let size = [grid.place.cols, grid.place.rows];
        files.add(&files::colour_file(path), |out| image::write_rgb(out, size, colours))?;
    }
    files.finish()
}

/// Writes costs, of which NaN is unknown and infinity impassable, to the [`cost_files`] of `path`: values as `.tif` or
/// `.asc`, a picture with the route on it as `.png`, or a Nav2 map as `.yaml`.
pub fn write_costs(path: &Path, costs: &Grid, route: Option<&[[f64; 2]]>) -> Result<()> {
    stage_costs(path, costs, route)?.finish()
}

/// As [`write_costs`], for maps that belong together. None appears until all are written.
pub fn write_cost_maps(maps: &[(&Path, &Grid)]) -> Result<()> {
    let staged: Result<Vec<_>> = maps.iter().map(|(path, costs)| stage_costs(path, costs, None)).collect();
    staged?.into_iter().try_for_each(FileSet::finish)
}

fn stage_costs(path: &Path, costs: &Grid, route: Option<&[[f64; 2]]>) -> Result<FileSet> {
    cost_files(path)?;
    let mut files = FileSet::replacing(path, costs)?;
    match Format::of(path) {
        Some(Format::GeoTiff) => files.add(path, |out| geotiff::write(out, costs))?,
        Some(Format::Ascii) => ascii::write(&mut files, path, costs)?,
        Some(Format::Nav2) => nav2::write(&mut files, path, costs)?,
        _ => {
            let lines = Vec::from_iter(route.map(<[_]>::to_vec));
            files.add(path, |out| Ok(out.write_all(&picture(costs, Picture::Costs, &lines))?))?;
        }
    }
    Ok(files)
}
