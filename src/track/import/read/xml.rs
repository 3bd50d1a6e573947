//! GPX logs and SVG drawings, and the way in to KML.

use std::collections::HashMap;

use glam::{DAffine2, DVec2, dvec2};
use roxmltree::{Document, Node, ParsingOptions};
use svgtypes::{PathParser, ViewBox};
use usvg::tiny_skia_path::{PathSegment, Point};

use super::super::polyline::{edges, extent};
use super::{Coordinates, FORMATS, ImportError, Role, Source, SourceLine, check_count, kml};
use crate::track::Fault;

/// The chords that stand for one Bézier curve.
const CHORDS: u32 = 64;

pub fn read(text: &str) -> Result<Source, ImportError> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document = Document::parse_with_options(text, options).map_err(|error| {
        Fault::new(format!("it starts as GPX, KML and SVG do, but is not XML: {error}"))
    })?;
    let root = document.root_element();
    match tag(root) {
        "gpx" => Ok((gpx(root)?, Coordinates::LatLon)),
        "kml" => Ok((kml::read(root)?, Coordinates::LonLat)),
        "svg" => Ok((svg(root)?, Coordinates::Metres)),
        other => Err(Fault::new(format!("it is <{other:.40}>, not {FORMATS}")).into()),
    }
}

pub fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

pub fn name<'a>(node: Node<'a, '_>) -> &'a str {
    let name = node.children().find(|child| tag(*child) == "name");
    name.and_then(|name| name.text()).unwrap_or_default().trim()
}

pub fn fault(node: Node, cause: String) -> Fault {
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
        let points = track.descendants().filter(|node| matches!(tag(*node), "trkpt" | "rtept"));
        let points = points.map(point).collect::<Result<_, Fault>>()?;
        Ok(SourceLine { name: name(track).into(), points, ..SourceLine::default() })
    };
    root.children().filter(|child| matches!(tag(*child), "trk" | "rte")).map(line).collect()
}

/// The outline of each visible shape, in the units of the root's `viewBox`, with y turned upwards.
fn svg(root: Node) -> Result<Vec<SourceLine>, ImportError> {
    // usvg would draw a broken path as far as its fault, and say nothing.
    for path in root.descendants().filter(|node| tag(*node) == "path") {
        let mut steps = PathParser::from(path.attribute("d").unwrap_or_default());
        if let Some(error) = steps.find_map(Result::err) {
            return Err(fault(path, format!("a path cannot be read: {error}")).into());
        }
    }
    let image_href = usvg::ImageHrefResolver {
        resolve_data: Box::new(|_, _, _, _| None),
        resolve_string: Box::new(|_, _, _| None),
    };
    let resolvers = usvg::Resolvers { image_href };
    let tree = usvg::Tree::from_xmltree(root.document(), &Default::default(), &resolvers);
    let tree = tree.map_err(|error| Fault::new(error.to_string()))?;
    let page = dvec2(tree.size().width().into(), tree.size().height().into());
    let view = root.attribute("viewBox").and_then(|text| text.parse::<ViewBox>().ok());
    let unit = view.map_or(1.0, |view| (dvec2(view.w, view.h) / page).max_element());
    let labels: HashMap<_, _> = root.descendants().filter_map(inkscape_label).collect();

    let (mut lines, mut count) = (Vec::new(), 0);
    let upright = DAffine2::from_scale(dvec2(unit, -unit));
    let mut pending: Vec<_> =
        tree.root().children().iter().rev().map(|node| (node, upright, "")).collect();
    while let Some((node, outer, group_id)) = pending.pop() {
        let id = if node.id().is_empty() { group_id } else { node.id() };
        match node {
            usvg::Node::Group(group) if group.opacity().get() > 0.0 => {
                let usvg::Transform { sx, ky, kx, sy, tx, ty } = group.transform();
                let inner =
                    outer * DAffine2::from_cols_array(&[sx, ky, kx, sy, tx, ty].map(f64::from));
                pending.extend(group.children().iter().rev().map(|node| (node, inner, id)));
            }
            usvg::Node::Path(path) if path.is_visible() => {
                let role = match (path.stroke(), path.fill()) {
                    (Some(stroke), _) if stroke.opacity().get() > 0.0 => Role::Road,
                    (_, Some(fill)) if fill.opacity().get() > 0.0 => Role::Aside,
                    _ => continue,
                };
                let name = labels.get(id).unwrap_or(&id);
                let line = SourceLine {
                    name: name.to_string(),
                    role,
                    is_drawn: true,
                    ..Default::default()
                };
                let outlines = outlines(path, outer, &mut count)?.into_iter();
                lines.extend(outlines.map(|points| SourceLine { points, ..line.clone() }));
            }
            _ => {}
        }
    }
    // An upright rectangle behind a drawing is its page or its frame.
    let is_box = |SourceLine { points, .. }: &SourceLine| {
        points.len() <= 6 && edges(points).all(|[a, b]| (a - b).abs().min_element() < 1e-3)
    };
    let sizes = lines.iter().filter(|line| !is_box(line)).map(|line| extent(&line.points));
    let drawing = sizes.fold(0.0, f64::max);
    lines.retain(|line| !(is_box(line) && (1.0..8.0).contains(&(extent(&line.points) / drawing))));
    if lines.is_empty() {
        return Err(Fault::new("it has no visible path or shape").into());
    }
    Ok(lines)
}

fn inkscape_label<'a>(node: Node<'a, '_>) -> Option<(&'a str, &'a str)> {
    Some((node.attribute("id")?, node.attributes().find(|label| label.name() == "label")?.value()))
}

/// The subpaths of a path. Their points are added to the `count`.
fn outlines(
    path: &usvg::Path,
    transform: DAffine2,
    count: &mut usize,
) -> Result<Vec<Vec<DVec2>>, ImportError> {
    let place = |point: Point| transform.transform_point2(dvec2(point.x.into(), point.y.into()));
    let (mut outlines, mut points) = (Vec::new(), Vec::new());
    for segment in path.data().segments() {
        let (from, before) = (points.last().copied().unwrap_or_default(), points.len());
        match segment {
            PathSegment::MoveTo(to) => {
                outlines.push(std::mem::replace(&mut points, vec![place(to)]))
            }
            PathSegment::LineTo(to) => points.push(place(to)),
            PathSegment::QuadTo(by, to) => points.extend(bezier([from, place(by), place(to)])),
            PathSegment::CubicTo(a, b, to) => {
                points.extend(bezier([from, place(a), place(b), place(to)]))
            }
            PathSegment::Close => points.extend(points.first().copied()),
        }
        *count += points.len().saturating_sub(before);
        check_count(*count)?;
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
