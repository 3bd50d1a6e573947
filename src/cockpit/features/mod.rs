//! What the value function sees of a car.
//!
//! [`Features`] is the user's choice, and a [`FeatureExtractor`] holds what those features need of one
//! track. The extractor describes a car in an [`Observation`]: the inputs, with the derivatives that
//! turn the value's gradient into a control.

mod ahead;
mod line;
pub mod ray;

use std::f32::consts::FRAC_2_PI;
use std::f64::consts::TAU;

use glam::{DVec2, Vec4};
use serde::{Deserialize, Serialize};

use super::Motion;
use super::dual::Dual;
use super::road::{JoinedTrack, RoadPose};
use crate::learn::choices;
pub use ahead::CrossSections;
pub use line::LineFeatures;
use ray::RayHit;

/// Without a line, this many feet of centre line count as a second's progress.
const USUAL_SPEED: f64 = 120.0;

choices! {
    /// A kind of observation.
    pub enum Features {
        /// z, l, v and θ, for one track (§6.2).
        Plain = "plain",
        /// Those, and the wall ahead: D, α and C (§6.3); z is left out unless there is one track.
        Dac = "dac",
        /// Both walls for the next 900 ft, with no planned line.
        Ahead = "ahead",
        /// The car relative to a planned line, and that line's next seconds.
        Line = "line",
    }
}

impl Features {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Plain, Self::Dac, Self::Ahead, Self::Line];

    /// Raised when the inputs of this kind change, since a policy works only with its own inputs.
    pub const fn version(self) -> u32 {
        1
    }
}

#[derive(Clone, Debug)]
pub enum FeatureExtractor {
    /// l, v and θ, with the thesis's other inputs or without.
    Thesis {
        z: bool,
        ray: bool,
        derived: bool,
    },
    Ahead(CrossSections),
    Line(LineFeatures),
}

/// A car as the value function sees it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    /// Whether left and right are swapped, which makes two training tracks of each.
    pub is_mirrored: bool,
    /// Numbers that mostly lie between −2 and 2.
    pub inputs: Vec<f32>,
    /// The gradients of the first inputs, laid out as in a `Dual`. The rest say what lies ahead of
    /// the car's present place, and are held fixed.
    pub slopes: Vec<Vec4>,
    /// Seconds of progress for each foot forwards and to the left. `steady_pace` omits the jumps that
    /// `pace` has where the car passes close to the centre of a turn.
    pub(crate) pace: DVec2,
    pub(crate) steady_pace: DVec2,
    /// Feet from the planned line, if there is one.
    #[serde(skip)]
    pub(crate) line_offset: Dual,
}

impl FeatureExtractor {
    /// Adds the inputs for one car. Speeds are divided by `speed_unit`.
    #[inline(always)]
    pub(super) fn describe(
        &self,
        road: &JoinedTrack,
        motion: &Motion,
        place: &RoadPose,
        speed_unit: f64,
        observation: &mut impl InputSink,
    ) {
        let speed = Dual::speed(motion) * (1.0 / speed_unit) as f32;
        match self {
            Self::Line(features) => features.describe(motion, place, speed, observation),
            Self::Ahead(sections) => sections.describe(motion, place, speed, observation),
            &Self::Thesis { z, ray, derived } => {
                describe_car(road, place, speed, observation);
                if z {
                    // z is shown as a point on a circle, so that the lap has no end.
                    let rate = TAU / road.length();
                    let (sin, cos) = libm::sincos(rate * place.z);
                    observation.symmetric(Dual::of_place(cos, -sin * rate * place.z_slope) * 1.5);
                    observation.symmetric(Dual::of_place(sin, cos * rate * place.z_slope) * 1.5);
                }
                if ray {
                    let hit = RayHit::ahead_of(motion, &road.track);
                    let (distance, angle) = hit.duals(motion);
                    observation.symmetric(distance.squashed(400.0) * 3.0 - 1.5);
                    observation.antisymmetric(angle * FRAC_2_PI);
                    observation.symmetric(Dual::from(hit.curvature as f32).squashed(0.005));
                    if derived {
                        hit.derive((distance, angle), place, speed, observation);
                    }
                }
            }
        }
    }
}

