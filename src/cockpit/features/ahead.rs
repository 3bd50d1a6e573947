//! The road ahead, as a driver with no plan sees it.

use glam::DVec2;

use super::InputSink;
use crate::cockpit::Motion;
use crate::cockpit::dual::Dual;
use crate::cockpit::road::{JoinedTrack, RoadPose};
use crate::sim::math::{greater, lesser};

/// Feet of centre line from the car to each look-ahead point. The last is beyond braking distance.
const DISTANCES: [f64; PLACES] =
    [20.0, 45.0, 75.0, 110.0, 155.0, 210.0, 275.0, 355.0, 450.0, 570.0, 720.0, 920.0];
const PLACES: usize = 12;

/// The inputs include the distance until the road has turned, either way, by each of these angles in
/// radians. The distances locate a corner that lies between two look-ahead points.
const BENDS: [f64; 5] = [0.35, 0.7, 1.2, 1.8, 2.6];

/// The inputs that are squashed, which are all but the speed. After three for each place come one
/// for each bend, the feet to both walls finely and coarsely, and the drift.
const SQUASHED: usize = 3 * PLACES + BENDS.len() + 5;
/// Padding to whole vectors is quicker than a scalar tail.
const PADDED: usize = SQUASHED.next_multiple_of(16);
const FIRST_BEND: usize = 3 * PLACES;
const FIRST_WALL: usize = FIRST_BEND + BENDS.len();

/// For each squashed input: the scale at which it is squashed, and the gain and offset that follow.
const SQUASHING: [[f32; PADDED]; 3] = {
    let (mut table, mut at) = ([[1.0; PADDED]; 3], 0);
    while at < SQUASHED {
        // Adding −0 changes no number.
        (table[0][at], table[1][at], table[2][at]) = match at {
            ..FIRST_BEND => [(1.2, 1.0, -0.0), (22.0, 1.0, -0.0), (22.0, -1.0, -0.0)][at % 3],
            FIRST_BEND..FIRST_WALL => (70.0, 4.0, -2.0),
            _ => ([8.0, 8.0, 60.0, 60.0, 20.0][at - FIRST_WALL], 1.0, -0.0),
        };
        at += 1;
    }
    table
};

/// Feet beyond which nothing is seen.
const HORIZON: f64 = 2000.0;

/// Feet of centre line between two stored sections.
const SPACING: f64 = 6.0;

/// Seconds that are added to the time to reach a wall, so that a near one does not saturate.
const REACTION: f32 = 0.5;

/// Evenly spaced cross-sections of the road, for a lap and the look-ahead beyond it.
#[derive(Clone, Debug)]
pub struct CrossSections {
    /// Each section's left and right end.
    walls: Vec<[DVec2; 2]>,
    /// The road's heading at each section, not wrapped to one turn.
    headings: Vec<f64>,
    /// From each section of the lap, the feet to each of the [`BENDS`].
    bends: Vec<[f32; BENDS.len()]>,
}

impl CrossSections {
    /// How many inputs describe a car, the anchor aside.
    pub const SIZE: usize = SQUASHED + 1;

    pub fn new(road: &JoinedTrack) -> Self {
        let count = ((road.length() + HORIZON) / SPACING) as u32 + 2;
        let mut heading = road.pose(0.0, 0.0).1.heading;
        let section = |index| {
            let z = (f64::from(index) * SPACING) % road.length();
            let [right, left] = [0.0, 1.0].map(|share| road.pose(z, share).1);
            heading += libm::remainder(right.heading - heading, std::f64::consts::TAU);
            ([left.position, right.position], heading)
        };
        let (walls, headings): (_, Vec<_>) = (0..count).map(section).unzip();
        let views = headings.windows((HORIZON / SPACING) as usize);
        Self { bends: views.map(bends).collect(), walls, headings }
    }

    /// The stored section before `z`, and the share of the way to the next section.
    #[inline(always)]
    fn locate(&self, z: f64) -> (i32, f64) {
        let (steps, last) = (z / SPACING, self.walls.len() as i32 - 2);
        // SAFETY: the value is from 0 to `last`, even for NaN. A cast that checks is not vectorised.
        let index: i32 = unsafe { lesser(greater(steps, 0.0), last.into()).to_int_unchecked() };
        (index, steps - f64::from(index))
    }

    /// Adds the inputs with their derivatives.
    #[inline(always)]
    pub(super) fn describe(
        &self,
        motion: &Motion,
        place: &RoadPose,
        speed: Dual,
        observation: &mut impl InputSink,
    ) {
        let mut inputs = [Dual::default(); Self::SIZE];
        self.measure(motion, place, speed, &mut inputs);
        Self::finish(&mut inputs);
        let [.., near_left, near_right, left, right, drift, speed] = inputs;
        for &[angle, left, right] in inputs[..FIRST_BEND].as_chunks().0 {
            observation.antisymmetric(angle);
            observation.mirrored_pair(left, right);
        }
        inputs[FIRST_BEND..FIRST_WALL].iter().for_each(|&braking| observation.symmetric(braking));
        observation.mirrored_pair(near_left, near_right);
        observation.mirrored_pair(left, right);
        observation.antisymmetric(drift);
        observation.symmetric(speed);
        observation.anchor(DVec2::X);
    }

