//! What an output may not replace.

use std::io::Read;
use std::path::Path;

use groundsense_data::{Error, Reading, Result, Sensor};
use groundsense_formats::container::{self, file_of};
use groundsense_formats::recording::{RecordingReader, Row};
use groundsense_formats::{audacity, bag, manifest, sound};

pub fn refuse_overwriting<'a>(output: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    let is_output =
        |input: &Path| file_of(input).is_file() && same_file::is_same_file(file_of(input), output).unwrap_or(false);
    if output.is_file() && inputs.any(is_output) {
        return Err(Error::in_file(output.display(), "is an input of this job, and will not be overwritten"));
    }
    if bag::is_part_of_a_bag(output) {
        return Err(Error::in_file(output.display(), "belongs to a bag, and will not be overwritten"));
    }
    Ok(())
}

/// After `-o`, a wildcard puts the first recording where the output's name was meant to go.
pub fn refuse_users_data(output: &Path, reading: &Reading) -> Result<()> {
    if output.is_file() && holds_users_data(output, reading) {
        let cause = "is a recording or a manifest, or holds labels, and will not be overwritten";
        return Err(Error::in_file(output.display(), cause));
    }
    Ok(())
}

fn holds_users_data(path: &Path, reading: &Reading) -> bool {
    let mut start = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    // Earlier answers have a `file` column too.
    let answers = ["file,start,end,label,confidence,", "file,label,confidence,status,", "file,time,start,end,status,"];
    let texts = answers
        .into_iter()
        .chain(["start,end,recorded,", "x,y,yaw,cost", "SQLite format 3", "<!doctype html>", "[", "{"])
        .map(str::as_bytes);
    if texts.chain([&groundsense_core::model::MAGIC[..]]).any(|ours| start.starts_with(ours)) {
        return false;
    }
    if sound::is_sound(path) {
        return true;
    }
    let is_recording = |mut reader: RecordingReader| {
        let is_plain = container::is_named(path, container::TABLE_EXTENSIONS)
            || reader.channels().any(|own| own.sensor < Sensor::Unknown);
        let samples = (0..20).filter(|_| matches!(reader.next_row(&mut []), Ok(Row::Sample(_)))).count();
        // The figures of an earlier run have a few rows under `seconds`, and with a rate any rows of numbers would pass.
        if is_plain { samples > 0 } else { samples > 15 && *reading == Reading::default() }
    };
    RecordingReader::open(path, reading).is_ok_and(is_recording)
        // A manifest with a faulty row is somebody's work too.
        || !matches!(manifest::read(path), Ok(None))
        || audacity::read(path).is_ok_and(|spans| !spans.is_empty())
}
