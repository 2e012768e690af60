//! Cells that have a type, as a text table would have them.

/// Adds `text` to a line of CSV. A row stays on one line, so that lines count as rows do.
pub fn push_text(text: &[u8], line: &mut Vec<u8>) {
    line.push(b'"');
    for &byte in text {
        line.extend((byte == b'"').then_some(byte));
        line.push(if matches!(byte, b'\n' | b'\r') { b' ' } else { byte });
    }
    line.push(b'"');
}

/// A whole number may be a label or a fold, and is spelled as a text table would have it.
pub fn push_number(value: f64, line: &mut Vec<u8>) {
    line.extend(zmij::Buffer::new().format(value).trim_end_matches(".0").as_bytes());
}

pub fn push_clock(seconds: f64, line: &mut Vec<u8>) {
    let micros = (seconds * 1e6).round() as u64;
    let (minutes, micros) = (micros / 60_000_000, micros % 60_000_000);
    line.extend(format!("{}:{:02}:{:09.6}", minutes / 60, minutes % 60, micros as f64 / 1e6).as_bytes());
}
