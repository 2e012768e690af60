//! What just passed? Vehicles from one microphone.
//!
//! [`count`] finds pass-bys in files or streams with no training, and a [`Counter`] in samples that a program
//! already has. [`train`] makes a [`Model`] from labelled clips, with which both also name each vehicle's class.
//! [`classify`] runs it over clips, [`evaluate`] says how well it does on groups that it has not seen, and
//! [`compare`] sets the classifiers side by side. Their [`Data`](crate::Data) comes from
//! [`Data::open_sounds`](crate::Data::open_sounds).
//!
//! ```
//! use groundsense::roadside::{self, CAR, RATE, TRUCK};
//! use groundsense::vehicle::{self, Classifier, Counter, TrainOptions};
//! use groundsense::{Data, Notices};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! # let clips = folder.path();
//! # for (seed, kind) in (0..20).zip([CAR, TRUCK].into_iter().cycle()) {
//! #     std::fs::create_dir_all(clips.join(kind.name))?;
//! #     let sound = roadside::scene(&[kind.at(2.0)], 4.0, seed);
//! #     std::fs::write(clips.join(kind.name).join(format!("{seed}.wav")), roadside::to_wav(&sound, RATE, 1))?;
//! # }
//! // `clips` has a subfolder of sounds for each class. Here they are simulated, as is the road.
//! let notices = Notices::default();
//! let model = vehicle::train(&Data::open_sounds(&[clips], &notices)?, &TrainOptions::default(), &notices)?;
//!
//! let (mut counter, mut events) = (Counter::new(RATE, 1, Some(Classifier::new(&model)))?, Vec::new());
//! for block in roadside::scene(&[CAR.at(5.0), TRUCK.at(14.0)], 20.0, 1).chunks(512) {
//!     counter.push(block, |event| events.push(event));
//! }
//! counter.finish(|event| events.push(event));
//! let passed = events.into_iter().filter_map(|own| Some((own.time.round(), model.classes()[own.answer?.label()])));
//! assert_eq!(Vec::from_iter(passed), [(5.0, "car"), (14.0, "truck")]);
//! # Ok(())
//! # }
//! ```

mod count;
mod event;
mod hearing;
mod naming;
mod sounds;
mod training;

pub use count::{Check, ClassCheck, ClipOptions, Count, CountOptions, Found, Interval, Levels, Tally, count};
pub use event::{Answer, Event, Status, Trigger};
pub use groundsense_core::sound::Direction;
pub(crate) use groundsense_core::sound::loudest;
pub use groundsense_formats::database::is_named as is_database;
pub use groundsense_formats::sound::RawFormat;
pub use groundsense_formats::sound::live::Frames;
pub use groundsense_formats::when;
pub(crate) use hearing::converter::{Converter, LOUDEST};
pub use hearing::counter::Counter;
pub use hearing::live::{LiveCounter, Stamp};
pub use naming::classifier::Classifier;
pub use naming::classify::classify;
pub use naming::model::{Model, Summary};
pub(crate) use sounds::recordings::notices as sound_notices;
pub use sounds::timeline::Clock;
pub use sounds::triggers::TriggerFile;
pub use training::compare::{Comparison, Contender, FeatureTime, compare};
pub use training::evaluate::{Evaluation, GroupScore, Mistake, evaluate, evaluate_model};
pub use training::train::{TrainOptions, train};

pub use crate::training::Preset;
