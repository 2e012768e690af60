use std::path::PathBuf;
use std::sync::LazyLock;

use groundsense::simulate::{self, Leg, SURFACES, Sample, Surface};
use groundsense::terrain::{self, Answer, Model, Status, Tracker, TrainOptions};
use groundsense::{Data, Kind, Notice, Notices, Result};

pub const ASPHALT: Surface = SURFACES[0];
pub const GRASS: Surface = SURFACES[1];
pub const GRAVEL: Surface = SURFACES[2];

/// A folder of files that lasts as long as a test.
pub struct Site(tempfile::TempDir);

impl Site {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    /// Three runs on each of three surfaces, as `logs/<class>/imu_<run>.csv`, in the text that `save` gives.
    pub fn with_logs(save: impl Fn(Vec<Sample>, u64) -> String) -> Self {
        let site = Self::new();
        for (run, surface) in (0..9).zip([ASPHALT, GRASS, GRAVEL].into_iter().cycle()) {
            site.write(&format!("logs/{}/imu_{run}.csv", surface.name), save(drive(&[surface.driven(15.0)], run), run));
        }
        site
    }

    pub fn with_plain_logs() -> Self {
        Self::with_logs(|samples, _| csv(&samples))
    }

    pub fn run<T>(&self, name: &str, job: impl FnOnce(&Data, &Notices) -> Result<T>) -> Outcome<T> {
        self.attempt(|notices| job(&Data::open(&[self.path(name)], notices)?, notices))
    }

    pub fn attempt<T>(&self, job: impl FnOnce(&Notices) -> Result<T>) -> Outcome<T> {
        let notices = Notices::default();
        let result = job(&notices);
        let tidy = |text: String| text.replace(&self.path("").display().to_string(), "");
        let notices = notices.take().iter().map(Notice::to_string).map(tidy).collect::<Vec<_>>().join("\n");
        Outcome { result: result.map_err(|error| tidy(error.to_string())), notices }
    }

    pub fn train(&self, name: &str, options: &TrainOptions) -> Outcome<Model> {
        self.run(name, |data, notices| terrain::train(data, options, notices))
    }

    pub fn classify(&self, model: &Model, name: &str) -> Outcome<Vec<Row>> {
        self.run(name, |data, notices| {
            let mut rows = Vec::new();
            terrain::classify(
                model,
                data,
                &mut |_: &str, answer: &Answer<'_>| rows.push(Row::of(answer, model)),
                notices,
            )?;
            Ok(rows)
        })
    }
}

pub struct Outcome<T> {
    pub result: std::result::Result<T, String>,
    pub notices: String,
}

impl<T> Outcome<T> {
    #[track_caller]
    pub fn done(self) -> T {
        self.result.unwrap_or_else(|error| panic!("{error}"))
    }

    #[track_caller]
    pub fn noting(self, expected: &str) -> T {
        assert!(self.notices.contains(expected), "the notices were: {}", self.notices);
        self.done()
    }

    #[track_caller]
    pub fn fails_with(self, expected: &str) {
        let error = self.result.err().expect("the job succeeded");
        assert!(error.contains(expected), "the error was: {error}");
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub start: f64,
    pub end: f64,
    pub label: String,
    pub raw_label: String,
    pub status: Status,
    pub probabilities: Vec<f32>,
}

impl Row {
    pub fn of(answer: &Answer<'_>, model: &Model) -> Self {
        let [label, raw_label] = [answer.label, answer.raw_label].map(|class| model.classes()[class].to_owned());
        Self {
            start: answer.start,
            end: answer.end,
            label,
            raw_label,
            status: answer.status,
            probabilities: answer.probabilities.to_vec(),
        }
    }
}

/// The default model of the plain logs.
pub static MODEL: LazyLock<Model> =
    LazyLock::new(|| Site::with_plain_logs().train("logs", &TrainOptions::default()).done());

/// A model of the same for each of [`Kind::ALL`].
pub static OF_EACH_KIND: LazyLock<[Model; 10]> = LazyLock::new(|| {
    let site = Site::with_plain_logs();
    Kind::ALL.map(|kind| site.train("logs", &TrainOptions { classifier: Some(kind), ..quick() }).done())
});

/// For tests that are not about the classifier.
pub fn quick() -> TrainOptions {
    TrainOptions { classifier: Some(Kind::Lda), ..TrainOptions::default() }
}

pub fn drive(legs: &[Leg], seed: u64) -> Vec<Sample> {
    simulate::drive(legs, 100.0, seed)
}

pub fn csv(samples: &[Sample]) -> String {
    simulate::to_csv(samples, false)
}

/// Ten seconds each of gravel, asphalt and grass.
pub fn tour(rate: f64) -> Vec<Sample> {
    simulate::drive(&[GRAVEL, ASPHALT, GRASS].map(|surface| surface.driven(10.0)), rate, 100)
}

pub fn changed(mut samples: Vec<Sample>, mut change: impl FnMut(usize, &mut Sample)) -> Vec<Sample> {
    samples.iter_mut().enumerate().for_each(|(index, sample)| change(index, sample));
    samples
}

pub fn classify_text(model: &Model, text: &str) -> Outcome<Vec<Row>> {
    let site = Site::new();
    site.write("drive.csv", text);
    site.classify(model, "drive.csv")
}

pub fn classify(samples: &[Sample]) -> Outcome<Vec<Row>> {
    classify_text(&MODEL, &csv(samples))
}

pub fn push(tracker: &mut Tracker<'_>, sample: &Sample) {
    tracker.push(sample.time, &sample.values.map(|value| value as f32)).unwrap();
}

pub fn share(rows: &[Row], holds: impl Fn(&Row) -> bool) -> f64 {
    rows.iter().filter(|row| holds(row)).count() as f64 / rows.len() as f64
}

/// Checks that `rows` answer for all of a [`tour`], and rightly.
#[track_caller]
pub fn assert_follows_tour(rows: &[Row]) {
    let truth = |row: &Row| ["gravel", "asphalt", "grass"][((row.end - rows[0].start - 0.6) / 10.0) as usize];
    let (right, trusted) = (share(rows, |row| row.label == truth(row)), share(rows, |row| row.status == Status::Ok));
    assert!(rows.len() >= 280 && right > 0.85 && trusted > 0.8, "{} rows, {right} right, {trusted} ok", rows.len());
}