    /// The inputs before they are squashed, with derivatives or as `f32`. For each place they are the
    /// angle through which the car must turn to follow the road, and the sideways acceleration that
    /// would take the car to either wall there.
    #[inline(always)]
    pub(in crate::cockpit) fn measure<T: From<Dual> + Copy + Default>(
        &self,
        motion: &Motion,
        place: &RoadPose,
        speed: Dual,
        inputs: &mut [T; Self::SIZE],
    ) {
        let (mut indices, mut shares) = ([0; PLACES], [0.0; PLACES]);
        for at in 0..PLACES {
            (indices[at], shares[at]) = self.locate(place.z + DISTANCES[at]);
        }
        let (turn, (behind, share)) = (Dual::turn(motion), self.locate(place.z));
        let between = |[from, to]: [f64; 2], share: f64| from + share * (to - from);
        let heading = between(pair(&self.headings, behind), share) + f64::from(place.theta.value);
        let (mut walls, mut headings) = ([DVec2::ZERO; 2 * PLACES], [[0.0; 2]; PLACES]);
        let all_headings = &self.headings[..self.walls.len()];
        for at in 0..PLACES {
            let [from, to] = pair(&self.walls, indices[at]);
            walls[2 * at] = from[0].lerp(to[0], shares[at]) - motion.position;
            walls[2 * at + 1] = from[1].lerp(to[1], shares[at]) - motion.position;
            headings[at] = pair(all_headings, indices[at]);
        }

        let behind = (behind as usize).min(self.bends.len() - 1);
        for (at, &feet) in self.bends[behind].iter().enumerate() {
            let feet = f64::from(feet) + (behind as f64 * SPACING - place.z).max(-SPACING);
            let braking = speed * speed / Dual::of_place(feet + 120.0, -DVec2::X);
            inputs[FIRST_BEND + at] = braking.into();
        }
        let (left, right) = (place.to_left.into(), place.to_right.into());
        let (drift, pace) = ((place.theta * speed).into(), (speed * 0.015 - 2.0).into());
        inputs[FIRST_WALL..].copy_from_slice(&[left, right, left, right, drift, pace]);

        let inverse_speed_squared = Dual::from(1.0) / (speed * speed);
        let mut swerves = [T::default(); 2 * PLACES];
        for at in 0..2 * PLACES {
            let to_wall = motion.local(walls[at]);
            let aside = Dual::of_place(to_wall.y, -DVec2::Y) - turn * to_wall.x as f32;
            let range_squared = Dual::of_place(to_wall.length_squared(), -2.0 * to_wall);
            let time_squared = range_squared * inverse_speed_squared + REACTION * REACTION;
            swerves[at] = (aside / time_squared).into();
        }
        let mut angles = [T::default(); PLACES];
        for at in 0..PLACES {
            angles[at] = (turn + (heading - between(headings[at], shares[at])) as f32).into();
        }
        // The loops above are vectorised only if their results stay contiguous in memory.
        let (swerves, angles) = std::hint::black_box((&swerves, &angles));
        for at in 0..PLACES {
            inputs[3 * at] = angles[at];
            (inputs[3 * at + 1], inputs[3 * at + 2]) = (swerves[2 * at], swerves[2 * at + 1]);
        }
    }

    /// Squashes what was [measured](Self::measure).
    #[inline(always)]
    pub(in crate::cockpit) fn finish<T: From<Dual> + Into<Dual> + Copy>(
        inputs: &mut [T; Self::SIZE],
    ) {
        let [scales, gains, offsets] = &SQUASHING;
        let mut padded = [inputs[0]; PADDED];
        padded[..SQUASHED].copy_from_slice(&inputs[..SQUASHED]);
        for at in 0..PADDED {
            padded[at] = (padded[at].into().squashed(scales[at]) * gains[at] + offsets[at]).into();
        }
        inputs[..SQUASHED].copy_from_slice(&padded[..SQUASHED]);
    }
}

/// The value at `index`, and the next.
#[inline(always)]
fn pair<T: Copy>(values: &[T], index: i32) -> [T; 2] {
    let index = index as u32 as usize;
    let pair = &values[index..index + 2];
    [pair[0], pair[1]]
}

/// The feet from the first of these headings until the road has turned by each of the [`BENDS`].
fn bends(headings: &[f64]) -> [f32; BENDS.len()] {
    let (mut passed, mut turned) = (0, 0.0);
    BENDS.map(|bend| {
        while turned < bend && passed + 1 < headings.len() {
            turned += (headings[passed + 1] - headings[passed]).abs();
            passed += 1;
        }
        (passed as f64 * SPACING) as f32
    })
}
