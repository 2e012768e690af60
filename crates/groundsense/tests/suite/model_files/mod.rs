//! Model files: those of each release, damaged ones, and their export.

mod damage;
mod exercise;
mod export;
mod released;

use std::path::{Path, PathBuf};

pub use exercise::assert_probabilities;

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

/// The released models whose names begin with `job`, of every format version.
pub fn released_models(job: &str) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| {
        path.extension().is_some_and(|own| own == "model")
            && path.file_name().unwrap().to_str().unwrap().starts_with(job)
    };
    let files = walkdir::WalkDir::new(released("")).sort_by_file_name().into_iter().map(|own| own.unwrap().into_path());
    let models: Vec<PathBuf> = files.filter(is_wanted).collect();
    assert!(!models.is_empty(), "there is no {job} model");
    models
}
