//! Readers and writers that leave a message's bytes as they are.

use std::convert::Infallible;
use std::task::Waker;

use groundsense_formats::bag::{Cursor, Encoding};
use ros2_client::dds::rustdds::bytes::Bytes;
use ros2_client::dds::rustdds::no_key::{DataWriter, Decode, DeserializerAdapter, SerializerAdapter, SimpleDataReader};
use ros2_client::dds::rustdds::{RepresentationIdentifier as Representation, Timestamp};

use crate::Draft;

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
    /// As a ROS 2 bag holds it. Empty if it was not plain CDR, so that decoding it fails.
    pub bytes: Vec<u8>,
    /// Tells its publisher from others, and from itself after a restart.
    pub publisher: [u8; 16],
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
        match taken {
            Ok(taken) => taken.map(|own| Received { publisher: own.writer_guid.to_bytes(), bytes: own.sample }),
            Err(_) => Some(Received { bytes: Vec::new(), publisher: [0; 16] }),
        }
    }
}

/// Sends the messages of one topic.
pub struct Publisher {
    /// Its full name, after remapping.
    pub topic: String,
    pub(crate) writer: DataWriter<Bytes, Verbatim>,
}

impl Publisher {
    /// Never waits for a subscriber. Tells whether the message was taken.
    pub fn publish(&self, message: Draft) -> bool {
        self.writer.write(message.0.into(), Some(Timestamp::now())).is_ok()
    }
}
