//! The costs and routes of one map.

use std::sync::Arc;

use groundsense_data::{Grid, Pose, Result};

use crate::Observer;
use crate::cost::{self, MapOptions, Model, Robot};
use crate::plan::{self, LimitOptions, PlanOptions};

/// The ground at one time. It is cheap to copy, and to hand to another thread.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct View {
    pub frame: String,
    pub time: f64,
    pub heights: Arc<Grid>,
    /// Where the robot has lately been, so that the ground there is known.
    pub stood_on: Vec<Pose>,
}

/// What [`View::layers`] gives. All lie as the heights do.
pub struct Layers {
    /// The mean over eight headings, as [`cost::map`] gives it.
    pub costs: Grid,
    /// The others, by name: `elevation`, `uncertainty`, `traversability`, and perhaps `cost_0` to `cost_315`.
    pub others: Vec<(String, Vec<f32>)>,
}

impl View {
    /// The costs of every cell, and with `by_heading` those of each heading too.
    pub fn layers(
        &self,
        model: &Model,
        limits: LimitOptions,
        by_heading: bool,
        observer: &dyn Observer,
    ) -> Result<Layers> {
        let mut heights = Grid::clone(&self.heights);
        let options = MapOptions { yaw: None, limits, stood_on: self.stood_on.clone(), with_uncertainty: true };
        let cost::CostMap { costs, uncertainty, .. } = cost::map(model, &mut heights, &options, observer)?;
        let least = model.chain().regression.range[0];
        let mut others = vec![
            ("elevation".into(), heights.values.clone()),
            ("uncertainty".into(), uncertainty.map_or(Vec::new(), |grid| grid.values)),
            ("traversability".into(), costs.values.iter().map(|cost| (least / cost).clamp(0.0, 1.0)).collect()),
        ];
        for degrees in (0..360).step_by(45).filter(|_| by_heading) {
            let options = MapOptions { yaw: Some(f64::from(degrees).to_radians()), limits, ..MapOptions::default() };
            others.push((format!("cost_{degrees}"), cost::map(model, &mut heights, &options, observer)?.costs.values));
        }
        Ok(Layers { costs, others })
    }

    /// The cheapest safe route, as poses on the ground. It ends with the goal's own place and heading.
    pub fn path(
        &self,
        model: &Model,
        [from, to]: [Pose; 2],
        limits: LimitOptions,
        observer: &dyn Observer,
    ) -> Result<Vec<Pose>> {
        let (mut heights, point) = (Grid::clone(&self.heights), |pose: Pose| [pose.position[0], pose.position[1]]);
        let stood_on = self.stood_on.iter().copied().chain([from]).collect();
        let options = PlanOptions { from: point(from), to: point(to), limits, stood_on };
        let robot = Robot::new(model, &heights, observer)?;
        let route = plan::route(&mut heights, Some(&robot), &options, observer)?;
        let pose = |(at, waypoint): (usize, &plan::Waypoint)| {
            let ([x, y], yaw) =
                if at + 1 == route.path.len() { (point(to), to.yaw()) } else { (waypoint.point, waypoint.yaw) };
            let cell = heights.place.cell_at(waypoint.point);
            let z = cell.map_or(0.0, |(row, col)| heights.values[row * heights.place.cols + col]);
            Pose { time: from.time, position: [x, y, z.into()], attitude: Pose::attitude_of([0.0, 0.0, yaw]) }
        };
        Ok(route.path.iter().enumerate().map(pose).collect())
    }
}
