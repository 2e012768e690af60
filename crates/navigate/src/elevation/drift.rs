//! Drift in height, found where scans see the same ground.
//!
//! A patch's height as one scan sees it is `ground - lift(scan) - tilt · (forward, left)`. The lift is piecewise
//! linear over the scans, and the tilt is the mount's error: without it, that error would add up to a ramp. Both come
//! from one least-squares problem with the ground eliminated, reweighted against walls and things that moved. Solving
//! for all scans at once spreads a loop's misfit along the loop, where aligning each to the last would leave a step.

use std::collections::BTreeMap;

use groundsense_data::{Point, Pose};
use nalgebra::{DMatrix, DVector};

const PATCH: f64 = 0.25;
const FURTHEST: f64 = 15.0;
/// A patch with more relief is no plain ground.
const ROUGHEST: f64 = 0.1;
const MOST_PATCHES: usize = 512;
const MOST_SIGHTINGS: usize = 4_000_000;
const MOST_KNOTS: usize = 256;
/// In units of one sighting's weight.
const SMOOTHNESS: f64 = 2.0;
/// The misfit, in metres, at which a sighting's weight halves in each round.
const TOLERANCES: [f64; 6] = [1.0, 0.3, 0.15, 0.08, 0.04, 0.03];

/// What is added to the heights of one scan.
#[derive(Clone, Copy, Debug, Default)]
pub struct Correction {
    /// Metres.
    pub lift: f64,
    /// For each metre forward and left of the sensor.
    pub tilt: [f64; 2],
}

/// Where a scan was taken from.
#[derive(Clone, Copy)]
struct View {
    sensor: [f64; 3],
    sine: f64,
    cosine: f64,
}

impl View {
    fn new(robot: &Pose, sensor: [f64; 3]) -> Self {
        let (sine, cosine) = robot.yaw().sin_cos();
        Self { sensor, sine, cosine }
    }

    fn forward_and_left(&self, [x, y, _]: [f64; 3]) -> [f64; 2] {
        let (east, north) = (x - self.sensor[0], y - self.sensor[1]);
        [east * self.cosine + north * self.sine, north * self.cosine - east * self.sine]
    }
}

impl Correction {
    /// Corrects points that are already in the map's axes.
    pub fn apply(&self, robot: &Pose, sensor: [f64; 3], points: &mut [Point]) {
        let view = View::new(robot, sensor);
        for point in points {
            let [forward, left] = view.forward_and_left(point.position);
            point.position[2] += self.lift + self.tilt[0] * forward + self.tilt[1] * left;
        }
    }
}

struct Patch {
    count: f64,
    sum: [f64; 3],
    low: f64,
    high: f64,
}

/// A sample of the patches that one scan sees. All scans prefer the same ones, so that their samples overlap.
pub struct Sightings {
    view: View,
    most: usize,
    patches: BTreeMap<u64, Patch>,
    /// Once the sample is full, its highest key.
    bar: u64,
}

impl Sightings {
    /// For one of so many `scans`.
    pub fn new(robot: &Pose, sensor: [f64; 3], scans: usize) -> Self {
        let most = (MOST_SIGHTINGS / scans).clamp(8, MOST_PATCHES);
        Self { view: View::new(robot, sensor), most, patches: BTreeMap::new(), bar: u64::MAX }
    }

    /// Takes points in the map's axes.
    pub fn add(&mut self, points: &[Point]) {
        for &Point { position: position @ [x, y, z], .. } in points {
            let [forward, left] = self.view.forward_and_left(position);
            let place = ((x / PATCH).floor() as i64 as u64) << 32 | u64::from((y / PATCH).floor() as i32 as u32);
            // Each step can be undone, so no two patches share a key.
            let mixed = place.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let key = (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            if key > self.bar || z > self.view.sensor[2] || forward * forward + left * left > FURTHEST * FURTHEST {
                continue;
            }
            let patch = self.patches.entry(key).or_insert(Patch { count: 0.0, sum: [0.0; 3], low: z, high: z });
            let sum = [patch.sum[0] + forward, patch.sum[1] + left, patch.sum[2] + z];
            *patch = Patch { count: patch.count + 1.0, sum, low: patch.low.min(z), high: patch.high.max(z) };
            if self.patches.len() > self.most {
                self.patches.pop_last();
                self.bar = self.patches.last_key_value().map_or(0, |last| *last.0);
            }
        }
    }
}

struct Sighting {
    patch: u64,
    scan: u32,
    forward: f32,
    left: f32,
    height: f32,
}

/// The sightings of all scans, in their order.
#[derive(Default)]
pub struct Drift {
    sightings: Vec<Sighting>,
    scans: usize,
}

impl Drift {
    /// Adds the next scan.
    pub fn add(&mut self, seen: Sightings) {
        for (patch, own) in seen.patches.into_iter().filter(|(_, own)| own.high - own.low <= ROUGHEST) {
            let [forward, left, height] = own.sum.map(|sum| (sum / own.count) as f32);
            self.sightings.push(Sighting { patch, scan: self.scans as u32, forward, left, height });
        }
        self.scans += 1;
    }

