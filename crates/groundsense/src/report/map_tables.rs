//! A map's summary as a table.

use super::tables::{Table, percent};
use crate::map::Summary;

/// What `map build` prints.
pub fn map_tables(map: &Summary) -> Vec<Table> {
    let share = percent(map.known_cells as f64 / (map.rows * map.cols) as f64);
    let count = |count: u64| (count > 0).then(|| count.to_string());
    let rows = [
        ("clouds", count(map.clouds as u64)),
        ("points", count(map.points)),
        ("  from the robot itself", count(map.robot_points)),
        ("  strays", count(map.stray_points)),
        ("cells", Some(format!("{} x {} of {} m", map.cols, map.rows, map.cell_m))),
        ("  known", Some(format!("{} ({share} %)", map.known_cells))),
        ("  filled in", count(map.filled_cells as u64)),
        ("  below an overhang", count(map.overhung_cells)),
        ("heights", Some(format!("{:.2} to {:.2} m", map.min, map.max))),
        ("drift taken out", map.drift_m.map(|drift| format!("{drift:.2} m"))),
        ("colour", map.has_colour.then(|| "yes".into())),
        ("projection", map.epsg.map(|code| format!("EPSG:{code}"))),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some(vec![name.into(), value?]));
    vec![Table::new("Elevation map", &["", "value"], 1, rows)]
}
