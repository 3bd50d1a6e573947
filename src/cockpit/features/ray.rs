//! The wall straight ahead: D, α and C (Coulom 2002, §6.3).

use glam::DVec2;

use super::InputSink;
use crate::cockpit::dual::Dual;
use crate::cockpit::{Motion, RoadPose};
use crate::track::{Segment, Track};

/// A wall further off than this many feet is reported at this distance.
pub const RANGE: f64 = 5000.0;

/// The derivatives grow without bound as the ray grazes a wall. This floor on cos α bounds them.
const GRAZING: f64 = 0.01;

/// Where a car that kept straight on would leave the road.
#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    /// D, in feet.
    pub distance: f64,
    /// α, from the wall's outward normal to the velocity.
    pub angle: f64,
    /// C, positive for the outer wall of a turn and negative for the inner one.
    pub curvature: f64,
}

impl RayHit {
    /// Follows the ray from segment to segment, so a crossing road does not block the ray.
    pub fn ahead_of(motion: &Motion, track: &Track) -> Self {
        Self::follow::<false>(motion, track)
    }

    /// Like [`ahead_of`](Self::ahead_of), for a ray that points back along the road.
    pub fn behind(motion: &Motion, track: &Track) -> Self {
        Self::follow::<true>(motion, track)
    }

    fn follow<const IS_BACKWARD: bool>(motion: &Motion, track: &Track) -> Self {
        let (mut entered, count) = (0.0, track.segments().len());
        for ahead in 0.. {
            let segment = track
                .segment_after(motion.segment, if IS_BACKWARD { count - ahead } else { ahead });
            let (distance, normal, curvature) = wall(motion, segment, track.width(), entered);
            let (gate, onward) = match IS_BACKWARD {
                true => (segment.start.position, -segment.start.direction()),
                false => (segment.end.position, segment.end.direction()),
            };
            let closing = motion.heading.dot(onward);
            let exit = (gate - motion.position).dot(onward) / closing;
            let goes_through = closing > 0.0
                && exit < distance.min(RANGE)
                && (exit >= entered || segment.shape.size < 1.0 || segment.is_straight());
            if !goes_through || ahead == count {
                let angle =
                    libm::atan2(normal.perp_dot(motion.heading), normal.dot(motion.heading));
                return Self { distance: distance.max(entered).min(RANGE), angle, curvature };
            }
            entered = entered.max(exit);
        }
        unreachable!("the ray stops after a lap")
    }

    /// D and α with their derivatives. Turning by δθ moves the ray's end sideways by D·δθ.
    pub(super) fn duals(self, motion: &Motion) -> (Dual, Dual) {
        let (sin, cos) = libm::sincos(self.angle);
        let cos = cos.max(GRAZING);
        let aside = Dual::of_place(0.0, DVec2::Y) + Dual::turn(motion) * self.distance as f32;
        (
            Dual::of_place(self.distance, -DVec2::X) + aside * (sin / cos) as f32,
            Dual::turn(motion) - aside * (self.curvature / cos) as f32 + self.angle as f32,
        )
    }

    /// Adds inputs that say nothing new of the road ahead, but are easier to learn a value from.
    pub(super) fn derive(
        self,
        (distance, angle): (Dual, Dual),
        place: &RoadPose,
        speed: Dual,
        observation: &mut impl InputSink,
    ) {
        let (sin, cos) = libm::sincosf(angle.value);
        let (sin, cos) = (
            Dual { value: sin, slope: angle.slope * cos },
            Dual { value: cos, slope: angle.slope * -sin },
        );
        let near = |clearance: Dual| clearance.squashed(30.0) * 3.0 - 2.0;
        observation.mirrored_pair(near(place.to_left), near(place.to_right));
        observation.antisymmetric((speed * place.theta).squashed(30.0) * 2.0);
        // Roughly the accelerations to follow the wall, to stop before it, and to turn away.
        let squared = speed * speed;
        let stopping = squared / (distance + 20.0);
        observation.symmetric((squared * self.curvature as f32).squashed(60.0) * 2.0);
        observation.symmetric(stopping.squashed(80.0) * 3.0 - 1.5);
        let turning = (stopping * cos).squashed(40.0) * 2.0;
        observation.symmetric(turning - 1.0);
        observation.antisymmetric(turning * sin);
        observation.symmetric(distance.squashed(100.0) * 3.0 - 2.0);
    }
}

/// The distance, outward normal and curvature of the segment's wall that the ray would meet after
/// `entered`, if the segment had no end.
fn wall(motion: &Motion, segment: &Segment, width: f64, entered: f64) -> (f64, DVec2, f64) {
    if segment.is_straight() {
        let measure = segment.measure(motion.position);
        let leftward = measure.direction.perp_dot(motion.heading);
        let room = if leftward > 0.0 { width - measure.to_right } else { measure.to_right };
        let normal = measure.direction.perp() * if leftward > 0.0 { 1.0 } else { -1.0 };
        return (room / leftward.abs().max(1e-12), normal, 0.0);
    }
    let to_centre = segment.centre - motion.position;
    let (nearest, miss) = (to_centre.dot(motion.heading), to_centre.perp_dot(motion.heading).abs());
    let (radius, side) = match miss < segment.inner_radius && nearest > entered {
        true => (segment.inner_radius, -1.0),
        false => (segment.inner_radius + width, 1.0),
    };
    let distance = nearest + side * (radius * radius - miss * miss).max(0.0).sqrt();
    (distance, side * (distance * motion.heading - to_centre) / radius, side / radius)
}
