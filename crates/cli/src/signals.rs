//! Ctrl-C and SIGTERM, for the jobs that run until they are told to end. All others just die, which harms no output.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// As a shell reports Ctrl-C.
const INTERRUPTED: i32 = 130;
const ALLOWED: &str = "these signals may be caught";

static STOP: OnceLock<Arc<AtomicBool>> = OnceLock::new();

fn catch(is_second_fatal: bool) -> &'static AtomicBool {
    STOP.get_or_init(|| {
        let stop = Arc::<AtomicBool>::default();
        if is_second_fatal {
            flag::register_conditional_shutdown(SIGINT, INTERRUPTED, stop.clone()).expect(ALLOWED);
        }
        for signal in [SIGINT, SIGTERM] {
            flag::register(signal, stop.clone()).expect(ALLOWED);
        }
        stop
    })
}

/// Signals are caught from the first call on, since only a job that asks can end in good order.
pub fn should_stop() -> bool {
    catch(true).load(Ordering::Relaxed)
}

/// A node outlasts a second Ctrl-C, since both a terminal and a launcher may send one.
pub fn catch_for_node() {
    catch(false);
}
