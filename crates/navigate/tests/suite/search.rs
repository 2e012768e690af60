//! Routes against the slowest, plainest search.

use groundsense_data::{Georeference, Grid};
use groundsense_navigate::search::{self, Cell, Corners, Found};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

const CELL: f64 = 0.25;
const MOVES: [(isize, isize); 8] = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)];

fn grid(rows: usize, cols: usize, values: Vec<f32>) -> Grid {
    Grid { place: Georeference { rows, cols, cell: CELL, west: -3.0, north: 7.0, epsg: None }, values, colours: None }
}

fn step_cost(from: Cell, to: Cell, cost: impl Fn(Cell) -> f32) -> f64 {
    let is_squeezed = !cost((from.0, to.1)).is_finite() && !cost((to.0, from.1)).is_finite();
    let length = (from.0.abs_diff(to.0) as f64).hypot(from.1.abs_diff(to.1) as f64) * CELL;
    if is_squeezed { f64::INFINITY } else { length * (f64::from(cost(from)) + f64::from(cost(to))) / 2.0 }
}

/// Checks a search against Dijkstra's with no queue at all, and says whether there was a route.
fn check(found: Found, place: Georeference, start: Cell, goal: Cell, cost: impl Fn(Cell, usize) -> f32) -> bool {
    let (rows, cols) = (place.rows, place.cols);
    let mut totals = vec![vec![f64::INFINITY; cols]; rows];
    let mut open: Vec<Cell> = (0..rows * cols).map(|at| (at / cols, at % cols)).collect();
    totals[start.0][start.1] = 0.0;
    while let Some(at) = (0..open.len()).min_by_key(|&at| totals[open[at].0][open[at].1].to_bits()) {
        let from = open.swap_remove(at);
        for (heading, (down, across)) in MOVES.into_iter().enumerate() {
            let to = (from.0.wrapping_add_signed(down), from.1.wrapping_add_signed(across));
            if to.0 < rows && to.1 < cols {
                let offer = totals[from.0][from.1] + step_cost(from, to, |cell| cost(cell, heading));
                totals[to.0][to.1] = totals[to.0][to.1].min(offer);
            }
        }
    }
    let best = totals[goal.0][goal.1];
    let Found::Route(steps) = found else {
        assert!(best.is_infinite() && matches!(found, Found::CutOff((row, col)) if totals[row][col].is_finite()));
        return false;
    };
    let (mut at, mut total) = (start, 0.0);
    for step in steps {
        assert_eq!(MOVES[step.heading], (step.to.0 as isize - at.0 as isize, step.to.1 as isize - at.1 as isize));
        total += step_cost(at, step.to, |cell| cost(cell, step.heading));
        assert!((step.cost - total).abs() <= 1e-12 * total);
        at = step.to;
    }
    assert!(at == goal && best.is_finite() && (total - best).abs() <= 1e-12 * best, "{total} is not {best}");
    true
}

#[test]
fn routes_are_the_optimum_for_any_range_of_costs_and_by_heading() {
    let (mut random, mut routes) = (Pcg64::seed_from_u64(1), 0);
    for round in 0..400 {
        let (rows, cols) = (random.random_range(1..24), random.random_range(1..24));
        let (decades, walls) = ([0.0, 1.0, 4.0, 30.0][round % 4], [0.0, 0.15, 0.4][round % 3]);
        let mut value = || match random.random_bool(walls) {
            true => [f32::NAN, f32::INFINITY][random.random_range(0..2)],
            false => 10f32.powf(random.random::<f32>() * decades - 2.0),
        };
        let costs = grid(rows, cols, (0..rows * cols).map(|_| value()).collect());
        let [start, goal] = [(); 2].map(|()| (random.random_range(0..rows), random.random_range(0..cols)));
        let plain = |(row, col): Cell, _| costs.values[row * cols + col];
        routes +=
            usize::from(check(search::over_raster(&costs, start, goal).unwrap(), costs.place, start, goal, plain));
        let turned = |cell: Cell, heading: usize| plain(cell, heading) * (1 + (heading + cell.0) % 5) as f32;
        let found = search::by_heading(&costs.place, start, goal, Corners::Graze, 0.0099, |cell, heading| {
            Ok(turned(cell, heading))
        });
        check(found.unwrap(), costs.place, start, goal, turned);
    }
    assert!((200..380).contains(&routes), "{routes}");
}

#[test]
fn a_diagonal_wall_holds() {
    let wall = grid(5, 5, (0..25).map(|at| if at / 5 == at % 5 { f32::INFINITY } else { 1.0 }).collect());
    assert!(matches!(search::over_raster(&wall, (4, 0), (0, 4)), Ok(Found::CutOff(_))));
}

#[test]
fn costs_must_be_above_zero() {
    for cost in [0.0, -1.0, f32::NEG_INFINITY] {
        let error = search::over_raster(&grid(1, 3, vec![1.0, 1.0, cost]), (0, 0), (0, 1)).unwrap_err();
        assert!(error.cause.contains("at -2.38,6.88") && error.cause.contains("above 0"), "{error}");
    }
}
