//! Dijkstra's search with a ring of buckets for its queue (Dial's algorithm).
//!
//! A bucket spans less than the cheapest step, so no cell in it can improve another, and they need no sorting.

use groundsense_data::Grid;

use super::{Cell, Found, HEADINGS, Step, length_of, nearest, neighbour};

/// The greatest ratio of two costs for which the ring stays short.
pub const WIDEST_RANGE: f32 = 20_000.0;

/// Totals are in half cells: a step adds its length times the sum of two costs. A settled cell's total is
/// negated, so that no offer improves on it.
struct Search<'a> {
    costs: &'a Grid,
    totals: Vec<f64>,
}

impl Search<'_> {
    /// The cell at a heading and what the step to it adds, which is not finite if it cannot be taken.
    fn step(&self, at: usize, heading: usize) -> Option<(usize, f64)> {
        let (place, costs) = (&self.costs.place, &self.costs.values);
        let cell = (at / place.cols, at % place.cols);
        let next = neighbour(place, cell, heading)?;
        let cost = |row: usize, col: usize| f64::from(costs[row * place.cols + col]);
        let is_open = cost(cell.0, next.1).is_finite() || cost(next.0, cell.1).is_finite();
        is_open
            .then(|| (next.0 * place.cols + next.1, (cost(cell.0, cell.1) + cost(next.0, next.1)) * length_of(heading)))
    }

    /// Offers a settled cell's neighbours a way through it. Lists those that improve, and says how many.
    #[inline]
    fn relax(&mut self, at: usize, improved: &mut [u32; HEADINGS]) -> usize {
        let (cols, total, mut count) = (self.costs.place.cols, -self.totals[at], 0);
        // Without branches, which here would be mispredicted for nearly every cell.
        let mut offer = |next: usize, best: &mut f64, added: f64| {
            let is_better = total + added < *best;
            *best = if is_better { total + added } else { *best };
            improved[count % HEADINGS] = next as u32;
            count += usize::from(is_better);
        };
        let col = (at as u32 % cols as u32) as usize;
        if at > cols && at + cols < self.totals.len() && col > 0 && col + 1 < cols {
            let firsts = [at - cols - 1, at - 1, at + cols - 1];
            let costs = firsts.map(|first| &self.costs.values[first..first + 3]);
            // With all four sides open, no diagonal is a squeeze.
            if (costs[0][1] + costs[2][1]) + (costs[1][0] + costs[1][2]) < f32::INFINITY {
                let own = f64::from(costs[1][1]);
                for (row, first) in firsts.into_iter().enumerate() {
                    for (col, best) in self.totals[first..first + 3].iter_mut().enumerate() {
                        if (row, col) != (1, 1) {
                            offer(first + col, best, (own + f64::from(costs[row][col])) * length_of(row + col + 1));
                        }
                    }
                }
                return count;
            }
        }
        for heading in 0..HEADINGS {
            if let Some((next, added)) = self.step(at, heading) {
                offer(next, &mut self.totals[next], added);
            }
        }
        count
    }

    /// Walks back from `at`, each time to the neighbour that gave the cell its total.
    fn route_to(&self, mut at: usize) -> Vec<Step> {
        let (place, mut steps) = (&self.costs.place, Vec::new());
        while self.totals[at] != 0.0 {
            let source = |back| {
                let (from, added) = self.step(at, back)?;
                (self.totals[from].abs() + added == self.totals[at].abs())
                    .then_some((from, (back + HEADINGS / 2) % HEADINGS))
            };
            let (from, heading) = (0..HEADINGS).find_map(source).expect("a step costs the same both ways");
            steps.push(Step {
                heading,
                to: (at / place.cols, at % place.cols),
                cost: self.totals[at].abs() * place.cell / 2.0,
            });
            at = from;
        }
        steps.reverse();
        steps
    }
}

/// `least` and `most` bound the finite costs.
pub fn search(costs: &Grid, start: Cell, goal: Cell, least: f64, most: f64) -> Found {
    let cols = costs.place.cols;
    let (first, last) = (start.0 * cols + start.1, goal.0 * cols + goal.1);
    let mut search = Search { costs, totals: vec![f64::INFINITY; costs.values.len()] };
    let buckets_in_one = 1.0 / (1.99 * least);
    let bucket_of = |total: f64| (total * buckets_in_one) as i64;
    let mut ring = vec![Vec::<u32>::new(); (bucket_of(2.0 * most * length_of(1)) as usize + 2).next_power_of_two()];
    let wrap = ring.len() - 1;
    search.totals[first] = 0.0;
    ring[0].push(first as u32);
    let (mut now, mut furthest, mut improved) = (0, 0, Vec::new());
    while now <= furthest {
        groundsense_data::checkpoint();
        if bucket_of(search.totals[last]) <= now {
            return Found::Route(search.route_to(last));
        }
        let mut cells = std::mem::take(&mut ring[now as usize & wrap]);
        // A cell is queued each time that it improves, and settled once.
        let mut settled = 0;
        for index in 0..cells.len() {
            let at = cells[index];
            let total = &mut search.totals[at as usize];
            cells[settled] = at;
            settled += usize::from(total.is_sign_positive());
            *total = -total.abs();
        }
        improved.resize(improved.len().max(settled * HEADINGS), 0);
        let mut count = 0;
        for &at in &cells[..settled] {
            count += search.relax(at as usize, improved[count..].first_chunk_mut().expect("room for all neighbours"));
        }
        for &at in &improved[..count] {
            let bucket = bucket_of(search.totals[at as usize]);
            ring[bucket as usize & wrap].push(at);
            furthest = furthest.max(bucket);
        }
        cells.clear();
        ring[now as usize & wrap] = cells;
        now += 1;
    }
    let reached = (0..search.totals.len()).filter(|&at| search.totals[at].is_finite()).map(|at| (at / cols, at % cols));
    Found::CutOff(nearest(reached, goal).unwrap_or(start))
}
