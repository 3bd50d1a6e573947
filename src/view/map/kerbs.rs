//! The striped kerbs of the turns.

use glam::DVec2;

use super::{Camera, PAINT};
use crate::track::{Segment, Track};
use crate::view::{Canvas, Colour};

pub(super) const RED: Colour = Colour::hex(0xd8423c);
/// A stripe's length and width in feet. From afar it is drawn larger, at this many pixels.
pub(super) const SIZE: DVec2 = DVec2::new(14.0, 6.0);
pub(super) const LEAST_SIZE: DVec2 = DVec2::new(4.0, 3.0);
/// Turns of a greater radius, in feet, have no kerbs.
const GENTLEST_TURN: f64 = 900.0;
/// Below this many pixels a foot, kerbs would hide the road's shape.
pub(super) const LEAST_SCALE: f64 = 0.12;

pub(super) struct Kerbs(Vec<Kerb>);

struct Kerb {
    /// Where the stripes meet the wall, and the direction off the road there.
    joints: Vec<(DVec2, DVec2)>,
    /// The most that the kerb can be widened to: on the inside, the turn's radius.
    room: f64,
}

impl Kerbs {
    /// A kerb along the inside of each turn, and one on the outside where cars run wide out of it.
    pub fn new(track: &Track) -> Self {
        let mut kerbs = Vec::new();
        for (index, turn) in track.segments().iter().enumerate() {
            if turn.is_straight() || turn.inner_radius > GENTLEST_TURN {
                continue;
            }
            let inside = if turn.turn > 0.0 { track.width() } else { 0.0 };
            kerbs.push(Kerb::new(turn, inside, 0.0, turn.inner_radius.max(0.0)));
            if track.segment_after(index, 1).turn != turn.turn {
                kerbs.push(Kerb::new(turn, track.width() - inside, 0.6, f64::MAX));
            }
        }
        Self(kerbs)
    }

    /// The points along the wall of each kerb.
    pub fn walls(&self) -> impl Iterator<Item = impl Iterator<Item = DVec2>> {
        self.0.iter().map(|kerb| kerb.joints.iter().map(|&(wall, _)| wall))
    }

    /// Draw the road after this: it hides the gaps between the stripes' chords and its arcs.
    pub fn draw(&self, camera: &Camera, canvas: &mut Canvas) {
        if camera.scale < LEAST_SCALE {
            return;
        }
        let size = SIZE.max(LEAST_SIZE / camera.scale);
        let (merged, view) =
            ((size.x / SIZE.x).ceil() as usize, camera.view(canvas.area()).inset(-3.0 * size.x));
        let mut stripes = [Vec::new(), Vec::new()];
        for Kerb { joints, room } in &self.0 {
            for first in
                (0..joints.len() - 1).step_by(merged).filter(|&at| view.contains(joints[at].0))
            {
                let [from, to] =
                    [first, (first + merged).min(joints.len() - 1)].map(|at| joints[at]);
                let corner = |(wall, outwards): (DVec2, DVec2), out: f64| {
                    camera.pixel(wall + outwards * out)
                };
                let (inner, outer) = (-0.3 * size.y, size.y.min(*room));
                let stripe = [
                    corner(from, inner),
                    corner(to, inner),
                    corner(to, outer),
                    corner(from, outer),
                ];
                stripes[first / merged % 2].push(stripe);
            }
        }
        for (stripes, colour) in stripes.into_iter().zip([RED, PAINT]) {
            canvas.polygons(stripes, colour);
        }
    }
}

impl Kerb {
    /// Along the wall that is `to_right` feet from the right one, from a fraction of the turn on.
    fn new(turn: &Segment, to_right: f64, from: f64, room: f64) -> Self {
        let length = (1.0 - from) * turn.shape.size * (turn.shape.radius - to_right).abs();
        let stripes = 2.0 * (length / SIZE.x / 2.0).round();
        let joint = |stripe: u32| {
            let pose =
                turn.pose_at(from + (1.0 - from) * f64::from(stripe) / stripes.max(1.0), to_right);
            (pose.position, pose.direction().perp() * if to_right > 0.0 { 1.0 } else { -1.0 })
        };
        Self { joints: (0..=stripes as u32).map(joint).collect(), room }
    }
}
