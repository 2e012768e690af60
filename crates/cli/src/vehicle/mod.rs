//! The vehicle commands.

mod arguments;

use std::path::{Path, PathBuf};

use groundsense::report::vehicle as report;
use groundsense::vehicle::{self, Classifier, ClipOptions, CountOptions, Model};
use groundsense::{Data, Result};
use serde_json::json;

use crate::destination::Stream;
use crate::job::Job;
use crate::options::{Outputs, kinds};
use crate::terminal;
pub use arguments::{BACKGROUND, Vehicle};
use arguments::{Count, Timing};

impl Job<'_> {
    fn open_sounds(
        &self,
        paths: &[PathBuf],
        timing: &Timing,
        others: &[&Option<PathBuf>],
        outputs: &[Option<&Path>],
    ) -> Result<Data> {
        let others: Vec<_> = others.iter().chain([&&timing.triggers]).map(|path| path.as_deref()).collect();
        let data = Data::open_sounds(paths, self.observer)?;
        self.check(if let Some(topic) = &timing.topic { data.on_topic(topic) } else { data }, &others, outputs)
    }

    pub fn classifier<'m>(&self, model: &'m Model, background: Option<&Path>) -> Result<Classifier<'m>> {
        let plain = Classifier::new(model);
        if let Some(path) = background { plain.with_background(path, self.observer) } else { Ok(plain) }
    }

    fn count(&self, asked: Count) -> Result<()> {
        let model = asked.model.as_ref().map(Model::load).transpose()?;
        let outputs = Outputs { output: asked.output, report: asked.report };
        let others = [&asked.model, &asked.background, &asked.truth];
        let data = self.open_sounds(&asked.audio, &asked.timing, &others, &outputs.paths()?)?;
        let is_live = data.is_live() || asked.microphone.is_some();
        let database = outputs.output.clone().filter(|path| vehicle::is_database(path));
        let file = outputs.output.as_deref().filter(|&path| database.is_none() && path != Path::new("-"));
        let options = CountOptions {
            classifier: model.as_ref().map(|model| self.classifier(model, asked.background.as_deref())).transpose()?,
            raw: asked.raw,
            microphone: asked.microphone,
            clock: asked.timing.clock(),
            triggers: asked.timing.file(),
            interval: asked.interval,
            truth: asked.truth,
            clips: asked.clips.map(|folder| ClipOptions { folder, audit: asked.audit, seed: asked.seed }),
            database,
            for_report: outputs.report.is_some() || self.wants_all,
        };
        let has_other_outputs = outputs.report.is_some() || options.clips.is_some() || options.database.is_some();
        let stream = Stream { is_live, has_other_outputs };
        let count = self.write_rows(file, stream, |rows| vehicle::count(&data, &options, rows, self.observer))?;
        self.report(outputs.report.as_deref(), || report::count_page(&count))?;
        // Standard output holds either the rows or the totals.
        if !self.is_on_terminal() || file.is_some() || (options.database.is_some() && options.interval.is_none()) {
            self.show(None, &count, &report::count_tables(&count))?;
        } else if count.check.is_some() {
            terminal::say(format!("\n{}", terminal::aligned(&report::count_tables(&count)).trim_end()));
        }
        Ok(())
    }

    pub fn vehicle(&self, command: Vehicle) -> Result<()> {
        match command {
            Vehicle::Count(asked) => self.count(*asked),
            Vehicle::Train { data, output, classifier, recipe, timing } => {
                let data = self.open_sounds(&data, &timing, &[], &[output.as_deref()])?;
                let model = vehicle::train(&data, &recipe.options(Some(&classifier), &timing), self.observer)?;
                let figures = json!({ "classes": model.classes(), "columns": model.columns(), "held_out": model.summary(), "budget": model.fitting() });
                self.deliver(model.bytes(), output.as_deref(), &figures, &report::model_tables(&model))
            }
            Vehicle::Classify { model: path, data, output, background, timing } => {
                let model = Model::load(&path)?;
                let data = self.open_sounds(&data, &timing, &[&Some(path), &background], &[output.as_deref()])?;
                let classifier = self.classifier(&model, background.as_deref())?;
                self.write_rows(output.as_deref(), Stream::default(), |rows| {
                    vehicle::classify(&classifier, &data, timing.file().as_ref(), rows, self.observer)
                })
            }
            Vehicle::Evaluate { data, model, background, outputs, classifier, recipe, timing } => {
                let data = self.open_sounds(&data, &timing, &[&model, &background], &outputs.paths()?)?;
                let evaluation = match model.map(Model::load).transpose()? {
                    Some(model) => {
                        let classifier = self.classifier(&model, background.as_deref())?;
                        vehicle::evaluate_model(&classifier, &data, timing.file().as_ref(), self.observer)?
                    }
                    None => vehicle::evaluate(&data, &recipe.options(Some(&classifier), &timing), self.observer)?,
                };
                self.conclude(&outputs, &evaluation, &report::evaluation_tables(&evaluation), || {
                    report::evaluation_page(&evaluation)
                })
            }
            Vehicle::Compare { data, classifiers, outputs, recipe, timing } => {
                let data = self.open_sounds(&data, &timing, &[], &outputs.paths()?)?;
                let comparison =
                    vehicle::compare(&data, &kinds(&classifiers), &recipe.options(None, &timing), self.observer)?;
                self.conclude(&outputs, &comparison, &report::comparison_tables(&comparison), || {
                    report::comparison_page(&comparison)
                })
            }
        }
    }
}
