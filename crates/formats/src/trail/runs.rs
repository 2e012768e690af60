//! Rows gathered into runs.

use std::collections::HashMap;

use groundsense_data::{Channel, Error, Notice, Pose, Result, Run, Trail, key, label_key};

use super::layout::{Attitude, Column};
use super::rows::Rows;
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
    time: Column,
    nanoseconds: Option<Column>,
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
    pub fn new(rows: &mut Rows) -> Result<Self> {
        let (names, header) = (&rows.names, &rows.table.header);
        let lacks = |what: &str| rows.error(format!("a trail needs {what}; its columns are {}", header.join(", ")));
        let (time, nanoseconds) = names.time(header).ok_or_else(|| lacks("a time (t)"))?;
        let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(|axis| names.position(axis)) else { return Err(lacks("a z")) };
        let attitude = names.quaternion().or_else(|| names.angles());
        let attitude = attitude.ok_or_else(|| lacks("an attitude (qw, qx, qy, qz or roll, pitch, yaw)"))?;
        let needed = [&[time, x, y, z], nanoseconds.as_slice(), attitude.columns()].concat();
        rows.check_single(&needed[1..])?;
        let run = names.find(["run", "runid"]).map(|column| column.place);
        let is_other = |&place: &usize| {
            !key(&header[place]).is_empty() && Some(place) != run && needed.iter().all(|own| own.place != place)
        };
        let other =
            |place: usize| Other { place, channel: channel_named(&header[place]), numbers: 0, words: Tally::default() };
        let others = (0..header.len()).filter(is_other).map(other).collect();
        rows.text_column = run;
        Ok(Self {
            time,
            nanoseconds,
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

    fn seconds(&mut self, rows: &Rows) -> Result<f64> {
        let place = self.time.place;
        if rows.words.contains(&place) {
            let complaint = || rows.error(values::not_a_time(&rows.table.header[place], rows.word(place)));
            return values::moment(rows.word(place)).map(|moment| moment.seconds()).ok_or_else(complaint);
        }
        let ticks = rows.numbers[place];
        if ticks.is_nan() {
            return Ok(ticks);
        }
        let fraction = self.nanoseconds.map_or(0.0, |column| rows.numbers[column.place] * 1e-9);
        Ok(ticks * *self.time.to_si.get_or_insert_with(|| values::seconds_per_tick(ticks)) + fraction)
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
        if let Some(column) = rows.missing(&self.needed[usize::from(!time.is_nan())..])? {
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
            if rows.words.contains(&other.place) {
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
