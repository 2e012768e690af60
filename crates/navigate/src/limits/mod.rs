//! Where a robot must not go, whatever a model says.
//!
//! The *slope* under a pose is that of the plane that best fits the cells under the footprint. A *step* is a rise
//! between two of those cells, up to a third of the robot's width apart, less what the ground on either side rises
//! over the same distance. So neither a ramp nor its foot is a step, and a kerb that the map blurs still is.

mod cover;
mod fill;
mod ground;
mod mask;

use groundsense_data::{Footprint, Grid};

use cover::Cover;
pub use cover::is_within_a_cell;
pub use fill::{fill_small_holes, mark_start, mark_stood_on};
use ground::Window;
pub use mask::block;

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

fn shorter_side(footprint: Footprint) -> f64 {
    footprint.length.min(footprint.width)
}

/// The step and slope under a pose, as [`block`] sees them. `None` if any of that ground is unknown or off the map.
pub fn measure(map: &Grid, footprint: Footprint, point: [f64; 2], yaw: f64) -> Option<Limits> {
    let (row, col) = map.place.cell_at(point)?;
    let cover = Cover::new(&map.place, footprint, yaw)?;
    let window = Window::around(map, &groundsense_data::Tile { rows: row..row + 1, cols: col..col + 1 }, cover.margin);
    let at = |(down, across): (isize, isize)| window.index(down, across);
    let (mut by_row, mut by_col, mut steepest) = (0.0, 0.0, 0f32);
    for cell in cover::cells(&cover.spans) {
        let height = f64::from(Some(window.heights[at(cell)]).filter(|height| !height.is_nan())?);
        by_row += height * cell.0 as f64;
        by_col += height * cell.1 as f64;
        steepest = steepest.max(window.squared_rise(at(cell)));
    }
    let squared_rise = cover.plane.map_or(steepest.into(), |plane| plane.squared_rise(by_row, by_col));
    let window = &window;
    let steps = cover.pairs.iter().flat_map(|pair| {
        let stride = window.stride(pair.apart);
        cover::cells(&pair.spans).map(move |cell| window.step(at(cell), stride))
    });
    let slope = (squared_rise.sqrt() / map.place.cell).atan().to_degrees();
    Some(Limits { step: steps.fold(0.0, f32::max).into(), slope })
}
