//! A track, with the rivals' plans for it.

use std::sync::Arc;

use crate::driver::{Conditions, Driver, Entrant, Plan};
use crate::stop::{StopToken, Stopped};
use crate::track::Track;

/// What all the episodes on one track share.
pub struct Course {
    track: Arc<Track>,
    rivals: Vec<(String, Arc<dyn Plan>)>,
}

impl Course {
    /// Lets each rival plan, once however often it is listed. All of it is done on this thread.
    pub fn plan(
        track: Arc<Track>,
        rivals: &[Arc<dyn Entrant>],
        conditions: Conditions,
        stop: &StopToken,
    ) -> Result<Self, Stopped> {
        let mut planned: Vec<(String, Arc<dyn Plan>)> = Vec::new();
        for (index, rival) in rivals.iter().enumerate() {
            planned.push(
                match rivals[..index].iter().position(|other| Arc::ptr_eq(other, rival)) {
                    Some(earlier) => planned[earlier].clone(),
                    None => {
                        (rival.name().into(), rival.plan_until(&track, conditions, true, stop)?)
                    }
                },
            );
        }
        Ok(Self { track, rivals: planned })
    }

    /// The track.
    pub fn track(&self) -> &Arc<Track> {
        &self.track
    }

    /// The name of one of the rivals, and a fresh driver.
    pub(super) fn rival(&self, index: usize) -> (String, Box<dyn Driver>) {
        let (name, plan) = &self.rivals[index];
        (name.clone(), Arc::clone(plan).driver())
    }
}
