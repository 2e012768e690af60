//! All that the jobs ask of a bag.

use std::path::Path;

use groundsense_data::{Reading, Result};
use groundsense_formats::bag::{Bag, TopicRows};
use groundsense_formats::recording::{RecordingReader, Row};
use groundsense_formats::robot::{Ground, Log};
use groundsense_formats::sound::{Block, SoundReader};

pub fn read(path: &Path) {
    let Ok(Some(log)) = Log::open(path, &[]) else { return };
    inspect(&log.bag);
    let _ = recording(&log.bag);
    let _ = trail(&log);
    let _ = ground(&log);
    if log.bag.topics().iter().any(|topic| topic.kind.contains("AudioData")) {
        let _ = sound(path);
    }
}

fn inspect(bag: &Bag) {
    let all = Vec::from_iter(0..bag.topics().len());
    let mut rows = Vec::from_iter(all.iter().map(|&topic| TopicRows::new(bag, topic, &Reading::default())));
    let (mut reader, mut frame) = (bag.read(&all), Vec::new());
    while let Some(message) = reader.next_message() {
        if let Ok(rows) = &mut rows[message.topic] {
            frame.resize(rows.channels.len(), 0.0);
            let _ = rows.read(&message, &mut frame);
        }
    }
    assert!(all.first().and_then(|&topic| bag.span(topic)).is_none_or(|(first, last)| first <= last));
}

fn rows(mut reader: RecordingReader) -> Result<()> {
    let mut frame = vec![0.0; reader.select_all().len()];
    reader.select_any_label();
    loop {
        match reader.next_row(&mut frame)? {
            Row::Sample(time) => assert!(time.is_finite() && frame.iter().all(|value| value.is_finite())),
            Row::End => return Ok(()),
            _ => {}
        }
    }
}

fn recording(bag: &Bag) -> Result<()> {
    let columns = [("time", "tick"), ("current", "motors[1].q")].map(|(name, path)| (name.into(), path.into()));
    let main = bag.recording(None, &Reading { columns: columns.into(), ..Reading::default() })?;
    let siblings = main.siblings(&["speed", "left.velocity", "latitude"]).unwrap_or_default();
    siblings.into_iter().chain([main]).try_for_each(rows)
}

fn trail(log: &Log) -> Result<()> {
    let notices = &mut Vec::new();
    let Some(mut drive) = log.drive(&log.frames(notices)?, notices)? else { return Ok(()) };
    assert!(drive.trail.runs.iter().all(|run| run.poses.is_sorted_by(|a, b| a.time < b.time)));
    log.add_commands(&mut drive, notices)
}

fn ground(log: &Log) -> Result<()> {
    match log.ground()? {
        Ground::Clouds(topics) => log.sweeps(&topics, &mut Vec::new(), |sweep| {
            assert!(sweep.delays.is_empty() || sweep.delays.len() == sweep.points.len());
            assert!(sweep.delays.iter().all(|delay| delay.is_finite()));
            Ok(())
        }),
        Ground::GridMap(topic) => {
            log.grid_map(topic, None, &mut Vec::new()).map(|map| assert_eq!(map.values.len(), map.place.cells()))
        }
    }
}

fn sound(path: &Path) -> Result<()> {
    let mut reader = SoundReader::open(path, None)?;
    while !matches!(reader.next_block()?, Block::End) {}
    Ok(())
}
