//! The road ahead, as a driver with no plan sees it.

use glam::DVec2;

use super::Sink;
use crate::cockpit::Motion;
use crate::cockpit::dual::Dual;
use crate::cockpit::road::{JoinedTrack, Place};

/// Feet of centre line from the car to each place that it looks at. The last is beyond its
/// braking distance.
const DISTANCES: [f64; 12] =
    [20.0, 45.0, 75.0, 110.0, 155.0, 210.0, 275.0, 355.0, 450.0, 570.0, 720.0, 920.0];

/// The car also sees how far it is until the road has turned, either way, by each of these many
/// radians. That places a corner which lies between two of the distances.
const BENDS: [f64; 5] = [0.35, 0.7, 1.2, 1.8, 2.6];

/// Feet beyond which nothing is seen.
const HORIZON: f64 = 2000.0;

/// Feet of centre line between two stored sections.
const SPACING: f64 = 6.0;

/// Seconds that are added to the time to reach a wall, so that a near one does not saturate.
const REACTION: f32 = 0.5;

/// Evenly spaced cross-sections of the road, for a lap and the look-ahead beyond it.
#[derive(Clone, Debug)]
pub struct Sections {
    sections: Vec<Section>,
    /// From each section of the lap, the feet to each of the [`BENDS`].
    bends: Vec<[f32; BENDS.len()]>,
}

#[derive(Clone, Copy, Debug)]
struct Section {
    left: DVec2,
    right: DVec2,
    /// It counts whole turns.
    heading: f64,
}

impl Sections {
    pub fn new(road: &JoinedTrack) -> Self {
        let count = ((road.length() + HORIZON) / SPACING) as u32 + 2;
        let mut heading = road.pose(0.0, 0.0).1.heading;
        let section = |index| {
            let z = (f64::from(index) * SPACING) % road.length();
            let [right, left] = [0.0, 1.0].map(|share| road.pose(z, share).1);
            heading += libm::remainder(right.heading - heading, std::f64::consts::TAU);
            Section { left: left.position, right: right.position, heading }
        };
        let sections: Vec<_> = (0..count).map(section).collect();
        let views = sections.windows((HORIZON / SPACING) as usize);
        Self { bends: views.map(bends).collect(), sections }
    }

    #[inline]
    fn at(&self, z: f64) -> Section {
        let index = ((z / SPACING) as u32 as usize).min(self.sections.len() - 2);
        let (from, to, share) =
            (self.sections[index], self.sections[index + 1], z / SPACING - index as f64);
        Section {
            left: from.left.lerp(to.left, share),
            right: from.right.lerp(to.right, share),
            heading: from.heading + share * (to.heading - from.heading),
        }
    }

    /// For each distance: the sideways acceleration that would take the car to either wall there,
    /// and the angle through which it must turn to follow the road.
    #[inline(always)]
    pub(super) fn describe<S: Sink>(
        &self,
        motion: &Motion,
        place: &Place,
        speed: Dual,
        observation: &mut S,
    ) {
        let turn = Dual::turn(motion);
        let inverse_speed_squared = Dual::from(1.0) / (speed * speed);
        let swerve = move |to_wall: DVec2| {
            let aside = Dual::of_place(to_wall.y, -DVec2::Y) - turn * to_wall.x as f32;
            let range_squared = Dual::of_place(to_wall.length_squared(), -2.0 * to_wall);
            let time_squared = range_squared * inverse_speed_squared + REACTION * REACTION;
            (aside / time_squared).squashed(22.0)
        };
        let heading = self.at(place.z).heading + f64::from(place.theta.value);
        let mut angles = [0.0; DISTANCES.len()];
        let mut walls = [DVec2::ZERO; 2 * DISTANCES.len()];
        for (index, distance) in DISTANCES.into_iter().enumerate() {
            let section = self.at(place.z + distance);
            angles[index] = (heading - section.heading) as f32;
            walls[2 * index] = section.left - motion.position;
            walls[2 * index + 1] = section.right - motion.position;
        }
        let angles = S::map(&angles, move |angle| (turn + angle).squashed(1.2));
        let swerves = S::map(&walls, |to_wall| swerve(motion.local(to_wall)));
        for (index, angle) in angles.into_iter().enumerate() {
            observation.sided(angle);
            observation.paired(swerves[2 * index], swerves[2 * index + 1] * -1.0);
        }
        let behind = ((place.z / SPACING) as u32 as usize).min(self.bends.len() - 1);
        for feet in self.bends[behind] {
            let feet = f64::from(feet) + (behind as f64 * SPACING - place.z).max(-SPACING);
            let braking = speed * speed / Dual::of_place(feet + 120.0, -DVec2::X);
            observation.plain(braking.squashed(70.0) * 4.0 - 2.0);
        }
        observation.paired(place.to_left.squashed(8.0), place.to_right.squashed(8.0));
        observation.paired(place.to_left.squashed(60.0), place.to_right.squashed(60.0));
        observation.sided((place.theta * speed).squashed(20.0));
        observation.plain(speed * 0.015 - 2.0);
        observation.anchor(DVec2::X);
    }
}

/// The feet from the first of these sections until the road has turned by each of the [`BENDS`].
fn bends(sections: &[Section]) -> [f32; BENDS.len()] {
    let (mut passed, mut turned) = (0, 0.0);
    BENDS.map(|bend| {
        while turned < bend && passed + 1 < sections.len() {
            turned += (sections[passed + 1].heading - sections[passed].heading).abs();
            passed += 1;
        }
        (passed as f64 * SPACING) as f32
    })
}
