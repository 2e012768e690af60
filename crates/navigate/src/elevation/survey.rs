//! Where the points are and how densely they lie, which gives a map's extent and cell.

use std::collections::{HashMap, HashSet};

use groundsense_data::{Error, Georeference, Point, Result};
use rayon::prelude::*;

/// In metres.
pub const DEFAULT_CELL: f64 = 0.075;
const BLOCK: f64 = 64.0 * DEFAULT_CELL;
const MOST_BLOCKS: usize = 6_000_000;
/// No place on Earth is further from a projection's origin, in metres.
const FURTHEST: f64 = 1e8;
/// Blocks grow until the typical point shares its own with this many.
const CROWD: u64 = 32;
/// With fewer points in a cell than this, the map would be full of holes.
const FEWEST_IN_CELL: f64 = 2.0;
const WANTED_IN_CELL: f64 = 4.0;
const MOST_CELLS_UNASKED: f64 = 1e8;
/// No longer map could be read back.
const MOST_ON_A_SIDE: f64 = (1 << 20) as f64;
/// A place that is so many metres from all points is a stray itself, such as a bad fix of the robot's position.
const FURTHEST_INCLUDED: f64 = 100.0;

type Key = [i32; 2];

#[derive(Clone, Copy)]
struct Block {
    count: u64,
    low: [f64; 3],
    high: [f64; 3],
}

impl Block {
    const EMPTY: Self = Self { count: 0, low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };

    fn of(position: [f64; 3]) -> Self {
        Self { count: 1, low: position, high: position }
    }

    #[inline]
    fn with(mut self, other: &Self) -> Self {
        for axis in 0..3 {
            self.low[axis] = self.low[axis].min(other.low[axis]);
            self.high[axis] = self.high[axis].max(other.high[axis]);
        }
        Self { count: self.count + other.count, ..self }
    }

    fn span(&self) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.high[axis] - self.low[axis])
    }

    fn across(&self) -> f64 {
        self.span()[0].max(self.span()[1])
    }

    /// How far apart the two are on the ground; negative if they overlap.
    fn gap(&self, other: &Self) -> f64 {
        let along = |axis: usize| (other.low[axis] - self.high[axis]).max(self.low[axis] - other.high[axis]);
        along(0).max(along(1))
    }
}

fn add(blocks: &mut HashMap<Key, Block>, key: Key, block: &Block) {
    blocks.entry(key).and_modify(|own| *own = own.with(block)).or_insert(*block);
}

/// The value that half of all points fall below.
fn typical(blocks: &HashMap<Key, Block>, value: impl Fn(&Block) -> f64) -> f64 {
    let mut values: Vec<_> = blocks.values().map(|block| (value(block), block.count)).collect();
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (total, mut passed) = (values.iter().map(|own| own.1).sum::<u64>(), 0);
    let middle = values.into_iter().find(|own| {
        passed += own.1;
        2 * passed >= total
    });
    middle.map_or(0.0, |own| own.0)
}

/// The groups of blocks that touch.
fn islands(blocks: &HashMap<Key, Block>) -> Vec<Block> {
    let (mut seen, mut islands) = (HashSet::new(), Vec::new());
    for &start in blocks.keys() {
        let (mut waiting, mut island) = (vec![start], Block::EMPTY);
        while let Some([x, y]) = waiting.pop() {
            if let Some(block) = blocks.get(&[x, y]).filter(|_| seen.insert([x, y])) {
                island = island.with(block);
                waiting.extend((0..9).map(|near| [x + near % 3 - 1, y + near / 3 - 1]));
            }
        }
        islands.extend(Some(island).filter(|island| island.count > 0));
    }
    islands
}

/// The box of all islands but those that are tiny, or both small and remote.
fn extent(islands: &[Block]) -> Block {
    let order = |island: &&Block| (island.count, island.low.map(f64::to_bits));
    // A pile of points at one spot, such as the origin, is no terrain however many they are.
    let main = islands.iter().max_by_key(|island| (island.across() > 0.0, order(island))).unwrap_or(&Block::EMPTY);
    let belongs = |island: &&Block| {
        let is_remote = main.gap(island) > 10.0 * main.across().max(BLOCK);
        let fewest = if is_remote { main.count / 20 } else { (main.count / 1000).min(1000) };
        island.count >= fewest.max(CROWD / 4) && island.across() > 0.0
    };
    islands.iter().filter(belongs).fold(*main, |all, island| all.with(island))
}

/// The next cell size that people would choose.
fn rounded_up(cell: f64) -> f64 {
    let sizes = (0..10).flat_map(|power| [100.0, 150.0, 200.0, 300.0, 500.0, 750.0].map(|mm| mm * 10_f64.powi(power)));
    sizes.map(|mm| mm / 1000.0).find(|&size| size >= cell).unwrap_or(cell)
}

/// A map's place, and why its cell is coarser than the default, if it is.
#[allow(missing_docs)]
pub struct Layout {
    pub place: Georeference,
    pub why_coarser: Option<String>,
}

