//! Rows gathered into runs.

use std::collections::HashMap;

use groundsense_data::{Channel, Error, Notice, Pose, Reading, Result, Run, Trail, key, label_key};

use super::layout::{Attitude, Column};
use super::rows::Rows;
use crate::time_columns::{Clock, is_sparse};
use crate::{channel_named, values};

/// Something that happened on several rows: the first, and how many.
#[derive(Default)]
struct Tally(Option<(Error, usize)>);

impl Tally {
    fn add(&mut self, first: impl FnOnce() -> Error) {
        self.0.get_or_insert_with(|| (first(), 0)).1 += 1;
    }

    fn told(self) -> Option<Error> {
        self.0.map(|(first, count)| match count {
            1 => first,
            _ => Error { cause: format!("{} ({count} such rows)", first.cause), ..first },
        })
    }
}

/// A column that is no part of the pose.
struct Other {
    place: usize,
    channel: Channel,
    numbers: usize,
    words: Tally,
}

/// The run that a name's next row belongs to.
struct Open {
    run: Option<usize>,
    name: String,
    last_yaw: f64,
}

pub struct Runs {
    clock: Clock,
    /// How many of `needed` are the time's, and come first.
    timing: usize,
    is_sparse: bool,
    position: [Column; 3],
    attitude: Attitude,
    needed: Vec<Column>,
    others: Vec<Other>,
    runs: Vec<Run>,
    open: Vec<Open>,
    by_name: HashMap<String, usize>,
    /// The last row's `run` cell, and its place in `open`.
    last: Option<(Vec<u8>, usize)>,
    lacking: Tally,
    repeats: Tally,
    jumps: Tally,
}

impl Runs {
    pub fn new(rows: &mut Rows, reading: &Reading) -> Result<Self> {
        let (names, header) = (&rows.names, &rows.table.header);
        let lacks = |what: &str| rows.error(format!("a trail needs {what}; its columns are {}", header.join(", ")));
        let clock =
            Clock::find(header, &rows.table.first_row, reading).ok_or_else(|| lacks("a time (t), or --rate"))?;
        let (times, date) = match &clock {
            Clock::Columns(time) => (time.places().filter(|&place| Some(place) != time.date).collect(), time.date),
            Clock::Rate { .. } => (Vec::new(), None),
        };
        let times: Vec<Column> = times.into_iter().map(|place| Column { place, to_si: None }).collect();
        let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(|axis| names.position(axis)) else { return Err(lacks("a z")) };
        let attitude = names.quaternion().or_else(|| names.angles());
        let attitude = attitude.ok_or_else(|| lacks("an attitude (qw, qx, qy, qz or roll, pitch, yaw)"))?;
        let needed = [&times, &[x, y, z][..], attitude.columns()].concat();
        rows.check_single(&needed[times.len()..])?;
        let run = names.find(["run", "runid"]).map(|column| column.place);
        let is_other = |&place: &usize| {
            !key(&header[place]).is_empty()
                && ![run, date].contains(&Some(place))
                && needed.iter().all(|own| own.place != place)
        };
        let other =
            |place: usize| Other { place, channel: channel_named(&header[place]), numbers: 0, words: Tally::default() };
        let others = (0..header.len()).filter(is_other).map(other).collect();
        let is_sparse = is_sparse(header);
        rows.text_column = run;
        Ok(Self {
            clock,
            timing: times.len(),
            is_sparse,
            position: [x, y, z],
            attitude,
            needed,
            others,
            runs: Vec::new(),
            open: Vec::new(),
            by_name: HashMap::new(),
            last: None,
            lacking: Tally::default(),
            repeats: Tally::default(),
            jumps: Tally::default(),
        })
    }

