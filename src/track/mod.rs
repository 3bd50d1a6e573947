//! Tracks: reading, writing, importing, generating and measuring them.
//!
//! A [`Layout`] holds the numbers of a track file. [`Track::new`] checks them and lays the
//! [`Segment`]s end to end. A [`Catalogue`] finds tracks by name, [`Report`] says what is wrong
//! with one, [`generate`] makes new ones, and [`import`] makes them from maps and drawings.
//! Lengths are in feet and angles in radians.
//!
//! ```
//! let track = chicane::track::Catalogue::default().load("kidney")?;
//! assert_eq!(track.segments().len(), 7);
//! # Ok::<(), chicane::track::TrackError>(())
//! ```

mod catalogue;
mod check;
mod close;
mod error;
mod flowing;
mod gap;
mod generate;
pub mod import;
mod layout;
mod pit;
mod proximity;
mod segment;
mod start_and_pits;
pub mod trk;
mod trx;

use std::path::Path;

use glam::DVec2;
use serde::{Deserialize, Serialize};

pub use catalogue::{Catalogue, Source};
pub use check::{Report, Warning};
pub use close::{CloseError, SizeChange};
pub use error::{Fault, TrackError};
pub use flowing::generate_flowing;
pub use gap::OpenTrack;
pub use generate::{Generator, generate};
pub use layout::{Layout, Shape};
pub use pit::PitLane;
pub use segment::{Measure, Pose, Segment};

use crate::files;

/// The largest track file that is read. Real ones have up to 10 kB.
const MAX_FILE_BYTES: u64 = 4 << 20;

/// A statute mile.
pub const FEET_PER_MILE: f64 = 5280.0;

/// A checked layout with its geometry. Only the name and the layout are stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "StoredTrack", try_from = "StoredTrack")]
pub struct Track {
    name: String,
    layout: Layout,
    segments: Vec<Segment>,
    length: f64,
    /// A mistake in the file that would explain why the track does not close.
    likely_mistake: Option<String>,
}

impl Track {
    /// Lays the segments end to end. As in RARS, they are not adjusted to close.
    pub fn new(name: impl Into<String>, layout: Layout) -> Result<Self, Fault> {
        layout.validate()?;
        let mut start = layout.start;
        let mut distance = -layout.finish_fraction * layout.shapes[0].length(layout.width);
        let mut segments = Vec::with_capacity(layout.shapes.len());
        for &shape in &layout.shapes {
            let segment = Segment::new(shape, layout.width, start, distance);
            (start, distance) = (segment.end, segment.end_distance);
            segments.push(segment);
        }
        segment::number_stretches(&mut segments);
        Ok(Self {
            name: name.into(),
            length: layout.length(),
            layout,
            segments,
            likely_mistake: None,
        })
    }

    /// Reads a `.trk` or `.trx` file.
    pub fn read(path: &Path) -> Result<Self, TrackError> {
        let bytes = files::read_limited(path, MAX_FILE_BYTES)?;
        let name = files::file_name(path);
        Self::parse(&name, &bytes).map_err(|fault| TrackError::Bad { path: path.into(), fault })
    }

