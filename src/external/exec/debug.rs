//! The `"debug"` of a reply. Nothing in it can retire a car.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::driver::DebugData;

#[derive(Deserialize)]
#[serde(untagged)]
enum Item {
    Number(f64),
    Flag(bool),
    Line { line: Vec<[f64; 2]> },
    Points { points: Vec<[f64; 2]> },
}

#[derive(Deserialize)]
struct Reply {
    debug: Map<String, Value>,
}

/// Adds what a reply's `line` shows to `data`, and says whether all of it had a known form.
pub fn read(line: &[u8], data: &mut DebugData) -> bool {
    let Ok(Reply { debug }) = serde_json::from_slice(line) else { return false };
    let mut is_known = true;
    for (name, item) in &debug {
        match Item::deserialize(item) {
            Ok(Item::Number(number)) => data.value(name, number),
            Ok(Item::Flag(flag)) => data.value(name, flag.into()),
            Ok(Item::Line { line }) => data.line(name, line),
            Ok(Item::Points { points }) => data.points(name, points),
            Err(_) => is_known = false,
        }
    }
    is_known
}

pub fn is_in(line: &[u8]) -> bool {
    line.windows(7).any(|word| word == b"\"debug\"")
}

/// The line with nulls for the numbers that Python writes and JSON does not have.
pub fn without_infinities(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line).into_owned();
    ["-Infinity", "Infinity", "NaN"].iter().fold(text, |text, word| text.replace(word, "null"))
}
