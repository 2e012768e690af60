//! Dijkstra's search with a ring of buckets for its queue (Dial's algorithm).
//!
//! A bucket spans less than the cheapest step, so no cell in it can improve another, and they need no sorting.

use groundsense_data::Grid;

use super::{Cell, Found, HEADINGS, MOVES, Step, length_of, nearest, neighbour};

/// The greatest ratio of two costs for which the ring stays short.
pub const WIDEST_RANGE: f32 = 20_000.0;

/// Totals are in half cells: a step adds its length times the sum of two costs.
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

    /// The totals that a cell offers its neighbours, and a bit for each that is an improvement.
    #[inline]
    fn offers(&self, at: usize) -> ([f64; HEADINGS], u32) {
        let (cols, total) = (self.costs.place.cols, self.totals[at]);
        let (mut offers, mut better) = ([0.0; HEADINGS], 0);
        let col = (at as u32 % cols as u32) as usize;
        if at > cols && at + cols < self.totals.len() && col > 0 && col + 1 < cols {
            // Without branches, which here would be mispredicted for nearly every cell.
            let corner = at - cols - 1;
            let (costs, totals) = (&self.costs.values[corner..], &self.totals[corner..]);
            let costs = [&costs[..3], &costs[cols..][..3], &costs[2 * cols..][..3]];
            let totals = [&totals[..3], &totals[cols..][..3], &totals[2 * cols..][..3]];
            if (costs[0][1] + costs[2][1]) + (costs[1][0] + costs[1][2]) < f32::INFINITY {
                let mut offer = |heading: usize| {
                    let (row, col) = ((MOVES[heading].0 + 1) as usize, (MOVES[heading].1 + 1) as usize);
                    offers[heading] =
                        total + (f64::from(costs[1][1]) + f64::from(costs[row][col])) * length_of(heading);
                    better |= u32::from(offers[heading] < totals[row][col]) << heading;
                };
                (0..HEADINGS).for_each(&mut offer);
                return (offers, better);
            }
        }
        for (heading, offer) in offers.iter_mut().enumerate() {
            if let Some((next, added)) = self.step(at, heading) {
                *offer = total + added;
                better |= u32::from(*offer < self.totals[next]) << heading;
            }
        }
        (offers, better)
    }

    /// Walks back from `at`, each time to the neighbour that gave the cell its total.
    fn route_to(&self, mut at: usize) -> Vec<Step> {
        let (place, mut steps) = (&self.costs.place, Vec::new());
        while self.totals[at] > 0.0 {
            let source = |back| {
                let (from, added) = self.step(at, back)?;
                (self.totals[from] + added == self.totals[at]).then_some((from, (back + HEADINGS / 2) % HEADINGS))
            };
            let (from, heading) = (0..HEADINGS).find_map(source).expect("a step costs the same both ways");
            steps.push(Step {
                heading,
                to: (at / place.cols, at % place.cols),
                cost: self.totals[at] * place.cell / 2.0,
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
    let strides = MOVES.map(|(down, across)| down * cols as isize + across);
    let mut search = Search { costs, totals: vec![f64::INFINITY; costs.values.len()] };
    let buckets_in_one = 1.0 / (1.99 * least);
    let bucket_of = |total: f64| (total * buckets_in_one) as i64;
    let mut ring = vec![Vec::<u32>::new(); (bucket_of(2.0 * most * length_of(1)) as usize + 2).next_power_of_two()];
    let wrap = ring.len() - 1;
    search.totals[first] = 0.0;
    ring[0].push(first as u32);
    let (mut now, mut furthest) = (0, 0);
    while now <= furthest {
        if bucket_of(search.totals[last]) <= now {
            return Found::Route(search.route_to(last));
        }
        let mut cells = std::mem::take(&mut ring[now as usize & wrap]);
        // Those that were improved since have been dealt with. This pass also fetches the rest into the cache.
        let mut kept = 0;
        for index in 0..cells.len() {
            let at = cells[index];
            cells[kept] = at;
            kept += usize::from(bucket_of(search.totals[at as usize]) == now);
        }
        for &at in &cells[..kept] {
            let (offers, mut better) = search.offers(at as usize);
            while better != 0 {
                let heading = better.trailing_zeros() as usize % HEADINGS;
                better &= better - 1;
                let (next, bucket) = ((at as usize).wrapping_add_signed(strides[heading]), bucket_of(offers[heading]));
                search.totals[next] = offers[heading];
                ring[bucket as usize & wrap].push(next as u32);
                furthest = furthest.max(bucket);
            }
        }
        cells.clear();
        ring[now as usize & wrap] = cells;
        now += 1;
    }
    let reached = (0..search.totals.len()).filter(|&at| search.totals[at].is_finite()).map(|at| (at / cols, at % cols));
    Found::CutOff(nearest(reached, goal).unwrap_or(start))
}
