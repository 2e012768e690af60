//! Counts of vehicles, over a whole job or one interval.

use groundsense_data::label_key;
use serde::Serialize;

use crate::vehicle::{Event, Status};

/// Whether a class is what users call a sound that is no vehicle.
pub fn is_no_vehicle(class: &str) -> bool {
    ["background", "noise", "none", "no vehicle", "not a vehicle", "silence"]
        .contains(&&*label_key(class).replace('_', " "))
}

/// How many vehicles passed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Tally {
    /// The seconds that were recorded.
    pub recorded: f64,
    /// All of them. A sound whose class is `background`, `noise` or `none` is no vehicle.
    pub total: u64,
    /// Those of each class, without the overlaps and the unheard.
    pub by_class: Vec<u64>,
    /// Those that overlapped another.
    pub overlap: u64,
    /// Triggers at which nothing was heard.
    pub no_sound: u64,
    /// Those that went from left to right, and from right to left.
    pub directions: [u64; 2],
}

impl Tally {
    pub(crate) fn new(classes: usize) -> Self {
        Self { by_class: vec![0; classes], ..Self::default() }
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        self.recorded += other.recorded;
        self.total += other.total;
        self.overlap += other.overlap;
        self.no_sound += other.no_sound;
        let counts = self.by_class.iter_mut().chain(&mut self.directions);
        counts.zip(other.by_class.iter().chain(&other.directions)).for_each(|(own, more)| *own += more);
    }

    pub(crate) fn add(&mut self, event: &Event, is_vehicle: bool) {
        self.overlap += u64::from(event.status == Status::Overlap);
        self.no_sound += u64::from(event.status == Status::NoSound);
        event.class().into_iter().for_each(|class| self.by_class[class] += 1);
        if is_vehicle {
            self.total += 1;
            event.direction.into_iter().for_each(|direction| self.directions[direction as usize] += 1);
        }
    }
}
