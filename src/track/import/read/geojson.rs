//! GeoJSON (RFC 7946): line strings and the rings of polygons, at any depth.

use std::collections::HashMap;

use glam::DVec2;
use serde_json::Value;

use super::SourceLine;
use crate::track::Fault;

pub fn read(text: &str) -> Result<Vec<SourceLine>, Fault> {
    let document = serde_json::from_str(text).map_err(|error| {
        Fault::new(format!("it starts as GeoJSON does, but is not JSON: {error}"))
    })?;
    let mut lines = Vec::new();
    collect(&document, "", &mut lines)?;
    Ok(joined(lines))
}

fn collect(object: &Value, name: &str, lines: &mut Vec<SourceLine>) -> Result<(), Fault> {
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
        lines.push(SourceLine { name: name.into(), points, ..SourceLine::default() });
    }
    Ok(())
}

/// Maps cut a road into ways that share their ends, in any order and direction. At a fork, only
/// the next way in the file goes on with the road.
fn joined(mut ways: Vec<SourceLine>) -> Vec<SourceLine> {
    let key = |point: DVec2| point.to_array().map(f64::to_bits);
    let open_ends = |way: &SourceLine| match way.points[..] {
        [first, .., last] if first != last => Some([first, last]),
        _ => None,
    };
    let mut ending_at = HashMap::<_, Vec<usize>>::new();
    for (index, way) in ways.iter().enumerate() {
        for end in open_ends(way).into_iter().flatten() {
            ending_at.entry(key(end)).or_default().push(index);
        }
    }
    let mut lines = Vec::new();
    for mut index in 0..ways.len() {
        let mut line = std::mem::take(&mut ways[index]);
        while let Some([_, end]) = open_ends(&line) {
            index = match ending_at[&key(end)][..] {
                [one, other] => one + other - index,
                _ => index + 1,
            };
            match ways.get(index).and_then(open_ends) {
                Some([first, _]) if first == end => {}
                Some([_, last]) if last == end => ways[index].points.reverse(),
                _ => break,
            }
            line.points.append(&mut ways[index].points);
        }
        lines.push(line);
    }
    lines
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
