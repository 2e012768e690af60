use std::ops::Range;

use groundsense_core::classify::svm::places_of;
use groundsense_core::simd::padded;

use crate::Examples;

/// Rows sorted by class, each class padded to whole vectors.
pub struct Places {
    /// Each class's first place, and then the end.
    pub starts: Vec<u32>,
    /// The row at each place.
    pub sources: Vec<Option<usize>>,
}

impl Places {
    /// `members` gives the rows of each class.
    pub fn new(members: impl Iterator<Item = impl Iterator<Item = usize>>) -> Self {
        let (mut starts, mut sources) = (vec![0], Vec::new());
        for own in members {
            sources.extend(own.map(Some));
            sources.resize(padded(sources.len()), None);
            starts.push(sources.len() as u32);
        }
        Self { starts, sources }
    }

    pub fn of(examples: &Examples) -> Self {
        let of_class = |class| (0..examples.len()).filter(move |&row| examples.labels[row] as usize == class);
        Self::new((0..examples.classes).map(of_class))
    }

    pub fn of_class(&self, class: usize) -> Range<usize> {
        places_of(&self.starts, class)
    }
}
