//! The points above one cell, summed up as a few layers of heights.

const LAYERS: usize = 4;
/// Fewer points than this may be strays.
pub const SOLID: u32 = 3;

/// Heights that lie close together.
#[derive(Clone, Copy, Default)]
pub struct Layer {
    pub low: f32,
    pub high: f32,
    pub mean: f32,
    /// It stops at 255, after which the mean follows the latest points. 0 is no layer.
    pub count: u8,
    /// Black is none.
    pub colour: [u8; 3],
}

impl Layer {
    /// How far apart the two are; negative if they overlap.
    #[inline]
    pub fn gap(&self, other: &Self) -> f32 {
        (other.low - self.high).max(self.low - other.high)
    }

    #[inline]
    fn absorb(&mut self, other: &Self) {
        let share = f32::from(other.count) / (f32::from(self.count) + f32::from(other.count));
        (self.low, self.high) = (self.low.min(other.low), self.high.max(other.high));
        self.mean += (other.mean - self.mean) * share;
        self.count = self.count.saturating_add(other.count);
        if self.colour == [0; 3] {
            self.colour = other.colour;
        } else if other.colour != [0; 3] {
            for (own, other) in self.colour.iter_mut().zip(other.colour) {
                *own = (f32::from(*own) + (f32::from(other) - f32::from(*own)) * share + 0.5) as u8;
            }
        }
    }
}

/// The heights, in metres, that tell layers apart.
#[derive(Clone, Copy)]
pub struct Gaps {
    /// Points closer than this are one surface.
    pub join: f32,
    /// A thicker layer is no noisy slope but something upright.
    pub upright: f32,
    /// The robot passes below what is further above the ground.
    pub clearance: f32,
}

impl Gaps {
    pub fn new(cell: f64, clearance: f64) -> Self {
        let (cell, clearance) = (cell as f32, clearance as f32);
        Self { join: (0.05 + cell / 2.0).min(clearance), upright: 0.15 + cell, clearance }
    }
}

/// Its layers from the lowest up, in one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Column([Layer; LAYERS]);

impl Column {
    #[inline]
    pub fn layers(&self) -> &[Layer] {
        &self.0[..self.0.iter().position(|layer| layer.count == 0).unwrap_or(LAYERS)]
    }

    #[inline]
    pub fn add(&mut self, height: f32, colour: [u8; 3], gaps: Gaps) {
        let (point, used) = (Layer { low: height, high: height, mean: height, count: 1, colour }, self.layers().len());
        let at = self.0[..used].iter().position(|layer| height <= layer.high + gaps.join).unwrap_or(used);
        if at < used && height >= self.0[at].low - gaps.join {
            self.0[at].absorb(&point);
            if at + 1 < used && self.0[at].gap(&self.0[at + 1]) <= gaps.join {
                merge(&mut self.0, at);
            }
        } else if used < LAYERS {
            self.0.copy_within(at..used, at + 1);
            self.0[at] = point;
        } else {
            self.squeeze_in(at, point, gaps);
        }
    }

    /// Makes room by forgetting the top of an overhang, or else by joining the closest two layers.
    fn squeeze_in(&mut self, at: usize, point: Layer, gaps: Gaps) {
        let mut all = [point; LAYERS + 1];
        all[..at].copy_from_slice(&self.0[..at]);
        all[at + 1..].copy_from_slice(&self.0[at..]);
        let gap = |lower: usize| all[lower].gap(&all[lower + 1]);
        let is_covered = |lower: usize| u32::from(all[lower].count) >= SOLID && gap(lower) > gaps.clearance;
        let closest = (0..LAYERS).min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        if !(0..LAYERS - 1).any(is_covered) && gap(closest) <= gaps.clearance {
            merge(&mut all, closest);
        }
        self.0.copy_from_slice(&all[..LAYERS]);
    }
}

/// Joins the layer at `lower` with the next.
fn merge(layers: &mut [Layer], lower: usize) {
    let upper = std::mem::take(&mut layers[lower + 1]);
    layers[lower].absorb(&upper);
    layers[lower + 1..].rotate_left(1);
}
