//! What a learner sees of a race, and how its outputs become controls (Coulom 2002, chapter 6).
//!
//! [`Features`] names an observation. A [`Cockpit`] is one track prepared for it, and describes a
//! car there in an [`Observation`]: a car of the simulator by [`Cockpit::observe`], and a modelled
//! one, a [`Motion`], by [`Cockpit::observe_motion`]. A learner answers with an acceleration, which
//! `driver::Tyres` turn into controls. A [`GreedyController`] gets the acceleration from a value
//! function, by the [`CarModel`]. Training and racing share all of this, so what was learned is
//! what races.
//!
//! [`Sensors`] give the same inputs as plain numbers, with range rays, raw state and the nearest cars.

mod dual;
mod features;
mod greedy;
mod lidar;
mod model;
pub(crate) mod racecraft;
mod road;
mod scenario;
mod sensors;
mod starts;
mod state;

use std::sync::Arc;

use glam::DVec2;

pub(crate) use dual::Dual;
pub use features::{Features, Observation, ray};
pub use greedy::GreedyController;
pub(crate) use greedy::slipstream_caution;
pub use lidar::Lidar;
pub use model::{CarModel, Losses, Motion};
pub(crate) use road::RoadPose;
pub use scenario::{Scenario, ScenarioError};
pub use sensors::{MAX_NEIGHBOURS, SensedCar, Sensors, View};
pub(crate) use starts::safe_speed;

use features::{CrossSections, FeatureExtractor, LineFeatures};
use road::JoinedTrack;

use crate::line::{Envelope, Line, LineCache, Margins, Planner};
use crate::sim::{Situation, Surface};
use crate::stop::{StopToken, Stopped, to_the_end};
use crate::track::Track;

/// The share of grip that the planned line uses, and the feet that it keeps from the walls. The rest
/// is room for the network's errors. Changing either value breaks trained policies.
pub(crate) const LINE_GRIP: f64 = 0.99;
const LINE_MARGIN: f64 = 2.5;

/// One track, prepared for one kind of observation. All the cars on that track can share it.
#[derive(Clone, Debug)]
pub struct Cockpit {
    pub(crate) surface: Surface,
    pub(crate) model: CarModel,
    road: JoinedTrack,
    extractor: FeatureExtractor,
    input_count: usize,
    /// The unit of speed in observations. It scales with the square root of grip, so that a corner
    /// looks the same at its limit on any surface.
    speed_unit: f64,
}

impl Cockpit {
    /// Prepares `track` for these features, as for a learner that trains on many tracks.
    pub fn new(track: Arc<Track>, features: Features, surface: Surface) -> Self {
        let scenario = Scenario::new(features, Vec::new(), 0);
        to_the_end(|stop| Self::for_scenario(track, &scenario, surface, stop))
    }

    /// Prepares `track` for a learner that was trained in `scenario`, perhaps on another surface.
    pub fn for_scenario(
        track: Arc<Track>,
        scenario: &Scenario,
        surface: Surface,
        stop: &StopToken,
    ) -> Result<Self, Stopped> {
        Self::sharing_lines(track, scenario, surface, &LineCache::default(), stop)
    }

    /// Like [`for_scenario`](Self::for_scenario), with the line taken from `cache` if it is there.
    pub(crate) fn sharing_lines(
        track: Arc<Track>,
        scenario: &Scenario,
        surface: Surface,
        cache: &LineCache,
        stop: &StopToken,
    ) -> Result<Self, Stopped> {
        let model = CarModel::new(surface, scenario.losses);
        let speed_unit = (model.grip() / Envelope::new(Surface::Hard, 1.0).grip).sqrt();
        let road = JoinedTrack::new(track);
        let extractor = match scenario.features {
            Features::Plain => FeatureExtractor::Thesis { z: true, ray: false, derived: false },
            Features::Dac => FeatureExtractor::Thesis {
                z: scenario.sees_z(),
                ray: true,
                derived: scenario.derived_inputs,
            },
            Features::Ahead => FeatureExtractor::Ahead(CrossSections::new(&road)),
            Features::Line => {
                let envelope = Envelope::new(surface, LINE_GRIP);
                let margins = Margins::even(LINE_MARGIN);
                let planner =
                    Planner { track: &road.track, envelope: &envelope, margins, cache, stop };
                let line = planner.min_time()?.line;
                FeatureExtractor::Line(LineFeatures::new(line, &road, speed_unit))
            }
        };
        let input_count = scenario.input_count();
        Ok(Self { surface, model, road, extractor, input_count, speed_unit })
    }

    /// The track.
    pub fn track(&self) -> &Arc<Track> {
        &self.road.track
    }

    /// The planned line, if the features have one.
    pub fn line(&self) -> Option<&Line> {
        let FeatureExtractor::Line(features) = &self.extractor else { return None };
        Some(&features.line)
    }

    /// How many inputs an observation has.
    pub fn input_count(&self) -> usize {
        self.input_count
    }

    /// Describes the car whose `situation` this is. Only an observation's first use allocates.
    pub fn observe(&self, situation: &Situation, observation: &mut Observation) {
        self.observe_motion(&mut Motion::from(situation.me), observation);
    }

    /// Describes a modelled car, advances its `segment` if need be, and returns its place.
    pub fn observe_motion(&self, motion: &mut Motion, observation: &mut Observation) -> RoadPose {
        let place = self.road.locate(motion);
        observation.begin(&place);
        self.extractor.describe(&self.road, motion, &place, self.speed_unit, observation);
        place
    }

    /// The acceleration for an `action`, whose forward and leftward parts are shares of grip.
    pub fn acceleration(&self, action: DVec2) -> DVec2 {
        action * self.model.grip()
    }
}
