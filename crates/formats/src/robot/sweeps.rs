//! PointCloud2 messages, with the time of each point where the lidar's driver gives it.

use std::borrow::Cow;

use groundsense_data::{Notice, Point, Result};

use super::{Log, header};
use crate::bag::Message;
use crate::cloud::{Declared, Field, Number};
use crate::values;

/// As the drivers of Ouster, Velodyne, Hesai, RoboSense, Livox and Autoware call it.
const TIMES: [&str; 5] = ["t", "time", "timestamp", "offset_time", "time_stamp"];
/// Seconds between a cloud's stamp and its points, at most.
const LONGEST_SWEEP: f64 = 1.0;
const MOST_POINTS: u64 = 1 << 26;

/// One cloud, in its own frame.
#[derive(Default)]
pub struct Sweep {
    /// Its stamp.
    pub time: f64,
    #[allow(missing_docs)]
    pub frame: String,
    /// NaN where a beam had no return.
    pub points: Vec<Point>,
    /// Each point's seconds after the stamp; empty if they are not known.
    pub delays: Vec<f32>,
}

impl Sweep {
    /// Times come as seconds or nanoseconds, after the stamp or since 1970.
    fn read_delays<'a>(&mut self, field: Field, records: impl Iterator<Item = &'a [u8]> + Clone) {
        let latest = records.clone().map(|record| field.value(record).abs()).fold(0.0, f64::max);
        let readings = [(values::seconds_per_tick(latest), self.time), (1e-9, self.time), (1.0, 0.0), (1e-9, 0.0)];
        let fits = |&(unit, zero): &(f64, f64)| (latest * unit - zero).abs() <= LONGEST_SWEEP;
        // Early on a simulation's clock, a small number is a delay all the same.
        let skipped = if self.time < 2.0 * LONGEST_SWEEP && field.size < 8 { 2 } else { 0 };
        if let Some((unit, zero)) = readings.into_iter().skip(skipped).find(fits) {
            let delays = records.map(|record| (field.value(record) * unit - zero).clamp(-LONGEST_SWEEP, LONGEST_SWEEP));
            self.delays.extend(delays.map(|delay| if delay.is_nan() { 0.0 } else { delay as f32 }));
        }
    }

    pub(super) fn read(&mut self, message: &Message<'_>) -> Option<()> {
        let mut cursor = message.cursor();
        let ((time, frame), [height, width]) = (header(&mut cursor, message)?, cursor.array::<u32, 2>()?);
        (u64::from(height) * u64::from(width) <= MOST_POINTS).then_some(())?;
        let listed =
            (0..cursor.count()?).map(|_| Some((cursor.string()?, cursor.u32()? as usize, cursor.u8()?, cursor.u32()?)));
        let listed: Vec<_> = listed.collect::<Option<_>>()?;
        let (is_big_endian, [step, row_step], data) = (cursor.u8()? != 0, cursor.array::<u32, 2>()?, cursor.bytes()?);
        let (step, row_bytes) = (step as usize, (step as usize).checked_mul(width as usize)?);
        (self.time, self.frame) = (time, frame.into());
        self.points.clear();
        self.delays.clear();
        if height == 0 || width == 0 {
            return Some(());
        }
        let known = |&(name, offset, kind, _): &(&str, usize, u8, u32)| {
            let size = *[1, 1, 2, 2, 4, 4, 4, 8, 8, 8].get(usize::from(kind).checked_sub(1)?)?;
            let number = match kind {
                7 | 8 => Number::Float,
                _ if kind % 2 == 1 => Number::Signed,
                _ => Number::Unsigned,
            };
            (offset + size <= step).then(|| (name.to_owned(), Field { number, size, offset, word: 0, is_big_endian }))
        };
        let declared = Declared::at_offsets(listed.iter().filter_map(known).collect(), step);
        let mut fields = declared.fields().ok()?;
        // Rows may be padded, and some drivers leave the row's step at zero.
        let rows =
            data.chunks((row_step as usize).max(row_bytes)).take(height as usize).map(|row| row.get(..row_bytes));
        let rows: Vec<&[u8]> = rows.collect::<Option<_>>().filter(|rows: &Vec<_>| rows.len() == height as usize)?;
        let joined = if row_step as usize > row_bytes {
            Cow::Owned(rows.concat())
        } else {
            Cow::Borrowed(&data[..row_bytes * rows.len()])
        };
        fields.decode_all(&joined, &mut self.points);
        if let Some(field) = TIMES.iter().find_map(|name| declared.find(name)) {
            self.read_delays(field, joined.chunks_exact(step));
        }
        Some(())
    }
}

impl Log {
    /// Gives `take` each cloud of these `topics`.
    pub fn sweeps(
        &self,
        topics: &[usize],
        notices: &mut Vec<Notice>,
        mut take: impl FnMut(&mut Sweep) -> Result<()>,
    ) -> Result<()> {
        let mut sweep = Sweep::default();
        self.each(topics, notices, |message| sweep.read(message).map(|()| take(&mut sweep)))
    }
}
