//! Asking long work to stop.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A request to stop, shared by its clones. The caller keeps one and hands others to the work,
/// which polls its clone now and then. A default token has not been stopped.
#[derive(Clone, Default)]
pub struct StopToken {
    is_stopped: Arc<AtomicBool>,
    wants_stop: Option<Arc<dyn Fn() -> bool + Send + Sync + RefUnwindSafe>>,
}

impl fmt::Debug for StopToken {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("StopToken").field(&self.is_stopped).finish()
    }
}

impl StopToken {
    /// A token that also stops once `wants_stop` says so, for a caller whose only thread does the work.
    pub fn asking(wants_stop: impl Fn() -> bool + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self { is_stopped: Arc::default(), wants_stop: Some(Arc::new(wants_stop)) }
    }

    /// Asks all the work that holds a clone to stop.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    /// Whether a stop has been asked for.
    pub fn is_stopped(&self) -> bool {
        if self.wants_stop.as_ref().is_some_and(|wants_stop| wants_stop()) {
            self.stop();
        }
        self.is_stopped.load(Ordering::Relaxed)
    }

    /// Fails if a stop has been asked for, for work that leaves by `?`.
    pub fn check(&self) -> Result<(), Stopped> {
        if self.is_stopped() { Err(Stopped) } else { Ok(()) }
    }
}

/// Work was stopped before it had a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("interrupted")]
pub struct Stopped;

/// Runs `work` with a token that nobody can stop.
pub(crate) fn to_the_end<T>(work: impl FnOnce(&StopToken) -> Result<T, Stopped>) -> T {
    work(&StopToken::default()).expect("nobody else holds the token")
}
