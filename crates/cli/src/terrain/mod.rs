//! The terrain commands.

mod arguments;

use std::path::{Path, PathBuf};

use groundsense::terrain::{self, Answer, AnswerRows, Model};
use groundsense::{Data, Kind, Result, report};
use serde_json::json;

use crate::destination::Stream;
use crate::job::Job;
use crate::options::{Outputs, ReadingArguments, kinds};
pub use arguments::Terrain;

impl Job<'_> {
    fn open(
        &self,
        paths: &[PathBuf],
        reading: ReadingArguments,
        model: Option<&Path>,
        outputs: &[Option<&Path>],
    ) -> Result<Data> {
        self.check(Data::open_with(paths, reading.reading(), self.observer)?, &[model], outputs)
    }

    fn classify(&self, model: &Model, data: &Data, outputs: &Outputs) -> Result<()> {
        let (output, observer) = (outputs.output.as_deref(), self.observer);
        let map = if output.and_then(Path::extension).is_some_and(|own| own.eq_ignore_ascii_case("geojson")) {
            let map = terrain::classify_along_track(model, data, &mut |_: &str, _: &Answer<'_>| {}, observer)?;
            self.put(output, || Ok(map.to_geojson().into_bytes()))?;
            Some(map)
        } else {
            let stream = Stream { is_live: data.is_live(), has_other_outputs: outputs.report.is_some() };
            self.write_rows(output, stream, |rows| {
                match (&mut AnswerRows::to(model, rows), outputs.report.is_some() || self.wants_all) {
                    (rows, true) => terrain::classify_along_track(model, data, rows, observer).map(Some),
                    (rows, false) => terrain::classify(model, data, rows, observer).map(|()| None),
                }
            })?
        };
        map.map_or(Ok(()), |map| self.report(outputs.report.as_deref(), || report::track_page(&map)))
    }

    pub fn terrain(&self, command: Terrain) -> Result<()> {
        match command {
            Terrain::Segment { data, output, report, grouping, reading } => {
                let outputs = Outputs { output: output.clone(), report };
                let data = self.open(&data, reading, None, &outputs.paths()?[1..])?;
                output.iter().try_for_each(|output| terrain::check_manifest(output, &data))?;
                let found = terrain::segment(&data, &grouping.options(), self.observer)?;
                output.iter().try_for_each(|output| found.save_manifest(output))?;
                let tables = report::segmentation_tables(&found);
                self.conclude(&Outputs { output: None, ..outputs }, &found, &tables, || {
                    report::segmentation_page(&found)
                })
            }
            Terrain::Train { data, output, classifier, recipe, reading } => {
                let data = self.open(&data, reading, None, &[output.as_deref()])?;
                let model = terrain::train(&data, &recipe.options(Some(&classifier)), self.observer)?;
                let figures = json!({
                    "classes": model.classes(),
                    "channels": model.channels(),
                    "held_out": model.summary(),
                    "budget": model.fitting(),
                    "suspects": model.suspects(),
                });
                self.deliver(model.bytes(), output.as_deref(), &figures, &report::model_tables(&model))
            }
            Terrain::Classify { model, data, output, report, reading } => {
                let (path, model, outputs) = (&*model, Model::load(&model)?, Outputs { output, report });
                self.classify(&model, &self.open(&data, reading, Some(path), &outputs.paths()?)?, &outputs)
            }
            Terrain::Evaluate { data, model, outputs, classifier, recipe, reading } => {
                let data = self.open(&data, reading, model.as_deref(), &outputs.paths()?)?;
                let evaluation = match model {
                    Some(path) => terrain::evaluate_model(&Model::load(path)?, &data, self.observer)?,
                    None => terrain::evaluate(&data, &recipe.options(Some(&classifier)), self.observer)?,
                };
                self.conclude(&outputs, &evaluation, &report::evaluation_tables(&evaluation), || {
                    report::evaluation_page(&evaluation)
                })
            }
            Terrain::Compare { data, classifiers, outputs, recipe, reading } => {
                let data = self.open(&data, reading, None, &outputs.paths()?)?;
                let kinds = if classifiers.is_empty() { Kind::ALL.to_vec() } else { kinds(&classifiers) };
                let comparison = terrain::compare(&data, &kinds, &recipe.options(None), self.observer)?;
                self.conclude(&outputs, &comparison, &report::comparison_tables(&comparison), || {
                    report::comparison_page(&comparison)
                })
            }
        }
    }
}
