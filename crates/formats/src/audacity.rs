//! Audacity's label files: a start, an end and a text on each line, parted by tabs.

use std::path::Path;

use groundsense_data::{Moment, Result, Span};

use crate::lines::Lines;
use crate::table::quote;
use crate::values;

/// The labelled stretches, in seconds from the recording's start.
pub fn read(path: &Path) -> Result<Vec<Span>> {
    let (mut lines, mut spans) = (Lines::open(path)?, Vec::new());
    while lines.advance()? {
        let line = lines.line().trim_ascii();
        // A line that begins with a backslash gives the frequencies of the label before it.
        if line.is_empty() || line.starts_with(b"\\") {
            continue;
        }
        let mut cells = line.splitn(3, |&byte| byte == b'\t').map(<[u8]>::trim_ascii);
        let mut time = || cells.next().and_then(values::number).map(Moment::Seconds);
        // A label without a text has lost its last tab to the trimming.
        let (start @ Some(_), end @ Some(_), label) = (time(), time(), cells.next().unwrap_or_default()) else {
            return Err(lines.error(format!("{} is not a start, an end and a label, parted by tabs", quote(line))));
        };
        let label = values::text("the label", label).map_err(|cause| lines.error(cause))?.to_owned();
        let origin = Some((lines.name.clone(), lines.number));
        spans.push(Span { start, end, label: Some(label), origin, ..Span::default() });
    }
    Ok(spans)
}

/// The line of one label. Whatever would break the line becomes a space.
pub fn line(start: f64, end: f64, label: &str) -> String {
    format!("{start:.3}\t{end:.3}\t{}\n", label.replace(char::is_control, " "))
}
