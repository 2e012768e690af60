//! The terrain commands.

use std::path::{Path, PathBuf};

use groundsense::terrain::{self, AnswerRows, Model};
use groundsense::{Data, Kind, Result, report};
use serde_json::json;

use crate::arguments::{Terrain, kinds};
use crate::job::Job;
use crate::reading_arguments::ReadingArguments;

impl Job<'_> {
    fn open(
        &self,
        paths: &[PathBuf],
        reading: ReadingArguments,
        model: Option<&Path>,
        outputs: &[Option<&Path>],
    ) -> Result<Data> {
        self.check(Data::open_with(paths, reading.reading(), self.terminal)?, &[model], outputs)
    }

    pub fn terrain(&self, command: Terrain) -> Result<()> {
        match command {
            Terrain::Train { data, output, classifier, recipe, reading } => {
                let data = self.open(&data, reading, None, &[Some(&output)])?;
                let model = terrain::train(&data, &recipe.options(classifier.kind()), self.terminal)?;
                model.save(&output)?;
                let figures =
                    json!({ "classes": model.classes(), "channels": model.channels(), "held_out": model.summary() });
                self.show(None, &figures, &report::model_tables(&model))
            }
            Terrain::Classify { model, data, output, reading } => {
                let (path, model) = (&*model, Model::load(&model)?);
                let data = self.open(&data, reading, Some(path), &[output.as_deref()])?;
                self.write_rows(output.as_deref(), data.is_live(), |rows| {
                    terrain::classify(&model, &data, &mut AnswerRows::to(&model, rows), self.terminal)
                })
            }
            Terrain::Evaluate { data, model, outputs, classifier, recipe, reading } => {
                let data = self.open(&data, reading, model.as_deref(), &outputs.paths()?)?;
                let evaluation = match model {
                    Some(path) => terrain::evaluate_model(&Model::load(path)?, &data, self.terminal)?,
                    None => terrain::evaluate(&data, &recipe.options(classifier.kind()), self.terminal)?,
                };
                self.conclude(&outputs, &evaluation, &report::evaluation_tables(&evaluation), || {
                    report::evaluation_page(&evaluation)
                })
            }
            Terrain::Compare { data, classifiers, outputs, recipe, reading } => {
                let data = self.open(&data, reading, None, &outputs.paths()?)?;
                let kinds = if classifiers.is_empty() { Kind::ALL.to_vec() } else { kinds(&classifiers) };
                let comparison = terrain::compare(&data, &kinds, &recipe.options(None), self.terminal)?;
                self.conclude(&outputs, &comparison, &report::comparison_tables(&comparison), || {
                    report::comparison_page(&comparison)
                })
            }
        }
    }
}
