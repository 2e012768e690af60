//! Why there is no route.

use groundsense_data::{Error, Footprint, Grid, Result};
use groundsense_navigate::limits::{Limits, measure};
use groundsense_navigate::search::{Cell, HEADINGS, neighbour, yaw_of};

use super::{heading_toward, rounded};

/// A map of costs, or of heights with the robot that is to cross it.
pub struct Ground<'a> {
    pub map: &'a Grid,
    pub robot: Option<(Footprint, Limits)>,
}

impl Ground<'_> {
    /// What keeps the robot off a cell at a heading, and how many times its limit that is.
    fn obstacle(&self, (row, col): Cell, heading: usize) -> Option<(f64, String)> {
        let place = self.map.place;
        let value = self.map.values[row * place.cols + col];
        let absolute = |what: &str| Some((f64::INFINITY, what.to_owned()));
        let (footprint, limits) = match self.robot {
            _ if value.is_nan() => return absolute("unknown ground"),
            None => return absolute("impassable ground").filter(|_| value == f32::INFINITY),
            Some(robot) => robot,
        };
        let Some(under) = measure(self.map, footprint, place.centre(row, col), yaw_of(heading)) else {
            let to_edge = (row.min(col).min(place.rows - 1 - row).min(place.cols - 1 - col) as f64 + 0.5) * place.cell;
            return absolute(match to_edge < footprint.length.hypot(footprint.width) / 2.0 {
                true => "the map's edge, or unknown ground near it (the whole footprint counts)",
                false => "unknown ground (the whole footprint counts)",
            });
        };
        // A step also tilts the robot, so it is named first.
        if under.step as f32 > limits.step as f32 {
            Some((
                under.step / limits.step,
                format!("a step of {:.3} m (--max-step is {:.3})", under.step, limits.step),
            ))
        } else {
            let slope = format!("a slope of {:.1} degrees (--max-slope is {:.1})", under.slope, limits.slope);
            (under.slope > limits.slope).then_some((under.slope / limits.slope, slope))
        }
    }

    fn name(&self, (row, col): Cell) -> String {
        let [x, y] = self.map.place.centre(row, col).map(|at| rounded(at, 3));
        format!("{x:.3},{y:.3}")
    }

    /// Fails if the robot cannot stand at an end at any heading, and names the mildest reason.
    pub fn check_ends(&self, start: Cell, goal: Cell) -> Result<()> {
        for (cell, role) in [(start, "start"), (goal, "goal")] {
            let obstacles: Option<Vec<_>> = (0..HEADINGS).map(|heading| self.obstacle(cell, heading)).collect();
            if let Some((_, what)) = obstacles.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0)) {
                return Err(Error::new(format!("no route: the {role} {} is on {what}", self.name(cell))));
            }
        }
        Ok(())
    }

    /// Names what stops the step from the `nearest` reachable cell toward the goal.
    pub fn cut_off(&self, nearest: Cell, goal: Cell) -> Error {
        let (place, heading) = (&self.map.place, heading_toward(nearest, goal));
        let next = neighbour(place, nearest, heading).unwrap_or(goal);
        let cells = [next, nearest, (nearest.0, next.1), (next.0, nearest.1)];
        let obstacle = cells.into_iter().find_map(|cell| self.obstacle(cell, heading));
        let what = obstacle.map_or("ground that the model has no cost for".to_owned(), |(_, what)| what);
        let short = (nearest.0.abs_diff(goal.0) as f64).hypot(nearest.1.abs_diff(goal.1) as f64) * place.cell;
        Error::new(format!(
            "no route: the goal is cut off by {what}. The nearest reachable point is {}, {short:.2} m from it",
            self.name(nearest)
        ))
    }
}