    /// A correction for each scan. The lifts average zero, so the map stays as near the trail as it can.
    pub fn solve(mut self) -> Vec<Correction> {
        self.sightings.sort_unstable_by_key(|own| (own.patch, own.scan));
        let knots = self.scans.clamp(2, MOST_KNOTS);
        let terms = |scan: usize, forward: f32, left: f32| {
            let along = (scan * (knots - 1)) as f64 / (self.scans.max(2) - 1) as f64;
            let knot = (along as usize).min(knots - 2);
            let share = along - knot as f64;
            [(knot, 1.0 - share), (knot + 1, share), (knots, forward.into()), (knots + 1, left.into())]
        };
        let value = |terms: [(usize, f64); 4], solution: &DVector<f64>| -> f64 {
            terms.iter().map(|&(at, factor)| solution[at] * factor).sum()
        };
        let (mut solution, mut heights) = (DVector::zeros(knots + 2), Vec::new());
        for tolerance in TOLERANCES {
            let mut equations = Equations::new(knots);
            for patch in self.sightings.chunk_by(|a, b| a.patch == b.patch).filter(|patch| patch.len() > 1) {
                let rows =
                    patch.iter().map(|own| (terms(own.scan as usize, own.forward, own.left), f64::from(own.height)));
                heights.clear();
                heights.extend(rows.clone().map(|(terms, height)| height + value(terms, &solution)));
                let ground = *heights.select_nth_unstable_by(patch.len() / 2, f64::total_cmp).1;
                equations.add_patch(rows.map(|(terms, height)| {
                    let misfit = (height + value(terms, &solution) - ground) / tolerance;
                    (terms, height - ground, (1.0 + misfit * misfit).recip())
                }));
            }
            solution = equations.solve().unwrap_or(solution);
        }
        let tilt = [solution[knots], solution[knots + 1]];
        (0..self.scans).map(|scan| Correction { lift: value(terms(scan, 0.0, 0.0), &solution), tilt }).collect()
    }
}

/// The normal equations of the knots' lifts, and then the tilt.
struct Equations {
    matrix: DMatrix<f64>,
    right: DVector<f64>,
}

impl Equations {
    fn new(knots: usize) -> Self {
        // The faint pull toward zero settles the common height, and keeps scans that overlap no others in place.
        let mut matrix = DMatrix::from_fn(knots + 2, knots + 2, |row, col| match row == col {
            true if row < knots => 1e-4,
            true => 1.0,
            false => 0.0,
        });
        for knot in 1..knots {
            for (row, col, sign) in [(0, 0, 1.0), (1, 1, 1.0), (0, 1, -1.0), (1, 0, -1.0)] {
                matrix[(knot - row, knot - col)] += sign * SMOOTHNESS;
            }
        }
        Self { matrix, right: DVector::zeros(knots + 2) }
    }

    /// Takes each sighting's terms, height and weight.
    fn add_patch(&mut self, rows: impl Iterator<Item = ([(usize, f64); 4], f64, f64)>) {
        let (mut sums, mut total, mut height_sum) = (BTreeMap::new(), 0.0, 0.0);
        for (terms, height, weight) in rows {
            (total, height_sum) = (total + weight, height_sum + weight * height);
            for (row, factor) in terms {
                *sums.entry(row).or_insert(0.0) += weight * factor;
                self.right[row] -= weight * factor * height;
                terms.iter().for_each(|&(col, other)| self.matrix[(col, row)] += weight * factor * other);
            }
        }
        let sums: Vec<(usize, f64)> = sums.into_iter().collect();
        for &(row, sum) in &sums {
            self.right[row] += sum * height_sum / total;
            sums.iter().for_each(|&(col, other)| self.matrix[(col, row)] -= sum / total * other);
        }
    }

    fn solve(self) -> Option<DVector<f64>> {
        Some(self.matrix.cholesky()?.solve(&self.right)).filter(|solution| solution.iter().all(|own| own.is_finite()))
    }
}
