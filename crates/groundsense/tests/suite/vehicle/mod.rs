//! The vehicle jobs, on simulated and synthesised sound.

mod classes;
mod clips;
mod counting;
mod database;
mod detection;
mod lists;
#[cfg(unix)]
mod pipes;
mod properties;
mod stamped;
mod streams;

use std::collections::HashMap;
use std::sync::LazyLock;

use groundsense::roadside::{self, CAR, MOTORCYCLE, Pass, RATE, TRUCK, Vehicle};
use groundsense::rows::{CsvRows, Rows};
use groundsense::vehicle::{self, Classifier, Clock, Count, CountOptions, Counter, Event, Model, TrainOptions, when};
use groundsense::{Data, Kind, Notices, Result};

use crate::support::{Outcome, Site};

type Row = HashMap<String, String>;

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let site = Site::new();
    site.write_clips("clips", &[(CAR, 24), (TRUCK, 8)], 0, |_, sound| wav(&sound));
    site.train_on("clips", &TrainOptions::default()).done()
});

/// Classes whose names a path, a spreadsheet, SQL or our own columns might take for something else.
const ODD_CLASSES: [&str; 3] = ["../\"big\" car'); DROP TABLE events; --", "=1+1", "=1+1_high"];

static ODD_MODEL: LazyLock<Model> = LazyLock::new(|| {
    let (site, kinds) = (Site::new(), [CAR, TRUCK, MOTORCYCLE]);
    site.write_clips("clips", &kinds.map(|kind| (kind, 8)), 0, |_, sound| wav(&sound));
    let row = |clip: usize| {
        let label = ODD_CLASSES[clip / 8].replace('"', "\"\"");
        format!("clips/{}/{}.wav,\"{label}\"\n", kinds[clip / 8].name, clip / 8 * 100 + clip % 8)
    };
    site.write("odd.csv", "file,label\n".to_owned() + &(0..24).map(row).collect::<String>());
    site.train_on("odd.csv", &TrainOptions { classifier: Some(Kind::Lda), ..TrainOptions::default() }).done()
});

fn wav(sound: &[f32]) -> Vec<u8> {
    roadside::to_wav(sound, RATE, 1)
}

fn samples(seconds: f64) -> usize {
    (seconds * f64::from(RATE)) as usize
}

fn cars(times: &[f64]) -> Vec<Pass> {
    times.iter().map(|&time| CAR.at(time)).collect()
}

fn clock(start: Option<&str>, zone: Option<&str>) -> Clock {
    let dated =
        |text: &str| if let Ok(when::When::Dated(civil, offset)) = text.parse() { (civil, offset) } else { panic!() };
    Clock { start: start.map(dated), zone: zone.map(|zone| when::zone(zone).unwrap()) }
}

fn find_in(sound: &[f32], rate: u32, channels: usize, block: usize, model: Option<&Model>) -> Vec<Event> {
    let (mut counter, mut events) = (Counter::new(rate, channels, model.map(Classifier::new)).unwrap(), Vec::new());
    sound.chunks(block * channels).for_each(|block| counter.push(block, |event| events.push(event)));
    counter.finish(|event| events.push(event));
    events
}

fn find(sound: &[f32]) -> Vec<Event> {
    find_in(sound, RATE, 1, 4096, None)
}

#[track_caller]
fn assert_times(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().collect();
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.4);
    assert!(agree, "found {found:.1?}, not {expected:.1?}");
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| &*row[name]).collect()
}

fn numbers(rows: &[Row], name: &str) -> Vec<f64> {
    column(rows, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

fn with_rows<T>(job: impl FnOnce(&mut dyn Rows) -> Result<T>) -> Result<(Vec<Row>, T)> {
    let mut text = Vec::new();
    let done = job(&mut CsvRows::new(&mut text))?;
    Ok((parse(&String::from_utf8(text).unwrap()), done))
}

fn parse(text: &str) -> Vec<Row> {
    let cells = |line: &str| line.split(',').map(String::from).collect::<Vec<_>>();
    text.lines()
        .skip(1)
        .map(|line| cells(text.lines().next().unwrap()).into_iter().zip(cells(line)).collect())
        .collect()
}

impl Site {
    /// Four seconds of each of so many vehicles, in a folder for its class, as the file that `save` makes of it.
    fn write_clips(
        &self,
        folder: &str,
        kinds: &[(Vehicle, u64)],
        seed: u64,
        save: impl Fn(Vehicle, Vec<f32>) -> Vec<u8>,
    ) {
        for (&(kind, count), first) in kinds.iter().zip((seed..).step_by(100)) {
            for clip in first..first + count {
                let sound = roadside::scene(&[Pass { is_rightward: clip % 2 == 0, ..kind.at(2.0) }], 4.0, clip);
                self.write(&format!("{folder}/{}/{clip}.wav", kind.name), save(kind, sound));
            }
        }
    }

    fn listen<T>(&self, name: &str, job: impl FnOnce(&Data, &Notices) -> Result<T>) -> Outcome<T> {
        self.attempt(|notices| job(&Data::open_sounds(&[self.path(name)], notices)?, notices))
    }

    fn train_on(&self, name: &str, options: &TrainOptions) -> Outcome<Model> {
        self.listen(name, |data, notices| vehicle::train(data, options, notices))
    }

    fn count(&self, name: &str, options: &CountOptions<'_>) -> Outcome<(Vec<Row>, Count)> {
        self.listen(name, |data, notices| with_rows(|rows| vehicle::count(data, options, rows, notices)))
    }

    fn name_clips(&self, model: &Model, name: &str) -> Outcome<Vec<Row>> {
        self.listen(name, |data, notices| {
            with_rows(|rows| vehicle::classify(&Classifier::new(model), data, None, rows, notices)).map(|own| own.0)
        })
    }
}

fn named() -> CountOptions<'static> {
    CountOptions { classifier: Some(Classifier::new(&MODEL)), ..CountOptions::default() }
}
