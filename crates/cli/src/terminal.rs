//! Notices, progress and tables on a terminal.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use comfy_table::CellAlignment;
use groundsense::report::Table;
use groundsense::{Notice, Observer};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::signals;

/// Users' text must not steer the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// Writes a line to standard error. If that is closed, there is nobody left to tell.
pub fn say(line: impl ToString) {
    let _ = writeln!(std::io::stderr(), "{}", printable(&line.to_string()));
}

/// Shows notices on standard error, and progress too where that is a terminal.
pub struct Terminal {
    bar: ProgressBar,
    saw_damage: AtomicBool,
}

impl Terminal {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{spinner} {msg} {bar:30} {elapsed}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self { bar, saw_damage: AtomicBool::new(false) }
    }

    /// Takes the progress bar away, for good.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
        self.bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
    }

    pub fn saw_damage(&self) -> bool {
        self.saw_damage.load(Ordering::Relaxed)
    }
}

impl Observer for Terminal {
    fn notice(&self, notice: Notice) {
        self.saw_damage.fetch_or(matches!(notice, Notice::Damage(_)), Ordering::Relaxed);
        if self.bar.length().is_some() { self.bar.suspend(|| say(notice)) } else { say(notice) }
    }

    fn should_stop(&self) -> bool {
        signals::should_stop()
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        if self.bar.is_hidden() {
            return;
        }
        if self.bar.length().is_none() {
            self.bar.enable_steady_tick(Duration::from_millis(120));
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        self.bar.set_message(task.to_owned());
    }
}

/// `tables`, aligned, with their titles and notes.
pub fn aligned(tables: &[Table]) -> String {
    let show = |table: &Table| {
        let mut grid = comfy_table::Table::new();
        grid.load_style(comfy_table::presets::NOTHING).set_header(&table.header).add_rows(&table.rows);
        grid.column_iter_mut()
            .skip(table.text_columns)
            .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        format!("{}\n{}\n{}", table.title, grid.trim_fmt(), table.note).trim_end().to_owned() + "\n"
    };
    printable(&tables.iter().map(show).collect::<Vec<_>>().join("\n"))
}
