//! The `"debug"` of a reply. Nothing in it can retire a car.

use glam::DVec2;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::driver::{DebugData, WholeLine};

#[derive(Deserialize)]
#[serde(untagged)]
enum DebugItem {
    Number(f64),
    Flag(bool),
    Line { line: Vec<[f64; 2]> },
    Points { points: Vec<[f64; 2]> },
    Whole { whole_line: Vec<DVec2>, speeds_fps: Option<Vec<f64>> },
}

#[derive(Deserialize)]
struct DebugField {
    debug: Map<String, Value>,
}

/// Adds what a reply's `line` shows to `data`, and says whether all of it had a known form.
pub fn read(line: &[u8], data: &mut DebugData) -> bool {
    let Ok(DebugField { debug }) = serde_json::from_slice(line) else { return false };
    let mut is_known = true;
    for (name, item) in &debug {
        match DebugItem::deserialize(item) {
            Ok(DebugItem::Number(number)) => data.value(name, number),
            Ok(DebugItem::Flag(flag)) => data.value(name, flag.into()),
            Ok(DebugItem::Line { line }) => data.line(name, line),
            Ok(DebugItem::Points { points }) => data.points(name, points),
            Ok(DebugItem::Whole { whole_line: points, speeds_fps }) => {
                data.set_whole_line(WholeLine { points, speeds: speeds_fps.unwrap_or_default() });
            }
            Err(_) => is_known = false,
        }
    }
    is_known
}

/// The `"debug"` that shows `data`.
pub fn write(data: &DebugData) -> Map<String, Value> {
    let values = data.values().iter().map(|(name, value)| (name.clone(), json!(value)));
    let shapes = data.shapes().iter().map(|shape| {
        let kind = if shape.is_line { "line" } else { "points" };
        (shape.name.clone(), json!({ kind: shape.points }))
    });
    let whole = data.whole_line().map(|WholeLine { points, speeds }| {
        ("whole line".into(), json!({"whole_line": points, "speeds_fps": speeds}))
    });
    values.chain(shapes).chain(whole).collect()
}

/// Whether a reply, which need not be whole or valid, seems to have debug data.
pub fn is_in(line: &[u8]) -> bool {
    line.windows(7).any(|word| word == b"\"debug\"")
}

/// The line with nulls for the numbers that Python writes and JSON does not have.
pub fn without_infinities(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line).into_owned();
    ["-Infinity", "Infinity", "NaN"].iter().fold(text, |text, word| text.replace(word, "null"))
}
