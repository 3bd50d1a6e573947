//! The champion: the minimum-time line, with racecraft on every tick.

use std::sync::{Arc, OnceLock};

use super::racecraft::{Route, TrafficPlanner};
use super::{
    Conditions, Crew, DebugData, Driver, Entrant, Failure, ParamError, Params, Plan, PlanRequest,
    PlanResult, Tyres,
};
use crate::digest;
use crate::line::{Envelope, Line, LineCache, Margins, Planner, min_time};
use crate::sim::{Controls, Situation};
use crate::stop::{StopToken, Stopped, to_the_end};
use crate::track::Track;

/// The entrant `champion`, with parameters of your choice. The default is the built-in one.
#[derive(Clone, Debug, Default)]
pub struct Champion {
    params: Params,
}

impl Champion {
    /// Raised whenever the champion drives differently with the same parameters.
    pub const VERSION: u32 = 2;

    /// A champion that drives by `params`, if each is within its range.
    pub fn new(params: Params) -> Result<Self, ParamError> {
        Ok(Self { params: params.checked()? })
    }
}

impl Entrant for Champion {
    fn name(&self) -> &str {
        "champion"
    }

    fn fingerprint(&self) -> String {
        let values = Params::RANGES.iter().filter_map(|(name, _)| self.params.get(name));
        format!("champion {} {}", Self::VERSION, digest::of_parts(values.map(f64::to_le_bytes)))
    }

    fn has_memory(&self) -> bool {
        false
    }

    fn plan_until(
        &self,
        track: &Arc<Track>,
        conditions: Conditions,
        has_company: bool,
        stop: &StopToken,
    ) -> PlanResult {
        self.plan_sharing(PlanRequest {
            track,
            conditions,
            has_company,
            cache: &LineCache::default(),
            stop,
        })
    }

    fn plan_sharing(&self, request: PlanRequest) -> PlanResult {
        Ok(Arc::new(ChampionPlan::new(&self.params, request)?))
    }
}

pub(super) struct ChampionPlan {
    params: Params,
    track: Arc<Track>,
    conditions: Conditions,
    /// The line for a car alone on steady grip, and the careful line for random traction or traffic.
    preparations: [OnceLock<Preparation>; 2],
}

pub(super) struct Preparation {
    pub route: Route,
    pub crew: Crew,
    has_converged: bool,
}

impl ChampionPlan {
    pub fn new(params: &Params, request: PlanRequest) -> Result<Self, Stopped> {
        let PlanRequest { track, conditions, has_company, cache, stop } = request;
        let (params, track) = (params.clone(), Arc::clone(track));
        let plan = Self { params, track, conditions, preparations: Default::default() };
        // A car that races in company qualifies alone.
        plan.prepare(false, cache, stop)?;
        plan.prepare(has_company, cache, stop)?;
        Ok(plan)
    }

    pub fn preparation(&self, has_company: bool) -> &Preparation {
        let ready = self.preparations[usize::from(self.is_careful(has_company))].get();
        ready.unwrap_or_else(|| {
            to_the_end(|stop| self.prepare(has_company, &LineCache::default(), stop))
        })
    }

    fn is_careful(&self, has_company: bool) -> bool {
        has_company || self.conditions.random_traction
    }

    fn prepare(
        &self,
        has_company: bool,
        cache: &LineCache,
        stop: &StopToken,
    ) -> Result<&Preparation, Stopped> {
        let (Self { params, track, .. }, is_careful) = (self, self.is_careful(has_company));
        let slot = &self.preparations[usize::from(is_careful)];
        if let Some(ready) = slot.get() {
            return Ok(ready);
        }
        let (share, inside, outside) = if is_careful {
            (params.careful_grip, params.careful_inside_margin, params.careful_outside_margin)
        } else {
            (params.exact_grip, params.exact_inside_margin, params.exact_outside_margin)
        };
        let envelope = &Envelope::new(self.conditions.surface, share);
        let min_time::Solution { line, has_converged } =
            Planner { track, envelope, margins: Margins { inside, outside }, cache, stop }
                .min_time()?;
        let route = Route::new(line, envelope, params);
        let crew = Crew::for_line(track, &route.line, envelope, params).coasting_on(&route);
        Ok(slot.get_or_init(|| Preparation { route, crew, has_converged }))
    }
}

impl Plan for ChampionPlan {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(ChampionDriver { plan: self, session: None })
    }

    fn line(&self) -> Option<&Line> {
        Some(&self.preparation(false).route.line)
    }

    fn caveat(&self, has_company: bool) -> Option<String> {
        let caveat = "the minimum-time solver did not converge, so this is the best drivable line that it found";
        (!self.preparation(has_company).has_converged).then(|| caveat.into())
    }
}

#[derive(Clone)]
struct ChampionDriver {
    plan: Arc<ChampionPlan>,
    session: Option<(TrafficPlanner, Crew, Tyres)>,
}

impl Driver for ChampionDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let has_company = situation.settings.grid.len() > 1;
        let Preparation { route, crew, .. } = self.plan.preparation(has_company);
        if situation.is_starting() {
            self.session = None;
        }
        let (planner, crew, tyres) = self.session.get_or_insert_with(|| {
            let tyres = Tyres::new(situation.settings.surface);
            (TrafficPlanner::new(route, situation), crew.clone(), tyres)
        });
        let mut controls = planner.controls(route, situation, !has_company, tyres);
        crew.attend(situation, route.line.lap_time(), &mut controls);
        planner.coasting = crew.coasting();
        Ok(controls)
    }

    fn debug(&self, situation: &Situation, data: &mut DebugData) {
        if let Some((planner, ..)) = &self.session {
            planner.debug(situation, data);
        }
    }

    fn duplicate(&self) -> Option<Box<dyn Driver>> {
        Some(Box::new(self.clone()))
    }
}
