use super::Classifier;
use crate::Scratch;
use crate::model::{ModelError, Reader};
use crate::simd::{ln_in_place, softmax_rows};

/// The most classifiers in a blend.
pub const MAX_MEMBERS: usize = 4;
/// Added to a probability before its logarithm is taken, so that no answer rules a class out for good.
const PROBABILITY_FLOOR: f32 = 1e-4;

/// The normalised product of its members' posteriors, each raised to a power.
///
/// The powers are fitted on held-out groups. With one member that is temperature scaling.
#[derive(Clone, Copy)]
pub struct Blend<'a> {
    classes: usize,
    members: [Option<(f32, Classifier<'a>)>; MAX_MEMBERS],
}

impl<'a> Blend<'a> {
    /// Checks and reads a blend of `classes` classes over rows of `dims` features.
    pub fn read(reader: &mut Reader<'a>, dims: usize, classes: usize) -> Result<Self, ModelError> {
        let mut members = [None; MAX_MEMBERS];
        for member in &mut members[..reader.count_in(1..=MAX_MEMBERS, "blend")?] {
            *member = Some((reader.float()?, Classifier::read(&mut reader.part()?, dims, classes)?));
        }
        Ok(Self { classes, members })
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// Whether any member needs the feature `neighbours`.
    pub(crate) fn searches_neighbours(&self) -> bool {
        self.members.iter().flatten().any(|(_, member)| member.searches_neighbours())
    }

    /// The scratch that [`Self::posteriors`] needs for this many rows at once.
    pub fn scratch_len(&self, rows: usize) -> usize {
        let most = self.members.iter().flatten().map(|(_, member)| member.scratch_len(rows)).max();
        Scratch::needed(&[rows * self.classes, most.unwrap_or(0)])
    }

    /// Writes a row of probabilities for each row of features.
    pub fn posteriors(&self, rows: &[f32], out: &mut [f32], scratch: &mut [f32]) {
        let mut scratch = Scratch::new(scratch);
        let own = scratch.take(out.len());
        out.fill(0.0);
        for (power, member) in self.members.iter().flatten() {
            member.posteriors(rows, own, scratch.rest());
            Self::to_logs(own);
            out.iter_mut().zip(&*own).for_each(|(sum, log)| *sum += power * log);
        }
        softmax_rows(out, self.classes);
    }

    /// The logarithms of probabilities, as blends and the filter take them.
    pub fn to_logs(probabilities: &mut [f32]) {
        probabilities.iter_mut().for_each(|probability| *probability += PROBABILITY_FLOOR);
        ln_in_place(probabilities);
    }
}
