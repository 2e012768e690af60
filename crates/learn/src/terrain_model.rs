//! Writes the file that `groundsense_core::model::TerrainModel` reads.

use groundsense_core::features::{Features, Norms, Recipe};
use groundsense_core::model::{Job, header};
use groundsense_core::track::Watch;

use crate::filter::FittedFilter;
use crate::novelty::FittedNovelty;
use crate::scaling::Scaling;
use crate::{Ensemble, Words};

/// The parts of a `Head`.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct HeadParts<'a> {
    pub recipe: Recipe<'a>,
    pub scaling: &'a Scaling,
    pub ensemble: &'a Ensemble,
}

impl HeadParts<'_> {
    fn kept_of(&self, row: &[f32]) -> Vec<f32> {
        crate::selection::narrowed(self.ensemble.kept(), row.len(), row.into())
    }

    fn write(&self, words: &mut Words) {
        if !self.ensemble.kept().is_empty() {
            words.count(0).array(self.ensemble.kept());
        }
        words.count(self.recipe.samples).flag(self.recipe.features != Features::Amplitudes);
        if let Features::Bands { energy_edges, coherence_edges, up, held_floors } = self.recipe.features {
            words.array(energy_edges).array(coherence_edges).array(up).array(held_floors);
        }
        self.ensemble
            .write(words.array(&self.kept_of(&self.scaling.centres)).array(&self.kept_of(&self.scaling.gains)));
    }
}

/// The parts of a `TerrainModel`, which says what each means.
#[allow(missing_docs)]
pub struct TerrainParts<'a> {
    pub rate: f32,
    pub hop: usize,
    pub channels: &'a [String],
    pub classes: &'a [String],
    pub norms: Norms,
    pub main: HeadParts<'a>,
    /// With its `main_power` and `look_power`.
    pub quick: Option<(HeadParts<'a>, [f32; 2])>,
    pub novelty: &'a FittedNovelty,
    pub watch: Watch,
    pub filter: &'a FittedFilter,
    pub fingerprints: &'a [u32],
    pub summary: &'a str,
}

impl TerrainParts<'_> {
    /// The whole file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut body, layout) = (Words::default(), self.main.recipe.layout);
        body.float(self.rate).count(self.hop);
        body.count(layout.accel).count(layout.gyro).count(layout.other).count(layout.held).count(layout.pairs);
        body.text(&self.channels.join("\0")).text(&self.classes.join("\0"));
        body.float(self.norms.still_linear).float(self.norms.still_angular).flag(self.norms.gyro_ratios.is_some());
        if let Some([low, high]) = self.norms.gyro_ratios {
            body.float(low).float(high);
        }
        self.main.write(body.flag(self.norms.senses_gravity));
        body.flag(self.quick.is_some());
        if let Some((quick, [main_power, look_power])) = self.quick {
            quick.write(&mut body);
            body.float(main_power).float(look_power);
        }
        self.novelty.write(self.main.kept_of(&self.main.scaling.centres).len(), &mut body);
        self.filter.write(body.array(&[self.watch]));
        body.array(self.fingerprints).text(self.summary);
        [&header(Job::Terrain, body.bytes()), body.bytes()].concat()
    }
}
