//! Surfaces along tracks, as plots in metres.

use crate::report::plot::{Plot, Style, colour, span};
use crate::report::tables::{Table, percent};
use crate::terrain::{Coordinates, Status, SurfaceMap, TrackLine};

/// Along a meridian, on a sphere of the Earth's mean radius.
const METRES_IN_DEGREE: f64 = 111_195.0;
/// Recordings that begin within this many metres of a track share its plot.
const NEAR: f64 = 300.0;

/// Metres east and north of `origin`.
fn offset(coordinates: Coordinates, origin: [f64; 2], point: [f64; 2]) -> (f64, f64) {
    let (x, y) = (point[0] - origin[0], point[1] - origin[1]);
    if coordinates == Coordinates::Metres {
        return (x, y);
    }
    let x = (x + 180.0).rem_euclid(360.0) - 180.0;
    (x * METRES_IN_DEGREE * origin[1].to_radians().cos(), y * METRES_IN_DEGREE)
}

fn distance(coordinates: Coordinates, from: [f64; 2], to: [f64; 2]) -> f64 {
    let (x, y) = offset(coordinates, from, to);
    x.hypot(y)
}

/// Degrees and UTM mean the same in every recording. Odometry begins afresh in each.
fn is_global(line: &TrackLine) -> bool {
    line.coordinates == Coordinates::Degrees || line.points[0][0].hypot(line.points[0][1]) > 1e5
}

/// The lines that belong on one plot.
fn sites(map: &SurfaceMap) -> Vec<Vec<&TrackLine>> {
    let mut sites: Vec<Vec<&TrackLine>> = Vec::new();
    for own in map.lines.chunk_by(|a, b| a.file == b.file) {
        let first = &own[0];
        let is_near = |other: &&TrackLine| {
            let is_close = || is_global(first) && distance(first.coordinates, first.points[0], other.points[0]) < NEAR;
            other.coordinates == first.coordinates && (other.file == first.file || is_close())
        };
        match sites.iter_mut().find(|site| site.iter().any(is_near)) {
            Some(site) => site.extend(own),
            None => sites.push(own.iter().collect()),
        }
    }
    sites
}

/// A plot for each site, with `remark` in its title.
pub fn plots(map: &SurfaceMap, remark: &str, is_alone: bool) -> Vec<Plot> {
    let sites = sites(map);
    let size = if is_alone && sites.len() == 1 { [1005.0, 600.0] } else { [495.0, 420.0] };
    let plot = |site: &Vec<&TrackLine>| {
        let TrackLine { file, coordinates, points, .. } = site[0];
        let origin = if is_global(site[0]) { points[0] } else { [0.0; 2] };
        let from = match coordinates {
            Coordinates::Degrees => format!(", from latitude {:.5}, longitude {:.5}", origin[1], origin[0]),
            Coordinates::Metres if origin != [0.0; 2] => format!(", from {:.1}, {:.1}", origin[0], origin[1]),
            Coordinates::Metres => String::new(),
        };
        let others = if site.iter().any(|line| line.file != *file) { " and others" } else { "" };
        let place = |point: &[f64; 2]| offset(*coordinates, origin, *point);
        let all = || site.iter().flat_map(|line| &line.points).map(place);
        let [x, y] = if *coordinates == Coordinates::Degrees { ["east (m)", "north (m)"] } else { ["x (m)", "y (m)"] };
        let (x, y) = ((x, span(all().map(|at| at.0))), (y, span(all().map(|at| at.1))));
        let mut plot = Plot::to_scale(&format!("{file}{others}{remark}{from}"), size, x, y);
        for TrackLine { file, start, end, class, status, points, .. } in site.iter().copied() {
            let doubt = if *status == Status::Ok { String::new() } else { format!(" ({})", status.name()) };
            let name = format!("{}{doubt}: {file}, {start:.1} to {end:.1} s", map.classes[*class]);
            let style = if *status == Status::Ok { Style::Thick } else { Style::Plain };
            plot.line(&name, colour(*class), style, points.iter().map(place));
        }
        for first in site.chunk_by(|a, b| a.file == b.file).map(|own| own[0]) {
            plot.line(&format!("{} begins", first.file), "#1c2430".into(), Style::Marks, [place(&first.points[0])]);
        }
        plot
    };
    sites.iter().map(plot).collect()
}

/// How far and how long the robot drove on each class.
pub fn lengths(map: &SurfaceMap) -> Table {
    let mut sums = vec![[0.0; 2]; map.classes.len()];
    for line in map.lines.iter().filter(|line| line.status != Status::Still) {
        sums[line.class][0] += line.points.array_windows().map(|&[a, b]| distance(line.coordinates, a, b)).sum::<f64>();
        sums[line.class][1] += line.end - line.start;
    }
    let total = sums.iter().map(|own| own[0]).sum::<f64>().max(1e-9);
    let row = |(class, [metres, seconds]): (&String, [f64; 2])| {
        vec![class.clone(), format!("{metres:.0}"), percent(metres / total), format!("{seconds:.0}")]
    };
    Table::new("Driven", &["class", "metres", "share %", "seconds"], 1, map.classes.iter().zip(sums).map(row))
}
