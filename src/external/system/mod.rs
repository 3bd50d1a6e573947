//! All that differs between operating systems.
//!
//! Each system has a `Child`: a process that is killed with all that it has started, at the latest when
//! Chicane ends. Its `read` and `write` block no longer than they are told to, and give `None` if
//! nothing happened in that time.

#[cfg(unix)]
mod reaper;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;
