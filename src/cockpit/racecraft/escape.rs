//! How near a car that has left its line is to running out of road.

use glam::DVec2;

use crate::line::corridor::{Corridor, Place};
use crate::sim::math::{greater, lesser};

/// The stations that are looked ahead.
const HORIZON: usize = 16;

/// The share of grip that steering can take from full braking, at next to no cost.
const FREE_STEERING: f64 = 0.3;

/// The least room to the left wall (x) and to the right (y), for a car that stops speeding up and
/// steers away from that wall as hard as it can. A car that is already off the road starts from 0.
pub fn margins(corridor: &Corridor, place: &Place, speed: f64, limit_squared: f64) -> DVec2 {
    const AWAY: DVec2 = DVec2::new(-1.0, 1.0);
    let mut speed_squared = greater(speed * speed, 1.0);
    let excess = greater(speed_squared - limit_squared, 0.0);
    let mut offsets = DVec2::splat(place.offset);
    let stretch = corridor.stations[place.station].stretch(place.offset);
    let mut slopes = DVec2::splat(stretch * place.drift / greater(place.speed, 5.0));
    let mut least = DVec2::INFINITY;
    let (mut index, mut share) = (place.station, 1.0 - place.fraction);
    for _ in 0..HORIZON {
        let station = &corridor.stations[index];
        index = corridor.index(index, 1);
        let next = &corridor.stations[index];
        let limit = station.limit_squared.midpoint(next.limit_squared);
        let is_braking = limit + excess < speed_squared;
        speed_squared = lesser(speed_squared, limit + excess);
        let spare = if is_braking { FREE_STEERING } else { 1.0 };
        // The line's own turn is always within reach, whatever rounding its stations have had.
        let steering = greater(spare * corridor.grip, station.curvature.abs() * limit);
        let stretches =
            (1.0 - station.curvature * offsets).clamp(DVec2::splat(0.3), DVec2::splat(2.0));
        let bends = stretches * (AWAY * (steering / speed_squared) * stretches - station.curvature);
        let length = share * station.length;
        offsets += (slopes + bends * (0.5 * length)) * length;
        slopes += bends * length;
        least = least.min(DVec2::new(next.high - offsets.x, offsets.y - next.low));
        share = 1.0;
    }
    least - corridor.room(place).min(DVec2::ZERO)
}
