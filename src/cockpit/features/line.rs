//! The car relative to a planned line, as Coulom 2002 proposes in §6.4.

use glam::{DVec2, Vec4};

use super::InputSink;
use crate::cockpit::Motion;
use crate::cockpit::dual::Dual;
use crate::cockpit::road::{JoinedTrack, RoadPose};
use crate::line::{Line, Node};
use crate::sim::RoadPosition;

/// The line's next seconds are summed up over windows that end at these times.
const WINDOWS: [f64; 9] = [0.15, 0.35, 0.6, 0.9, 1.3, 1.8, 2.5, 3.4, 4.6];

/// How many nodes the nearest one may be from the one that is level with the car on the road.
const SEARCH: usize = 6;

/// A line, with what lies ahead of each of its nodes.
#[derive(Clone, Debug)]
pub struct LineFeatures {
    pub line: Line,
    previews: Vec<LinePreview>,
    /// The cockpit's unit of speed.
    unit: f64,
}

#[derive(Clone, Debug)]
struct LinePreview {
    tangent: DVec2,
    /// The means over each window of the line's sideways and forward acceleration, and of its
    /// nearness to the left and to the right wall.
    windows: [Vec4; WINDOWS.len()],
}

/// The time from one node to the next, and the four quantities of a [`LinePreview`] there.
fn leg(from: &Node, to: &Node, road: &JoinedTrack, unit: f64) -> (f64, Vec4) {
    let seconds = from.length / from.speed.midpoint(to.speed).max(1.0);
    let sideways = |node: &Node| node.curvature * node.speed * node.speed;
    let acceleration =
        DVec2::new(sideways(from).midpoint(sideways(to)), (to.speed - from.speed) / seconds);
    let acceleration = (acceleration / (30.0 * unit * unit)).clamp_length_max(2.0).as_vec2();
    let (left, right) = road.room(to.distance, to.to_right);
    let nearness = |room: f64| (12.0 / (6.0 + room.max(0.0))) as f32 - 0.5;
    (seconds * unit, Vec4::new(acceleration.x, acceleration.y, nearness(left), nearness(right)))
}

impl LineFeatures {
    pub fn new(line: Line, road: &JoinedTrack, unit: f64) -> Self {
        let nodes = line.nodes();
        let node = |index: usize| &nodes[index % nodes.len()];
        let legs: Vec<_> =
            (0..nodes.len()).map(|index| leg(node(index), node(index + 1), road, unit)).collect();
        let preview = |index: usize| {
            let (before, here) = (node(index + nodes.len() - 1), node(index));
            let tangent = before.direction * here.length + here.direction * before.length;
            let (mut next, mut used, mut start) = (index, 0.0, 0.0);
            let windows = WINDOWS.map(|end| {
                let (mut sum, mut left) = (Vec4::ZERO, end - start);
                while left > 1e-9 {
                    let (seconds, quantities) = legs[next % legs.len()];
                    let taken = left.min(seconds - used);
                    sum += quantities * taken as f32;
                    left -= taken;
                    (next, used) = if left > 1e-9 { (next + 1, 0.0) } else { (next, used + taken) };
                }
                sum / (end - std::mem::replace(&mut start, end)) as f32
            });
            LinePreview { tangent: tangent.normalize_or(here.direction), windows }
        };
        Self { previews: (0..nodes.len()).map(preview).collect(), line, unit }
    }

    /// The unit vector along the line at a node.
    pub fn tangent(&self, node: usize) -> DVec2 {
        self.previews[node].tangent
    }

    /// The node just behind a place on the road.
    pub fn node_at(&self, segment: usize, to_end: f64) -> usize {
        self.line.node_behind(&RoadPosition { segment, to_end, ..RoadPosition::default() })
    }

    /// The two nodes between whose normals the car is, and how far from the first to the second.
    fn nearest(&self, motion: &Motion, place: &RoadPose) -> (usize, usize, f64) {
        let nodes = self.line.nodes();
        let past = |node: usize| (motion.position - nodes[node].position).dot(self.tangent(node));
        let next = |node: usize| if node + 1 == nodes.len() { 0 } else { node + 1 };
        let mut node = self.node_at(motion.segment, place.to_end);
        for _ in 0..SEARCH {
            if past(next(node)) > 0.0 {
                node = next(node);
            } else if past(node) < 0.0 {
                node = node.checked_sub(1).unwrap_or(nodes.len() - 1);
            } else {
                break;
            }
        }
        let share = past(node) / (past(node) - past(next(node))).max(1e-9);
        (node, next(node), share.clamp(0.0, 1.0))
    }

    /// The car's errors from the line, its distances from the walls, and the line's [`LinePreview`].
    pub(super) fn describe(
        &self,
        motion: &Motion,
        place: &RoadPose,
        speed: Dual,
        observation: &mut impl InputSink,
    ) {
        let (behind, ahead, share) = self.nearest(motion, place);
        let (from, to) = (&self.line.nodes()[behind], &self.line.nodes()[ahead]);
        let between = |from: f64, to: f64| from + share * (to - from);
        let tangent =
            self.tangent(behind).lerp(self.tangent(ahead), share).normalize_or(from.direction);
        let curvature = between(from.curvature, to.curvature);
        let bulge = -0.5 * curvature * from.length * from.length * share * (1.0 - share);
        let offset =
            tangent.perp_dot(motion.position - from.position.lerp(to.position, share)) - bulge;

        let tangent = motion.local(tangent);
        let along = tangent / (1.0 - curvature * offset).max(0.3);
        let shortfall = |from_speed: f64, to_speed: f64| {
            let rise = (to_speed - from_speed) / from.length;
            let planned =
                Dual::of_place(between(from_speed, to_speed), along * rise.clamp(-1.0, 1.0));
            planned * (1.0 / self.unit) as f32 - speed
        };
        let offset = Dual::of_place(offset, tangent.perp());
        let angle = Dual::of_place(-tangent.y, -curvature * tangent.x * along)
            + Dual::turn(motion) * tangent.x as f32;
        observation.follow(along / between(from.speed, to.speed).max(1.0), offset);

        let slowness = shortfall(from.speed, to.speed);
        observation.antisymmetric(offset.squashed(4.0));
        observation.antisymmetric(offset.squashed(40.0) * 2.0);
        observation.antisymmetric((angle * speed).squashed(6.0));
        observation.antisymmetric(angle * 4.0);
        observation.symmetric(slowness.squashed(6.0));
        observation.symmetric(slowness.squashed(60.0) * 2.0);
        observation.symmetric(shortfall(from.speed_limit, to.speed_limit).squashed(20.0));
        observation.symmetric(speed * 0.02 - 2.5);
        observation.mirrored_pair(
            place.to_left.squashed(8.0) * 2.0 - 1.5,
            place.to_right.squashed(8.0) * 2.0 - 1.5,
        );
        observation.antisymmetric((place.theta * speed).squashed(25.0));
        observation.anchor(tangent);
        for (from, to) in self.previews[behind].windows.iter().zip(&self.previews[ahead].windows) {
            observation.preview(from.lerp(*to, share as f32));
        }
    }
}
