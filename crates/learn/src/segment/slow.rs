//! Slow feature analysis: the directions in which rows differ much overall, and little from their neighbours in time.

use std::collections::HashSet;
use std::ops::Range;

use nalgebra::{DMatrix, DMatrixView};

use crate::Examples;

/// Rows this far apart share no samples, and seldom straddle a change.
const LAGS: [usize; 3] = [2, 3, 4];
const DIRECTIONS: usize = 16;
/// Added to the variance between neighbours, of z-scored features.
const RIDGE: f64 = 0.2;
/// A covariance is taken from at most this many rows.
const MOST_ROWS: usize = 8000;

/// The mean of each difference times its own transpose. A pair without a second row is a row alone.
fn scatter(rows: &Examples, pairs: &[(usize, Option<usize>)]) -> DMatrix<f64> {
    let (mut values, zeros) = (Vec::new(), vec![0.0; rows.dims]);
    for &(row, other) in pairs.iter().step_by(pairs.len().div_ceil(MOST_ROWS).max(1)) {
        values.extend(rows.row(row).iter().zip(other.map_or(&*zeros, |other| rows.row(other))).map(|(a, b)| a - b));
    }
    let columns = DMatrix::from_vec(rows.dims, values.len() / rows.dims, values);
    (&columns * columns.transpose()).cast() / columns.ncols().max(1) as f64
}

/// The z-scored `rows` along their slowest directions, in units of the deviation between neighbours.
/// A step along a row of `nuisances` counts as no more than that deviation.
pub fn project(rows: &Examples, runs: &[Range<usize>], nuisances: &[f32]) -> Examples {
    let at_lag = |lag| runs.iter().flat_map(move |run| run.clone().skip(lag).map(move |row| (row, Some(row - lag))));
    let fast = scatter(rows, &LAGS.into_iter().flat_map(at_lag).collect::<Vec<_>>()) / 2.0;
    let slow = scatter(rows, &(0..rows.len()).map(|row| (row, None)).collect::<Vec<_>>()) - &fast;
    // With few rows for so many features, some directions would look slow by chance. A copy adds no rows.
    let distinct = rows.iter().map(|(row, _)| bytemuck::cast_slice(row)).collect::<HashSet<&[u32]>>().len();
    let ridge = DMatrix::from_diagonal_element(rows.dims, rows.dims, RIDGE + rows.dims as f64 / distinct as f64);
    let nuisances = DMatrix::from_column_slice(rows.dims, nuisances.len() / rows.dims, nuisances).cast::<f64>();
    let factor = (fast + ridge + &nuisances * nuisances.transpose()).cholesky().expect("the ridge makes it definite");
    let mut whitener = DMatrix::identity(rows.dims, rows.dims);
    factor.l_dirty().solve_lower_triangular_mut(&mut whitener);
    let eigen = (&whitener * slow * whitener.transpose()).symmetric_eigen();

    let mut order: Vec<usize> = (0..rows.dims).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    order.truncate(DIRECTIONS);
    let mut directions = eigen.eigenvectors.select_columns(&order);
    for (mut direction, &at) in directions.column_iter_mut().zip(&order) {
        // A direction counts by the share of its variance that is slow.
        let ratio = eigen.eigenvalues[at].max(0.0);
        direction *= (ratio / (1.0 + ratio)).sqrt();
    }
    let projection = (directions.transpose() * whitener).cast::<f32>();
    let projected = projection * DMatrixView::from_slice(&rows.rows, rows.dims, rows.len());
    Examples::unlabelled(order.len(), projected.data.into())
}
