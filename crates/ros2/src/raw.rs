//! Readers and writers that leave a message's bytes as they are.

use std::convert::Infallible;
use std::task::Waker;
use std::time::Duration;

use groundsense_formats::bag::{Cursor, Encoding};
use ros2_client::dds::rustdds::bytes::Bytes;
use ros2_client::dds::rustdds::no_key::{DataWriter, Decode, DeserializerAdapter, SerializerAdapter, SimpleDataReader};
use ros2_client::dds::rustdds::{RepresentationIdentifier as Representation, Timestamp};

use crate::Draft;

const MOST_AT_ONCE: usize = 4096;
const LONGEST_FLUSH: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct Verbatim;

impl DeserializerAdapter<Vec<u8>> for Verbatim {
    type Error = Infallible;
    type Decoded = Vec<u8>;

    fn supported_encodings() -> &'static [Representation] {
        &[Representation::CDR_LE, Representation::CDR_BE]
    }

    fn transform_decoded(bytes: Vec<u8>) -> Vec<u8> {
        bytes
    }
}

impl Decode<'_, Vec<u8>> for Verbatim {
    type Error = Infallible;

    fn decode_bytes(self, fields: &[u8], encoding: Representation) -> Result<Vec<u8>, Infallible> {
        Ok([&encoding.to_bytes()[..], &[0, 0], fields].concat())
    }
}

impl SerializerAdapter<Bytes> for Verbatim {
    type Error = Infallible;

    fn output_encoding() -> Representation {
        Representation::CDR_LE
    }

    fn to_bytes(fields: &Bytes) -> Result<Bytes, Infallible> {
        Ok(fields.clone())
    }
}

/// A message that arrived.
pub struct Received {
    /// As a ROS 2 bag holds it.
    pub bytes: Vec<u8>,
    /// Tells its publisher from others, and from itself after a restart.
    pub publisher: [u8; 16],
    /// Counts up with each message of that publisher.
    pub number: i64,
    /// In nanoseconds on the computer's clock.
    pub arrived: u64,
}

impl Received {
    /// At its first field.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.bytes, Encoding::Cdr)
    }
}

/// The messages of one topic.
pub struct Subscription {
    /// Its full name, after remapping.
    pub topic: String,
    /// Its type: `sensor_msgs/Imu`.
    pub kind: String,
    pub(crate) reader: SimpleDataReader<Vec<u8>, Verbatim>,
    pub(crate) waker: Waker,
}

impl Subscription {
    /// The oldest message that waits. Once none does, the next to arrive ends [`crate::Node::wait`].
    pub fn take(&self) -> Option<Received> {
        let mut taken = self.reader.try_take_one_with(Verbatim);
        if matches!(taken, Ok(None)) {
            self.reader.drain_read_notifications();
            self.reader.set_waker(Some(self.waker.clone()));
            taken = self.reader.try_take_one_with(Verbatim);
        }
        // Only a topic with keys has errors, and ROS has none.
        taken.ok().flatten().map(|own| Received {
            publisher: own.writer_guid.to_bytes(),
            number: own.sequence_number.into(),
            arrived: own.receive_instant.duration_since(Timestamp::ZERO).to_nanoseconds() as u64,
            bytes: own.sample,
        })
    }

    /// The messages that wait, up to a limit, so that a flood cannot hold up all else.
    pub fn drain(&self) -> impl Iterator<Item = Received> {
        (1..=MOST_AT_ONCE).map_while(|count| {
            if count == MOST_AT_ONCE {
                self.waker.wake_by_ref();
            }
            self.take()
        })
    }
}

/// Sends the messages of one topic.
pub struct Publisher {
    pub(crate) writer: DataWriter<Bytes, Verbatim>,
}

impl Publisher {
    /// Never waits for a subscriber. Tells whether the message was taken.
    pub fn publish(&self, message: Draft) -> bool {
        self.writer.write(message.0.into(), Some(Timestamp::now())).is_ok()
    }

    /// Waits a moment for the subscribers to have all that was published.
    pub fn flush(&self) {
        // Whoever has not answered by then is gone.
        let _ = self.writer.wait_for_acknowledgments(LONGEST_FLUSH);
    }
}
