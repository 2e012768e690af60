//! A map as a recipe reads it: the patches of poses, and those of whole tiles.

use std::borrow::Cow;
use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

use groundsense_core::ground::{Lanes, NEARLY, Recipe, Stance, Tap, gather, sample};
use groundsense_core::simd::LANES;
use groundsense_data::{Georeference, Grid, Tile};
use groundsense_learn::cost::Aligned;
use rayon::prelude::*;

/// A pose with more of its footprint unknown than this has no cost.
const MOST_UNKNOWN: f32 = 0.25;
/// The most cells to a side of a [`crop`].
const CROPPED: usize = 600;

/// The a and b of CIE Lab, under D65.
fn lab(colour: [u8; 3]) -> [f32; 2] {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|level| level as f32 / 255.0)
            .map(|own| if own <= 0.04045 { own / 12.92 } else { ((own + 0.055) / 1.055).powf(2.4) })
    });
    let [red, green, blue] = colour.map(|level| LINEAR[usize::from(level)]);
    let rows = [[0.433_95, 0.376_21, 0.189_84], [0.212_67, 0.715_15, 0.072_18], [0.017_76, 0.109_47, 0.872_77]];
    let bend = |share: f32| if share > 0.008_856 { share.cbrt() } else { 7.787 * share + 16.0 / 116.0 };
    let [x, y, z] = rows.map(|[a, b, c]| bend(a * red + b * green + c * blue));
    [500.0 * (x - y), 200.0 * (y - z)]
}

/// The heights of `map`, each known one averaged with those around it where its cells are finer than `recipe`'s.
pub fn heights_for(recipe: Recipe, map: &Grid) -> Cow<'_, [f32]> {
    let (cols, reach) = (map.place.cols, (f64::from(recipe.cell) / map.place.cell / 2.0 - 0.001) as usize);
    if reach == 0 {
        return Cow::Borrowed(&map.values);
    }
    let mut out = map.values.clone();
    out.par_chunks_mut(cols).enumerate().for_each(|(row, out)| {
        let mut sums = vec![[0.0; 2]; cols];
        for near in map.values.chunks_exact(cols).take(row + reach + 1).skip(row.saturating_sub(reach)) {
            let known = sums.iter_mut().zip(near).filter(|own| own.1.is_finite());
            known.for_each(|([sum, count], &height)| (*sum, *count) = (*sum + f64::from(height), *count + 1.0));
        }
        for (col, height) in out.iter_mut().enumerate().filter(|own| own.1.is_finite()) {
            let [sum, count] = [0, 1].map(|part| {
                sums[col.saturating_sub(reach)..cols.min(col + reach + 1)].iter().map(|own| own[part]).sum::<f64>()
            });
            *height = (sum / count) as f32;
        }
    });
    Cow::Owned(out)
}

/// The part of `map` around `point`.
pub fn crop(map: &Grid, point: [f64; 2]) -> Grid {
    let (whole, [row, col]) = (map.place, map.place.place(point));
    let [rows, cols] = [whole.rows, whole.cols].map(|cells| cells.min(CROPPED));
    let (top, left) = (
        (row as usize).saturating_sub(rows / 2).min(whole.rows - rows),
        (col as usize).saturating_sub(cols / 2).min(whole.cols - cols),
    );
    let (west, north) = (whole.west + left as f64 * whole.cell, whole.north - top as f64 * whole.cell);
    let cells = || (top..top + rows).flat_map(|row| (left..left + cols).map(move |col| row * whole.cols + col));
    let colours = map.colours.as_ref().map(|colours| cells().map(|at| colours[at]).collect());
    Grid {
        place: Georeference { rows, cols, west, north, ..whole },
        values: cells().map(|at| map.values[at]).collect(),
        colours,
    }
}

/// Sixteen patches, and their features.
pub struct Batch {
    recipe: Recipe,
    points: Vec<[f32; 2]>,
    patch: Aligned<Lanes>,
    pub features: Aligned<Lanes>,
}

