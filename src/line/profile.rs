//! The speeds along a path (Coulom 2002, §C.1.2).

use glam::DVec2;

use super::{Envelope, Path};

/// Above any speed that the car reaches, even in a slipstream.
const TOP_SPEED: f64 = 400.0;

#[derive(Clone, Debug)]
pub(super) struct SpeedProfile {
    pub curvatures: Vec<f64>,
    /// From each node to the next.
    pub lengths: Vec<f64>,
    /// The speeds that grip allows, braking for the corners ahead included.
    pub limits: Vec<f64>,
    /// The speeds that the engine reaches within those limits.
    pub speeds: Vec<f64>,
}

impl SpeedProfile {
    pub fn of(path: &Path, envelope: &Envelope) -> Self {
        let count = path.len();
        let curvatures: Vec<_> = (0..count).map(|index| path.curvature(index)).collect();
        let limits: Vec<_> =
            curvatures.iter().map(|&curvature| cornering_speed(curvature, envelope)).collect();
        // Nothing ahead can lower the slowest node's limit, so one pass back from it is enough.
        let slowest = (0..count).min_by(|&a, &b| limits[a].total_cmp(&limits[b])).unwrap_or(0);
        let lengths = (0..count).map(|index| path.length(index)).collect();
        let mut profile = Self { curvatures, lengths, speeds: limits.clone(), limits };
        for index in (slowest..count).chain(0..slowest).rev() {
            profile.limits[index] = profile.braking_limit(index, path.next(index), envelope);
        }
        // Where the engine is the limit all the way round, the speed takes a lap to settle.
        profile.speeds.clone_from(&profile.limits);
        for (step, index) in (0..count).cycle().skip(slowest).take(2 * count).enumerate() {
            let (next, before) = (path.next(index), profile.speeds[path.next(index)]);
            profile.speeds[next] = profile.speed_reached(index, next, envelope);
            if step + 1 >= count && profile.speeds[next] == before {
                break;
            }
        }
        profile
    }

    /// The speed at a node from which the `next` one's limit can be met (Algorithm C.3).
    pub fn braking_limit(&self, index: usize, next: usize, envelope: &Envelope) -> f64 {
        let cornering = cornering_speed(self.curvatures[index], envelope);
        let end = self.limits[next];
        if end >= cornering {
            return cornering;
        }
        let curvature = self.curvatures[index].midpoint(self.curvatures[next]);
        let start_squared = |middle_squared: f64| {
            let braking = envelope.spare_grip(curvature * middle_squared) + envelope.drag(end);
            end * end + 2.0 * braking * self.lengths[index]
        };
        let estimate = start_squared(end * end).min(cornering * cornering);
        start_squared(estimate.midpoint(end * end)).sqrt().min(cornering)
    }

    /// The speed at the `next` node after accelerating from this one.
    pub fn speed_reached(&self, index: usize, next: usize, envelope: &Envelope) -> f64 {
        let (start, limit) = (self.speeds[index], self.limits[next]);
        if start * start - 2.0 * envelope.drag(start) * self.lengths[index] >= limit * limit {
            return limit;
        }
        let curvature = self.curvatures[index].midpoint(self.curvatures[next]);
        let mut slip = 2.0;
        let mut end_squared = |middle_squared: f64| {
            let speed = middle_squared.sqrt();
            let lateral = (curvature * middle_squared).abs().min(envelope.grip);
            let wanted = DVec2::new(envelope.spare_grip(lateral), lateral);
            let forward;
            (forward, slip) = envelope.within_power(speed, wanted, slip);
            (start * start + 2.0 * (forward - envelope.drag(speed)) * self.lengths[index]).max(1e-6)
        };
        let estimate = end_squared(start * start).min(limit * limit);
        end_squared(estimate.midpoint(start * start)).sqrt().min(limit)
    }

    /// The time from a node to the `next`.
    pub fn time(&self, index: usize, next: usize) -> f64 {
        self.lengths[index] / self.speeds[index].midpoint(self.speeds[next])
    }

    pub fn lap_time(&self) -> f64 {
        let count = self.speeds.len();
        (0..count).map(|index| self.time(index, (index + 1) % count)).sum()
    }
}

/// The speed at which a curve takes all the grip (Algorithm C.2).
#[inline]
pub(super) fn cornering_speed(curvature: f64, envelope: &Envelope) -> f64 {
    (envelope.grip / curvature.abs()).sqrt().min(TOP_SPEED)
}
