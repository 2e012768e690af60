//! The `groundsense` command: it parses arguments, calls the library, and prints.

mod arguments;
mod destination;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use groundsense::report::{self, Table};
use groundsense::terrain::{self, CsvAnswers, JsonAnswers, Model};
use groundsense::{Data, Error, Kind, OutputFile, Result};
use serde::Serialize;
use serde_json::json;

use arguments::{Arguments, Command, Outputs, Terrain};
use destination::Destination;
use terminal::Terminal;

const DAMAGED_INPUT: u8 = 3;

struct Job<'a> {
    terminal: &'a Terminal,
    json: bool,
}

impl Job<'_> {
    /// Lists the recordings, and checks that each of `outputs` can be written, and is no input.
    fn open(&self, paths: &[PathBuf], model: Option<&Path>, outputs: &[Option<&Path>]) -> Result<Data> {
        let data = Data::open(paths, self.terminal)?;
        for &output in outputs.iter().flatten() {
            data.check_output(output, model.as_slice())?;
            // Opening a pipe twice would end its reader's input.
            if output.is_file() || output.is_dir() || !output.exists() {
                OutputFile::create(output)?;
            }
        }
        Ok(data)
    }

    fn show(&self, path: Option<&Path>, figures: &impl Serialize, tables: &[Table]) -> Result<()> {
        self.terminal.clear();
        let json = || serde_json::to_string_pretty(figures).map(|text| text + "\n").map_err(Error::new);
        let text = if self.json { json()? } else { terminal::aligned(tables) };
        Destination::open(path, false)?.put(text.as_bytes())
    }

    fn conclude(
        &self,
        outputs: &Outputs,
        figures: &impl Serialize,
        tables: &[Table],
        page: impl Fn() -> String,
    ) -> Result<()> {
        if let Some(path) = &outputs.report {
            Destination::open(Some(path), false)?.put(page().as_bytes())?;
        }
        self.show(outputs.output.as_deref(), figures, tables)
    }

    fn classify(&self, model_path: &Path, paths: &[PathBuf], output: Option<&Path>) -> Result<()> {
        let model = Model::load(model_path)?;
        let data = self.open(paths, Some(model_path), &[output])?;
        let mut destination = Destination::open(output, data.is_live())?;
        if output.is_none() {
            self.terminal.clear();
        }
        if self.json {
            terrain::classify(
                &model,
                &data,
                &mut JsonAnswers::new(&model, destination.writer(), !data.is_live()),
                self.terminal,
            )?;
        } else {
            terrain::classify(&model, &data, &mut CsvAnswers::new(&model, destination.writer()), self.terminal)?;
        }
        destination.finish()
    }

    fn terrain(&self, command: Terrain) -> Result<()> {
        match command {
            Terrain::Train { data, output, classifier, recipe } => {
                let data = self.open(&data, None, &[Some(&output)])?;
                let model = terrain::train(&data, &recipe.options(classifier.kind()), self.terminal)?;
                model.save(&output)?;
                let figures =
                    json!({ "classes": model.classes(), "channels": model.channels(), "held_out": model.summary() });
                self.show(None, &figures, &report::model_tables(&model))
            }
            Terrain::Classify { model, data, output } => self.classify(&model, &data, output.as_deref()),
            Terrain::Evaluate { data, model, outputs, classifier, recipe } => {
                let data = self.open(&data, model.as_deref(), &outputs.paths()?)?;
                let evaluation = match model {
                    Some(path) => terrain::evaluate_model(&Model::load(path)?, &data, self.terminal)?,
                    None => terrain::evaluate(&data, &recipe.options(classifier.kind()), self.terminal)?,
                };
                self.conclude(&outputs, &evaluation, &report::evaluation_tables(&evaluation), || {
                    report::evaluation_page(&evaluation)
                })
            }
            Terrain::Compare { data, classifiers, outputs, recipe } => {
                let data = self.open(&data, None, &outputs.paths()?)?;
                let is_wanted =
                    |kind: &Kind| classifiers.is_empty() || classifiers.iter().any(|name| name == kind.name());
                let kinds: Vec<Kind> = Kind::ALL.into_iter().filter(is_wanted).collect();
                let comparison = terrain::compare(&data, &kinds, &recipe.options(None), self.terminal)?;
                self.conclude(&outputs, &comparison, &report::comparison_tables(&comparison), || {
                    report::comparison_page(&comparison)
                })
            }
        }
    }

    fn run(&self, command: Command) -> Result<()> {
        match command {
            Command::Terrain(command) => self.terrain(command),
            Command::Demo { output } => {
                let demo = groundsense::demo(&output, self.terminal)?;
                let tables = [report::model_tables(&demo.model), report::evaluation_tables(&demo.evaluation)].concat();
                self.show(None, &demo.evaluation, &tables)?;
                terminal::say(format!("\nAll of this is simulated. Open {} for the plots.", demo.report.display()));
                Ok(())
            }
        }
    }
}

fn main() -> ExitCode {
    let Arguments { command, threads, json } = Arguments::parse();
    let terminal = Terminal::new();
    // With the job on one of the pool's own threads, `--threads 1` means one thread.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    let outcome =
        pool.map_err(Error::new).and_then(|pool| pool.install(|| Job { terminal: &terminal, json }.run(command)));
    terminal.clear();
    match outcome {
        Ok(()) if terminal.saw_damage() => ExitCode::from(DAMAGED_INPUT),
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::say(format!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}
