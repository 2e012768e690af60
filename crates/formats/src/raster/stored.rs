//! From a raster as its file has it to a grid in metres, north up, with square cells.

use groundsense_data::{Georeference, Grid};

use super::projection::{Projection, Unit};
use super::{Outcome, ReadOptions};

/// The most rows or columns.
const MOST_ON_A_SIDE: usize = 1 << 20;
const WEB_MERCATOR: u32 = 3857;

#[derive(Default)]
pub struct Stored {
    pub rows: usize,
    pub cols: usize,
    pub values: Vec<f32>,
    pub colours: Option<Vec<[u8; 3]>>,
    /// In GDAL's order: x at the first cell's outer corner, and its change with a column and with a row; then y alike.
    pub transform: Option<[f64; 6]>,
    pub projection: Projection,
    /// A height is a value times `scale`, plus `offset`.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// Its values are levels of grey, which mean nothing without a scale.
    pub is_grey: bool,
}

/// Refuses a header's size before any memory is taken for it.
pub fn check_size(rows: usize, cols: usize) -> Outcome<usize> {
    match rows.saturating_mul(cols) {
        0 => Err("has no cells".into()),
        cells if cells <= Georeference::MOST_CELLS && rows.max(cols) <= MOST_ON_A_SIDE => Ok(cells),
        _ => Err(format!(
            "has {rows} rows of {cols} cells, and the limit is {} cells, {MOST_ON_A_SIDE} on a side: crop it or use larger cells",
            Georeference::MOST_CELLS
        )
        .into()),
    }
}

/// The cells of a `[rows, cols]` raster that lie under the middles of those of another size and the same extent.
pub fn resample<T: Copy>(cells: &[T], [rows, cols]: [usize; 2], [new_rows, new_cols]: [usize; 2]) -> Vec<T> {
    let nearest = |index: usize, old: usize, new: usize| (2 * index + 1) * old / (2 * new);
    let row =
        |row| (0..new_cols).map(move |col| cells[nearest(row, rows, new_rows) * cols + nearest(col, cols, new_cols)]);
    (0..new_rows).flat_map(row).collect()
}

fn mirror<T>(cells: &mut [T], cols: usize, runs_west: bool, runs_north: bool) {
    if runs_north {
        cells.reverse();
    }
    if runs_north != runs_west {
        cells.chunks_mut(cols).for_each(<[T]>::reverse);
    }
}

/// For a file that names no unit: cells too small for a map of ground, or of whole arc seconds, at a place on Earth.
fn looks_like_degrees([x, step, _, y, ..]: [f64; 6]) -> bool {
    let (step, is_whole) = (step.abs(), |number: f64| (number - number.round()).abs() < 1e-4);
    let is_angle = step < 0.002 || (step < 0.1 && is_whole(step * 3600.0) && !is_whole(step * 1e4));
    is_angle && x.abs() <= 360.0 && y.abs() <= 90.5 && x != 0.0
}

impl Stored {
    pub fn of_grid(grid: &Grid) -> Outcome<Self> {
        let Georeference { rows, cols, cell, west, north, epsg } = grid.place;
        check_size(rows, cols)?;
        let transform = (!cell.is_nan()).then_some([west, cell, 0.0, north, 0.0, -cell]);
        let projection = Projection { epsg, unit: Some(Unit::Length(1.0)), height_unit: None };
        let (values, colours) = (grid.values.clone(), grid.colours.clone());
        Ok(Self { rows, cols, values, colours, transform, projection, ..Self::default() })
    }

    pub fn into_grid(mut self, options: &ReadOptions, notes: &mut Vec<String>) -> Outcome<Grid> {
        for (name, value) in [("--cell", options.cell), ("--height-scale", options.height_scale)] {
            if value.is_some_and(|value| !(value > 0.0 && value.is_finite())) {
                return Err(format!("{name} must be a number above 0").into());
            }
        }
        let scale = self.metres_for_each_value(options);
        let (place, scale) = match (self.place(options, notes), scale) {
            (Err(place), Err(scale)) => return Err(format!("{place}. It {scale}").into()),
            (place, scale) => (place?, scale?),
        };
        self.blank_undeclared_voids(notes);
        let offset = self.offset.unwrap_or(0.0) * scale / self.scale.unwrap_or(1.0);
        if !(scale.is_finite() && offset.is_finite()) {
            return Err("the scale or offset of its heights is not a usable number".into());
        }
        if (scale, offset) != (1.0, 0.0) {
            self.values.iter_mut().for_each(|value| *value = (f64::from(*value) * scale + offset) as f32);
        }
        Ok(Grid { place, values: self.values, colours: self.colours })
    }

    fn metres_for_each_value(&self, options: &ReadOptions) -> Outcome<f64> {
        let Projection { unit, height_unit, .. } = self.projection;
        match (options.height_scale, unit) {
            (Some(scale), _) => Ok(scale),
            _ if self.is_grey && self.scale.is_none() => {
                Err("does not say how high a level of grey is: give that in metres with --height-scale".into())
            }
            (_, Some(Unit::Length(unit))) if unit != 1.0 && height_unit.is_none() => Err(format!(
                "has coordinates in units of {unit:.4} m, and does not name the unit of its heights: \
                 give --height-scale {unit:.4} if it is the same, or --height-scale 1 for metres"
            )
            .into()),
            _ => Ok(self.scale.unwrap_or(1.0) * height_unit.unwrap_or(1.0)),
        }
    }

