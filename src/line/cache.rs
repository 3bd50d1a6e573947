//! Lines that have been planned, kept for the next driver that wants the same one.

use std::sync::{Arc, Mutex, PoisonError};

use super::min_time::Solution;
use super::{Envelope, Line, Margins, Path, Planner};
use crate::stop::Stopped;
use crate::track::Track;

/// The results of the [`Planner`]s that share it. A line is the same whoever planned it first.
#[derive(Debug, Default)]
pub struct LineCache {
    pub(super) smoothed: Memo<Path>,
    pub(super) tuned: Memo<Line>,
    pub(super) min_time: Memo<Solution>,
}

/// The results of one method of planning, by its inputs.
#[derive(Debug)]
pub(super) struct Memo<T>(Mutex<Vec<Arc<MemoSlot<T>>>>);

#[derive(Debug)]
struct MemoSlot<T> {
    inputs: (Envelope, Margins, Track),
    result: Mutex<Option<T>>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// The result for the inputs of `planner`. A thread that wants a result in the making waits for
    /// it, so `plan` must not use the thread pool.
    pub fn get_or_plan(
        &self,
        planner: &Planner,
        plan: impl FnOnce() -> Result<T, Stopped>,
    ) -> Result<T, Stopped> {
        let slot = self.slot((*planner.envelope, planner.margins, planner.track.clone()));
        // A planner that panicked has left the slot empty, as one that was stopped does.
        let mut result = slot.result.lock().unwrap_or_else(PoisonError::into_inner);
        match &*result {
            Some(known) => Ok(known.clone()),
            None => Ok(result.insert(plan()?).clone()),
        }
    }

    fn slot(&self, inputs: (Envelope, Margins, Track)) -> Arc<MemoSlot<T>> {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slots.iter().find(|slot| slot.inputs == inputs).cloned();
        known.unwrap_or_else(|| {
            let slot = Arc::new(MemoSlot { inputs, result: Mutex::default() });
            slots.push(Arc::clone(&slot));
            slot
        })
    }
}
