//! GPX logs and SVG drawings.

use glam::{DAffine2, DVec2, dvec2};
use roxmltree::{Document, Node, ParsingOptions};
use svgtypes::{PointsParser, SimplePathSegment, SimplifyingPathParser, Transform};

use super::{Coordinates, ImportError, SourceLine, check_count};
use crate::track::Fault;

/// The chords that stand for one Bézier curve.
const CHORDS: u32 = 64;
/// What is in these elements is not drawn where it stands.
const TEMPLATES: [&str; 6] = ["defs", "clipPath", "marker", "mask", "pattern", "symbol"];

pub fn read(text: &str) -> Result<(Vec<SourceLine>, Coordinates), ImportError> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        Fault::new(format!("it starts as GPX and SVG do, but is not XML: {error}"))
    })?;
    let root = document.root_element();
    match tag(root) {
        "gpx" => Ok((gpx(root)?, Coordinates::LatLon)),
        "svg" => Ok((svg(root)?, Coordinates::Metres)),
        other => {
            Err(Fault::new(format!("it is <{other:.40}>, not CSV, GeoJSON, GPX or SVG")).into())
        }
    }
}

fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

fn fault(node: Node, cause: String) -> Fault {
    Fault::new(cause).on_line(node.document().text_pos_at(node.range().start).row as usize)
}

/// Each track and route. A track's segments are only the pauses in one log.
fn gpx(root: Node) -> Result<Vec<SourceLine>, Fault> {
    let point = |node: Node| {
        let degrees = |name| {
            let value = node.attribute(name).and_then(|text| text.trim().parse().ok());
            value.ok_or_else(|| fault(node, format!("a point has no number as its `{name}`")))
        };
        Ok(dvec2(degrees("lat")?, degrees("lon")?))
    };
    let line = |track: Node| {
        let name =
            track.children().find(|child| tag(*child) == "name").and_then(|name| name.text());
        let points = track.descendants().filter(|node| matches!(tag(*node), "trkpt" | "rtept"));
        let points = points.map(point).collect::<Result<_, Fault>>()?;
        Ok(SourceLine {
            name: name.unwrap_or_default().trim().into(),
            points,
            ..SourceLine::default()
        })
    };
    root.children().filter(|child| matches!(tag(*child), "trk" | "rte")).map(line).collect()
}

/// Each visible subpath, polygon and polyline, with y turned upwards.
fn svg(root: Node) -> Result<Vec<SourceLine>, ImportError> {
    let (mut lines, mut count) = (Vec::new(), 0);
    let shapes =
        root.descendants().filter(|node| matches!(tag(*node), "path" | "polygon" | "polyline"));
    for shape in shapes.filter(|shape| !shape.ancestors().any(is_hidden)) {
        let transform = shape.ancestors().try_fold(DAffine2::IDENTITY, |inner, node| {
            transform(node).map(|outer| outer * inner)
        })?;
        let label = shape.attributes().find(|attribute| attribute.name() == "label");
        let name = label.map(|label| label.value()).or(shape.attribute("id")).unwrap_or_default();
        for mut points in outlines(shape)? {
            count += points.len();
            check_count(count)?;
            points
                .iter_mut()
                .for_each(|point| *point = transform.transform_point2(*point) * dvec2(1.0, -1.0));
            lines.push(SourceLine { name: name.into(), points, width: None, is_drawn: true });
        }
    }
    if lines.is_empty() {
        let cause =
            "it has no visible path; make the shape one (in Inkscape: Path, Object to Path)";
        return Err(Fault::new(cause).into());
    }
    Ok(lines)
}

fn is_hidden(node: Node) -> bool {
    let style = node.attribute("style").unwrap_or_default().replace(' ', "");
    TEMPLATES.contains(&tag(node))
        || node.attribute("display") == Some("none")
        || style.contains("display:none")
}

fn transform(node: Node) -> Result<DAffine2, Fault> {
    let Transform { a, b, c, d, e, f } = (node.attribute("transform").unwrap_or_default().parse())
        .map_err(|error| fault(node, format!("a transform cannot be read: {error}")))?;
    Ok(DAffine2::from_cols_array(&[a, b, c, d, e, f]))
}

fn outlines(shape: Node) -> Result<Vec<Vec<DVec2>>, ImportError> {
    if tag(shape) != "path" {
        let corners = PointsParser::from(shape.attribute("points").unwrap_or_default());
        let mut points: Vec<_> = corners.map(DVec2::from).collect();
        points.extend(points.first().copied().filter(|_| tag(shape) == "polygon"));
        return Ok(vec![points]);
    }
    let (mut outlines, mut points, mut count) = (Vec::new(), Vec::new(), 0);
    for segment in SimplifyingPathParser::from(shape.attribute("d").unwrap_or_default()) {
        let (from, before) = (points.last().copied().unwrap_or_default(), points.len());
        match segment.map_err(|error| fault(shape, format!("a path cannot be read: {error}")))? {
            SimplePathSegment::MoveTo { x, y } => {
                outlines.push(std::mem::replace(&mut points, vec![dvec2(x, y)]))
            }
            SimplePathSegment::LineTo { x, y } => points.push(dvec2(x, y)),
            SimplePathSegment::Quadratic { x1, y1, x, y } => {
                points.extend(bezier([from, dvec2(x1, y1), dvec2(x, y)]));
            }
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                points.extend(bezier([from, dvec2(x1, y1), dvec2(x2, y2), dvec2(x, y)]));
            }
            SimplePathSegment::ClosePath => points.extend(points.first().copied()),
        }
        count += points.len().saturating_sub(before);
        check_count(count)?;
    }
    outlines.push(points);
    Ok(outlines)
}

/// Points along a curve, after its first, by de Casteljau's algorithm.
fn bezier<const N: usize>(controls: [DVec2; N]) -> impl Iterator<Item = DVec2> {
    (1..=CHORDS).map(move |chord| {
        let mut points = controls;
        for index in (1..N).rev().flat_map(|level| 0..level) {
            points[index] =
                points[index].lerp(points[index + 1], f64::from(chord) / f64::from(CHORDS));
        }
        points[0]
    })
}