    /// Many writers mark voids in a customary way without saying so. A pit of 10 km would pass for ground.
    fn blank_undeclared_voids(&mut self, notes: &mut Vec<String>) {
        let is_void = |value: f32| {
            (value <= -1e30)
                | (value == -9999.0)
                | (value == -32767.0)
                | (value == -32768.0)
                | (value == -99999.0)
                | (value == f32::MAX)
        };
        // All of them are far from zero, and that test is quicker.
        let is_far = |cells: &&[f32]| cells.iter().fold(false, |any, value| any | (value.abs() >= 9999.0));
        let voids = self.values.chunks(4096).filter(is_far).flatten().filter(|&&value| is_void(value)).count();
        if voids > 0 {
            self.values.iter_mut().filter(|value| is_void(**value)).for_each(|value| *value = f32::NAN);
            notes
                .push(format!("{voids} cells hold a customary no-data value, such as -9999, and are taken as unknown"));
        }
    }

    /// The transform in metres, and the code of the projection if it still holds.
    fn metric_transform(&self, options: &ReadOptions, notes: &mut Vec<String>) -> Outcome<([f64; 6], Option<u32>)> {
        let Projection { unit, epsg, .. } = self.projection;
        let is_guessed = unit.is_none() && self.transform.is_some_and(looks_like_degrees);
        let in_degrees = is_guessed || unit == Some(Unit::Degrees);
        match (self.transform, options.cell, unit) {
            (None, None, _) => Err("does not say how large its cells are: give that in metres with --cell".into()),
            (_, None, _) if in_degrees => Err(format!(
                "{} in degrees, and maps must be in metres: reproject it (gdalwarp -t_srs with its UTM zone), \
                 or give the cells' size in metres with --cell",
                if is_guessed { "seems to be" } else { "is" }
            )
            .into()),
            (None, Some(cell), _) | (_, Some(cell), Some(Unit::Degrees)) => {
                let southward = self.transform.map_or(-1.0, |transform| transform[5].signum());
                Ok(([0.0, cell, 0.0, cell * self.rows as f64 * (-southward).max(0.0), 0.0, southward * cell], None))
            }
            (Some(transform), _, Some(Unit::Length(unit))) if unit != 1.0 => {
                notes.push(format!(
                    "its coordinates are in units of {unit:.4} m; all coordinates here are those in metres"
                ));
                Ok((transform.map(|term| term * unit), None))
            }
            (Some(_), None, _) if epsg == Some(WEB_MERCATOR) => {
                Err("is in Web Mercator, whose metres stretch with latitude: \
                reproject it (gdalwarp -t_srs with its UTM zone), or give the cells' true size with --cell"
                    .into())
            }
            (Some(transform), ..) => Ok((transform, epsg)),
        }
    }

    /// Also turns the cells north up.
    fn place(&mut self, options: &ReadOptions, notes: &mut Vec<String>) -> Outcome<Georeference> {
        let (transform, epsg) = self.metric_transform(options, notes)?;
        let [x, across, x_by_row, y, y_by_col, down] = transform;
        let (rows, cols) = (self.rows as f64, self.cols as f64);
        let is_usable = |term: &f64| term.abs() < 1e12;
        if !transform.iter().chain(options.origin.iter().flatten()).all(is_usable) {
            return Err("its corner or cell size is not a usable number".into());
        }
        if x_by_row.abs() * rows > 0.1 * across.abs() || y_by_col.abs() * cols > 0.1 * down.abs() {
            return Err("is rotated, and maps must have north up: run it through gdalwarp".into());
        }
        if across.abs().min(down.abs()) < 1e-9 {
            return Err("its cells have no size".into());
        }
        // Sides count as equal while the far corner moves by less than a tenth of a cell.
        if options.cell.is_none() && (across.abs() - down.abs()).abs() * rows > 0.1 * across.abs() {
            let (wide, tall) = (across.abs(), down.abs());
            return Err(format!(
                "its cells are {wide} by {tall} m, and must be square: resample it (gdalwarp -r bilinear -tr {0} {0})",
                wide.min(tall)
            )
            .into());
        }
        mirror(&mut self.values, self.cols, across < 0.0, down > 0.0);
        if let Some(colours) = &mut self.colours {
            mirror(colours, self.cols, across < 0.0, down > 0.0);
        }
        let cell = options.cell.unwrap_or(across.abs());
        let (own_west, own_south) = (x.min(x + across * cols), y.min(y + down * rows));
        let [west, south] = options.origin.unwrap_or([own_west, own_south]);
        let is_moved = options.origin.is_some() || cell != across.abs();
        let north = if is_moved { south + cell * rows } else { y.max(y + down * rows) };
        Ok(Georeference { rows: self.rows, cols: self.cols, cell, west, north, epsg: epsg.filter(|_| !is_moved) })
    }
}
