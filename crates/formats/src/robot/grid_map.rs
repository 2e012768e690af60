//! GridMap messages as one map. Each is a window that may move with the robot, and the latest height of a cell counts.

use groundsense_data::{Georeference, Grid, Notice, Result};

use super::{GRID_MAP, Log, frames, header};
use crate::bag::{Cursor, Message, Numbers};
use crate::cloud::unpacked;
use crate::raster::check_size;

const HEIGHTS: [&str; 2] = ["elevation", "height"];
const COLOURS: [&str; 3] = ["color", "rgb", "colour"];

/// A ring buffer of cells. Its first index runs west, and its second south.
#[derive(Clone, Copy)]
struct Layer<'a> {
    values: Numbers<'a, f32>,
    size: [usize; 2],
    strides: [usize; 2],
}

pub struct Window<'a> {
    pub frame: &'a str,
    pub time: f64,
    cell: f64,
    middle: [f64; 2],
    layers: Vec<(&'a str, Layer<'a>)>,
    /// Where the north-east corner lies in each layer.
    start: [usize; 2],
}

fn layer<'a>(cursor: &mut Cursor<'a>) -> Option<Layer<'a>> {
    (cursor.count()? == 2).then_some(())?;
    let mut dimension = || Some((cursor.string()?, cursor.array::<u32, 2>()?[0] as usize));
    let ((label, outer), (_, inner)) = (dimension()?, dimension()?);
    let (size, strides) =
        if label == "row_index" { ([outer, inner], [inner, 1]) } else { ([inner, outer], [1, inner]) };
    let values = cursor.u32().and_then(|_offset| cursor.numbers())?;
    (!values.is_empty() && outer.checked_mul(inner) == Some(values.len())).then_some(Layer { values, size, strides })
}

impl<'a> Window<'a> {
    pub fn of(message: &Message<'a>) -> Option<Self> {
        let mut cursor = message.cursor();
        // As in grid_map itself, only the x and y of its pose count.
        let ((time, frame), [cell, _, _, x, y, ..]) = (header(&mut cursor, message)?, cursor.array::<f64, 10>()?);
        let mut names = || (0..cursor.count()?).map(|_| cursor.string()).collect::<Option<Vec<_>>>();
        let (names, _basic) = (names()?, names()?);
        (cursor.count()? == names.len() && cell > 0.0 && (cell + x + y).is_finite()).then_some(())?;
        let layers = names.into_iter().map(|name| Some((name, layer(&mut cursor)?))).collect::<Option<_>>()?;
        Some(Self { frame, time, cell, middle: [x, y], layers, start: cursor.array::<u16, 2>()?.map(usize::from) })
    }

