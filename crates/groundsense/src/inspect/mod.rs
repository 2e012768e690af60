//! What a file holds, and what in it would hurt.

mod ground;
mod pace;
mod signal;
mod streams;

use std::collections::BTreeMap;
use std::path::Path;

use groundsense_core::model::Job;
use groundsense_data::{Error, Notice, Result, label_key};
use groundsense_formats::raster::{self, ReadOptions};
use groundsense_formats::robot::Log;
use groundsense_formats::{cloud, container, export, held, manifest, sound};
use serde::Serialize;
use serde_json::json;

use crate::report::{self, Table};
use crate::{Data, Notices, Observer, Reading, cost, model_file, terrain, vehicle};
pub use ground::{Cloud, Map};
pub use pace::Pace;
pub use signal::ChannelSummary;

/// A table, a topic or a sound.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stream {
    #[allow(missing_docs)]
    pub name: String,
    /// A topic's type of message.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Its rows, messages or frames.
    pub samples: u64,
    #[allow(missing_docs)]
    #[serde(flatten)]
    pub pace: Pace,
    /// How often its values change, where they were looked at.
    pub effective_rate_hz: Option<f64>,
    /// By the names that the jobs know them by.
    pub channels: Vec<String>,
    /// Those channels whose values were looked at.
    pub values: Vec<ChannelSummary>,
}

/// What kind of file it is, and what is in it.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Contents {
    Signals {
        streams: Vec<Stream>,
    },
    Bag {
        streams: Vec<Stream>,
        /// What its GridMap shows.
        #[serde(flatten)]
        map: Option<Map>,
    },
    Audio {
        streams: Vec<Stream>,
    },
    Map(Map),
    Cloud(Cloud),
    /// A manifest or a folder, with the number of stretches of each class.
    List {
        recordings: usize,
        classes: BTreeMap<String, usize>,
    },
    Model {
        job: &'static str,
        bytes: usize,
        /// What it reads and answers.
        chain: serde_json::Value,
        /// What training scored.
        held_out: serde_json::Value,
        #[serde(skip)]
        tables: Vec<Table>,
    },
}

/// The outcome of [`inspect`].
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    #[allow(missing_docs)]
    pub file: String,
    #[allow(missing_docs)]
    #[serde(flatten)]
    pub contents: Contents,
    /// The channels that `terrain train` would read, if it can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terrain_channels: Option<Vec<String>>,
    /// What would hurt, in words.
    pub warnings: Vec<String>,
}

fn model(path: &Path, job: Job) -> Result<Contents> {
    let (job, bytes, chain, held_out, tables) = match job {
        Job::Terrain => {
            let model = terrain::Model::load(path)?;
            let (own, seconds) = (model.chain(), |samples: usize| samples as f64 / f64::from(model.chain().rate));
            let chain = json!({
                "channels": model.channels(), "rate_hz": own.rate, "window_s": seconds(own.window()),
                "hop_s": seconds(own.hop), "classes": model.classes(),
            });
            ("terrain", model.bytes().len(), chain, json!(model.summary()), report::model_tables(&model))
        }
        Job::Vehicle => {
            let model = vehicle::Model::load(path)?;
            let chain = json!({ "least_rate_hz": model.chain().recipe.least_rate(), "columns": model.columns(), "classes": model.classes() });
            ("vehicle", model.bytes().len(), chain, json!(model.summary()), report::vehicle::model_tables(&model))
        }
        Job::Cost => {
            let model = cost::Model::load(path)?;
            let (own, footprint, limits) = (model.chain(), model.footprint(), model.limits());
            let chain = json!({
                "cost": own.kind, "footprint": [footprint.length, footprint.width], "cell_m": own.recipe.cell,
                "colour": own.recipe.has_colour, "preset": if own.recipe.is_paper { "paper" } else { "default" },
                "max_step": limits.step, "max_slope": limits.slope, "kept_samples": own.kept_costs.len(),
            });
            ("cost", model.bytes().len(), chain, json!(model.summary()), report::cost::model_tables(&model))
        }
    };
    Ok(Contents::Model { job, bytes, chain, held_out, tables })
}

fn list(data: &Data, observer: &dyn Observer) -> Contents {
    let mut by_key = BTreeMap::new();
    data.labels().for_each(|(label, ..)| by_key.entry(label_key(label)).or_insert_with(|| (label.clone(), 0)).1 += 1);
    let classes = by_key.into_values().collect();
    for entry in data.entries().iter().filter(|entry| !crate::input::exists(&entry.path)) {
        observer.notice(Notice::Damage(Error::in_file(entry.path.display(), "is listed, and is not there")));
    }
    Contents::List { recordings: data.entries().len(), classes }
}

/// Reads all of a recording, bag, sound, map, cloud or model, or lists a manifest or a folder.
pub fn inspect(path: &Path, reading: &Reading, maps: &ReadOptions, observer: &dyn Observer) -> Result<Inspection> {
    let (mut warnings, quiet) = (Vec::new(), Notices::default());
    let motion = || Data::open_with(&[path], reading.clone(), &quiet);
    let (contents, has_motion) = if let Some(log) = Log::open(path, &reading.topics)? {
        let map = Map::of_bag(&log, maps.layer.as_deref(), &mut warnings);
        let streams = streams::of_bag(&log.bag, reading, &mut warnings, observer)?;
        let is_only_a_map = map.is_some() && streams.len() == 1;
        (Contents::Bag { streams, map }, !is_only_a_map)
    } else if let Some(job) = model_file::job_of(path) {
        (model(path, job)?, false)
    } else if raster::is_raster(path) {
        (Contents::Map(Map::of(path, maps, &mut warnings, observer)?), false)
    } else if cloud::is_cloud(path) || container::is_named(path, &cloud::EXTENSIONS) {
        (Contents::Cloud(Cloud::of(path, observer)?), false)
    } else if sound::is_sound(path) {
        (Contents::Audio { streams: vec![streams::of_sound(path, &mut warnings, observer)?] }, false)
    } else if (path.is_dir() && export::Export::at(path, reading).is_none())
        || ((path.is_file() || held::get(path).is_some()) && manifest::read(path)?.is_some())
    {
        let data = motion().or_else(|error| Data::open_sounds(&[path], &quiet).map_err(|_| error))?;
        (list(&data, observer), !data.entries().iter().any(|entry| sound::is_sound(&entry.path)))
    } else {
        (
            Contents::Signals { streams: streams::of_tables(path, reading, &mut warnings, observer)? },
            !crate::input::is_stream(path),
        )
    };
    let terrain = has_motion.then(|| terrain::usual_channels(&motion()?));
    warnings.extend(
        terrain
            .iter()
            .flat_map(|found| found.as_ref().err())
            .map(|why| format!("`terrain` cannot read it as it is: {}", why.cause)),
    );
    Ok(Inspection {
        file: path.display().to_string(),
        contents,
        terrain_channels: terrain.and_then(Result::ok),
        warnings,
    })
}
