//! Debug data, with which a driver explains its controls.

use glam::DVec2;

use crate::line::Line;

/// Named numbers, and lines and points on the track, that explain one tick's controls.
///
/// Whatever is past a limit, or is not finite, is left out; the rest stays. A name that is used
/// again replaces its number, and adds a shape of the same colour.
///
/// ```
/// use chicane::driver::{DebugData, Driver, Failure};
/// use chicane::sim::{Controls, Situation};
///
/// struct Cruiser(f64);
///
/// impl Driver for Cruiser {
///     fn drive(&mut self, _: &Situation) -> Result<Controls, Failure> {
///         Ok(Controls::new(0.0, self.0))
///     }
///
///     fn debug(&self, &Situation { me, .. }: &Situation, data: &mut DebugData) {
///         data.value("target_fps", self.0);
///         data.line("next second", [me.position, me.position + me.velocity]);
///     }
/// }
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DebugData {
    values: Vec<(String, f64)>,
    shapes: Vec<DebugShape>,
    whole_line: Option<Box<WholeLine>>,
    dropped: Option<Dropped>,
}

/// Something to draw on the track.
#[derive(Clone, Debug, PartialEq)]
pub struct DebugShape {
    /// The shape's label.
    pub name: String,
    /// Whether the points are joined.
    pub is_line: bool,
    /// Feet, in the axes of a car's position. There is at least one point.
    pub points: Vec<DVec2>,
}

/// The line that a driver means to follow all round the track.
#[derive(Clone, Debug, PartialEq)]
pub struct WholeLine {
    /// Feet, in the axes of a car's position, once round from anywhere.
    pub points: Vec<DVec2>,
    /// Feet a second at each point, or nothing if the driver plans no speeds.
    pub speeds: Vec<f64>,
}

impl From<&Line> for WholeLine {
    fn from(line: &Line) -> Self {
        let (points, speeds) = line.nodes().iter().map(|node| (node.position, node.speed)).unzip();
        Self { points, speeds }
    }
}

/// Why some debug data was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Dropped {
    /// See [`DebugData::MAX_VALUES`].
    #[error("more than {} numbers in a tick", DebugData::MAX_VALUES)]
    Values,
    /// See [`DebugData::MAX_SHAPES`].
    #[error("more than {} lines and sets of points in a tick", DebugData::MAX_SHAPES)]
    Shapes,
    /// See [`DebugData::MAX_POINTS`].
    #[error("more than {} points in a tick", DebugData::MAX_POINTS)]
    Points,
    /// See [`DebugData::MAX_NAME`].
    #[error("a name of more than {} characters", DebugData::MAX_NAME)]
    Name,
    /// See [`DebugData::MAX_COORDINATE`].
    #[error("a number that is not finite, or a point beyond {} ft", DebugData::MAX_COORDINATE)]
    Range,
    /// See [`DebugData::MAX_WHOLE_LINE`].
    #[error(
        "a whole line of more than {} points, or with speeds but not a positive one for each point",
        DebugData::MAX_WHOLE_LINE
    )]
    WholeLine,
}

impl DebugData {
    /// The most numbers in a tick.
    pub const MAX_VALUES: usize = 16;
    /// The most lines and sets of points in a tick.
    pub const MAX_SHAPES: usize = 16;
    /// The most points in a tick, over all shapes.
    pub const MAX_POINTS: usize = 256;
    /// The most points in a whole line.
    pub const MAX_WHOLE_LINE: usize = 100_000;
    /// The most characters in a name.
    pub const MAX_NAME: usize = 40;
    /// The most feet from the origin, along either axis.
    pub const MAX_COORDINATE: f64 = 1e6;

    /// Shows a number.
    pub fn value(&mut self, name: &str, value: f64) {
        if is_too_long(name) {
            self.leave_out(Dropped::Name);
        } else if !value.is_finite() {
            self.leave_out(Dropped::Range);
        } else if let Some((_, old)) = self.values.iter_mut().find(|(known, _)| known == name) {
            *old = value;
        } else if self.values.len() == Self::MAX_VALUES {
            self.leave_out(Dropped::Values);
        } else {
            self.values.push((name.into(), value));
        }
    }

    /// Shows a line through some points, each a `DVec2`, `[x, y]` or `(x, y)`.
    pub fn line(&mut self, name: &str, points: impl IntoIterator<Item: Into<DVec2>>) {
        self.shape(name, true, points);
    }

    /// Shows some points, each as a dot.
    pub fn points(&mut self, name: &str, points: impl IntoIterator<Item: Into<DVec2>>) {
        self.shape(name, false, points);
    }

    /// A [`line`](Self::line) or some [`points`](Self::points).
    pub fn shape(
        &mut self,
        name: &str,
        is_line: bool,
        points: impl IntoIterator<Item: Into<DVec2>>,
    ) {
        let room =
            Self::MAX_POINTS - self.shapes.iter().map(|shape| shape.points.len()).sum::<usize>();
        let points: Vec<DVec2> = points.into_iter().take(room + 1).map(Into::into).collect();
        let is_near = |point: &DVec2| point.abs().cmple(DVec2::splat(Self::MAX_COORDINATE)).all();
        if is_too_long(name) {
            self.leave_out(Dropped::Name);
        } else if points.len() > room {
            self.leave_out(Dropped::Points);
        } else if !points.iter().all(is_near) {
            self.leave_out(Dropped::Range);
        } else if self.shapes.len() == Self::MAX_SHAPES {
            self.leave_out(Dropped::Shapes);
        } else if !points.is_empty() {
            self.shapes.push(DebugShape { name: name.into(), is_line, points });
        }
    }

    /// Tells `chicane line` the driver's whole line. Once a session is enough, and no replay keeps it.
    pub fn set_whole_line(&mut self, line: WholeLine) {
        let has_sound_speeds = [0, line.points.len()].contains(&line.speeds.len())
            && line.speeds.iter().all(|speed| speed.is_finite() && *speed > 0.0);
        if has_sound_speeds && line.points.len() <= Self::MAX_WHOLE_LINE {
            self.whole_line = Some(Box::new(line));
        } else {
            self.leave_out(Dropped::WholeLine);
        }
    }

    /// The whole line, if it was given on this tick.
    pub fn whole_line(&self) -> Option<&WholeLine> {
        self.whole_line.as_deref()
    }

    /// The numbers, in the order in which they were first given.
    pub fn values(&self) -> &[(String, f64)] {
        &self.values
    }

    /// The lines and sets of points, in the order in which they were given.
    pub fn shapes(&self) -> &[DebugShape] {
        &self.shapes
    }

    /// Whether there is nothing to show.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.shapes.is_empty()
    }

    /// The reason for the first item that was left out, if any.
    pub fn dropped(&self) -> Option<Dropped> {
        self.dropped
    }

    fn leave_out(&mut self, why: Dropped) {
        self.dropped.get_or_insert(why);
    }
}

fn is_too_long(name: &str) -> bool {
    name.chars().nth(DebugData::MAX_NAME).is_some()
}
