//! core's heap-free vehicle stream, against the counter.

use groundsense_core::sound::Detector;
use groundsense_core::stream::VehicleStream;

use super::*;

fn poll(stream: &mut VehicleStream<'_>, expected: &mut std::slice::Iter<'_, Event>) {
    while let Some(own) = stream.poll() {
        let event = expected.next().expect("a vehicle too many");
        let times = [own.pass_by.time, own.pass_by.start, own.pass_by.end];
        assert_eq!(times, [event.time, event.start, event.end].map(|time| (time * f64::from(RATE)).round() as u64));
        assert_eq!(own.answer.status, event.status);
        assert_eq!(own.answer.probabilities, event.answer.as_ref().map_or(&[][..], |answer| &answer.probabilities));
    }
}

#[test]
fn a_stream_finds_and_names_what_the_counter_does_over_gaps() {
    let mut passes = cars(&[2.0, 9.0, 10.6, 21.0, 34.0, 44.5]);
    passes.push(TRUCK.at(27.0));
    let sound: Vec<i16> = roadside::scene(&passes, 46.0, 5).iter().map(|sample| (sample * 32_768.0) as i16).collect();
    // Each stretch is followed by a gap: a short one, and one just after a vehicle.
    let runs = [(0.0..15.0, 800), (15.0..22.2, 12_345), (23.0..46.0, 0)]
        .map(|(seconds, lost)| (&sound[samples(seconds.start)..samples(seconds.end)], lost));
    for (model, block) in [(Some(&*MODEL), 97), (Some(&*MODEL), usize::MAX), (None, 1000)] {
        let (mut counter, mut events) = (Counter::new(RATE, 1, model.map(Classifier::new)).unwrap(), Vec::new());
        for (run, lost) in runs {
            let floats: Vec<f32> = run.iter().map(|&sample| f32::from(sample) / 32_768.0).collect();
            counter.push(&floats, |event| events.push(event));
            counter.skip(lost, |event| events.push(event));
        }
        counter.finish(|event| events.push(event));
        assert!(events.len() >= 6, "{events:?}");

        let (chain, mut detector) = (model.map(Model::chain), Detector::new(RATE as f32 / 2.0));
        let mut memory = vec![f32::NAN; VehicleStream::memory_len(chain.as_ref())];
        let (mut stream, mut expected) =
            (VehicleStream::new(chain, &mut detector, &mut memory).unwrap(), events.iter());
        for (run, lost) in runs {
            for mut samples in run.chunks(block) {
                while !samples.is_empty() {
                    samples = &samples[stream.push(samples)..];
                    poll(&mut stream, &mut expected);
                }
            }
            stream.gap(lost).unwrap();
            poll(&mut stream, &mut expected);
        }
        stream.finish();
        poll(&mut stream, &mut expected);
        assert_eq!(expected.len(), 0);
    }
}
