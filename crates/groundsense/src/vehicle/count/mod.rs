//! Counts the vehicles in files, folders and streams.
//!
//! The recordings are put on a timeline and divided into `tasks`. Threads `listen` to those, and their
//! findings are gathered in order into the `results`.

mod listening;
mod results;

pub use results::clips::ClipOptions;
pub use results::intervals::Interval;
pub use results::levels::Levels;
pub use results::tally::Tally;
pub use results::truth::{Check, ClassCheck};

use std::path::PathBuf;

use groundsense_data::{Error, Result};
use groundsense_formats::sound::RawFormat;
use rayon::prelude::*;
use serde::Serialize;

use super::{Classifier, Clock, Status, TriggerFile};
use crate::rows::Rows;
use crate::vehicle::sounds::timeline::Timeline;
use crate::vehicle::sounds::triggers::Triggers;
use crate::{Data, Observer};
use listening::listen::{Finding, listen};
use listening::sources;
use listening::tasks::{self, Task};
use results::clips::ClipFolder;
use results::gather::Gatherer;

/// What a count is asked for.
#[derive(Clone, Default)]
pub struct CountOptions<'m> {
    /// Names each vehicle's class.
    pub classifier: Option<Classifier<'m>>,
    /// The sound has no header, and is of this format.
    pub raw: Option<RawFormat>,
    /// Listens to the microphone whose name holds this, in place of the data. Needs the `microphone` feature.
    pub microphone: Option<String>,
    #[allow(missing_docs)]
    pub clock: Clock,
    /// Vehicles are those of these triggers.
    pub triggers: Option<TriggerFile>,
    /// The rows are of intervals of so many seconds, from 1 to a day, in place of vehicles.
    pub interval: Option<f64>,
    /// A list of the vehicles or totals that a person counted.
    pub truth: Option<PathBuf>,
    #[allow(missing_docs)]
    pub clips: Option<ClipOptions>,
    /// Vehicles go to this SQLite database in place of the rows, and what it holds is not counted again.
    pub database: Option<PathBuf>,
    /// Keeps the intervals, vehicles and levels that a report shows.
    pub for_report: bool,
}

/// A sound that was found, in brief.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// Seconds since the first recording began.
    pub moment: f64,
    /// Its likeliest class.
    pub label: Option<usize>,
    #[allow(missing_docs)]
    pub status: Status,
    /// As in [`Levels`].
    pub level: Option<f32>,
    /// Whether it counts toward the total.
    pub is_vehicle: bool,
}

/// The outcome of [`count`].
#[derive(Clone, Debug, Serialize)]
pub struct Count {
    /// The model's; empty without one.
    pub classes: Vec<String>,
    /// How many could be read.
    pub recordings: usize,
    /// When the first began, on the wall clock.
    pub began: Option<String>,
    #[allow(missing_docs)]
    #[serde(flatten)]
    pub tally: Tally,
    /// With triggers, the pass-bys that had none.
    pub no_trigger: Option<u64>,
    /// The seconds of sound that the database held already, which are not in the tally.
    pub counted_before: f64,
    /// With a truth.
    pub check: Option<Check>,
    /// For a report.
    #[serde(skip)]
    pub intervals: Vec<Interval>,
    /// For a report or a truth.
    #[serde(skip)]
    pub found: Vec<Found>,
    /// For a report.
    #[serde(skip)]
    pub levels: Levels,
}

/// What all tasks share.
struct Setup<'a> {
    timeline: &'a Timeline,
    classifier: Option<Classifier<'a>>,
    classes: Vec<&'a str>,
    triggers: Option<Triggers>,
    clips: Option<ClipFolder<'a>>,
    is_for_report: bool,
    observer: &'a dyn Observer,
}

fn listen_to_all(setup: &Setup<'_>, tasks: &[Task], places: &[usize]) -> Vec<Result<Vec<Finding>>> {
    let collect = |&place: &usize| {
        let mut findings = Vec::new();
        let mut keep = |finding| {
            findings.push(finding);
            Ok(())
        };
        listen(setup, &tasks[place], &mut keep).map(|()| findings)
    };
    places.par_iter().with_max_len(1).map(collect).collect()
}

/// Does the tasks at `places`.
fn run(setup: &Setup<'_>, tasks: &[Task], places: &[usize], gatherer: &mut Gatherer<'_>) -> Result<()> {
    let is_live = |&place: &usize| setup.timeline.recordings[tasks[place].first.0].is_live();
    let cluster = setup.observer.cluster();
    let most = if cluster.is_some() { usize::MAX } else { 8 * rayon::current_num_threads() };
    let mut done = 0;
    for wave in places.chunk_by(|a, b| !is_live(a) && !is_live(b)).flat_map(|own| own.chunks(most)) {
        if is_live(&wave[0]) {
            listen(setup, &tasks[wave[0]], &mut |finding| gatherer.take(finding))?;
            gatherer.commit()?;
            continue;
        }
        setup.observer.progress("counting", done, places.len());
        let work = |places: &[usize], _: &dyn Observer| listen_to_all(setup, tasks, places);
        let heard = match cluster {
            Some(cluster) => crate::cluster::spread(cluster, (wave, tasks.len()), setup.observer, work)?,
            None => work(wave, setup.observer),
        };
        for findings in heard {
            findings?.into_iter().try_for_each(|finding| gatherer.take(finding))?;
        }
        gatherer.commit()?;
        done += wave.len();
    }
    Ok(())
}

/// Finds the vehicles in `data`, and gives `rows` one row for each, in the order of time.
///
/// A recording that cannot be read is reported to `observer` as damage, and the others are still
/// counted. It is an error only if none could be read.
pub fn count(data: &Data, options: &CountOptions<'_>, rows: &mut dyn Rows, observer: &dyn Observer) -> Result<Count> {
    if options.interval.is_some_and(|seconds| !(1.0..=86_400.0).contains(&seconds)) {
        return Err(Error::new("an interval must be from a second to a day"));
    }
    let model = options.classifier.as_ref().map(Classifier::model);
    let (timeline, notices) = sources::open(data, options, observer)?;
    timeline.check(options.interval.is_some(), observer)?;
    let setup = Setup {
        timeline: &timeline,
        classifier: options.classifier.clone(),
        classes: model.map(|model| model.classes()).unwrap_or_default(),
        triggers: Triggers::for_model(options.triggers.as_ref(), model, &timeline, observer)?,
        clips: options.clips.as_ref().map(|clips| ClipFolder::create(clips, model.is_some())).transpose()?,
        is_for_report: options.for_report,
        observer,
    };
    let mut gatherer = Gatherer::new(&setup, options, rows)?;
    notices.into_iter().try_for_each(|notice| gatherer.take(Finding::Notice(notice)))?;
    let tasks = tasks::divide(&timeline);
    let due: Vec<usize> = (0..tasks.len()).filter(|&place| !gatherer.passes_over(&tasks[place])).collect();
    run(&setup, &tasks, &due, &mut gatherer)?;
    gatherer.finish()
}
