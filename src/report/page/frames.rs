//! A race's frames as the page reads them, in blocks that unpack by themselves.
//!
//! A block is a line of JSON, then numbers: by column, then car, then frame, each as its difference
//! from a prediction, as in a replay file. Text is an index into the block's `phrases`.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use glam::DVec2;
use serde::Serialize;
use serde_json::json;

use super::pack;
use crate::replay::packing::{write_deltas, write_number};
use crate::replay::{Replay, Sample};
use crate::sim::model::TICK;
use crate::track::mph;
use crate::view::race::{GapLabel, board, debug, instruments, order};
use crate::view::{Colour, theme};

/// The ticks of a block: 28 seconds. Its last frame is the next block's first.
pub(super) const BLOCK_TICKS: u64 = 512;
/// A block that takes more for each car and tick keeps the instruments of fewer frames.
const MAX_BYTES_PER_SAMPLE: f64 = 3.7;
/// Steps for each foot of a debug shape.
pub(super) const SHAPE_STEPS: f64 = 4.0;

#[derive(Serialize)]
pub(super) struct PageColumn {
    name: &'static str,
    /// Stored steps for each unit.
    steps: f64,
    is_smooth: bool,
    /// Whether the column may be kept for only every second or fourth frame.
    is_thinned: bool,
}

const fn column(name: &'static str, steps: f64, is_smooth: bool, is_thinned: bool) -> PageColumn {
    PageColumn { name, steps, is_smooth, is_thinned }
}

pub(super) const COLUMNS: [PageColumn; 16] = [
    column("x", 16.0, true, false),
    column("y", 16.0, true, false),
    column("heading", 64.0, false, true),
    column("mph", 1.0, false, true),
    column("steering", 512.0, false, true),
    column("forward", 100.0, false, true),
    column("sideways", 100.0, false, true),
    // Hundredths of a second, or −1 less the number of a phrase.
    column("gap", 1.0, false, false),
    // The row of the leaderboard, or −1 for a car that takes no part.
    column("row", 1.0, false, false),
    column("fuel", 1.0, false, false),
    column("damage", 1.0, false, false),
    column("stops", 1.0, false, false),
    // Bits: retired, finished, low on fuel, badly damaged.
    column("flags", 1.0, false, false),
    // TextTable: what the car is doing, and how far the session would be if it led.
    column("doing", 1.0, false, false),
    column("progress", 1.0, false, false),
    column("place", 1.0, false, false),
];

type PageRow = [i64; COLUMNS.len()];

/// Each text with its colour, numbered in order of first use.
#[derive(Default)]
struct TextTable {
    list: Vec<(String, Colour)>,
    numbers: HashMap<(String, Colour), i64>,
}

impl TextTable {
    fn number(&mut self, phrase: (String, Colour)) -> i64 {
        *self.numbers.entry(phrase).or_insert_with_key(|phrase| {
            self.list.push(phrase.clone());
            self.list.len() as i64 - 1
        })
    }
}

/// The lines of the page for these frames: the cars, and then their debug data.
pub(super) fn block(replay: &Replay, frames: RangeInclusive<u64>) -> [String; 2] {
    let mut phrases = TextTable::default();
    let cars = rows(replay, frames.clone(), &mut phrases);
    let budget = MAX_BYTES_PER_SAMPLE * (replay.cars() as u64 * BLOCK_TICKS) as f64;
    let mut packed = String::new();
    for stride in [1, 2, 4] {
        let head = json!({"frames": cars[0].len(), "stride": stride, "phrases": phrases.list});
        let mut bytes = format!("{head}\n").into_bytes();
        for (at, column) in COLUMNS.iter().enumerate() {
            let stride = if column.is_thinned { stride } else { 1 };
            for rows in &cars {
                let last = rows.len() - 1;
                let kept = (0..last + stride).step_by(stride).map(|frame| frame.min(last));
                write_deltas(kept.map(|frame| rows[frame][at]), column.is_smooth, &mut bytes);
            }
        }
        packed = pack(&bytes);
        if packed.len() as f64 <= budget {
            break;
        }
    }
    [packed, if replay.has_debug() { debug_block(replay, frames) } else { String::new() }]
}

