//! The extent of maps and clouds, and a map's holes.

use std::path::Path;

use groundsense_data::{Grid, Result};
use groundsense_formats::cloud::CloudReader;
use groundsense_formats::raster::{self, ReadOptions};
use groundsense_formats::robot::Log;
use groundsense_learn::scores::quantile;
use serde::Serialize;

use crate::Observer;

/// A tangent. Ground that is this steep over a quarter of a map has its heights in another unit.
const IMPLAUSIBLE_SLOPE: f32 = 2.0;

/// A map of heights or costs.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Map {
    pub rows: usize,
    pub cols: usize,
    /// `None` if the file does not give it in metres.
    pub cell_m: Option<f64>,
    /// Its west, south, east and north edges.
    pub extent: Option<[f64; 4]>,
    pub epsg: Option<u32>,
    pub known_cells: usize,
    pub min: Option<f32>,
    pub max: Option<f32>,
    /// Patches of unknown cells that do not reach its edge.
    pub holes: usize,
    pub largest_hole_cells: usize,
    pub has_colour: bool,
}

/// The size of each hole, by flooding it.
fn holes(map: &Grid) -> Vec<usize> {
    let (rows, cols, mut sizes) = (map.place.rows, map.place.cols, Vec::new());
    let (mut is_open, mut front) =
        (Vec::from_iter(map.values.iter().map(|value| value.is_nan())), std::collections::VecDeque::new());
    for start in 0..is_open.len() {
        front.extend(std::mem::take(&mut is_open[start]).then_some(start));
        let (mut size, mut reaches_edge) = (0, false);
        while let Some(at) = front.pop_front() {
            let (row, col) = (at / cols, at % cols);
            let beside = [
                (row > 0).then(|| at - cols),
                (row + 1 < rows).then_some(at + cols),
                (col > 0).then(|| at - 1),
                (col + 1 < cols).then_some(at + 1),
            ];
            (size, reaches_edge) = (size + 1, reaches_edge || beside.contains(&None));
            front.extend(beside.into_iter().flatten().filter(|&next| std::mem::take(&mut is_open[next])));
        }
        sizes.extend((size > 0 && !reaches_edge).then_some(size));
    }
    sizes
}

impl Map {
    /// A file that lacks its cell or its scale is still shown, in its own units.
    pub(super) fn of(
        path: &Path,
        options: &ReadOptions,
        warnings: &mut Vec<String>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let mut has_cell = true;
        let (map, notices) = raster::read(path, options).or_else(|error| {
            warnings.push(format!("the jobs refuse it as it is: it {}", error.cause));
            let unscaled = ReadOptions { height_scale: options.height_scale.or(Some(1.0)), ..options.clone() };
            let unplaced = raster::read(path, &unscaled).or_else(|_| {
                has_cell = false;
                raster::read(path, &ReadOptions { cell: Some(1.0), ..unscaled })
            });
            unplaced.map_err(|_| error)
        })?;
        notices.into_iter().for_each(|notice| observer.notice(notice));
        Ok(Self::of_grid(&map, has_cell, warnings))
    }

    /// The map that a bag's GridMap messages make together, if it has one topic of them or one is chosen.
    pub(super) fn of_bag(log: &Log, layer: Option<&str>, warnings: &mut Vec<String>) -> Option<Self> {
        // Damage is told with the bag's streams.
        let read = log.grid_map(log.grid_map_topic().ok()??, layer, &mut Vec::new());
        let map = read.map_err(|error| warnings.push(error.cause)).ok()?;
        Some(Self::of_grid(&map, true, warnings))
    }

    fn of_grid(map: &Grid, has_cell: bool, warnings: &mut Vec<String>) -> Self {
        let (place, holes, known) =
            (map.place, holes(map), map.values.iter().copied().filter(|value| value.is_finite()));
        let rises = map.values.windows(2).step_by(place.cells() / 100_000 + 1).map(|pair| (pair[1] - pair[0]).abs());
        let slope = quantile(rises.filter(|rise| rise.is_finite()).collect(), 0.75).unwrap_or(0.0) / place.cell as f32;
        if warnings.is_empty() && slope > IMPLAUSIBLE_SLOPE {
            let degrees = slope.atan().to_degrees();
            warnings.push(format!("a quarter of it is steeper than {degrees:.0}°; if its heights are in centimetres, give --height-scale 0.01"));
        }
        let [east, south] = [place.west + place.cols as f64 * place.cell, place.north - place.rows as f64 * place.cell];
        Self {
            rows: place.rows,
            cols: place.cols,
            cell_m: has_cell.then_some(place.cell),
            extent: has_cell.then_some([place.west, south, east, place.north]),
            epsg: place.epsg,
            known_cells: map.values.iter().filter(|value| !value.is_nan()).count(),
            min: known.clone().reduce(f32::min),
            max: known.reduce(f32::max),
            holes: holes.len(),
            largest_hole_cells: holes.into_iter().max().unwrap_or(0),
            has_colour: map.colours.is_some(),
        }
    }
}

/// A point cloud.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Cloud {
    /// All that the file holds.
    pub points: u64,
    /// Those that are finite, and not marked as noise. The rest is about these.
    pub usable_points: u64,
    /// The lowest height.
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Its west, south, east and north edges.
    pub extent: Option<[f64; 4]>,
    pub epsg: Option<u32>,
    pub has_colour: bool,
}

impl Cloud {
    pub(super) fn of(path: &Path, observer: &dyn Observer) -> Result<Self> {
        let (mut reader, mut block, mut usable_points, mut has_colour) =
            (CloudReader::open(path)?, Vec::new(), 0, false);
        let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
        while reader.next_block(&mut block) {
            (usable_points, has_colour) = (usable_points + block.len() as u64, has_colour || block[0].colour.is_some());
            for (axis, &value) in block.iter().flat_map(|point| point.position.iter().enumerate()) {
                (low[axis], high[axis]) = (low[axis].min(value), high[axis].max(value));
            }
        }
        let (points, epsg, has_any) = (reader.points_read(), reader.epsg(), usable_points > 0);
        reader.finish().into_iter().for_each(|notice| observer.notice(notice));
        let extent = has_any.then_some([low[0], low[1], high[0], high[1]]);
        Ok(Self {
            points,
            usable_points,
            min: has_any.then_some(low[2]),
            max: has_any.then_some(high[2]),
            extent,
            epsg,
            has_colour,
        })
    }
}
