//! Which of a column's layers the robot would meet.

use super::column::{Column, Gaps, Layer, SOLID};

/// A layer must hold one in this many of the points around it.
const LEAST_SHARE: u32 = 300;
/// A surface this many times fuller than a stray or two close to it has shed them as noise.
const OUTWEIGHS: u32 = 4;

/// What one cell holds. All heights are NaN where there is nothing.
#[derive(Clone, Copy)]
pub struct Surface {
    /// The lowest height that is no stray.
    pub base: f32,
    /// The top of what stands on the base.
    pub top: f32,
    /// The underside of what hangs above the clearance.
    pub ceiling: f32,
    pub colour: [u8; 3],
    /// Whether enough points here and around agree on it.
    pub is_confirmed: bool,
}

impl Surface {
    pub const UNKNOWN: Self =
        Self { base: f32::NAN, top: f32::NAN, ceiling: f32::NAN, colour: [0; 3], is_confirmed: false };

    /// The surface of `column`, and how many of its points were strays. `around` has it and its neighbours.
    pub fn of(column: &Column, around: &[&Column], gaps: Gaps) -> (Self, u64) {
        let count = |layer: &Layer| u32::from(layer.count);
        let (mut surface, mut strays, mut reached) = (Self::UNKNOWN, 0, f32::NAN);
        for layer in column.layers() {
            let (mut support, mut total) = (0, 0);
            for other in around.iter().flat_map(|column| column.layers()) {
                total += count(other);
                support += if layer.gap(other) <= gaps.join { count(other) } else { 0 };
            }
            let is_outvoted = support < SOLID.max(total / LEAST_SHARE) && total - support > SOLID;
            let sheds = |main: &Layer| count(main) >= OUTWEIGHS * count(layer) && layer.gap(main) <= 1.5 * gaps.join;
            if is_outvoted || (count(layer) < SOLID && column.layers().iter().any(sheds)) {
                strays += u64::from(layer.count);
                continue;
            }
            if layer.low - reached > gaps.clearance {
                surface.ceiling = layer.low;
                break;
            }
            reached = layer.high;
            surface = Self {
                base: surface.base.min(layer.low),
                top: if layer.high - layer.low > gaps.upright { layer.high } else { layer.mean },
                colour: layer.colour,
                is_confirmed: surface.is_confirmed || support >= SOLID,
                ..surface
            };
        }
        (surface, strays)
    }
}