/// Counts points in blocks of a few metres.
#[derive(Default)]
pub struct Survey {
    blocks: HashMap<Key, Block>,
}

impl Survey {
    /// Counts `points` in.
    pub fn add(&mut self, points: &[Point]) -> Result<()> {
        let count = |points: &[Point]| {
            // Hashing costs more than all the rest, so recent blocks are kept at hand.
            let (mut blocks, mut recent) = (HashMap::new(), vec![([0; 2], Block::EMPTY); 1024]);
            for point in points.iter().filter(|point| point.position.iter().all(|value| value.abs() < FURTHEST)) {
                let key = [0, 1].map(|axis| ((point.position[axis] + FURTHEST) * (1.0 / BLOCK)) as i32);
                let slot = &mut recent[((key[0] & 31) << 5 | key[1] & 31) as usize];
                if slot.0 != key && slot.1.count > 0 {
                    add(&mut blocks, slot.0, &std::mem::replace(&mut slot.1, Block::EMPTY));
                }
                *slot = (key, slot.1.with(&Block::of(point.position)));
            }
            recent.iter().filter(|slot| slot.1.count > 0).for_each(|slot| add(&mut blocks, slot.0, &slot.1));
            blocks
        };
        for (key, block) in points.par_chunks(1 << 15).map(count).collect::<Vec<_>>().into_iter().flatten() {
            add(&mut self.blocks, key, &block);
        }
        match self.blocks.len() {
            ..=MOST_BLOCKS => Ok(()),
            _ => Err(Error::new("the points cover over 130 km²; build the map in parts, and check they are metres")),
        }
    }

    /// Lays out a map that holds the points and the places to `include`, but for remote strays.
    pub fn layout(self, cell: Option<f64>, include: impl Iterator<Item = [f64; 3]>) -> Result<Layout> {
        let (mut blocks, mut side) = (self.blocks, BLOCK);
        if blocks.is_empty() {
            return Err(Error::new("there are no points to build a map from"));
        }
        while blocks.len() > 4 && side < 1000.0 && typical(&blocks, |block| block.count as f64) < CROWD as f64 {
            let mut coarser = HashMap::new();
            blocks.into_iter().for_each(|(key, block)| add(&mut coarser, key.map(|own| own >> 1), &block));
            (blocks, side) = (coarser, 2.0 * side);
        }
        let seen = extent(&islands(&blocks));
        let could_be_degrees = [seen.low, seen.high].iter().all(|own| own[0].abs().max(own[1].abs()) <= 360.0);
        if could_be_degrees
            && (f64::MIN_POSITIVE..1.0).contains(&seen.across())
            && seen.span()[2] > 30.0 * seen.across()
        {
            let [x, y, _] = seen.low;
            return Err(Error::new(format!(
                "x and y ({x:.5}, {y:.5}) look like degrees; project them to metres first"
            )));
        }
        let near = include.map(Block::of).filter(|own| seen.gap(own) < FURTHEST_INCLUDED);
        let all = near.fold(seen, |all, own| all.with(&own));
        let area = |block: &Block| block.span()[0].max(DEFAULT_CELL) * block.span()[1].max(DEFAULT_CELL);
        let density =
            typical(&blocks, |block| block.count as f64 / if block.count < 4 { side * side } else { area(block) });
        let for_density = (WANTED_IN_CELL / density).sqrt();
        let for_size = (area(&all) / MOST_CELLS_UNASKED).sqrt().max(all.across() / (MOST_ON_A_SIDE - 3.0));
        let is_sparse = density * DEFAULT_CELL * DEFAULT_CELL < FEWEST_IN_CELL;
        let (cell, why_coarser) = match cell {
            Some(cell) => (cell, None),
            None if is_sparse && for_density >= for_size => {
                (rounded_up(for_density), Some(format!("there is a point every {:.2} m", density.sqrt().recip())))
            }
            None if for_size > DEFAULT_CELL => (rounded_up(for_size), Some(format!("it spans {:.0} m", all.across()))),
            None => (DEFAULT_CELL, None),
        };
        // Edges are whole multiples of the cell, so that maps of one site line up. The margin absorbs rounding.
        let edge = |value: f64, margin: f64| (value / cell + margin).floor();
        let (west, south) = (edge(all.low[0], -1e-6), edge(all.low[1], -1e-6));
        let (east, north) = (edge(all.high[0], 1e-6) + 1.0, edge(all.high[1], 1e-6) + 1.0);
        let (rows, cols) = (north - south, east - west);
        if !(1.0..=Georeference::MOST_CELLS as f64).contains(&(rows * cols)) || rows.max(cols) > MOST_ON_A_SIDE {
            let ([wide, long, _], most) = (all.span(), Georeference::MOST_CELLS);
            return Err(Error::new(format!(
                "{wide:.0} by {long:.0} m needs over {most} cells, or {MOST_ON_A_SIDE} on a side; give a larger --cell"
            )));
        }
        let (rows, cols, west, north) = (rows as usize, cols as usize, west * cell, north * cell);
        Ok(Layout { place: Georeference { rows, cols, cell, west, north, epsg: None }, why_coarser })
    }
}
