//! Ctrl-C and SIGTERM, for the jobs that run until they are told to end. All others just die, which harms no output.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use groundsense::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// As a shell reports Ctrl-C.
const INTERRUPTED: i32 = 130;

static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn should_stop() -> bool {
    STOP.load(Ordering::Relaxed)
}

/// However many signals come, since both a terminal and a launcher may send one.
pub fn end_in_good_order() -> Result<()> {
    let register = |signal| flag::register(signal, STOP.clone()).map(drop);
    [SIGINT, SIGTERM].into_iter().try_for_each(register).map_err(Error::new)
}

/// A second Ctrl-C ends the program at once.
pub fn end_count_in_good_order() -> Result<()> {
    flag::register_conditional_shutdown(SIGINT, INTERRUPTED, STOP.clone()).map_err(Error::new)?;
    end_in_good_order()
}
