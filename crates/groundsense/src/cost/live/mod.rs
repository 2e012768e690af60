//! The cost job on a running robot, whatever carries its messages.
//!
//! A [`Scene`] takes transforms, odometry, and maps or clouds, and gives the ground around the robot as a [`View`].
//! A view gives the cost layers and routes. A [`Recorder`] turns driving into samples, and a [`Learner`] retrains on
//! those, and on other robots' models. All keep to bounded memory, and go by the messages' stamps alone.

mod learner;
mod memory;
mod offers;
mod recorder;
mod scene;
mod view;

pub use groundsense_formats::robot::Sweep;
pub use learner::{Learner, Outcome, Round, learned_path};
pub use recorder::{Gathered, Recorder};
pub use scene::{Odometry, Scene, SceneOptions};
pub use view::{Layers, View};
