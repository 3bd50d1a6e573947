//! The cars that a driver is told about.

use glam::DVec2;

use super::Car;
use super::model::{CAR_LENGTH, GRAVITY};
use crate::track::Track;

/// The most cars that a driver is told about.
pub const MAX_NEARBY: usize = 5;

/// A car close ahead, or alongside with side vision. The situation's `cars` has its full state.
///
/// Vectors have y along the observer's velocity and x to its right, as in RARS.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbour {
    /// The car's index in the situation's `cars`.
    pub index: usize,
    /// From the observer's centre to this car's.
    pub offset: DVec2,
    /// This car's velocity less the observer's.
    pub relative_velocity: DVec2,
}

/// A buffer for one car's neighbours, which each car reuses in turn.
#[derive(Clone, Debug, Default)]
pub(super) struct NearbyBuffer([Neighbour; MAX_NEARBY]);

impl NearbyBuffer {
    /// The neighbours of `me`, nearest first.
    #[inline]
    pub fn gather(&mut self, me: &Car, cars: &[Car], track: &Track) -> &[Neighbour] {
        if cars.len() == 1 { &[] } else { self.search(me, cars, track) }
    }

    fn search(&mut self, me: &Car, cars: &[Car], track: &Track) -> &[Neighbour] {
        let forward = if me.speed > 0.0 { me.velocity / me.speed } else { DVec2::X };
        let range = me.speed * me.speed * (0.5 / GRAVITY) + 100.0;
        let rearmost = if me.side_vision { -CAR_LENGTH } else { 0.0 };
        let lap = track.length();
        let behind_line = lap - CAR_LENGTH;

        let mut nearest = [(f64::INFINITY, me); MAX_NEARBY];
        let mut count = 0;
        for other in cars {
            let mut ahead = other.road.distance - me.road.distance;
            if ahead < -CAR_LENGTH {
                ahead += lap;
            } else if ahead >= behind_line && sees_across_line(me, other, track) {
                ahead -= lap;
            }
            if ahead > range
                || ahead < -CAR_LENGTH
                || other.index == me.index
                || !other.is_running()
            {
                continue;
            }
            let offset = other.position - me.position;
            let range_squared = offset.length_squared();
            if range_squared >= nearest[MAX_NEARBY - 1].0
                || offset.dot(forward) < rearmost
                || (other.pit.is_on_lane && !me.pit.is_rejoining)
            {
                continue;
            }
            let mut slot = count.min(MAX_NEARBY - 1);
            while slot > 0 && nearest[slot - 1].0 > range_squared {
                nearest[slot] = nearest[slot - 1];
                slot -= 1;
            }
            nearest[slot] = (range_squared, other);
            count = (count + 1).min(MAX_NEARBY);
        }

        let as_seen = |vector: DVec2| DVec2::new(vector.perp_dot(forward), vector.dot(forward));
        for (neighbour, (_, other)) in self.0.iter_mut().zip(&nearest[..count]) {
            *neighbour = Neighbour {
                index: other.index,
                offset: as_seen(other.position - me.position),
                relative_velocity: as_seen(other.velocity - me.velocity),
            };
        }
        &self.0[..count]
    }
}

/// As in RARS, a car just past the finish line sees one just before the line only if the straight or
/// arc that holds the line begins between them.
#[cold]
fn sees_across_line(me: &Car, other: &Car, track: &Track) -> bool {
    let stretch = |segment: usize| track.segments()[segment].stretches[0];
    stretch(me.road.segment) == stretch(0) && stretch(other.road.segment) != stretch(0)
}
