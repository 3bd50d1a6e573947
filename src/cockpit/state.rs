//! The raw state of a car and of the road ahead, in RARS's units.

use super::SensedCar;
use crate::sim::PitPhase;
use crate::sim::model::GRAVITY;

/// The segments that are described, from the car's own onward.
const SEGMENTS: usize = 8;

impl SensedCar<'_> {
    /// How many values [`state`](Self::state) gives.
    pub const STATE_SIZE: usize = 17;
    pub(super) const ROAD_SIZE: usize = 2 * SEGMENTS;

    /// The car's own values, as `docs/train/python-observations.md` lists them.
    pub fn state(&self) -> [f32; SensedCar::STATE_SIZE] {
        let (me, road, cockpit) = (self.me, &self.me.road, &self.cockpits[0]);
        let (track, lap) = (cockpit.track(), cockpit.track().length());
        [
            me.position.x,
            me.position.y,
            libm::atan2(me.velocity.y, me.velocity.x),
            me.speed,
            me.acceleration.x,
            me.acceleration.y,
            self.fuel.max(0.0),
            me.damage.into(),
            f64::from(self.laps as i32 - me.timing.laps_done) - road.distance / lap,
            road.distance,
            road.to_left,
            road.to_right,
            road.cross_speed,
            (track.pit().entry - road.distance).rem_euclid(lap),
            (me.pit.phase != PitPhase::None).into(),
            lap,
            GRAVITY * cockpit.surface.peak_friction(),
        ]
        .map(|value| value as f32)
    }

    /// For each segment, the feet of centre line that are left of it, and that line's curvature.
    pub(super) fn road_ahead(&self) -> [[f32; 2]; SEGMENTS] {
        let (road, track) = (&self.me.road, self.cockpits[0].track());
        std::array::from_fn(|ahead| {
            let segment = track.segment_after(road.segment, ahead);
            let length = if ahead == 0 { road.to_end * segment.scale } else { segment.length };
            [length as f32, segment.curvature(track.width() / 2.0) as f32]
        })
    }
}
