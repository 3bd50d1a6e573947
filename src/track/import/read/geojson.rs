//! GeoJSON (RFC 7946): line strings and the rings of polygons, at any depth.

use glam::DVec2;
use serde_json::Value;

use super::Line;
use crate::track::Fault;

pub fn read(text: &str) -> Result<Vec<Line>, Fault> {
    let document = serde_json::from_str(text).map_err(|error| {
        Fault::new(format!("it starts as GeoJSON does, but is not JSON: {error}"))
    })?;
    let mut lines = Vec::new();
    collect(&document, "", &mut lines)?;
    Ok(lines)
}

fn collect(object: &Value, name: &str, lines: &mut Vec<Line>) -> Result<(), Fault> {
    let named =
        ["name", "Name", "NAME", "id"].iter().find_map(|key| object["properties"][key].as_str());
    let name = named.unwrap_or(name);
    let coordinates = &object["coordinates"];
    let parts: Vec<_> = match object["type"].as_str().unwrap_or_default() {
        "LineString" => vec![coordinates],
        "MultiLineString" | "Polygon" => items(coordinates).collect(),
        "MultiPolygon" => items(coordinates).flat_map(items).collect(),
        _ => {
            let members = items(&object["features"]).chain(items(&object["geometries"]));
            let mut members = members.chain(object.get("geometry"));
            return members.try_for_each(|member| collect(member, name, lines));
        }
    };
    for part in parts {
        let points: Vec<_> = items(part).map(position).collect::<Result<_, _>>()?;
        match lines.last_mut() {
            // Maps cut a road into ways, each of which starts where the last ended.
            Some(Line { points: last, .. })
                if last.last() == points.first()
                    && last.first() != last.last()
                    && points.first() != points.last() =>
            {
                last.extend(points);
            }
            _ => lines.push(Line { name: name.into(), points, width: None }),
        }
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
