//! Where a robot must not go, whatever a model says.
//!
//! The *slope* under a pose is that of the plane that best fits the cells under the footprint. A *step* is a rise
//! between two of those cells, up to a third of the robot's width apart, less what the ground on either side rises
//! over the same distance. So neither a ramp nor its foot is a step, and a kerb that the map blurs still is.

mod cover;
mod fill;
mod ground;
mod mask;

use groundsense_data::{Error, Footprint, Grid, Result, Tile};

use cover::Cover;
pub use cover::is_within_a_cell;
pub use fill::{fill_small_holes, mark_start, mark_stood_on};
use ground::Window;
pub use mask::block;

/// A footprint may span so many cells. More would be a map in the wrong unit.
const MOST_CELLS_ALONG: f64 = 500.0;

/// The most that a robot can take, or what lies under one pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// Metres.
    pub step: f64,
    /// Degrees.
    pub slope: f64,
}

impl Limits {
    /// Cautious limits for a robot of which only the size is known.
    pub fn of_footprint(footprint: Footprint) -> Self {
        Self { step: (shorter_side(footprint) / 5.0).min(0.25), slope: 20.0 }
    }

    /// Raised to what the robot has driven over.
    pub fn widened(self, driven: Limits) -> Self {
        Self { step: self.step.max(driven.step), slope: self.slope.max(driven.slope) }
    }
}

/// Refuses a footprint that spans too many cells of this size, since the work for a pose grows with its square.
pub fn check_footprint(footprint: Footprint, cell: f64) -> Result<()> {
    let length = footprint.length.max(footprint.width);
    if length / cell > MOST_CELLS_ALONG {
        return Err(Error::new(format!(
            "the map's cells are {cell} m, over {MOST_CELLS_ALONG} to the robot's {length} m; are --cell and the footprint right?"
        )));
    }
    Ok(())
}

fn shorter_side(footprint: Footprint) -> f64 {
    footprint.length.min(footprint.width)
}

/// The step and slope under a pose, as [`block`] sees them. `None` if any of that ground is unknown or off the map.
pub fn measure(map: &Grid, footprint: Footprint, point: [f64; 2], yaw: f64) -> Option<Limits> {
    let (row, col) = map.place.cell_at(point)?;
    let cover = Cover::new(&map.place, footprint, yaw)?;
    let window = Window::around(map, &Tile { rows: row..row + 1, cols: col..col + 1 }, cover.margin);
    let at = |(down, across): (isize, isize)| window.index(down, across);
    let (mut by_row, mut by_col) = (0.0, 0.0);
    for cell in cover::cells(&cover.spans) {
        let height = f64::from(Some(window.heights[at(cell)]).filter(|height| !height.is_nan())?);
        by_row += height * cell.0 as f64;
        by_col += height * cell.1 as f64;
    }
    let steepest = || cover::cells(&cover.spans).map(|cell| window.squared_rise(at(cell))).fold(0.0, f32::max).into();
    let squared_rise = cover.plane.map_or_else(steepest, |plane| plane.squared_rise(by_row, by_col));
    let mut step = 0f32;
    for (stride, span) in
        cover.pairs.iter().flat_map(|own| own.spans.iter().map(|span| (window.stride(own.apart), span)))
    {
        let (first, len) = (at((span.row, span.first)), (span.last - span.first) as usize + 1);
        let [before, from, to, after] = window.in_line(first, stride, len);
        step = (0..len).map(|at| ground::step([before[at], from[at], to[at], after[at]])).fold(step, f32::max);
    }
    let slope = (squared_rise.sqrt() / map.place.cell).atan().to_degrees();
    Some(Limits { step: step.into(), slope })
}
