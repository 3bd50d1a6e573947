//! The road's outline, at the detail that a camera needs.

use glam::DVec2;

use super::{Camera, VERGE_WIDTH};
use crate::track::{Segment, Track};
use crate::view::Area;

/// The most that a chord strays from its arc: in feet as stored, and in pixels as drawn.
const STORED_ERROR: f64 = 0.02;
const DRAWN_ERROR: f64 = 0.15;
/// In radians. A sharper bend between two chords would pinch a road that is drawn wider than it is.
const SHARPEST_BEND: f64 = 0.6;
/// Straights are cut to this many feet, so that little is drawn out of view.
const MAX_CHORD: f64 = 200.0;
/// Ends of a track that are further apart than this are not joined.
pub(super) const WIDEST_SEAM: f64 = 200.0;

/// Cross-sections of the road, close enough together for the highest zoom.
pub(super) struct RoadOutline {
    sections: Vec<CrossSection>,
    width: f64,
}

#[derive(Clone, Copy)]
struct CrossSection {
    right_wall: DVec2,
    leftwards: DVec2,
    /// The right wall's signed radius, or 0.
    radius: f64,
    /// Feet of the outer edge, and radians turned either way, since the first section.
    length: f64,
    turned: f64,
}

/// Sections that follow each other.
pub(super) struct Stretch(Vec<CrossSection>);

impl RoadOutline {
    pub fn new(track: &Track) -> Self {
        let mut sections = Vec::new();
        let (mut length, mut turned) = (0.0, 0.0);
        for segment in track.segments() {
            let angle = segment.turn.abs() * segment.shape.size;
            let outer_length = segment.length + angle * (track.width() / 2.0 + VERGE_WIDTH);
            let by_error = (outer_length * angle / (8.0 * STORED_ERROR)).sqrt().min(400.0);
            let chords = by_error.max(segment.length / MAX_CHORD).ceil().max(1.0);
            sections.extend((0..=chords as u32).map(|chord| {
                let part = f64::from(chord) / chords;
                let (length, turned) = (length + part * outer_length, turned + part * angle);
                CrossSection::new(segment, part, length, turned)
            }));
            (length, turned) = (length + outer_length, turned + angle);
        }
        if track.gap().length() < WIDEST_SEAM {
            sections.push(CrossSection { length: f64::MAX, turned: f64::MAX, ..sections[0] });
        }
        Self { sections, width: track.width() }
    }

    pub fn walls(&self) -> impl Iterator<Item = DVec2> {
        self.sections.iter().flat_map(|section| [section.right_wall, section.point(self.width)])
    }

    /// About how far `place` is from the centre line.
    pub fn distance_to(&self, place: DVec2) -> f64 {
        let to_chord = |pair: &[CrossSection; 2]| {
            let [from, to] = pair.map(|section| section.point(self.width / 2.0));
            let part = (place - from).dot(to - from) / from.distance_squared(to).max(1e-9);
            place.distance(from.lerp(to, part.clamp(0.0, 1.0)))
        };
        self.sections.array_windows().map(to_chord).fold(f64::MAX, f64::min)
    }

    /// The parts of the road that may show in `area`, without the sections that add nothing there.
    pub fn in_view(&self, camera: &Camera, area: Area) -> Vec<Stretch> {
        let view = camera.view(area.inset(-8.0)).inset(-self.width - VERGE_WIDTH - MAX_CHORD);
        let shows = |section: &CrossSection| view.contains(section.right_wall);
        let runs = self.sections.chunk_by(|a, b| shows(a) && shows(b)).filter(|run| run.len() > 1);
        let thin = |run: &[CrossSection]| {
            let mut kept = vec![run[0]];
            for [section, next] in run[1..].array_windows() {
                let last = kept[kept.len() - 1];
                let error = (next.length - last.length) * (next.turned - last.turned) / 8.0;
                if error * camera.scale > DRAWN_ERROR || next.turned - last.turned > SHARPEST_BEND {
                    kept.push(*section);
                }
            }
            kept.push(run[run.len() - 1]);
            Stretch(kept)
        };
        runs.map(thin).collect()
    }
}

impl CrossSection {
    fn new(segment: &Segment, fraction: f64, length: f64, turned: f64) -> Self {
        let pose = segment.pose_at(fraction, 0.0);
        let (right_wall, leftwards) = (pose.position, pose.direction().perp());
        Self { right_wall, leftwards, radius: segment.shape.radius, length, turned }
    }

    /// The point `to_right` feet from the right wall, but never past the centre of a tight turn.
    fn point(&self, to_right: f64) -> DVec2 {
        let is_past_centre = (to_right - self.radius) * self.radius > 0.0;
        self.right_wall + self.leftwards * if is_past_centre { self.radius } else { to_right }
    }
}

impl Stretch {
    /// The pixels that keep `to_right` feet from the right wall.
    fn edge(&self, to_right: f64, camera: &Camera) -> impl DoubleEndedIterator<Item = DVec2> {
        self.0.iter().map(move |section| camera.pixel(section.point(to_right)))
    }

    /// The outline of what lies between two edges.
    pub fn ribbon(&self, right: f64, left: f64, camera: &Camera) -> impl Iterator<Item = DVec2> {
        self.edge(right, camera).chain(self.edge(left, camera).rev())
    }
}
