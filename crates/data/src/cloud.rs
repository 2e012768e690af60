//! What a lidar or a camera saw.

/// One return.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Metres.
    pub position: [f64; 3],
    /// sRGB.
    pub colour: Option<[u8; 3]>,
}