impl Batch {
    pub fn new(recipe: Recipe) -> Self {
        // Without colour on the map, its planes stay NaN, and count as the mean.
        let mut patch = Aligned::zeros(recipe.points().count() * recipe.planes());
        patch.fill([f32::NAN; LANES]);
        Self { recipe, points: recipe.points().collect(), patch, features: Aligned::zeros(recipe.shape().values()) }
    }

    /// Works out the features. Returns which lanes lie on known ground, where `own` is the height at each pose.
    fn finish(&mut self, own: &Lanes) -> [bool; LANES] {
        let unknown = self.recipe.fill_unknown(&mut self.patch);
        self.recipe.features(&self.patch, &mut self.features);
        std::array::from_fn(|lane| own[lane].is_finite() && unknown[lane] <= MOST_UNKNOWN)
    }
}

#[derive(Clone, Copy)]
pub struct Surface<'a> {
    pub recipe: Recipe,
    pub map: &'a Grid,
    /// From [`heights_for`].
    pub heights: &'a [f32],
}

impl Surface<'_> {
    /// The sine and cosine of the heading that a patch is laid at, over the size of a cell.
    fn turn(&self, yaw: f64) -> [f64; 2] {
        <[f64; 2]>::from(if self.recipe.is_paper { FRAC_PI_2 } else { yaw }.sin_cos())
            .map(|own| own / self.map.place.cell)
    }

    /// Where each point of a patch lies at heading `yaw`, in rows and columns from the pose.
    fn offsets(&self, yaw: f64) -> impl Iterator<Item = [f64; 2]> + Clone + use<> {
        let ([sine, cosine], points) = (self.turn(yaw), self.recipe.points().map(|point| point.map(f64::from)));
        points.map(move |[ahead, left]| [-(ahead * sine + left * cosine), ahead * cosine - left * sine])
    }

    fn index(&self, row: isize, col: isize) -> Option<usize> {
        let place = &self.map.place;
        ((row as usize) < place.rows && (col as usize) < place.cols).then(|| row as usize * place.cols + col as usize)
    }

    fn height(&self, row: isize, col: isize) -> f32 {
        self.index(row, col).map(|at| self.heights[at]).filter(|height| height.is_finite()).unwrap_or(f32::NAN)
    }

    /// Off the map, that of its edge.
    fn colour(&self, colours: &[[u8; 3]], row: isize, col: isize) -> [f32; 2] {
        let place = &self.map.place;
        lab(colours[(row.max(0) as usize).min(place.rows - 1) * place.cols + (col.max(0) as usize).min(place.cols - 1)])
    }

    fn colours(&self) -> Option<&[[u8; 3]]> {
        self.map.colours.as_deref().filter(|_| self.recipe.has_colour)
    }

    /// The first of the four cells around a place, and their weights.
    fn corners(place: [f64; 2]) -> ([isize; 2], [f32; 4]) {
        let first = place.map(|at| (at.clamp(-1e9, 1e9) + f64::from(NEARLY)).floor());
        let shares = [0, 1].map(|axis| (place[axis] - first[axis]) as f32);
        let [down, right] = shares.map(|share| if share > NEARLY { share } else { 0.0 });
        (
            first.map(|at| at as isize),
            [(1.0 - down) * (1.0 - right), (1.0 - down) * right, down * (1.0 - right), down * right],
        )
    }

    /// Fills `batch` for up to sixteen poses of x, y and yaw. Returns which lie on known ground.
    pub fn read_poses(&self, poses: &[[f64; 3]], batch: &mut Batch) -> [bool; LANES] {
        let (mut own, mut stances) = ([f32::NAN; LANES], [Stance::default(); LANES]);
        let (heights, colours) = batch.patch.split_at_mut(batch.points.len());
        for (lane, &[x, y, yaw]) in poses.iter().enumerate() {
            let Some((row, col)) = self.map.place.cell_at([x, y]) else { continue };
            let place = self.map.place.place([x, y]);
            own[lane] = self.height(row as isize, col as isize);
            stances[lane] = Stance {
                cell: [row as i32, col as i32],
                within: [(place[0] - row as f64) as f32, (place[1] - col as f64) as f32],
                turn: self.turn(yaw).map(|own| own as f32),
            };
            let Some(painted) = self.colours() else { continue };
            for (point, [down, right]) in self.offsets(yaw).enumerate() {
                let ([row, col], _) = Self::corners([place[0] + down, place[1] + right]);
                [colours[point][lane], colours[heights.len() + point][lane]] = self.colour(painted, row, col);
            }
        }
        gather(self.heights, self.map.place.cols, &stances, &batch.points, &own, heights);
        batch.finish(&own)
    }

    /// Gives `take` each run of up to sixteen cells of `tile` at heading `yaw`: its places among the tile's cells,
    /// its batch, and which of it lies on known ground. Runs in which the `mask` has no finite number are left out.
    pub fn read_tile(
        &self,
        tile: &Tile,
        yaw: f64,
        mask: &[f32],
        mut take: impl FnMut(std::ops::Range<usize>, &mut Batch, [bool; LANES]),
    ) {
        let corners: Vec<_> = self.offsets(yaw).map(Self::corners).collect();
        let margin = corners.iter().flat_map(|own| own.0).map(isize::unsigned_abs).max().unwrap_or(0) + 1;
        let (wide, high) = (tile.cols.len().next_multiple_of(LANES) + 2 * margin + 1, tile.rows.len() + 2 * margin + 1);
        let [top, left] = [tile.rows.start, tile.cols.start].map(|start| start as isize - margin as isize);
        let cells = || (top..).take(high).flat_map(|row| (left..).take(wide).map(move |col| (row, col)));
        let mut planes = vec![Vec::with_capacity(wide * high)];
        cells().for_each(|(row, col)| planes[0].push(self.height(row, col)));
        if let Some(colours) = self.colours() {
            let (a, b) = cells().map(|(row, col)| self.colour(colours, row, col).into()).unzip();
            planes.extend([a, b]);
        }
        let taps: Vec<Tap> =
            corners.iter().map(|&([row, col], weights)| (row * wide as isize + col, weights)).collect();
        let (nearest, mut batch) =
            (taps.iter().map(|tap| (tap.0, [1.0, 0.0, 0.0, 0.0])).collect::<Vec<Tap>>(), Batch::new(self.recipe));
        for (row, col) in
            (0..tile.rows.len()).flat_map(|row| (0..tile.cols.len()).step_by(LANES).map(move |col| (row, col)))
        {
            let first = row * tile.cols.len() + col;
            let cells = first..first + LANES.min(tile.cols.len() - col);
            if !mask[cells.clone()].iter().any(|own| own.is_finite()) {
                continue;
            }
            let at = (row + margin) * wide + margin + col;
            let own: Lanes = std::array::from_fn(|lane| planes[0][at + lane]);
            for (index, (plane, patch)) in planes.iter().zip(batch.patch.chunks_exact_mut(taps.len())).enumerate() {
                let (taps, zero) = if index == 0 { (&taps, &own) } else { (&nearest, &[0.0; LANES]) };
                sample(plane, wide, at, taps, zero, patch);
            }
            let is_known = batch.finish(&own);
            take(cells, &mut batch, is_known);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn lab_has_the_published_values_of_the_primaries() {
        for (colour, expected) in [
            ([255, 0, 0], [80.09, 67.2]),
            ([0, 255, 0], [-86.18, 83.18]),
            ([0, 0, 255], [79.19, -107.86]),
            ([90; 3], [0.0; 2]),
        ] {
            assert!(
                super::lab(colour).iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.05),
                "{colour:?}"
            );
        }
    }
}
