//! The cells that a footprint covers when its middle is on the middle of a cell.

use std::iter::successors;

use groundsense_data::{Footprint, Georeference};

use super::shorter_side;

/// Cells of one row, counted from the middle cell, `last` included.
#[derive(Clone, Copy)]
pub struct Span {
    pub row: isize,
    pub first: isize,
    pub last: isize,
}

pub fn cells(spans: &[Span]) -> impl Iterator<Item = (isize, isize)> {
    spans.iter().flat_map(|span| (span.first..=span.last).map(|col| (span.row, col)))
}

fn spans_where(reach: isize, holds: impl Fn(isize, isize) -> bool) -> Vec<Span> {
    let span = |row| {
        let mut cols = (-reach..=reach).filter(|&col| holds(row, col));
        let first = cols.next()?;
        Some(Span { row, first, last: cols.next_back().unwrap_or(first) })
    };
    (-reach..=reach).filter_map(span).collect()
}

/// The pairs of cells at one offset from each other that a step may lie between.
pub struct Pairs {
    /// Rows and columns from the first of a pair to the second.
    pub apart: (isize, isize),
    /// The first of each pair.
    pub spans: Vec<Span>,
}

/// Least squares over cells that lie symmetrically about the middle one.
#[derive(Clone, Copy)]
pub struct Plane {
    /// The inverse of the cells' second moments: rows with rows, rows with columns, columns with columns.
    inverse: [f64; 3],
}

impl Plane {
    fn over(spans: &[Span]) -> Self {
        let moment = |term: fn((isize, isize)) -> isize| cells(spans).map(|cell| term(cell) as f64).sum::<f64>();
        let [rows, mixed, cols] = [moment(|at| at.0 * at.0), moment(|at| at.0 * at.1), moment(|at| at.1 * at.1)];
        Self { inverse: [cols, -mixed, rows].map(|term| term / (rows * cols - mixed * mixed)) }
    }

    /// The square of the rise over one cell, from the sums of height times row and of height times column.
    pub fn squared_rise(&self, by_row: f64, by_col: f64) -> f64 {
        let [rows, mixed, cols] = self.inverse;
        (rows * by_row + mixed * by_col).powi(2) + (mixed * by_row + cols * by_col).powi(2)
    }
}

pub struct Cover {
    /// Every cell that the footprint overlaps.
    pub spans: Vec<Span>,
    pub pairs: Vec<Pairs>,
    /// `None` where there are too few cells to fit one.
    pub plane: Option<Plane>,
    /// How many cells from the middle are looked at.
    pub margin: usize,
}

/// Whether a robot is no wider than one cell, so that it may cover none of the cells beside it.
pub fn is_within_a_cell(footprint: Footprint, cell: f64) -> bool {
    shorter_side(footprint) <= cell * 1.001
}

/// Whether a footprint overlaps the cell whose middle is so many cells south and east of its own.
pub fn overlap(footprint: Footprint, cell: f64, yaw: f64) -> impl Fn(f64, f64) -> bool {
    let (sin, cos) = yaw.sin_cos();
    let [long, wide] = [footprint.length, footprint.width].map(|side| side / cell / 2.0);
    // Two rectangles overlap unless one of their four axes separates them. Touching is not overlapping.
    let (half, corner) = (0.5 - 1e-6, (sin.abs() + cos.abs()) / 2.0 - 1e-6);
    move |south, east| {
        (east * cos - south * sin).abs() < long + corner
            && (east * sin + south * cos).abs() < wide + corner
            && east.abs() < long * cos.abs() + wide * sin.abs() + half
            && south.abs() < long * sin.abs() + wide * cos.abs() + half
    }
}

/// How many cells from its middle a footprint can reach. `None` if it has no size or fits nowhere on the map.
pub fn reach(place: &Georeference, footprint: Footprint) -> Option<isize> {
    let across = footprint.length.hypot(footprint.width) / place.cell;
    let fits = across <= (place.rows as f64).hypot(place.cols as f64) + 1.0;
    (fits && shorter_side(footprint) > 0.0).then(|| (across / 2.0).ceil() as isize + 1)
}

impl Cover {
    pub fn new(place: &Georeference, footprint: Footprint, yaw: f64) -> Option<Self> {
        let reach = reach(place, footprint).filter(|_| yaw.is_finite())?;
        let overlaps = overlap(footprint, place.cell, yaw);
        let spans = spans_where(reach, |row, col| overlaps(row as f64, col as f64));
        let is_small = is_within_a_cell(footprint, place.cell);
        let widest = (shorter_side(footprint) / 3.0 / place.cell).round().max(1.0) as isize;
        // Between cells far larger than the robot, a rise is a slope: the map cannot show a step.
        let shows_steps = place.cell <= 2.0 * footprint.length.max(footprint.width);
        let distances = successors(shows_steps.then_some(widest), |&far| (far > 1).then_some((far + 1) / 2));
        let pairs = distances.flat_map(|far| [(far, 0), (0, far)]).map(|apart| {
            let span = |row: isize| spans.get((row - spans.first()?.row) as usize).map(|span| [span.first, span.last]);
            let of_row = |row| {
                let [first, last] = match (span(row), span(row + apart.0).map(|ends| ends.map(|end| end - apart.1))) {
                    // A small robot meets the edges of its cell as soon as it moves.
                    (Some(a), Some(b)) if is_small => [a[0].min(b[0]), a[1].max(b[1])],
                    (Some(a), Some(b)) => [a[0].max(b[0]), a[1].min(b[1])],
                    (a, b) => a.or(b).filter(|_| is_small)?,
                };
                (first <= last).then_some(Span { row, first, last })
            };
            Pairs { apart, spans: (-reach..=reach).filter_map(of_row).collect() }
        });
        let plane = (!is_small).then(|| Plane::over(&spans));
        Some(Self { pairs: pairs.collect(), plane, spans, margin: (reach + 2 * widest) as usize })
    }
}
