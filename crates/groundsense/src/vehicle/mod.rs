//! What just passed? Vehicles from one microphone.
//!
//! [`count`] finds pass-bys in files or streams with no training, and a [`Counter`] in samples that a program
//! already has. [`train`] makes a [`Model`] from labelled clips, with which both also name each vehicle's class.
//! [`classify`] runs it over clips, [`evaluate`] says how well it does on groups that it has not seen, and
//! [`compare`] sets the classifiers side by side. Their [`Data`](crate::Data) comes from
//! [`Data::open_sounds`](crate::Data::open_sounds).
//!
//! ```
//! use groundsense::roadside::{self, CAR, TRUCK};
//! use groundsense::vehicle::Counter;
//!
//! # fn main() -> groundsense::Result<()> {
//! let sound = roadside::scene(&[CAR.at(5.0), TRUCK.at(14.0)], 20.0, 1);
//! let (mut counter, mut times) = (Counter::new(roadside::RATE, 1, None)?, Vec::new());
//! for block in sound.chunks(512) {
//!     counter.push(block, |vehicle| times.push(vehicle.time.round()));
//! }
//! counter.finish(|vehicle| times.push(vehicle.time.round()));
//! assert_eq!(times, [5.0, 14.0]);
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
pub(crate) use sounds::cutting::loudest;
pub(crate) use sounds::recordings::notices as sound_notices;
pub use sounds::timeline::Clock;
pub use sounds::triggers::TriggerFile;
pub use training::compare::{Comparison, Contender, FeatureTime, compare};
pub use training::evaluate::{Evaluation, GroupScore, Mistake, evaluate, evaluate_model};
pub use training::train::{TrainOptions, train};

pub use crate::training::Preset;
