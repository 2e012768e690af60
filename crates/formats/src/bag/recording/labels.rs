//! A topic of strings as labels. Each holds from when it was logged until the next.

use groundsense_data::{Reading, Result};

use super::stream::locate;
use crate::bag::{Bag, Reader};
use crate::columns::label_column;

const WORDS: [&str; 6] = ["label", "class", "terrain", "surface", "ground", "annotation"];
/// ROS's own topics of strings, and the answers of an earlier model.
const NO_LABELS: [&str; 2] = ["description", "groundsense"];

pub struct Labels {
    pub reader: Reader,
    pub current: Vec<u8>,
    /// The next label and its log time.
    ahead: (f64, Vec<u8>),
}

impl Labels {
    /// From the topic that the user chose, or whose name says labels, or else from `any` topic of strings.
    pub fn open(bag: &Bag, reading: &Reading, any: bool) -> Result<Option<Self>> {
        let mut chosen = reading.topics.clone();
        if let Some((_, header)) = reading.columns.iter().find(|(name, _)| label_column(name).is_some()) {
            chosen = locate(bag, header).0.map_or(chosen, |topic| vec![bag.topics()[topic].name.clone()]);
        }
        let fits = |topic: &usize| {
            let own = &bag.topics()[*topic];
            let says = |words: &[&str]| {
                let name = own.name.to_lowercase();
                name.split(['/', '_']).any(|word| words.contains(&word.trim_end_matches('s')) || words.contains(&word))
            };
            own.kind.ends_with("/String") && (own.is_among(&chosen) || ((any || says(&WORDS)) && !says(&NO_LABELS)))
        };
        let topic = bag.pick_among((0..bag.topics().len()).filter(fits), &chosen, "labels")?;
        Ok(topic.map(|topic| Self { reader: bag.read(&[topic]), current: Vec::new(), ahead: (f64::MIN, Vec::new()) }))
    }

    /// Moves on to the label that held at this log time.
    #[inline]
    pub fn advance(&mut self, logged: f64) {
        while self.ahead.0 <= logged {
            std::mem::swap(&mut self.current, &mut self.ahead.1);
            let Some(message) = self.reader.next_message() else { return self.ahead.0 = f64::INFINITY };
            let text = message.cursor().bytes().unwrap_or_default();
            text.strip_suffix(&[0]).unwrap_or(text).trim_ascii().clone_into(&mut self.ahead.1);
            self.ahead.0 = message.time;
        }
    }
}
