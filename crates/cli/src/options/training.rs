//! The options with which terrain and vehicles are trained.

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use groundsense::{Budget, Kind};

use super::values::bytes;

pub const DATA: &str = "Recordings, folders with a subfolder for each class, or manifests";

#[derive(Args)]
pub struct Classifier {
    /// auto blends the classifiers that usually win, as far as each helps
    #[arg(long, value_name = "NAME", default_value = "auto")]
    #[arg(value_parser = PossibleValuesParser::new(["auto"].into_iter().chain(Kind::ALL.map(Kind::name))))]
    classifier: String,
    /// Find the most accurate model that fits this much flash with the library's code, such as 128k
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    flash: Option<usize>,
    /// The same for RAM, with the library's stack, such as 16k
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    ram: Option<usize>,
}

impl Classifier {
    pub fn budget(&self) -> Budget {
        Budget { flash: self.flash, ram: self.ram }
    }

    pub fn kind(&self) -> Option<Kind> {
        Kind::named(&self.classifier)
    }
}

/// The kinds that `names` has, in the usual order.
pub fn kinds(names: &[String]) -> Vec<Kind> {
    Kind::ALL.into_iter().filter(|kind| names.iter().any(|name| name == kind.name())).collect()
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PresetName {
    /// The recipe of the job's paper, as written
    Paper,
}
