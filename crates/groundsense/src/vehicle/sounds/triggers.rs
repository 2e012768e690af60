//! The triggers of a laser, loop or radar, sorted into the recordings that they fall in.

use std::path::PathBuf;

use groundsense_data::{Error, Notice, Result, key};
use groundsense_formats::event_list::{self, EventList, Listed};
use groundsense_formats::when::When;

use super::timeline::Timeline;
use crate::Observer;
use crate::vehicle::{Clock, Model, Trigger};

/// Columns of numbers that say nothing of a vehicle, and those of our own results.
pub const NO_MEASURES: [&str; 10] =
    ["id", "index", "no", "nr", "number", "row", "event", "unnamed0", "confidence", "heightdb"];

/// A file of triggers.
#[derive(Clone, Debug, Default)]
pub struct TriggerFile {
    #[allow(missing_docs)]
    pub path: PathBuf,
    /// Seconds from a trigger until its vehicle passes the microphone.
    pub offset: f64,
    /// The columns that a new model reads. If empty: all that hold numbers, but for running numbers.
    pub columns: Vec<String>,
    /// The clock of the clips that it is matched with. A count has its own.
    pub clock: Clock,
}

pub struct Triggers {
    /// The name of each of a trigger's values.
    pub columns: Vec<String>,
    /// In order, and in seconds of their recording.
    pub by_recording: Vec<Vec<Trigger>>,
}

/// The moment of `when` in `row`; `None` if the row is about a recording that is not in this job.
pub fn moment(list: &EventList, row: &Listed, when: When, timeline: &Timeline) -> Result<Option<(f64, Option<usize>)>> {
    let find = || match row.file.as_deref().map(|file| timeline.named(file)).transpose()? {
        Some(None) => Ok(None),
        recording => timeline.moment(when, recording.flatten()).map(|moment| Some((moment, recording.flatten()))),
    };
    find().map_err(|cause| Error::at(&list.name, row.line, cause))
}

/// The moment of the vehicle in `row`: its time, or the middle of its start and end.
pub fn middle(list: &EventList, row: &Listed, timeline: &Timeline) -> Result<Option<(f64, Option<usize>)>> {
    let Some(first) = row.time.or(row.start) else { return Err(Error::at(&list.name, row.line, "the time is empty")) };
    let [first, last] = [first, row.time.or(row.end).unwrap_or(first)].map(|when| moment(list, row, when, timeline));
    Ok(first?.zip(last?).map(|(first, last)| ((first.0 + last.0) / 2.0, first.1)))
}

/// Reports the rows of `list` at these `lines`, which lie in no recording. It is an error if all do.
pub fn report_outside(list: &EventList, lines: &[u64], observer: &dyn Observer) -> Result<()> {
    let Some(&first) = lines.first() else { return Ok(()) };
    let cause =
        format!("{} of the {} rows lie outside what was recorded, the first here", lines.len(), list.rows.len());
    if lines.len() == list.rows.len() {
        return Err(Error::at(&list.name, first, format!("{cause}; are the clock and the zone the sound's?")));
    }
    observer.notice(Notice::Note(Error::at(&list.name, first, cause)));
    Ok(())
}

impl Triggers {
    /// Reads `file` for a `model`, which may need it.
    pub fn for_model(
        file: Option<&TriggerFile>,
        model: Option<&Model>,
        timeline: &Timeline,
        observer: &dyn Observer,
    ) -> Result<Option<Self>> {
        let wanted = model.map(Model::columns).unwrap_or_default();
        if file.is_none() && !wanted.is_empty() {
            return Err(Error::new(format!(
                "the model also reads {} from triggers; give --triggers",
                wanted.join(", ")
            )));
        }
        file.map(|file| Self::read(file, &wanted, timeline, observer)).transpose()
    }

    /// The values begin with the `wanted` columns, which a model reads. The file's other measures follow.
    pub fn read(file: &TriggerFile, wanted: &[&str], timeline: &Timeline, observer: &dyn Observer) -> Result<Self> {
        let list = event_list::read(&file.path)?;
        let find = |name: &str| {
            let lack = || Error::in_file(&list.name, format!("has no column of numbers called {name:?}"));
            list.columns.iter().position(|own| key(own) == key(name)).ok_or_else(lack)
        };
        let asked = wanted.iter().copied().chain(file.columns.iter().map(String::as_str));
        let mut places = asked.map(find).collect::<Result<Vec<_>>>()?;
        let is_measure =
            |place: &usize| file.columns.is_empty() && !NO_MEASURES.contains(&&*key(&list.columns[*place]));
        places
            .extend((0..list.columns.len()).filter(is_measure).filter(|own| !places.contains(own)).collect::<Vec<_>>());

        let (mut by_recording, mut outside) = (vec![Vec::new(); timeline.recordings.len()], Vec::new());
        for row in &list.rows {
            let found = middle(&list, row, timeline)?.and_then(|(moment, named)| {
                let moment = moment + file.offset;
                let holds = |&at: &usize| (timeline.moments[at]..=timeline.end(at)).contains(&moment);
                named.map_or_else(|| timeline.holding(moment), |at| Some(at).filter(holds)).map(|at| (at, moment))
            });
            let values = places.iter().map(|&place| row.values[place].map_or(f32::NAN, |value| value as f32)).collect();
            match found {
                Some((at, moment)) => by_recording[at].push(Trigger { time: moment - timeline.moments[at], values }),
                None => outside.push(row.line),
            }
        }
        report_outside(&list, &outside, observer)?;
        by_recording.iter_mut().for_each(|own| own.sort_by(|a, b| a.time.total_cmp(&b.time)));
        Ok(Self { columns: places.iter().map(|&place| list.columns[place].clone()).collect(), by_recording })
    }
}
