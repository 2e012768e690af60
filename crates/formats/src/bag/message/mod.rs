//! The fields of a message, whichever way it was serialised.

mod cursor;
mod definition;
mod plan;
mod schema;

pub use cursor::{Cursor, Encoding, Number, Numbers};
pub use plan::Plan;
pub use schema::Schema;
