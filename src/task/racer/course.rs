//! One track, prepared for a learned driver.

use std::sync::Arc;

use glam::{DVec2, Vec4Swizzles};

use super::features::{Guide, Sections, Viewpoint};
use super::road::{Place, Road};
use super::{Features, Model, Motion, Setup, Sight};
use crate::learn::Policy;
use crate::line::{Envelope, Line, Margins, Planner};
use crate::sim::Surface;
use crate::stop::{StopToken, Stopped, to_the_end};
use crate::track::Track;

/// The share of grip that the planned line uses, and the feet that it keeps from the walls. The
/// rest is room for the network's errors. A policy is only good for the values that it learned with.
const LINE_GRIP: f64 = 0.99;
const LINE_MARGIN: f64 = 2.5;

#[derive(Clone, Debug)]
pub struct Course {
    pub surface: Surface,
    pub model: Model,
    pub(super) road: Road,
    pub(super) viewpoint: Viewpoint,
    /// The speed that counts as 1 ft/s. It goes with the root of grip, so that a corner looks the
    /// same at its limit on any surface.
    unit: f64,
}

impl Course {
    /// `surface` need not be the one of `setup`.
    pub fn new(track: Arc<Track>, setup: &Setup, surface: Surface) -> Self {
        to_the_end(|stop| Self::plan_until(track, setup, surface, stop))
    }

    /// Like [`new`](Self::new), but gives up soon after `stop` is stopped.
    pub fn plan_until(
        track: Arc<Track>,
        setup: &Setup,
        surface: Surface,
        stop: &StopToken,
    ) -> Result<Self, Stopped> {
        let model = Model::new(surface, setup.losses);
        let unit = (model.grip() / Envelope::new(Surface::Hard, 1.0).grip).sqrt();
        let road = Road::new(track);
        let viewpoint = match setup.features {
            Features::Plain => Viewpoint::Thesis { z: true, ray: false },
            Features::Dac => Viewpoint::Thesis { z: setup.sees_z(), ray: true },
            Features::Ahead => Viewpoint::Ahead(Sections::new(&road)),
            Features::Line => {
                let envelope = Envelope::new(surface, LINE_GRIP);
                let margins = Margins::even(LINE_MARGIN);
                let planner = Planner { track: &road.track, envelope: &envelope, margins, stop };
                Viewpoint::Line(Guide::new(planner.min_time()?.line, &road, unit))
            }
        };
        Ok(Self { surface, model, road, viewpoint, unit })
    }

    pub fn track(&self) -> &Arc<Track> {
        &self.road.track
    }

    /// The planned line, if the features have one.
    pub fn line(&self) -> Option<&Line> {
        if let Viewpoint::Line(guide) = &self.viewpoint { Some(&guide.line) } else { None }
    }

    /// Describes a car in `sight`, and moves its segment on if it has left that.
    pub fn look(&self, motion: &mut Motion, sight: &mut Sight) -> Place {
        let place = self.road.locate(motion);
        self.viewpoint.describe(&self.road, motion, &place, self.unit, sight);
        place
    }
}

/// A policy with the working memory to drive by it, outside training.
#[derive(Clone, Debug)]
pub struct Pilot {
    policy: Policy,
    model: Model,
    sight: Sight,
    inputs: Vec<f64>,
    gradient: Vec<f64>,
}

impl Pilot {
    pub fn new(policy: Policy, course: &Course) -> Self {
        let gradient = vec![0.0; policy.function.input_count()];
        let (model, sight) = (course.model.clone(), Sight::default());
        Self { policy, model, sight, inputs: Vec::new(), gradient }
    }

    /// The greedy acceleration for a car of this `mass`: x along the velocity, y to its left.
    pub fn acceleration(&mut self, course: &Course, mut motion: Motion, mass: f64) -> DVec2 {
        course.look(&mut motion, &mut self.sight);
        self.inputs.clear();
        self.inputs.extend(self.sight.inputs.iter().map(|&input| f64::from(input)));
        self.policy.evaluate(&self.inputs, &mut self.gradient);
        self.model.set_mass(mass);
        let slope = self.sight.costate(&self.gradient).zw().as_dvec2();
        self.model.greedy(motion.speed, slope, self.policy.law)
    }
}
