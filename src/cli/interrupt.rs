//! Ctrl-C. Long work polls [`requested`] and stops with what it has; a second Ctrl-C ends it at once.

use std::sync::LazyLock;

use crate::stop::StopToken;

/// What shells report for a program that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

static STOP: LazyLock<StopToken> = LazyLock::new(StopToken::default);

/// Turns Ctrl-C and termination signals into a request. Call it once, before work that polls.
pub fn catch() -> anyhow::Result<()> {
    // SAFETY: ignoring a signal runs no code.
    #[cfg(unix)]
    let hang_up = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let caught = ctrlc::set_handler(|| {
        if requested() {
            std::process::exit(EXIT_STATUS.into());
        }
        STOP.stop();
    });
    // `ctrlc` takes SIGHUP even if `nohup` has had it ignored.
    #[cfg(unix)]
    if hang_up == libc::SIG_IGN {
        // SAFETY: as above.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
    Ok(caught?)
}

pub fn requested() -> bool {
    STOP.is_stopped()
}

/// The token that Ctrl-C stops.
pub fn token() -> StopToken {
    STOP.clone()
}
