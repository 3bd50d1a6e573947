//! KML, as Google Earth saves it: paths, the rings of polygons, and recorded tracks.

use glam::{DVec2, dvec2};
use roxmltree::Node;

use super::xml::{fault, name, tag};
use super::{Role, SourceLine};
use crate::track::Fault;

pub fn read(root: Node) -> Result<Vec<SourceLine>, Fault> {
    let line = |shape: Node| {
        let mut points = Vec::new();
        for node in shape.descendants() {
            let text = || {
                node.children()
                    .filter(Node::is_text)
                    .filter_map(|part| part.text())
                    .collect::<String>()
            };
            // A list has commas within its points, and perhaps spaces after them. A track's point has spaces.
            let list = match tag(node) {
                "coordinates" => Vec::from_iter(text().split(',').map(str::trim)).join(","),
                "coord" => Vec::from_iter(text().split_whitespace()).join(","),
                _ => continue,
            };
            for point in list.split_whitespace() {
                let cause =
                    || format!("a point must be a longitude and a latitude, not {point:.40?}");
                points.push(position(point).ok_or_else(|| fault(node, cause()))?);
            }
        }
        let name = shape.ancestors().find(|node| tag(*node) == "Placemark").map_or("", name);
        Ok(SourceLine {
            name: name.into(),
            points,
            role: Role::named(name),
            ..SourceLine::default()
        })
    };
    let is_line = |node: &Node| match tag(*node) {
        "LineString" | "LinearRing" | "MultiTrack" => true,
        "Track" => node.parent().is_none_or(|parent| tag(parent) != "MultiTrack"),
        _ => false,
    };
    // Google Earth saves what is unticked too. That counts only if nothing else is there.
    let hides = |node: Node| tag(node) == "visibility" && node.text().map(str::trim) == Some("0");
    let is_hidden = |shape: &Node| {
        let placemark = shape.ancestors().find(|node| tag(*node) == "Placemark");
        placemark.is_some_and(|placemark| placemark.children().any(hides))
    };
    let (hidden, shown): (Vec<_>, _) = root.descendants().filter(is_line).partition(is_hidden);
    if shown.is_empty() { hidden } else { shown }.into_iter().map(line).collect()
}

fn position(point: &str) -> Option<DVec2> {
    let mut numbers = point.split(',').map(|number| number.parse().ok());
    Some(dvec2(numbers.next()??, numbers.next()??))
}