/// The rows by car, then frame.
fn rows(
    replay: &Replay,
    frames: RangeInclusive<u64>,
    phrases: &mut TextTable,
) -> Vec<Vec<PageRow>> {
    let mut rows = vec![Vec::<PageRow>::new(); replay.cars()];
    let mut before: Vec<Sample> = Vec::new();
    let mut turned = vec![0.0; replay.cars()];
    for frame in frames {
        let cars: Vec<_> = (0..replay.cars()).map(|entry| replay.sample(frame, entry)).collect();
        let (order, time) = (order(&cars), frame as f64 * TICK);
        for (entry, car) in cars.iter().enumerate() {
            let row = order.iter().position(|&other| other == entry);
            let gap = match row.map(|row| GapLabel::of(replay, time, &cars, &order, row)) {
                Some(GapLabel::Seconds(seconds)) if (0.0..100.0).contains(&seconds) => {
                    (100.0 * seconds).round() as i64
                }
                other => -1 - phrases.number(other.unwrap_or(GapLabel::Level).text()),
            };
            let status = |car: &Sample| (car.state, car.laps, car.has_finished);
            let [doing, progress] = match (before.get(entry), rows[entry].last()) {
                (Some(before), Some(&[.., doing, progress, _]))
                    if status(before) == status(car) =>
                {
                    [doing, progress]
                }
                _ => [instruments::status_text(car), (board::progress(replay, car), theme::ACCENT)]
                    .map(|phrase| phrases.number(phrase)),
            };
            // The heading does not wrap, so that it can be blended like any other number.
            let last = Sample { heading: turned[entry], ..*car };
            turned[entry] = last.lerp(*car, 1.0).heading;
            let [is_low_on_fuel, is_badly_damaged] = board::warnings(car);
            let flags =
                [car.state.is_retired(), car.has_finished, is_low_on_fuel, is_badly_damaged];
            let values = [
                car.position.x,
                car.position.y,
                turned[entry],
                mph(car.speed),
                car.alpha,
                car.grip.x,
                car.grip.y,
                gap as f64,
                row.map_or(-1.0, |row| row as f64),
                car.fuel,
                car.damage.into(),
                car.stops.into(),
                flags.iter().rev().fold(0.0, |bits, &flag| 2.0 * bits + f64::from(flag)),
                doing as f64,
                progress as f64,
                f64::from(car.place) + 1.0,
            ];
            rows[entry]
                .push(std::array::from_fn(|at| (values[at] * COLUMNS[at].steps).round() as i64));
        }
        before = cars;
    }
    rows
}

/// For each car: the count of frames. For each frame: the count of its values, with the name and text
/// of each; then the count of its shapes. For each shape: the name, whether it is a line, the count
/// of its points, and their steps.
fn debug_block(replay: &Replay, frames: RangeInclusive<u64>) -> String {
    let (mut phrases, mut bytes) = (TextTable::default(), Vec::new());
    let mut write = |number: i64| write_number(number, &mut bytes);
    for entry in 0..replay.cars() {
        write(frames.clone().count() as i64);
        for frame in frames.clone() {
            let data = replay.debug(frame, entry).unwrap_or_default();
            write(data.values().len() as i64);
            for (name, value) in data.values() {
                write(phrases.number((name.clone(), theme::DIM_TEXT)));
                write(phrases.number((debug::reading(*value), theme::TEXT)));
            }
            write(data.shapes().len() as i64);
            for (shape, colour) in data.shapes().iter().zip(debug::colours(&data)) {
                write(phrases.number((shape.name.clone(), colour)));
                write(shape.is_line.into());
                write(shape.points.len() as i64);
                let mut last = DVec2::ZERO;
                for point in shape.points.iter().map(|point| (point * SHAPE_STEPS).round()) {
                    let step = point - std::mem::replace(&mut last, point);
                    step.to_array().into_iter().for_each(|step| write(step as i64));
                }
            }
        }
    }
    pack(&[format!("{}\n", json!({"phrases": phrases.list})).as_bytes(), &bytes].concat())
}
