//! The rows of a count: one for each vehicle, or for each interval.

use std::io;

use crate::rows::{Cell, Rows};
use crate::vehicle::Event;
use crate::vehicle::count::{Interval, Setup};

const OF_EVENT: [&str; 5] = ["file", "time", "start", "end", "status"];
const OF_INTERVAL: [&str; 6] = ["start", "end", "recorded", "total", "overlap", "no_sound"];
const DIRECTIONS: [&str; 2] = ["left_to_right", "right_to_left"];

/// Which columns a job has.
pub struct Columns<'a> {
    setup: &'a Setup<'a>,
    has_direction: bool,
    has_clock: bool,
    has_total_range: bool,
}

fn seconds(value: f64) -> Cell<'static> {
    Cell::Number(value, 3)
}

/// A user's `name`, after `prefix` where it would be one of our own columns, or an end of the range of one of `classes`.
fn apart(name: &str, prefix: &str, classes: &[&str]) -> String {
    let others = ["label", "confidence", "direction", "clock", "height_db", "trigger"];
    let is_ours = [&OF_EVENT[..], &OF_INTERVAL, &DIRECTIONS, &others].concat().contains(&name);
    let ranged = name.strip_suffix("_low").or(name.strip_suffix("_high"));
    let is_range = ranged.is_some_and(|ranged| ranged == "total" || classes.contains(&ranged));
    if is_ours || is_range { format!("{prefix}{name}") } else { name.into() }
}

impl<'a> Columns<'a> {
    pub fn new(setup: &'a Setup<'a>, has_total_range: bool) -> Self {
        let recordings = &setup.timeline.recordings;
        let has_direction = recordings.iter().any(|own| own.info.channels == 2);
        let has_clock = (0..recordings.len()).any(|at| setup.timeline.has_begun(at));
        Self { setup, has_direction, has_clock, has_total_range }
    }

    pub fn of_events(&self) -> Vec<String> {
        let has_model = !self.setup.classes.is_empty();
        let optional = [("label", has_model), ("confidence", has_model), ("direction", self.has_direction)];
        let more = [("clock", self.has_clock), ("height_db", true), ("trigger", self.setup.triggers.is_some())];
        let ours = OF_EVENT.into_iter().chain(optional.into_iter().chain(more).filter(|own| own.1).map(|own| own.0));
        let measures = self.setup.triggers.iter().flat_map(|own| &own.columns).map(|name| apart(name, "trigger_", &[]));
        ours.map(str::to_owned).chain(measures).collect()
    }

    pub fn write_event(
        &self,
        recording: usize,
        event: &Event,
        clock: Option<String>,
        rows: &mut dyn Rows,
    ) -> io::Result<()> {
        let (timeline, answer) = (self.setup.timeline, event.answer.as_ref());
        let mut cells = vec![Cell::text(&*timeline.recordings[recording].name)];
        cells.extend([event.time, event.start, event.end].map(seconds));
        cells.push(Cell::text(event.status.name()));
        if !self.setup.classes.is_empty() {
            cells.push(Cell::maybe(answer, |answer| Cell::text(self.setup.classes[answer.label()])));
            cells.push(Cell::maybe(answer, |answer| Cell::Number(answer.confidence().into(), 4)));
        }
        cells.extend(self.has_direction.then(|| Cell::maybe(event.direction, |own| Cell::text(own.name()))));
        cells.extend(self.has_clock.then(|| Cell::maybe(clock, Cell::text)));
        cells.push(Cell::maybe(event.height, |height| Cell::Number(height.into(), 1)));
        if let Some(trigger) = &event.trigger {
            cells.push(seconds(trigger.time));
            cells.extend(trigger.values.iter().map(|&value| measure(value)));
        }
        rows.row(&mut cells.into_iter())
    }

    pub fn of_intervals(&self) -> Vec<String> {
        let mut names: Vec<String> = OF_INTERVAL[..4].iter().map(|&name| name.into()).collect();
        let classes: Vec<String> =
            self.setup.classes.iter().map(|class| apart(class, "class_", &self.setup.classes)).collect();
        names.extend(classes.iter().cloned().chain(["overlap".into()]));
        names.extend(self.setup.triggers.as_ref().map(|_| "no_sound".into()));
        names.extend(DIRECTIONS.into_iter().filter(|_| self.has_direction).map(String::from));
        let ranged = self.has_total_range.then(|| "total".to_owned()).into_iter().chain(classes);
        names.extend(ranged.flat_map(|name| [format!("{name}_low"), format!("{name}_high")]));
        names
    }

    pub fn write_interval(&self, interval: &Interval, rows: &mut dyn Rows) -> io::Result<()> {
        let Interval { moments, clock, tally, total_range, class_ranges } = interval;
        let ends = clock.clone().map_or([moments.start, moments.end].map(seconds), |ends| ends.map(Cell::text));
        let mut counts = [&[tally.total], &tally.by_class[..], &[tally.overlap]].concat();
        counts.extend(self.setup.triggers.as_ref().map(|_| tally.no_sound));
        counts.extend(tally.directions.iter().filter(|_| self.has_direction));
        counts.extend(total_range.iter().chain(class_ranges).flatten());
        // Where nothing was recorded, nothing is known. That is not zero vehicles.
        let is_known = tally.recorded > 0.0 || tally.total > 0;
        let counts = counts.into_iter().map(|count| if is_known { Cell::Count(count) } else { Cell::Empty });
        rows.row(&mut ends.into_iter().chain([Cell::Number(interval.coverage(), 4)]).chain(counts))
    }
}

/// What a trigger measured.
pub fn measure(value: f32) -> Cell<'static> {
    if value.is_finite() { Cell::Number(value.into(), 4) } else { Cell::Empty }
}
