//! Ctrl-C. Long work polls [`requested`] and stops with what it has; a second Ctrl-C ends it at once.

use std::sync::atomic::{AtomicBool, Ordering};

/// What shells report for a program that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Turns Ctrl-C and termination signals into a request. Call it once, before work that polls.
pub fn catch() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(EXIT_STATUS.into());
        }
        crate::driver::external::stop_waiting();
    })?)
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
