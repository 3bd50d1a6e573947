//! The lines in a file, in feet, with x to the east and y to the north.

mod geojson;
mod header;
mod kml;
mod table;
mod xml;

use glam::{DVec2, DVec3, dvec2};

use super::polyline::quantile;
use super::{ImportError, ImportOptions, MAX_POINTS, glitches, network};
use crate::track::Fault;

const FORMATS: &str = "CSV, GeoJSON, GPX, KML or SVG";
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

/// What a file says that a line is.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    Raceway,
    #[default]
    Road,
    /// A pit lane, a building, or a shape with no stroke.
    Aside,
}

impl Role {
    /// A "Pit Lane" is aside, but a "Pit Straight" is part of the circuit.
    fn named(name: &str) -> Self {
        let has = |names| header::has(name, names);
        let is_pit = has("pit pits pitlane pitstraat box boxes boxengasse stands")
            || name.contains("ピット");
        let is_circuit = has("straight droite recta reta rettilineo rettifilo corner bend");
        if is_pit && !is_circuit { Self::Aside } else { Self::Road }
    }
}

/// A path, or a track of a log. If it is known to be closed, its last point repeats its first.
#[derive(Clone, Default)]
pub struct SourceLine {
    pub name: String,
    pub points: Vec<DVec2>,
    /// The road's mean width.
    pub width: Option<f64>,
    /// Whether the line is a complete drawing. Samples of a line may leave out its last step.
    pub is_drawn: bool,
    pub role: Role,
    pub is_one_way: bool,
    /// Whether the line was joined from a map's ways, so that its first point means nothing.
    pub has_no_start: bool,
    /// Whether the line came as degrees, so that its size is beyond doubt.
    pub is_geographic: bool,
    /// What was dropped or assumed in reading it.
    pub notes: Vec<String>,
}

impl SourceLine {
    pub fn is_closed(&self) -> bool {
        self.points.first() == self.points.last()
    }
}

/// The lines of a file, in its own coordinates.
type Source = (Vec<SourceLine>, Coordinates);

/// At least one line. The content decides the format, whatever the file is called.
pub fn lines(bytes: &[u8], options: &ImportOptions) -> Result<Vec<SourceLine>, ImportError> {
    if bytes.starts_with(b"PK\x03\x04") {
        let cause = format!("it is a zip archive, as KMZ and XLSX are; save it as {FORMATS}");
        return Err(Fault::new(cause).into());
    }
    let text = crate::text::decode(bytes);
    let first = text.trim_start().chars().next();
    let (mut lines, coordinates) = match first {
        Some('<') => xml::read(text.trim_start())?,
        Some('{') => geojson::read(&text, options.coordinates)?,
        _ => table::read(&text, options)?,
    };
    check_count(lines.iter().map(|line| line.points.len()).sum())?;
    lines.retain(|line| line.points.iter().any(|point| *point != line.points[0]));
    // A drawing may paint one path twice, as asphalt and as its edge.
    lines.dedup_by(|a, b| a.points == b.points);
    let is_map = first == Some('{') || (first == Some('<') && coordinates == Coordinates::LonLat);
    if is_map && lines.len() > 1 {
        lines = network::lines(lines, coordinates)?;
    }
    if lines.is_empty() {
        return Err(Fault::new("there is no line in it, or only single points or pit lanes").into());
    }
    for line in &mut lines {
        to_feet(line, coordinates, options.scale.unwrap_or(1.0))?;
    }
    Ok(lines)
}

fn to_feet(line: &mut SourceLine, coordinates: Coordinates, scale: f64) -> Result<(), ImportError> {
    line.is_geographic = matches!(coordinates, Coordinates::LatLon | Coordinates::LonLat);
    // A receiver that has no fix logs zeros.
    let logs_zeros = line.is_geographic && line.points.iter().any(|point| point.length() > 1.0);
    let numbered = line.points.iter().copied().zip(1..);
    let written: Vec<_> =
        numbered.filter(|(point, _)| !logs_zeros || *point != DVec2::ZERO).collect();
    let in_order = |&(point, _): &(DVec2, usize)| {
        if coordinates == Coordinates::LatLon { dvec2(point.y, point.x) } else { point }
    };
    line.points = written.iter().map(in_order).collect();
    if line.is_geographic {
        project(&mut line.points)?;
    }
    let unit = scale * if coordinates == Coordinates::Feet { 1.0 } else { FEET_PER_METRE };
    let origin = line.points[0];
    line.points.iter_mut().for_each(|point| *point = (*point - origin) * unit);
    line.width = line.width.map(|width| width * unit);
    if !line.points.iter().all(|point| point.length() < MAX_COORDINATE) {
        return Err(Fault::new("its coordinates are too large to be places").into());
    }
    if !line.is_drawn && !line.has_no_start {
        let wild =
            glitches::drop_wild_fixes(&mut line.points).into_iter().map(|index| written[index]);
        let note =
            |(DVec2 { x, y }, number)| format!("dropped point {number} ({x}, {y}), a wild fix");
        line.notes.extend(wild.map(note));
    }
    Ok(())
}

/// What the points are in the projection `crs`. Points in Web Mercator are turned into degrees.
fn from_projection(
    crs: &str,
    lines: &mut [SourceLine],
    given: Option<Coordinates>,
) -> Result<Coordinates, ImportError> {
    Ok(match crs.rsplit([':', '/', 'S']).next().and_then(|code| code.parse().ok()) {
        // Web Mercator, whose metres are true only at the equator.
        Some(3857 | 3785 | 900_913 | 102_100) => {
            for point in lines.iter_mut().flat_map(|line| &mut line.points) {
                let DVec2 { x, y } = *point / EQUATORIAL_RADIUS;
                *point = dvec2(x, libm::atan(libm::sinh(y))).map(f64::to_degrees);
            }
            Coordinates::LonLat
        }
        Some(84 | 4326 | 4258 | 4269 | 4283 | 4979) => given.unwrap_or(Coordinates::LonLat),
        // The zones of UTM, and the grids of France, Britain and the Netherlands.
        Some(25828..=25838 | 32601..=32660 | 32701..=32760 | 2154 | 27700 | 28992) => {
            given.unwrap_or(Coordinates::Metres)
        }
        _ => given.ok_or_else(|| ImportError::UnknownProjection(crs.into()))?,
    })
}

fn check_count(points: usize) -> Result<(), ImportError> {
    if points > MAX_POINTS { Err(ImportError::TooManyPoints) } else { Ok(()) }
}

/// From longitudes and latitudes to metres on the plane that touches the Earth amid the points.
fn project(points: &mut [DVec2]) -> Result<(), ImportError> {
    if let Some(point) = points.iter().find(|point| point.x.abs() > 360.0 || point.y.abs() > 90.0) {
        return Err(ImportError::NotDegrees { latitude: point.y, longitude: point.x });
    }
    let origin =
        DVec2::from([0, 1].map(|axis| quantile(points.iter().map(|point| point[axis]), 0.5)));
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
