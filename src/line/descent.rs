//! Descent on lap time (Coulom 2002, Algorithm C.6): move a node a little, let the path follow,
//! estimate the lap time, and go on in that direction while it improves.
//!
//! The path follows as a spline, where the thesis smooths it again: that is much cheaper, and does
//! not undo what earlier moves have gained. Only the stretch that a move affects is timed again.

use std::f64::consts::GOLDEN_RATIO;
use std::ops::Range;

use super::{Envelope, Margins, Path, Planner, SpeedProfile, Thrust};
use crate::sim::math::{greater, lesser};
use crate::stop::Stopped;

/// How far each way, in feet, the path follows a move.
const REACHES: [f64; 5] = [640.0, 320.0, 160.0, 80.0, 40.0];
/// The limits on work: passes over all control points, and steps in a row at one point.
const PASSES: usize = 22;
const LONGEST_RUN: usize = 3;
/// A point that gains this many seconds a visit is visited on every pass, and the others in
/// proportion to their gains, but on at least `FEWEST_VISITS` of the passes.
const WORTHWHILE_GAIN: f64 = 6e-5;
const FEWEST_VISITS: f64 = 0.05;
/// The weight of the last visit in a point's mean gain.
const GAIN_SMOOTHING: f64 = 0.3;
/// A change of speed, in feet a second, that is not worth following further.
const SETTLED: f64 = 3e-3;
/// A limit this far above the speed, as a ratio, is not worth following back further.
const FAR_LIMIT: f64 = 1.02;

/// A place where the path is moved, and the step that will be tried there next.
struct ControlPoint {
    node: isize,
    /// The nodes since the previous control point. Each pass shifts the point within this gap.
    gap: isize,
    reach: f64,
    step: f64,
    /// The seconds that recent visits have gained on average, and the share of a visit earned since.
    mean_gain: f64,
    credit: f64,
}

impl ControlPoint {
    /// Whether the point is visited on this pass. Call this once a pass.
    fn is_due(&mut self) -> bool {
        self.credit += (self.mean_gain / WORTHWHILE_GAIN).max(FEWEST_VISITS);
        let is_due = self.credit >= 1.0;
        if is_due {
            self.credit = 0.0;
        }
        is_due
    }

    fn reverse(&mut self) {
        let smallest = 1e-7 * self.reach * self.reach;
        self.step = -(0.6 * self.step.abs()).max(smallest).copysign(self.step);
    }
}

impl Planner<'_> {
    pub(super) fn descend(&self, path: Path) -> Result<Path, Stopped> {
        let Self { envelope, margins, .. } = *self;
        let mut best = TimedPath { profile: SpeedProfile::of(&path, envelope), path };
        let thrust = Thrust::new(envelope);
        // Moves are timed with the thrust table, so the starting path must be timed with it too.
        for node in 0..2 * best.path.len() as isize {
            best.accelerate(node, envelope, &thrust);
        }
        let mut trial = best.clone();
        let mut points = points(&best.profile);
        for pass in 0..PASSES {
            for point in &mut points {
                self.stop.check()?;
                if !point.is_due() {
                    continue;
                }
                let node =
                    point.node + (pass as f64 * GOLDEN_RATIO % 1.0 * point.gap as f64) as isize;
                let mut gained = 0.0;
                for _ in 0..LONGEST_RUN {
                    let moved = trial.shift(node, point.reach, point.step, margins);
                    let touched = trial.retime(moved, envelope, &thrust);
                    let gain = best.time(touched.clone()) - trial.time(touched.clone());
                    let is_better = gain > 0.0;
                    if !is_better {
                        trial.copy(&best, touched);
                        point.reverse();
                        break;
                    }
                    best.copy(&trial, touched);
                    point.step *= 2.0;
                    gained += gain;
                }
                point.mean_gain += GAIN_SMOOTHING * (gained - point.mean_gain);
            }
        }
        Ok(best.path)
    }
}

fn points(profile: &SpeedProfile) -> Vec<ControlPoint> {
    let lap: f64 = profile.lengths.iter().sum();
    let mut points = Vec::new();
    for reach in REACHES.into_iter().filter(|reach| 6.0 * reach < lap) {
        let (mut since_last, mut last) = (0.0, 0);
        for (node, length) in (0..).zip(&profile.lengths) {
            since_last += length;
            if since_last >= reach / 3.0 {
                let (gap, step) = (node - last, 2e-5 * reach * reach);
                let mean_gain = 2.0 * WORTHWHILE_GAIN;
                points.push(ControlPoint { node, gap, reach, step, mean_gain, credit: 0.0 });
                (since_last, last) = (0.0, node);
            }
        }
    }
    points
}

/// A path with its speeds. Node numbers here may run past either end of the lap.
#[derive(Clone)]
struct TimedPath {
    path: Path,
    profile: SpeedProfile,
}

impl TimedPath {
    fn index(&self, node: isize) -> usize {
        let count = self.path.len() as isize;
        (if (0..count).contains(&node) { node } else { node.rem_euclid(count) }) as usize
    }

