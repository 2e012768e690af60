//! core's heap-free terrain stream, against the tracker.

use groundsense::simulate::Sample;
use groundsense::terrain::Status;
use groundsense_core::stream::{StreamError, TerrainStream};

use crate::support::*;

/// Pushes `block` frames at a time, and reports those in `lost` as a gap.
fn assert_as_the_tracker(samples: &[Sample], block: usize, lost: std::ops::Range<usize>) -> Vec<Status> {
    let expected = classify(&[&samples[..lost.start], &samples[lost.end..]].concat()).result.unwrap();
    let mut memory = vec![f32::NAN; TerrainStream::memory_len(&MODEL.chain())];
    let (mut stream, mut rows) = (TerrainStream::new(&MODEL.chain(), &mut memory).unwrap(), expected.iter());
    for (run, gap) in [(&samples[..lost.start], lost.len()), (&samples[lost.end..], 0)] {
        let frames: Vec<f32> = run.iter().flat_map(|sample| sample.values.map(|value| value as f32)).collect();
        for mut frames in frames.chunks(6 * block) {
            while !frames.is_empty() {
                frames = &frames[6 * stream.push(frames).unwrap()..];
                let Some(answer) = stream.poll() else { continue };
                let row = rows.next().expect("an answer too many");
                assert_eq!((answer.end, answer.status), ((row.end * 100.0).round() as u64, row.status));
                assert_eq!(
                    [answer.label, answer.raw_label].map(|at| MODEL.classes()[at]),
                    [&row.label, &row.raw_label]
                );
                assert!(answer.probabilities.iter().zip(&row.probabilities).all(|(a, b)| (a - b).abs() < 1e-3));
            }
        }
        stream.gap(gap as u64).unwrap();
    }
    assert_eq!(rows.len(), 0);
    expected.iter().map(|row| row.status).collect()
}

#[test]
fn a_stream_answers_as_the_tracker_over_stops_and_gaps() {
    let samples = drive(&[GRASS.driven(12.0), GRASS.parked(4.0), GRAVEL.driven(12.0)], 3);
    for block in [1, 77, 5000] {
        let statuses = assert_as_the_tracker(&samples, block, 2000..2300);
        assert!([Status::Ok, Status::Still, Status::Gap].iter().all(|status| statuses.contains(status)));
    }
}

#[test]
fn a_stream_converts_or_doubts_other_units_as_the_tracker_does() {
    for (gains, status) in [([1.0 / 9.80665, 57.29578], Status::Ok), ([400.0, 1.0], Status::Unfamiliar)] {
        let scale =
            |_, sample: &mut Sample| sample.values = std::array::from_fn(|at| sample.values[at] * gains[at / 3]);
        let statuses = assert_as_the_tracker(&changed(drive(&[GRASS.driven(8.0)], 4), scale), 50, 0..0);
        assert_eq!(statuses.last(), Some(&status));
    }
}

#[test]
fn a_stream_refuses_too_little_memory_and_part_of_a_frame() {
    let mut memory = vec![0.0; TerrainStream::memory_len(&MODEL.chain())];
    assert_eq!(TerrainStream::new(&MODEL.chain(), &mut memory[1..]).err(), Some(StreamError::Memory));
    assert_eq!(TerrainStream::new(&MODEL.chain(), &mut memory).unwrap().push(&[0.0; 7]), Err(StreamError::PartFrame));
}
