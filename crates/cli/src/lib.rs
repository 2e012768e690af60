//! The `groundsense` command: it parses arguments, calls the library, and prints.

mod caller;
mod command;
mod cost;
mod destination;
mod examples;
mod inspect;
mod job;
mod map;
mod options;
mod plan;
mod ros;
mod signals;
mod terminal;
mod terrain;
mod vehicle;

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches};
use groundsense::{Error, Result, report};
use groundsense_ros2::RosArguments;

pub use caller::{Outcome, call};
use command::{Arguments, Command};
use job::{Front, Job};
use terminal::Terminal;
pub use terminal::aligned;

const FAILED: u8 = 1;
const WRONG_USAGE: u8 = 2;
const DAMAGED_INPUT: u8 = 3;

impl Job<'_> {
    fn run(&self, command: Command, ros: &RosArguments) -> Result<()> {
        match command {
            Command::Inspect(asked) => self.inspect(&asked),
            Command::Terrain(command) => self.terrain(*command),
            Command::Vehicle(command) => self.vehicle(*command),
            Command::Cost(command) => self.cost(*command),
            Command::Plan(asked) => self.plan(&asked),
            Command::Map(command) => self.map(*command),
            Command::Export { model, folder } => {
                let export = groundsense::export::export(&model, &folder)?;
                self.show(None, &export, &report::export_tables(&export))
            }
            Command::Ros(command) => self.ros(*command, ros),
            Command::Demo { output } => self.demo(&output),
            Command::Completions { shell } => self.put(None, || {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "groundsense", &mut script);
                Ok(script)
            }),
        }
    }

    fn demo(&self, folder: &Path) -> Result<()> {
        let demo = groundsense::demo(folder, self.observer)?;
        let tables = [
            report::model_tables(&demo.model),
            report::evaluation_tables(&demo.evaluation),
            report::vehicle::count_tables(&demo.count),
            report::cost::evaluation_tables(&demo.cost),
        ];
        self.show(None, &demo.evaluation, &tables.concat())?;
        self.report(None, || report::evaluation_page(&demo.evaluation))?;
        if self.is_on_terminal() {
            let pages = [demo.report, demo.count_report, demo.cost_report].map(|page| page.display().to_string());
            terminal::say(format!("\nAll of this is simulated. For the plots, open\n  {}", pages.join("\n  ")));
        }
        Ok(())
    }
}

/// Runs a command line, whose first word is the program's name, and gives its exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let (mut words, terminal) = (words.into_iter().collect(), Terminal::new());
    let ros = match ros::take_ros_arguments(&mut words, &terminal) {
        Ok(ros) => ros,
        Err(error) => {
            terminal::say(format!("error: {error}"));
            return WRONG_USAGE;
        }
    };
    let matches = examples::add_to(Arguments::command()).get_matches_from(words);
    let Arguments { command, threads, json } = Arguments::from_arg_matches(&matches).unwrap_or_else(|own| own.exit());
    // With the job on one of the pool's own threads, `--threads 1` means one thread.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build();
    let job = Job { observer: &terminal, front: Front::Terminal(&terminal), json, wants_all: false };
    let outcome = pool.map_err(Error::new).and_then(|pool| pool.install(|| job.run(command, &ros)));
    terminal.clear();
    match outcome {
        Ok(()) if terminal.saw_damage() => DAMAGED_INPUT,
        Ok(()) => 0,
        Err(error) => {
            terminal::say(format!("error: {error}"));
            FAILED
        }
    }
}