/// The thesis's l, v and θ.
pub(super) fn describe_car(
    road: &JoinedTrack,
    place: &RoadPose,
    speed: Dual,
    observation: &mut impl InputSink,
) {
    observation.antisymmetric(place.offset() * (2.0 / road.track.width()) as f32);
    observation.symmetric(speed * 0.015 - 1.5);
    observation.antisymmetric(place.theta * 2.0);
}

impl Observation {
    /// Clears the observation for a car at `place`.
    pub(super) fn begin(&mut self, place: &RoadPose) {
        self.inputs.clear();
        self.slopes.clear();
        (self.pace, self.steady_pace) = (place.z_slope / USUAL_SPEED, DVec2::X / USUAL_SPEED);
    }

    /// Copies the inputs in double precision.
    pub(crate) fn widen(&self, inputs: &mut [f64]) {
        inputs.iter_mut().zip(&self.inputs).for_each(|(wide, &input)| *wide = input.into());
    }

    /// The value's gradient with respect to the car's position and velocity, laid out as in a
    /// `Dual`, from its `gradient` with respect to the inputs.
    pub(crate) fn costate(&self, gradient: &[f64]) -> Vec4 {
        self.slopes.iter().zip(gradient).map(|(slope, weight)| slope * *weight as f32).sum()
    }
}

/// Receives the inputs from a [`FeatureExtractor`].
pub(super) trait InputSink {
    /// Adds an input that mirroring leaves unchanged.
    fn symmetric(&mut self, input: Dual);

    /// Adds four inputs with no derivatives: one antisymmetric, one symmetric, and a mirrored pair.
    fn preview(&mut self, inputs: Vec4);

    #[inline(always)]
    fn is_mirrored(&self) -> bool {
        false
    }

    /// Adds an input that mirroring negates.
    #[inline(always)]
    fn antisymmetric(&mut self, input: Dual) {
        self.symmetric(input * if self.is_mirrored() { -1.0 } else { 1.0 });
    }

    /// Adds two inputs that mirroring swaps.
    #[inline(always)]
    fn mirrored_pair(&mut self, left: Dual, right: Dual) {
        let (first, second) = if self.is_mirrored() { (right, left) } else { (left, right) };
        self.symmetric(first);
        self.symmetric(second);
    }

    /// Adds the car's distance `along` the road from the point that the look-ahead starts at. The
    /// value is always 0, but its gradient stands for the look-ahead inputs, which are held fixed.
    fn anchor(&mut self, _along: DVec2) {}

    /// Records the car's pace along a planned line, and its offset from the line.
    fn follow(&mut self, _pace: DVec2, _line_offset: Dual) {}
}

impl InputSink for Observation {
    #[inline]
    fn symmetric(&mut self, input: Dual) {
        self.inputs.push(input.value);
        self.slopes.push(input.slope);
    }

    #[inline]
    fn preview(&mut self, inputs: Vec4) {
        let [antisymmetric, symmetric, left, right] = inputs.to_array();
        let mirrored = [-antisymmetric, symmetric, right, left];
        self.inputs.extend(if self.is_mirrored { mirrored } else { inputs.to_array() });
    }

    #[inline]
    fn is_mirrored(&self) -> bool {
        self.is_mirrored
    }

    fn anchor(&mut self, along: DVec2) {
        self.symmetric(Dual::of_place(0.0, along / 20.0));
    }

    fn follow(&mut self, pace: DVec2, line_offset: Dual) {
        (self.pace, self.steady_pace, self.line_offset) = (pace, pace, line_offset);
    }
}