    fn layer(&self, names: &[&str]) -> Option<Layer<'a>> {
        names.iter().find_map(|name| self.layers.iter().find(|own| own.0.eq_ignore_ascii_case(name))).map(|own| own.1)
    }

    /// The layer of this `name`, or else its heights.
    fn heights(&self, name: Option<&str>) -> std::result::Result<Layer<'a>, String> {
        let wanted = name.as_ref().map_or(&HEIGHTS[..], std::slice::from_ref);
        self.layer(wanted).ok_or_else(|| {
            let names = self.layers.iter().map(|own| own.0).collect::<Vec<_>>().join(", ");
            format!("has no layer {}; choose with --layer among {names}", wanted[0])
        })
    }

    /// The `layer` of this name, or else its heights, with its colours. The error is what the message lacks.
    pub fn to_grid(&self, layer: Option<&str>) -> std::result::Result<Grid, String> {
        let heights = self.heights(layer)?;
        let ([west, _, _, north], [cols, rows], cell) = (self.edges(&heights), heights.size, self.cell);
        let mut map = blank(Georeference { rows, cols, cell, west, north, epsg: None })?;
        self.draw(&heights, &mut map);
        Ok(map)
    }

    /// Its west, south, east and north edges.
    fn edges(&self, layer: &Layer<'_>) -> [f64; 4] {
        let ([x, y], [wide, high]) = (self.middle, layer.size.map(|cells| cells as f64 * self.cell / 2.0));
        [x - wide, y - high, x + wide, y + high]
    }

    fn value(&self, layer: &Layer<'_>, row: usize, col: usize) -> f32 {
        let stored = |axis: usize, index: usize| (index + self.start[axis]) % layer.size[axis] * layer.strides[axis];
        layer.values.get(stored(0, layer.size[0] - 1 - col) + stored(1, row)).unwrap_or(f32::NAN)
    }

    fn draw(&self, heights: &Layer<'_>, map: &mut Grid) {
        let (colours, [west, _, _, north]) =
            (self.layer(&COLOURS).filter(|own| own.size == heights.size), self.edges(heights));
        let [top, left] =
            [map.place.north - north, west - map.place.west].map(|metres| (metres / self.cell).round() as usize);
        for row in 0..heights.size[1].min(map.place.rows.saturating_sub(top)) {
            for col in 0..heights.size[0].min(map.place.cols.saturating_sub(left)) {
                let (at, height) = ((top + row) * map.place.cols + left + col, self.value(heights, row, col));
                if height.is_finite() {
                    map.values[at] = height;
                    let colour = colours.map(|own| self.value(&own, row, col)).filter(|bits| !bits.is_nan());
                    if let Some(colour) = colour {
                        map.colours.get_or_insert_with(|| vec![[128; 3]; map.place.cells()])[at] =
                            unpacked(colour.to_bits());
                    }
                }
            }
        }
    }
}

fn blank(place: Georeference) -> std::result::Result<Grid, String> {
    let Georeference { cell, west, north, .. } = place;
    if !((1e-4..=1e4).contains(&cell) && west.abs() + north.abs() < 1e9) {
        return Err(format!("has cells of {cell:?} m from {west:?}, {north:?}, which is no place"));
    }
    let cells = check_size(place.rows, place.cols).map_err(|cause| cause.to_string())?;
    Ok(Grid { place, values: vec![f32::NAN; cells], colours: None })
}

impl Log {
    /// Its one topic of GridMaps, or the chosen one.
    pub fn grid_map_topic(&self) -> Result<Option<usize>> {
        self.bag.pick(&[GRID_MAP], &self.chosen, "maps")
    }

    /// All that a GridMap `topic` ever showed of the `layer` of this name, or else of its heights.
    pub fn grid_map(&self, topic: usize, layer: Option<&str>, notices: &mut Vec<Notice>) -> Result<Grid> {
        let name = &self.bag.topics()[topic].name;
        let (mut first, mut all) = (None::<(String, f64)>, [f64::MAX, f64::MAX, f64::MIN, f64::MIN]);
        self.each(&[topic], notices, |message| {
            let window = Window::of(message)?;
            let heights = match window.heights(layer) {
                Ok(heights) => heights,
                Err(cause) => return Some(Err(self.error(format!("{name} {cause}")))),
            };
            if first.as_ref().is_some_and(|own| {
                (&*own.0, own.1) != (window.frame, window.cell) || frames::base_rank(&own.0).is_some()
            }) {
                return Some(Err(
                    self.error(format!("the maps of {name} do not lie in one fixed frame with one size of cell"))
                ));
            }
            let edges = window.edges(&heights);
            all = [0, 1, 2, 3].map(|at| if at < 2 { all[at].min(edges[at]) } else { all[at].max(edges[at]) });
            first = Some((window.frame.into(), window.cell));
            Some(Ok(()))
        })?;
        let ((_, cell), [west, south, east, north]) =
            (first.ok_or_else(|| self.error(format!("{name} has no usable map")))?, all);
        let [rows, cols] = [north - south, east - west].map(|metres| (metres / cell).round() as usize);
        let mut map = blank(Georeference { rows, cols, cell, west, north, epsg: None })
            .map_err(|cause| self.error(format!("{name} {cause}")))?;
        self.each(&[topic], &mut Vec::new(), |message| {
            let window = Window::of(message)?;
            window.draw(&window.heights(layer).ok()?, &mut map);
            Some(Ok(()))
        })?;
        Ok(map)
    }
}
