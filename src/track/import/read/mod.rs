//! The lines in a file, in feet, with x to the east and y to the north.

mod geojson;
mod table;
mod xml;

use glam::{DVec2, DVec3};

use super::{ImportError, MAX_POINTS};
use crate::track::Fault;

const FEET_PER_METRE: f64 = 1.0 / 0.3048;
/// The WGS 84 ellipsoid: its radius in metres, and the square of its eccentricity.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;
/// In feet. Anything larger is no place on Earth.
const MAX_COORDINATE: f64 = 1e12;

/// What the two numbers of a point are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Coordinates {
    /// East and north, in metres.
    Metres,
    /// East and north, in feet.
    Feet,
    /// Latitude, then longitude, in degrees.
    LatLon,
    /// Longitude, then latitude, in degrees.
    LonLat,
}

/// A path, or a track of a log. If it is known to be closed, its last point repeats its first.
#[derive(Default)]
pub struct SourceLine {
    pub name: String,
    pub points: Vec<DVec2>,
    /// The road's mean width.
    pub width: Option<f64>,
    /// Whether the line is a complete drawing. Samples of a line may leave out its last step.
    pub is_drawn: bool,
}

/// At least one line. The content decides the format, whatever the file is called.
pub fn lines(
    bytes: &[u8],
    given: Option<Coordinates>,
    scale: f64,
) -> Result<Vec<SourceLine>, ImportError> {
    let text = crate::text::decode(bytes);
    let (mut lines, coordinates) = match text.trim_start().chars().next() {
        Some('<') => xml::read(text.trim_start())?,
        Some('{') => (geojson::read(&text)?, given.unwrap_or(Coordinates::LonLat)),
        _ => table::read(&text, given)?,
    };
    check_count(lines.iter().map(|line| line.points.len()).sum())?;
    lines.retain(|line| line.points.iter().any(|point| *point != line.points[0]));
    // A drawing may paint one path twice, as asphalt and as its edge.
    lines.dedup_by(|a, b| a.points == b.points);
    if lines.is_empty() {
        return Err(Fault::new("there is no line in it, or only single points").into());
    }
    for line in &mut lines {
        if coordinates == Coordinates::LatLon {
            line.points.iter_mut().for_each(|point| *point = DVec2::new(point.y, point.x));
        }
        if matches!(coordinates, Coordinates::LatLon | Coordinates::LonLat) {
            project(&mut line.points)?;
        }
        let unit = scale * if coordinates == Coordinates::Feet { 1.0 } else { FEET_PER_METRE };
        let origin = line.points[0];
        line.points.iter_mut().for_each(|point| *point = (*point - origin) * unit);
        line.width = line.width.map(|width| width * unit);
        if !line.points.iter().all(|point| point.length() < MAX_COORDINATE) {
            return Err(Fault::new("its coordinates are too large to be places").into());
        }
    }
    Ok(lines)
}

fn check_count(points: usize) -> Result<(), ImportError> {
    if points > MAX_POINTS { Err(ImportError::TooManyPoints) } else { Ok(()) }
}

/// From longitudes and latitudes to metres on the plane that touches the Earth at the first point.
fn project(points: &mut Vec<DVec2>) -> Result<(), ImportError> {
    if let Some(point) = points.iter().find(|point| point.x.abs() > 360.0 || point.y.abs() > 90.0) {
        return Err(ImportError::NotDegrees { latitude: point.y, longitude: point.x });
    }
    // A receiver that has no fix logs zeros.
    if points.iter().any(|point| point.length() > 1.0) {
        points.retain(|point| *point != DVec2::ZERO);
    }
    let origin = points[0];
    let in_space = |point: DVec2| {
        let (sin, cos) = libm::sincos(point.y.to_radians());
        let (east, out) = libm::sincos((point.x - origin.x).to_radians());
        let radius = EQUATORIAL_RADIUS / (1.0 - ECCENTRICITY_SQUARED * sin * sin).sqrt();
        radius * DVec3::new(cos * out, cos * east, (1.0 - ECCENTRICITY_SQUARED) * sin)
    };
    let (sin, cos) = libm::sincos(origin.y.to_radians());
    let (centre, north) = (in_space(origin), DVec3::new(-sin, 0.0, cos));
    for point in points {
        let offset = in_space(*point) - centre;
        *point = DVec2::new(offset.y, offset.dot(north));
    }
    Ok(())
}