    /// Reads the content of a track file, in the format that its `name` ends with.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Fault> {
        let text = crate::text::decode(bytes);
        if name.to_lowercase().ends_with(".trx") {
            return Self::new(name, trx::parse(&text)?);
        }
        let (layout, other_readings) = trk::parse(&text)?;
        let mut track = Self::new(name, layout)?;
        track.note_likely_mistake(other_readings);
        Ok(track)
    }

    /// The file's name without its folder, such as `kidney.trk`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The numbers that the track was made from.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The straights and arcs, in driving order. The finish line is on the first.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// The segment that lies `ahead` segments after the one at `index`.
    pub(crate) fn segment_after(&self, index: usize, ahead: usize) -> &Segment {
        &self.segments[(index + ahead) % self.segments.len()]
    }

    /// The length of the centre line.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// The road's width, from wall to wall.
    pub fn width(&self) -> f64 {
        self.layout.width
    }

    /// The pit lane.
    pub fn pit(&self) -> &PitLane {
        &self.layout.pit
    }

    /// No way round that stays on the road is shorter than this: the inside of every turn.
    pub(crate) fn shortest_lap(&self) -> f64 {
        let inside = |segment: &Segment| {
            let scale = if segment.is_straight() { 1.0 } else { segment.inner_radius.max(0.0) };
            scale * segment.shape.size
        };
        self.segments.iter().map(inside).sum::<f64>() - self.wall_gap()
    }

    /// The laps in a race of `miles`: the fewest that go further.
    pub fn laps_in(&self, miles: f64) -> u32 {
        ((miles * FEET_PER_MILE / self.length) as u32).saturating_add(1)
    }

    /// The average speed of a lap that took `seconds`, in miles an hour.
    pub fn lap_mph(&self, seconds: f64) -> f64 {
        mph(self.length / seconds)
    }

    /// The segment at `distance` from the finish line, and the fraction of it that lies behind.
    pub fn segment_at(&self, distance: f64) -> (usize, f64) {
        let mut distance = distance.rem_euclid(self.length);
        let mut index = self.segments.partition_point(|segment| segment.end_distance < distance);
        if index == self.segments.len() {
            (index, distance) = (0, distance - self.length);
        }
        let segment = &self.segments[index];
        (index, 1.0 - (segment.end_distance - distance) / segment.length.max(f64::MIN_POSITIVE))
    }

    /// Finds the first segment, starting at `from`, whose end the point has not passed, and measures
    /// the point there. The search never goes back, or a whole lap on, so a crossing cannot confuse
    /// it. An index below `from` means that the point has come round through segment 0.
    #[inline(always)]
    pub fn follow(&self, from: usize, point: DVec2) -> (usize, Measure) {
        let mut index = from;
        loop {
            let measure = self.segments[index].measure(point);
            if measure.to_end > 0.0 {
                return (index, measure);
            }
            let next = (index + 1) % self.segments.len();
            if next == from {
                return (index, measure);
            }
            index = next;
        }
    }

    /// The place at `distance` from the finish line and `to_right` feet from the right wall.
    pub fn pose_at(&self, distance: f64, to_right: f64) -> Pose {
        let (index, fraction) = self.segment_at(distance);
        self.segments[index].pose_at(fraction, to_right)
    }

    /// The distance from the finish line and from the right wall of any point of the map. Where the
    /// road crosses itself, the part `near` a distance is chosen, if one is given.
    pub fn locate(&self, point: DVec2, near: Option<f64>) -> (f64, f64) {
        let place = |segment: &Segment| {
            let measure = segment.measure(point);
            let distance = segment.distance(&measure).rem_euclid(self.length);
            let past_ends = (-measure.to_end).max(measure.to_end - segment.shape.size).max(0.0);
            let aside = (measure.to_right - self.width() / 2.0).abs();
            let away = near.map_or(0.0, |near| libm::remainder(distance - near, self.length).abs());
            // A segment's continuation counts only across the gap of a track that does not close.
            (aside + away + 100.0 * past_ends * segment.scale, (distance, measure.to_right))
        };
        let nearest = self.segments.iter().map(place).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.expect("a track has segments").1
    }

    /// From the start of the centre line to its end: zero if the track closes.
    pub fn gap(&self) -> DVec2 {
        let middle = self.width() / 2.0;
        let end = self.segments[self.segments.len() - 1].pose_at(1.0, middle);
        end.position - self.segments[0].pose_at(0.0, middle).position
    }
}

/// Converts feet a second to miles an hour.
pub fn mph(feet_per_second: f64) -> f64 {
    feet_per_second * 3600.0 / FEET_PER_MILE
}

#[derive(Serialize, Deserialize)]
struct StoredTrack {
    name: String,
    layout: Layout,
}

impl From<Track> for StoredTrack {
    fn from(track: Track) -> Self {
        Self { name: track.name, layout: track.layout }
    }
}

impl TryFrom<StoredTrack> for Track {
    type Error = Fault;

    fn try_from(stored: StoredTrack) -> Result<Self, Fault> {
        Self::new(stored.name, stored.layout)
    }
}
