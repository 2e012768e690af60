//! A bag, or one of its topics, as a recording.

mod choice;
mod decoder;
mod joints;
mod labels;
mod live;
mod rows;
mod stream;

use std::path::Path;

use groundsense_data::{Channel, Error, Notice, Reading, Result};

use super::{Bag, join, split};
use crate::recording::{RecordingReader, Row, Samples};
pub use decoder::Decoded;
use labels::Labels;
pub use live::LiveTopic;
use rows::Rows;
pub use rows::TopicRows;
use stream::Stream;

struct TopicSamples {
    name: String,
    bag: Bag,
    reading: Reading,
    stream: Stream,
    /// The recording that this one accompanies.
    reference: Option<Stream>,
    /// Channels with their places in a frame.
    selected: Vec<(usize, usize)>,
    allows_missing: bool,
    /// Two topics of labels are an error only once rows are read.
    labels: Result<Option<Labels>>,
    rows: Option<Rows>,
    notices: Vec<Notice>,
}

impl Bag {
    /// A topic as a recording, or else the bag's IMU. Its notices include the bag's own.
    pub fn recording(&self, topic: Option<usize>, reading: &Reading) -> Result<RecordingReader> {
        let stream = topic.map_or_else(|| choice::main(self, reading), |topic| Stream::probe(self, topic, reading))?;
        let samples = TopicSamples::new(self, stream, None, reading);
        Ok(RecordingReader::of(TopicSamples { notices: self.notices().to_vec(), ..samples }))
    }
}

/// Opens the bag or the topic at `path`. `None` if it is neither.
pub(crate) fn open(path: &Path, reading: &Reading) -> Option<Result<RecordingReader>> {
    let (bag, topic) = split(path)?;
    Some(Bag::open(&bag).and_then(|bag| bag.recording(topic.map(|name| bag.topic(&name)).transpose()?, reading)))
}

fn name_of(bag: &Bag, topic: usize) -> String {
    join(Path::new(bag.name()), &bag.topics()[topic].name).display().to_string()
}

fn error_at(name: &str, logged: f64, cause: &str) -> Error {
    Error::in_file(name, format!("the message logged at {logged:.3} s: {cause}"))
}

impl TopicSamples {
    fn new(bag: &Bag, stream: Stream, reference: Option<Stream>, reading: &Reading) -> Self {
        Self {
            name: name_of(bag, stream.topic),
            bag: bag.clone(),
            reading: reading.clone(),
            stream,
            reference,
            selected: Vec::new(),
            allows_missing: false,
            labels: Ok(None),
            rows: None,
            notices: Vec::new(),
        }
    }

    fn companion(&self, stream: Stream) -> RecordingReader {
        RecordingReader::of(Self::new(&self.bag, stream, Some(self.stream.clone()), &self.reading))
    }

    fn read_labels(&mut self, any: bool) -> bool {
        self.labels = Labels::open(&self.bag, &self.reading, any);
        !matches!(self.labels, Ok(None))
    }
}

impl Samples for TopicSamples {
    fn name(&self) -> &str {
        &self.name
    }

    fn error(&self, cause: String) -> Error {
        match self.rows.as_ref().map(|rows| rows.logged).filter(|logged| !logged.is_nan()) {
            Some(logged) => error_at(&self.name, logged, &cause),
            None => Error::in_file(&self.name, cause),
        }
    }

    fn channels(&self) -> &[Channel] {
        &self.stream.channels
    }

    fn select(&mut self, channel: usize, place: usize) {
        self.selected.push((channel, place));
    }

    fn select_label(&mut self) -> bool {
        self.read_labels(false)
    }

    fn select_any_label(&mut self) -> bool {
        self.read_labels(true)
    }

    fn allow_missing(&mut self) {
        self.allows_missing = true;
    }

    fn exact(&self) -> [f64; 2] {
        self.rows.as_ref().map_or([f64::NAN; 2], |rows| rows.timed.decoder.exact.0)
    }

    fn label(&self) -> &[u8] {
        if let Ok(Some(labels)) = &self.labels { &labels.current } else { &[] }
    }

    fn next_row(&mut self, frame: &mut [f32]) -> Result<Row> {
        let rows = match &mut self.rows {
            Some(rows) => rows,
            none => none.insert(Rows::start(&self.bag, &self.stream, &self.selected, self.reference.as_ref())?),
        };
        let row = rows.next(frame, self.allows_missing);
        if let Some(labels) = self.labels.as_mut().map_err(|error| error.clone())? {
            labels.advance(rows.logged);
        }
        Ok(row.unwrap_or_else(|cause| Row::Damaged(self.error(cause))))
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        let mut notices = std::mem::take(&mut self.notices);
        notices.extend(self.rows.iter_mut().flat_map(Rows::take_notices));
        let of_labels = self.labels.iter_mut().flatten().flat_map(|labels| labels.reader.take_notices());
        notices.extend(of_labels.filter(|notice| !notices.contains(notice)).collect::<Vec<_>>());
        notices
    }

    fn siblings(&self, names: &[&str]) -> Result<Vec<RecordingReader>> {
        let streams = choice::companions(&self.bag, &self.reading, self.stream.topic, names)?;
        Ok(streams.into_iter().map(|stream| self.companion(stream)).collect())
    }

    fn sibling_at(&self, path: &Path) -> Option<Result<RecordingReader>> {
        let (_, topic) = split(path).filter(|(bag, _)| bag == Path::new(self.bag.name()))?;
        let stream = self.bag.topic(&topic?).and_then(|topic| Stream::probe(&self.bag, topic, &self.reading));
        Some(stream.map(|stream| self.companion(stream)))
    }
}
