//! What a clock has repaired.

#[derive(Default)]
pub struct Repairs {
    pub breaks: u64,
    first_break: f64,
    pub filled: u64,
    pub repeated: u64,
    pub unused: u64,
    pub effective_rate: Option<f64>,
}

impl Repairs {
    /// A run has ended at `stamp`.
    pub fn note_break(&mut self, stamp: f64) {
        self.breaks += 1;
        if self.breaks == 1 {
            self.first_break = stamp;
        }
    }

    pub fn in_words(self) -> Vec<String> {
        let Self { breaks, first_break, filled, repeated, unused, effective_rate } = self;
        let notes = [
            effective_rate.map(|rate| format!("the values change at only {rate:.1} Hz, and were read at that rate")),
            (breaks > 0).then(|| {
                format!("gaps or jumps in time: {breaks}, the first after {first_break:.3} s; no window spans one")
            }),
            (breaks > 0 && unused > 0).then(|| format!("rows between gaps that are too few for a window: {unused}")),
            (filled > 0).then(|| format!("lost samples, filled in from their neighbours: {filled}")),
            (repeated > 0).then(|| format!("rows that were written twice, and read once: {repeated}")),
        ];
        notes.into_iter().flatten().collect()
    }
}
