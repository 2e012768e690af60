//! The cost commands.

mod arguments;

use std::path::{Path, PathBuf};

use groundsense::cost::{self, MapOptions, Model};
use groundsense::report::cost as report;
use groundsense::{Data, Error, OutputFile, Result, plan};
use serde_json::json;

use crate::destination::Stream;
use crate::job::Job;
pub use arguments::Cost;
use arguments::{CostMap, Ground};

impl Job<'_> {
    fn open_trails(
        &self,
        paths: &[PathBuf],
        ground: &Ground,
        models: &[&Path],
        outputs: &[Option<&Path>],
    ) -> Result<Data> {
        let others = [ground.map.as_deref(), ground.reading.colour.as_deref()]
            .into_iter()
            .chain(models.iter().copied().map(Some));
        self.check(Data::open_with(paths, ground.reading.files(), self.observer)?, &others.collect::<Vec<_>>(), outputs)
    }

    fn cost_map(&self, asked: &CostMap) -> Result<()> {
        let inputs: Vec<&Path> =
            asked.trail.iter().chain([&asked.model]).chain(&asked.reading.colour).map(PathBuf::as_path).collect();
        let mut files = asked.output.as_deref().map(cost::cost_files).transpose()?.unwrap_or_default();
        for file in asked.uncertainty.as_deref().map(cost::cost_files).transpose()?.into_iter().flatten() {
            if files.contains(&file) {
                return Err(Error::in_file(file.display(), "cannot be part of both the costs and their uncertainty"));
            }
            files.push(file);
        }
        files.iter().try_for_each(|file| plan::check_output(file, &asked.map, &inputs))?;
        files.iter().try_for_each(|file| OutputFile::check(file))?;
        let (model, stood_on) =
            (Model::load(&asked.model)?, cost::read_stood_on(&asked.trail, &asked.reading.files(), self.observer)?);
        let options = MapOptions {
            yaw: asked.yaw,
            limits: asked.limits.options(),
            stood_on,
            with_uncertainty: asked.uncertainty.is_some() || self.wants_all,
        };
        let map = cost::map(
            &model,
            &mut plan::read_map(&asked.map, &asked.reading.options(), self.observer)?,
            &options,
            self.observer,
        )?;
        let maps =
            [asked.output.as_deref().zip(Some(&map.costs)), asked.uncertainty.as_deref().zip(map.uncertainty.as_ref())];
        cost::write_cost_maps(&maps.into_iter().flatten().collect::<Vec<_>>())?;
        let figures = json!({ "rows": map.costs.place.rows, "cols": map.costs.place.cols, "max_step": map.limits.step, "max_slope": map.limits.slope });
        self.show(None, &figures, &report::map_tables(&map))?;
        self.keep(|outcome| outcome.grids = [map.costs].into_iter().chain(map.uncertainty).collect());
        Ok(())
    }

    pub fn cost(&self, command: Cost) -> Result<()> {
        match command {
            Cost::Train { data, output, lesson, ground } => {
                // A robot's own last model may be its teacher and its output at once.
                let (data, teachers) =
                    (self.open_trails(&data, &ground, &[], &[output.as_deref()])?, lesson.teachers()?);
                let options = lesson.options(&teachers, None, &ground)?;
                let strangers = lesson
                    .teacher
                    .iter()
                    .zip(&teachers)
                    .filter(|own| (own.1.kind(), own.1.footprint()) != (&options.kind, options.footprint));
                let strangers: Vec<_> = strangers.map(|own| own.0.as_path()).collect();
                output.iter().try_for_each(|output| data.check_output(output, &strangers))?;
                let model = cost::train(&data, &options, self.observer)?;
                let figures = json!({ "held_out": model.summary(), "max_step": model.limits().step, "max_slope": model.limits().slope });
                self.deliver(model.bytes(), output.as_deref(), &figures, &report::model_tables(&model))
            }
            Cost::Evaluate { data, model, outputs, lesson, ground } => {
                let models: Vec<&Path> = lesson.teacher.iter().chain(&model).map(PathBuf::as_path).collect();
                let (data, teachers) =
                    (self.open_trails(&data, &ground, &models, &outputs.paths()?)?, lesson.teachers()?);
                let evaluation = match model.as_ref().map(Model::load).transpose()? {
                    Some(model) if teachers.is_empty() => {
                        cost::evaluate_model(&model, &data, &ground.maps(), self.observer)?
                    }
                    like => cost::evaluate(&data, &lesson.options(&teachers, like.as_ref(), &ground)?, self.observer)?,
                };
                self.conclude(&outputs, &evaluation, &report::evaluation_tables(&evaluation), || {
                    report::evaluation_page(&evaluation)
                })
            }
            Cost::Predict { model, map, poses, output, reading } => {
                let inputs: Vec<&Path> =
                    [&model, &poses].into_iter().chain(&reading.colour).map(PathBuf::as_path).collect();
                output.as_deref().map_or(Ok(()), |output| plan::check_output(output, &map, &inputs))?;
                self.check(Data::default(), &[], &[output.as_deref()])?;
                let (model, poses) = (Model::load(&model)?, cost::read_poses(&poses, &reading.files())?);
                let predictions = cost::predict(
                    &model,
                    &plan::read_map(&map, &reading.options(), self.observer)?,
                    &poses,
                    self.observer,
                )?;
                self.write_rows(output.as_deref(), Stream::default(), |rows| {
                    cost::write_predictions(&poses, &predictions, rows)
                })
            }
            Cost::Map(asked) => self.cost_map(&asked),
        }
    }
}
