//! GeoJSON (RFC 7946): line strings and the rings of polygons, at any depth, with OpenStreetMap's tags.

use glam::DVec2;
use serde_json::Value;

use super::{Coordinates, ImportError, Role, Source, SourceLine, from_projection};
use crate::track::Fault;

pub fn read(text: &str, given: Option<Coordinates>) -> Result<Source, ImportError> {
    let document: Value = serde_json::from_str(text).map_err(|error| {
        Fault::new(format!("it starts as GeoJSON does, but is not JSON: {error}"))
    })?;
    let mut lines = Vec::new();
    collect(&document, &Value::Null, &mut lines)?;
    let crs = &document["crs"]["properties"];
    let code = crs["code"].as_u64().map(|code| format!("EPSG:{code}"));
    let crs = crs["name"].as_str().or(code.as_deref()).unwrap_or("CRS84");
    let coordinates = from_projection(crs, &mut lines, given)?;
    Ok((lines, coordinates))
}

fn collect(object: &Value, tags: &Value, lines: &mut Vec<SourceLine>) -> Result<(), Fault> {
    let tags = object.get("properties").unwrap_or(tags);
    let coordinates = &object["coordinates"];
    let parts: Vec<_> = match object["type"].as_str().unwrap_or_default() {
        "LineString" => vec![coordinates],
        "MultiLineString" | "Polygon" => items(coordinates).collect(),
        "MultiPolygon" => items(coordinates).flat_map(items).collect(),
        _ => {
            let members = items(&object["features"]).chain(items(&object["geometries"]));
            let mut members = members.chain(object.get("geometry"));
            return members.try_for_each(|member| collect(member, tags, lines));
        }
    };
    let tag = |key: &str| tags[key].as_str().or(tags["tags"][key].as_str());
    let id = tag("id").filter(|id| !id.starts_with("way/"));
    let name = ["name", "Name", "NAME"].into_iter().find_map(tag).or(id).unwrap_or_default();
    let uses = ["raceway", "service", "role"].into_iter().filter_map(tag);
    let mut uses = uses.chain(items(&tags["@relations"]).filter_map(|of| of["role"].as_str()));
    let is_area = ["building", "landuse", "natural", "amenity", "barrier"].map(tag) != [None; 5];
    let role = match tag("highway") {
        _ if is_area || tag("area") == Some("yes") => Role::Aside,
        _ if uses.any(|kind| Role::named(kind) == Role::Aside) => Role::Aside,
        Some("raceway") if Role::named(name) == Role::Road => Role::Raceway,
        _ => Role::named(name),
    };
    let is_one_way = matches!(tag("oneway"), Some("yes" | "true" | "1" | "-1"));
    for part in parts {
        let mut points: Vec<_> = items(part).map(position).collect::<Result<_, _>>()?;
        if tag("oneway") == Some("-1") {
            points.reverse();
        }
        let name = name.into();
        lines.push(SourceLine { name, points, role, is_one_way, ..SourceLine::default() });
    }
    Ok(())
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn position(value: &Value) -> Result<DVec2, Fault> {
    let position = value[0].as_f64().zip(value[1].as_f64());
    position.map(DVec2::from).ok_or_else(|| {
        Fault::new(format!("a position must be two numbers, not {:.60}", value.to_string()))
    })
}
