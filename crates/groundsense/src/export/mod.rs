//! Writes all that a firmware project needs to run a terrain or vehicle model.

mod golden;

use std::fmt::{Display, Write};
use std::fs;
use std::path::{Path, PathBuf};

use groundsense_core::model::Job;
use groundsense_core::stream::Footprint;
use groundsense_data::{Error, Result};
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::{OutputFile, model_file, terrain, vehicle};
use golden::Golden;

const HEADER: &str = include_str!("../../include/groundsense.h");
/// Each file's name after the job's, and its template.
const FILES: [(&str, &str); 5] = [
    ("model.h", include_str!("model.h.in")),
    ("model.c", include_str!("model.c.in")),
    ("self_test.c", include_str!("self_test.c.in")),
    ("model.rs", include_str!("model.rs.in")),
    ("model.md", include_str!("model.md.in")),
];
/// By these words in its first line, a file is known as an earlier export's.
const MARKS: [&str; 2] = ["Written by `groundsense export`", "groundsense for C and C++"];

/// The bytes that a model takes on a Cortex-M4F.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Needs {
    /// Flash for the model file.
    pub model: usize,
    /// Flash for the library's code, at most.
    pub code: usize,
    /// RAM that the caller owns.
    pub memory: usize,
    /// RAM for the library's stack, at most.
    pub stack: usize,
    /// Whether the library must be built with its feature `neighbours`.
    pub needs_neighbours: bool,
}

impl Needs {
    fn of(bytes: &[u8], Footprint { code, stack, memory, needs_neighbours }: Footprint) -> Self {
        Self { model: bytes.len(), code, memory, stack, needs_neighbours }
    }

    #[allow(missing_docs)]
    pub fn of_terrain(model: &terrain::Model) -> Self {
        Self::of(model.bytes(), Footprint::terrain(&model.chain()))
    }

    #[allow(missing_docs)]
    pub fn of_vehicle(model: &vehicle::Model) -> Self {
        Self::of(model.bytes(), Footprint::vehicle(Some(&model.chain())))
    }

    /// All its flash.
    pub fn flash(self) -> usize {
        self.model + self.code
    }

    /// All its RAM.
    pub fn ram(self) -> usize {
        self.memory + self.stack
    }
}

/// The outcome of [`export`].
#[derive(Clone, Debug, Serialize)]
pub struct Export {
    /// `terrain` or `vehicle`.
    pub job: &'static str,
    #[allow(missing_docs)]
    pub needs: Needs,
    /// What was written.
    pub files: Vec<PathBuf>,
}

/// Comma-separated, in indented lines.
fn listed<T: std::fmt::Debug>(values: &[T], suffix: &str, on_a_line: usize) -> String {
    let mut text = String::new();
    for line in values.chunks(on_a_line) {
        text += "\n   ";
        line.iter().for_each(|value| write!(text, " {value:?}{suffix},").expect("a string takes any text"));
    }
    text + "\n"
}

/// Users' names as Rust's literals. These cannot end a comment or a block of code either, since they stay on a line.
fn quoted<'a, T: Display>(names: &[&'a str], escape: fn(&'a str) -> T) -> String {
    names.iter().map(|name| format!("\"{}\"", escape(name))).collect::<Vec<_>>().join(", ")
}

fn texts(job: &str, bytes: &[u8], needs: Needs, names: [&[&str]; 2], golden: &Golden) -> Vec<(String, String)> {
    let input =
        |suffix| if job == "terrain" { listed(&golden.frames, suffix, 6) } else { listed(&golden.clip, "", 16) };
    let context = context! {
        job, JOB => job.to_uppercase(), mark => MARKS[0], needs => Serde(needs), bytes => listed(bytes, "", 24),
        classes => quoted(names[0], str::escape_debug), channels => quoted(names[1], str::escape_debug),
        ascii_classes => quoted(names[0], str::escape_default), class_count => names[0].len(),
        rate => golden.rate, c_input => input("f"), rust_input => input(""),
        c_output => listed(&golden.probabilities, "f", names[0].len()),
        rust_output => listed(&golden.probabilities, "", names[0].len()),
    };
    let render = |template| Environment::new().render_str(template, &context).expect("the templates are tested") + "\n";
    let own = FILES.into_iter().map(|(name, template)| (format!("{job}_{name}"), render(template)));
    own.chain([("groundsense.h".into(), HEADER.into())]).collect()
}

/// Writes the `model` file's sources into `folder`, which is made if need be. Only an earlier export's files are
/// replaced, so a terrain model and a vehicle model can share a folder of a firmware project.
pub fn export(model: &Path, folder: &Path) -> Result<Export> {
    let (job, needs, texts) = match model_file::job_of(model) {
        Some(Job::Cost) => {
            return Err(Error::in_file(model.display(), "a cost model reads maps, and is not for microcontrollers"));
        }
        Some(Job::Vehicle) => {
            let own = vehicle::Model::load(model)?;
            let (needs, golden) = (Needs::of_vehicle(&own), Golden::of_vehicle(&own));
            ("vehicle", needs, texts("vehicle", own.bytes(), needs, [&own.classes(), &own.columns()], &golden))
        }
        _ => {
            let own = terrain::Model::load(model)?;
            let (needs, golden) = (Needs::of_terrain(&own), Golden::of_terrain(&own)?);
            ("terrain", needs, texts("terrain", own.bytes(), needs, [&own.classes(), &own.channels()], &golden))
        }
    };
    fs::create_dir_all(folder).map_err(|error| Error::in_file(folder.display(), error))?;
    let is_ours = |text: String| text.lines().next().is_some_and(|line| MARKS.iter().any(|mark| line.contains(mark)));
    let (mut files, mut written) = (Vec::new(), Vec::new());
    for (name, text) in texts {
        let path = folder.join(name);
        if path.exists() && !fs::read_to_string(&path).is_ok_and(is_ours) {
            return Err(Error::in_file(path.display(), "is not from an earlier export, and will not be overwritten"));
        }
        let mut file = OutputFile::create(&path)?;
        std::io::Write::write_all(&mut file, text.as_bytes()).map_err(|error| Error::in_file(path.display(), error))?;
        written.push(file);
        files.push(path);
    }
    // None appears before all are written, since the self-test of one model fails on another.
    written.into_iter().try_for_each(OutputFile::finish)?;
    Ok(Export { job, needs, files })
}