    /// Moves the path `step` feet to the left at `node`, and pushes back what leaves the road.
    fn shift(&mut self, node: isize, reach: f64, step: f64, margins: Margins) -> Range<isize> {
        let mut moved = self.add_bump(node, reach, step);
        for _ in 0..2 {
            let excesses = moved.clone().map(|node| (node, self.excess(node, margins)));
            let worst = excesses.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
            let Some((node, excess)) = worst.filter(|(_, excess)| *excess != 0.0) else { break };
            let more = self.add_bump(node, reach, -excess * self.squareness(self.index(node)));
            moved = moved.start.min(more.start)..moved.end.max(more.end);
        }
        for node in moved.clone() {
            let index = self.index(node);
            self.path.set(index, self.path.offsets[index] - self.excess(node, margins));
        }
        moved
    }

    /// How far a node is beyond the margins, to the left.
    fn excess(&self, node: isize, margins: Margins) -> f64 {
        let index = self.index(node);
        let offset = self.path.offsets[index];
        offset
            - margins.keep_inside(&self.path.gates[index], offset, self.profile.curvatures[index])
    }

    /// How much of a slide along a node's gate is across the path.
    fn squareness(&self, index: usize) -> f64 {
        let Self { path, profile } = self;
        let (before, after) = (path.previous(index), path.next(index));
        let across = (path.points[after] - path.points[before]).perp_dot(path.gates[index].across);
        (across / (profile.lengths[before] + profile.lengths[index])).max(0.1)
    }

    /// Adds a cubic B-spline to the offsets; the points are left for later.
    fn add_bump(&mut self, centre: isize, reach: f64, height: f64) -> Range<isize> {
        let (mut start, mut along) = (centre, 0.0);
        while along > -reach {
            start -= 1;
            along -= self.profile.lengths[self.index(start)];
        }
        let mut end = start;
        while along < reach {
            let (index, away) = (self.index(end), 2.0 * along.abs() / reach);
            let weight = 0.25 * (2.0 - away).max(0.0).powi(3) - (1.0 - away).max(0.0).powi(3);
            self.path.offsets[index] += height * weight / self.squareness(index);
            along += self.profile.lengths[index];
            end += 1;
        }
        start..end
    }

    /// Updates the profile after a move, and returns the stretch in which anything changed.
    fn retime(
        &mut self,
        moved: Range<isize>,
        envelope: &Envelope,
        thrust: &Thrust,
    ) -> Range<isize> {
        let bent = moved.start - 1..moved.end + 1;
        for node in bent.clone() {
            let index = self.index(node);
            self.profile.curvatures[index] = self.path.curvature(index);
            self.profile.lengths[index] = self.path.length(index);
        }
        let lap = self.path.len() as isize;
        let (mut start, mut first_slowed) = (bent.end, bent.start);
        while start > bent.end - lap {
            start -= 1;
            let index = self.index(start);
            let limit = self.profile.braking_limit(index, self.path.next(index), envelope);
            let old = std::mem::replace(&mut self.profile.limits[index], limit);
            let is_far = limit.min(old) > FAR_LIMIT * self.profile.speeds[index];
            if start < bent.start && (limit == old || is_far) {
                break;
            } else if limit.min(old) <= self.profile.speeds[index] {
                first_slowed = first_slowed.min(start);
            }
        }
        let mut end = first_slowed - 1;
        while end < start + lap - 2 {
            let change = self.accelerate(end, envelope, thrust);
            end += 1;
            if end >= bent.end && change.abs() < SETTLED {
                break;
            }
        }
        start - 1..end.max(bent.end) + 1
    }

    /// Sets the speed at the node after this one, and returns the change. This is
    /// [`SpeedProfile::speed_reached`] in one look-up, with the speed half way guessed from the
    /// last step.
    #[inline(always)]
    fn accelerate(&mut self, node: isize, envelope: &Envelope, thrust: &Thrust) -> f64 {
        let index = self.index(node);
        let (before, next) = (self.path.previous(index), self.path.next(index));
        let SpeedProfile { curvatures, lengths, limits, speeds } = &mut self.profile;
        let (start, limit, length) = (speeds[index], limits[next], lengths[index]);
        let mut end = limit;
        if start * start - 2.0 * envelope.drag(start) * length < limit * limit {
            let middle = start + 0.5 * lesser(greater(start - speeds[before], 0.0), limit - start);
            let lateral = 0.5 * (curvatures[index] + curvatures[next]) * middle * middle;
            let spare = envelope.spare_grip(lateral) * (1.0 / envelope.grip);
            let forward = thrust.at(middle, spare) - envelope.drag(middle);
            end = lesser(greater(start * start + 2.0 * forward * length, 1e-6).sqrt(), limit);
        }
        end - std::mem::replace(&mut speeds[next], end)
    }

    fn time(&self, nodes: Range<isize>) -> f64 {
        nodes
            .take(self.path.len())
            .map(|node| self.profile.time(self.index(node), self.index(node + 1)))
            .sum()
    }

    fn copy(&mut self, other: &Self, nodes: Range<isize>) {
        let (count, first) = (self.path.len(), self.index(nodes.start));
        let end = first + nodes.len().min(count);
        for part in [first..end.min(count), 0..end.saturating_sub(count)] {
            self.path.points[part.clone()].copy_from_slice(&other.path.points[part.clone()]);
            for (to, from) in [
                (&mut self.path.offsets, &other.path.offsets),
                (&mut self.profile.curvatures, &other.profile.curvatures),
                (&mut self.profile.lengths, &other.profile.lengths),
                (&mut self.profile.limits, &other.profile.limits),
                (&mut self.profile.speeds, &other.profile.speeds),
            ] {
                to[part.clone()].copy_from_slice(&from[part.clone()]);
            }
        }
    }
}
