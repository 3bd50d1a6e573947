//! The [`Driver`] trait, and every driver.
//!
//! An [`Entrant`] is a kind of driver that a user can enter. It studies a track once and gives a
//! [`Plan`], which makes a fresh [`Driver`] for each car that it is to drive there. The rest are
//! parts that drivers share: [`Tyres`] turn a wanted acceleration into controls, a [`Crew`] looks
//! after fuel and repairs, and [`traffic`] keeps a car off the one ahead.
//!
//! ```
//! use chicane::driver::{Driver, Failure};
//! use chicane::sim::{Controls, Situation};
//!
//! /// Keeps to the middle of the road at 30 ft/s.
//! struct Tortoise;
//!
//! impl Driver for Tortoise {
//!     fn drive(&mut self, &Situation { me, .. }: &Situation) -> Result<Controls, Failure> {
//!         let off_centre = me.road.to_right - me.road.to_left;
//!         Ok(Controls::new(-0.002 * off_centre - me.road.cross_speed / me.speed, 30.0))
//!     }
//! }
//! ```

pub(crate) mod ace;
mod built_in;
mod champion;
mod crew;
mod debug;
mod failure;
mod field;
mod hazard;
mod k1999;
pub mod kit;
pub mod learned;
mod novice;
mod params;
mod passing;
mod racecraft;
pub mod traffic;
mod tyres;

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

pub use ace::Ace;
pub use built_in::{BUILT_IN, BuiltIn, built_in, built_in_file};
pub use champion::Champion;
pub use crew::Crew;
pub use debug::{DebugData, DebugShape, Dropped, WholeLine};
pub use failure::{Abort, Diagnosis, Failure, FailureKind};
pub use field::Field;
pub use hazard::Hazard;
pub use novice::Novice;
pub use params::{ParamError, Params};
pub use tyres::Tyres;

use crate::line::{Envelope, Line, LineCache, Margins, Planner};
use crate::sim::{Controls, Livery, Settings, Situation, Surface};
use crate::stop::{StopToken, Stopped, to_the_end};
use crate::track::Track;

/// Drives one car. It may be kept for several sessions on one track, each of which begins with a
/// situation that [is starting](Situation::is_starting).
pub trait Driver: Send {
    /// The controls for this tick. A failure, or a panic, retires the car.
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure>;

    /// Shows a tick before any car has its controls, so that a driver which thinks elsewhere can
    /// start while its rivals are asked. [`drive`](Self::drive) follows, and must answer as it
    /// would have without the preview. A session gives previews only if several drivers return
    /// `true`. A wrapper may pass this on if it always asks its inner driver, with the same situation.
    fn preview(&mut self, _situation: &Situation) -> bool {
        false
    }

    /// Shows the thinking behind the controls that were just given. `data` starts empty. This is
    /// called only while debug data is being recorded. A driver that wraps another passes it on.
    fn debug(&self, _situation: &Situation, _data: &mut DebugData) {}

    /// A driver that goes on exactly as this one would, for a snapshot; `None` if there can be none.
    fn duplicate(&self) -> Option<Box<dyn Driver>> {
        None
    }
}

/// What a plan may depend on besides the track.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Conditions {
    /// What the road is made of.
    pub surface: Surface,
    /// Whether grip varies from tick to tick.
    pub random_traction: bool,
}

impl From<&Settings> for Conditions {
    fn from(settings: &Settings) -> Self {
        Self { surface: settings.surface, random_traction: settings.traction_seed.is_some() }
    }
}

/// A named kind of driver. What only entered drivers have, such as files, is asked of `entry`.
pub trait Entrant: Any + Send + Sync {
    /// The name in results.
    fn name(&self) -> &str;

    /// Text that changes whenever the driver does, so that old results are not taken for new ones.
    fn fingerprint(&self) -> String;

    /// Whether the entrant's drivers may drive differently for having driven earlier sessions.
    fn has_memory(&self) -> bool {
        true
    }

    /// The parameters that the driver takes, if they can be known, each with its default or else NaN.
    fn params(&self) -> Option<BTreeMap<String, f64>> {
        None
    }

    /// The colours of the car, if the driver chooses them.
    fn livery(&self) -> Option<Livery> {
        None
    }

    /// Does the work that all the entrant's cars on this track can share.
    ///
    /// An entrant must implement this method or [`plan_until`](Self::plan_until), since the default
    /// of each calls the other.
    fn plan(&self, track: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        to_the_end(|stop| self.plan_until(track, conditions, false, stop))
    }

    /// Like [`plan`](Self::plan), but gives up soon after `stop` is stopped: the method for an
    /// entrant that plans slowly. With `has_company`, it also plans for traffic.
    fn plan_until(
        &self,
        track: &Arc<Track>,
        conditions: Conditions,
        _has_company: bool,
        stop: &StopToken,
    ) -> Result<Arc<dyn Plan>, Stopped> {
        stop.check().map(|()| self.plan(track, conditions))
    }

    /// Like [`plan_until`](Self::plan_until), but shares lines with the other entrants of a [`Field`].
    fn plan_sharing(&self, request: PlanRequest) -> Result<Arc<dyn Plan>, Stopped> {
        self.plan_until(request.track, request.conditions, request.has_company, request.stop)
    }
}

/// What an entrant is asked to plan for.
#[derive(Clone, Copy, Debug)]
pub struct PlanRequest<'a> {
    /// The road.
    pub track: &'a Arc<Track>,
    /// The surface and the traction.
    pub conditions: Conditions,
    /// Whether there will be other cars.
    pub has_company: bool,
    /// The lines that the entrants have planned so far.
    pub cache: &'a LineCache,
    /// Once the token is stopped, planning should soon end.
    pub stop: &'a StopToken,
}

impl<'a> PlanRequest<'a> {
    /// The planner of lines on this track, for a car with this `envelope`.
    pub fn planner(self, envelope: &'a Envelope, margins: Margins) -> Planner<'a> {
        Planner { track: self.track, envelope, margins, cache: self.cache, stop: self.stop }
    }
}

/// A plan, unless planning was stopped.
type PlanResult = Result<Arc<dyn Plan>, Stopped>;

/// An entrant's preparation for one track.
pub trait Plan: Send + Sync + 'static {
    /// A driver for one car.
    fn driver(self: Arc<Self>) -> Box<dyn Driver>;

    /// The line that its drivers mean to follow, if they have one.
    fn line(&self) -> Option<&Line> {
        None
    }

    /// What the user should be told before it drives, alone or among other cars.
    fn caveat(&self, _has_company: bool) -> Option<String> {
        None
    }
}

/// A driver that prepares nothing is its own plan.
impl<D: Driver + Clone + Sync + 'static> Plan for D {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(D::clone(&self))
    }
}
