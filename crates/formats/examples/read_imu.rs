//! Reads the six IMU axes of a recording into memory, to time the readers by.

use std::path::Path;

use groundsense_data::{Reading, Result};
use groundsense_formats::recording::{RecordingReader, Row};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("-".into());
    let mut reader = RecordingReader::open(Path::new(&path), &Reading::default())?;
    for (place, axis) in ["ax", "ay", "az", "wx", "wy", "wz"].into_iter().enumerate() {
        reader.select(axis, place)?;
    }
    let (mut samples, mut frame) = (Vec::new(), [0.0; 6]);
    loop {
        match reader.next_row(&mut frame)? {
            Row::Sample(time) => samples.push((time, frame)),
            Row::Damaged(error) => return Err(error),
            Row::Drained => {}
            Row::End => break,
        }
    }
    println!("{} samples, the last {:?}", samples.len(), samples.last());
    Ok(())
}