    /// NaN if the row has no time.
    fn seconds(&mut self, rows: &Rows) -> Result<f64> {
        let (ticks, fraction) = match &mut self.clock {
            Clock::Columns(time) if rows.has_words(time.main) => {
                return time.of_cells(&rows.table.header, |place| rows.word(place)).map_err(|cause| rows.error(cause));
            }
            Clock::Columns(time) => (rows.numbers[time.main], time.fraction.map_or(0.0, |own| rows.numbers[own.0])),
            Clock::Rate { .. } => (0.0, 0.0),
        };
        let seconds = if ticks.is_nan() { ticks } else { self.clock.tick(ticks, fraction) };
        if seconds.is_infinite() { Err(rows.error("the time is too large")) } else { Ok(seconds) }
    }

    fn open_for(&mut self, rows: &Rows) -> Result<usize> {
        if let Some((_, at)) = self.last.as_ref().filter(|last| last.0 == rows.text) {
            return Ok(*at);
        }
        let name = values::text("run", &rows.text).map_err(|cause| rows.error(cause))?;
        let at = *self.by_name.entry(label_key(name)).or_insert_with(|| {
            self.open.push(Open { run: None, name: name.to_owned(), last_yaw: 0.0 });
            self.open.len() - 1
        });
        self.last = Some((rows.text.clone(), at));
        Ok(at)
    }

    /// Adds the current row.
    pub fn add(&mut self, rows: &Rows) -> Result<()> {
        let time = self.seconds(rows)?;
        if self.is_sparse && self.needed[self.timing..].iter().all(|own| rows.numbers[own.place].is_nan()) {
            return Ok(());
        }
        if let Some(column) = rows.missing(&self.needed[if time.is_nan() { 0 } else { self.timing }..])? {
            self.lacking.add(|| rows.error(format!("{column} has no value, so the pose was left out")));
            return Ok(());
        }
        let at = self.open_for(rows)?;
        let open = &mut self.open[at];
        let attitude = self.attitude.of(&rows.numbers, &mut open.last_yaw).map_err(|cause| rows.error(cause))?;
        match open.run.and_then(|run| self.runs[run].poses.last()).map(|pose| pose.time) {
            Some(last) if time == last => {
                self.repeats.add(|| rows.error("the time repeats, so the pose was left out"));
                return Ok(());
            }
            Some(last) if time < last => {
                self.jumps.add(|| rows.error("the time jumps back, so a new run begins"));
                open.run = None;
            }
            _ => {}
        }
        let run = *open.run.get_or_insert_with(|| {
            let (line, values) = (rows.table.lines.number, vec![Vec::new(); self.others.len()]);
            self.runs.push(Run { name: open.name.clone(), line, poses: Vec::new(), values });
            self.runs.len() - 1
        });
        let run = &mut self.runs[run];
        run.poses.push(Pose { time, position: self.position.map(|column| column.value(&rows.numbers)), attitude });
        for (other, values) in self.others.iter_mut().zip(&mut run.values) {
            let value = (rows.numbers[other.place] * other.channel.to_si) as f32;
            values.push(if value.is_finite() { value } else { f32::NAN });
            other.numbers += usize::from(value.is_finite());
            if rows.has_words(other.place) {
                other.words.add(|| rows.not_a_number(other.place));
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn finish(mut self, name: String) -> Result<(Trail, Vec<Notice>)> {
        let lacking = self.lacking.told();
        if self.runs.is_empty() {
            return Err(lacking.unwrap_or_else(|| Error::in_file(name, "the trail has no poses")));
        }
        let notes = [self.repeats, self.jumps].into_iter().filter_map(Tally::told).map(Notice::Note);
        let mut notices: Vec<_> = lacking.map(Notice::Damage).into_iter().chain(notes).collect();
        // A column with more words than numbers is one of text.
        let is_numeric = |other: &Other| other.numbers > other.words.0.as_ref().map_or(0, |words| words.1);
        for run in &mut self.runs {
            let mut kept = self.others.iter().map(is_numeric);
            run.values.retain(|_| kept.next() == Some(true));
        }
        let mut columns = Vec::new();
        for other in self.others.into_iter().filter(is_numeric) {
            columns.push(other.channel.name);
            notices.extend(other.words.told().map(Notice::Damage));
        }
        Ok((Trail { name, columns, runs: self.runs }, notices))
    }
}
