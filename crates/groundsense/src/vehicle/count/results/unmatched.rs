//! Triggers without a sound, and sounds without a trigger.

use std::collections::BTreeMap;

use groundsense_data::Notice;

use crate::vehicle::sounds::timeline::Timeline;
use crate::vehicle::{Event, Status};

const LISTED_TIMES: usize = 10;
const KINDS: [(Status, &str); 2] = [
    (Status::NoSound, "triggers at which no vehicle was heard"),
    (Status::NoTrigger, "vehicles without a trigger, which were not counted"),
];

/// For each recording and kind: the first times, and how many there were.
#[derive(Default)]
pub struct Unmatched(BTreeMap<(usize, usize), (Vec<String>, usize)>);

impl Unmatched {
    pub fn see(&mut self, recording: usize, event: &Event) {
        let Some(kind) = KINDS.iter().position(|own| own.0 == event.status) else { return };
        let (first, count) = self.0.entry((recording, kind)).or_default();
        first.extend((*count < LISTED_TIMES).then(|| format!("{:.1}", event.time)));
        *count += 1;
    }

    pub fn notices(&self, timeline: &Timeline) -> impl Iterator<Item = Notice> {
        self.0.iter().map(|(&(recording, kind), (first, count))| {
            let more = if *count > first.len() { " and later" } else { "" };
            let cause = format!("{}: {count}, at {} s{more}", KINDS[kind].1, first.join(", "));
            Notice::Note(timeline.recordings[recording].error(cause))
        })
    }
}
