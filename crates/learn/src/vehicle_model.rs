//! Writes the file that `groundsense_core::model::VehicleModel` reads.

use groundsense_core::model::{Job, header};
use groundsense_core::sound::Recipe;

use crate::novelty::FittedNovelty;
use crate::scaling::Scaling;
use crate::{Ensemble, Words};

/// The parts of a `VehicleModel`, which says what each means.
#[allow(missing_docs)]
pub struct VehicleParts<'a> {
    pub recipe: Recipe,
    pub classes: &'a [String],
    pub columns: &'a [String],
    pub scaling: &'a Scaling,
    pub ensemble: &'a Ensemble,
    pub class_weights: &'a [f32],
    pub novelty: &'a FittedNovelty,
    pub fingerprints: &'a [u32],
    pub summary: &'a str,
}

impl VehicleParts<'_> {
    /// The whole file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = Words::default();
        body.flag(self.recipe == Recipe::Paper);
        if let Recipe::Spectral { window, bins } = self.recipe {
            body.count(window).count(bins);
        }
        body.text(&self.classes.join("\0"))
            .text(&self.columns.iter().flat_map(|name| [name, "\0"]).collect::<String>());
        self.ensemble.write(body.array(&self.scaling.centres).array(&self.scaling.gains));
        self.novelty.write(self.scaling.centres.len(), body.array(self.class_weights));
        body.array(self.fingerprints).text(self.summary);
        [&header(Job::Vehicle, body.bytes()), body.bytes()].concat()
    }
}
