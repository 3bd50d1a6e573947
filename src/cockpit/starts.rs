//! Where training trials start.

use glam::DVec2;
use rand::RngExt;

use super::features::{FeatureExtractor, LineFeatures};
use super::{Cockpit, Motion};
use crate::learn::Rng;
use crate::track::Track;

const GRID_SPEED: f64 = 20.0;
const TOP_SPEED: f64 = 235.0;

/// The share of trials that start near the line, and the most feet from the line.
const NEAR_LINE: f64 = 0.65;
const MAX_ERROR: f64 = 8.0;

impl Cockpit {
    /// Most trials start near the line if there is one, since that is where precision counts. The
    /// others start anywhere, as after the grid, the pits or a shove.
    pub fn random_start(&self, rng: &mut Rng) -> Motion {
        let z = rng.random_range(0.0..self.road.length());
        let (segment, pose) = self.road.pose(z, rng.random_range(0.03..0.97));
        let heading = pose.direction().rotate(turn(rng.random_range(-0.15..0.15)));
        let mut motion = Motion { position: pose.position, heading, speed: GRID_SPEED, segment };
        let to_end = self.road.locate(&mut motion).to_end;
        let safe = safe_speed(self.track(), self.model.grip(), motion.segment, to_end);
        let fastest = match &self.extractor {
            FeatureExtractor::Line(plan) => {
                let node = plan.node_at(motion.segment, to_end);
                if rng.random_bool(NEAR_LINE) {
                    return self.near_line(plan, node, motion.segment, rng);
                }
                plan.line.nodes()[node].speed.min(safe)
            }
            _ => safe,
        };
        // Favour fast starts, since slow cars are common in training anyway.
        let share = 1.0 - rng.random::<f64>().powi(2);
        Motion { speed: GRID_SPEED + share * (fastest - GRID_SPEED).max(0.0), ..motion }
    }

    fn near_line(&self, plan: &LineFeatures, node: usize, segment: usize, rng: &mut Rng) -> Motion {
        let (planned, tangent) = (&plan.line.nodes()[node], plan.tangent(node));
        let scale = MAX_ERROR * rng.random::<f64>().powi(2);
        let mut error = || scale * rng.random_range(-1.0..1.0);
        let width = self.track().width();
        let to_right = (planned.to_right + error()).max(0.02 * width).min(0.98 * width);
        let slower = if rng.random_bool(0.25) { rng.random_range(0.3..1.0) } else { 1.0 };
        let mut error = || scale * rng.random_range(-1.0..1.0);
        Motion {
            position: planned.position + tangent.perp() * (to_right - planned.to_right),
            heading: tangent.rotate(turn(0.7 * error() / planned.speed)),
            speed: (slower * planned.speed + 0.6 * error()).max(GRID_SPEED),
            segment,
        }
    }
}

/// About the highest speed from which a car in the middle can make the corners ahead.
pub(crate) fn safe_speed(track: &Track, grip: f64, segment: usize, to_end: f64) -> f64 {
    let (mut squared, mut distance) = (TOP_SPEED * TOP_SPEED, 0.0);
    for ahead in 0..track.segments().len() {
        let next = track.segment_after(segment, ahead);
        if 1.5 * grip * distance > squared {
            break;
        } else if !next.is_straight() {
            squared = squared.min(grip * (next.scale + 1.5 * distance));
        }
        distance += if ahead == 0 { to_end * next.scale } else { next.length };
    }
    squared.sqrt()
}

/// The rotation by a small `angle`.
fn turn(angle: f64) -> DVec2 {
    DVec2::new(1.0, angle).normalize()
}
