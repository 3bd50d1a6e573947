//! The plans of several entrants for one track.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Conditions, Driver, Entrant, Plan, PlanRequest};
use crate::line::LineCache;
use crate::stop::{StopToken, Stopped, to_the_end};
use crate::track::Track;

/// One plan for each entry, from which any number of races can be started.
pub struct Field {
    names: Vec<String>,
    plans: Vec<Arc<dyn Plan>>,
    caveats: Vec<String>,
}

impl Field {
    /// Lets each entrant plan, once however many cars it drives. A line that several want is planned once.
    pub fn plan(entrants: &[Arc<dyn Entrant>], track: &Arc<Track>, conditions: Conditions) -> Self {
        to_the_end(|stop| Self::plan_until(entrants, track, conditions, stop))
    }

    /// Like [`plan`](Self::plan), but gives up soon after `stop` is stopped.
    pub fn plan_until(
        entrants: &[Arc<dyn Entrant>],
        track: &Arc<Track>,
        conditions: Conditions,
        stop: &StopToken,
    ) -> Result<Self, Stopped> {
        Self::plan_for(entrants, track, conditions, entrants.len() > 1, stop)
    }

    /// Plans for driving alone or, with `has_company`, among other cars, which need not be entrants.
    pub fn plan_for(
        entrants: &[Arc<dyn Entrant>],
        track: &Arc<Track>,
        conditions: Conditions,
        has_company: bool,
        stop: &StopToken,
    ) -> Result<Self, Stopped> {
        let cache = &LineCache::default();
        let request = PlanRequest { track, conditions, has_company, cache, stop };
        let first_index = |entrant| entrants.iter().position(|other| Arc::ptr_eq(other, entrant));
        let planned: Vec<_> = (entrants.par_iter().enumerate())
            .map(|(index, entrant)| {
                (first_index(entrant) == Some(index))
                    .then(|| entrant.plan_sharing(request))
                    .transpose()
            })
            .collect::<Result<_, _>>()?;
        let caveat = |(entrant, plan): (&Arc<dyn Entrant>, &Option<Arc<dyn Plan>>)| {
            let caveat = plan.as_ref()?.caveat(has_company)?;
            Some(format!("{} on {}: {caveat}", entrant.name(), track.name()))
        };
        Ok(Self {
            names: entrants.iter().map(|entrant| entrant.name().to_owned()).collect(),
            plans: entrants
                .iter()
                .filter_map(|entrant| planned[first_index(entrant)?].clone())
                .collect(),
            caveats: entrants.iter().zip(&planned).filter_map(caveat).collect(),
        })
    }

    /// The entrants' names, by entry.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// What the user should be told before these drivers race.
    pub fn caveats(&self) -> &[String] {
        &self.caveats
    }

    /// A fresh driver for each of some entries, in the order given.
    pub fn drivers_of(&self, entries: &[usize]) -> Vec<Box<dyn Driver>> {
        entries.iter().map(|&index| Arc::clone(&self.plans[index]).driver()).collect()
    }

    /// A fresh driver for each entry.
    pub fn drivers(&self) -> Vec<Box<dyn Driver>> {
        self.plans.iter().cloned().map(Plan::driver).collect()
    }
}
