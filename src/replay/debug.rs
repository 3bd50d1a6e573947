//! Drivers' debug data, packed car by car in runs of ticks.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::packing::{self, MAX_FRAMES};
use crate::driver::DebugData;

/// Stored steps for each foot.
const STEPS: f64 = 16.0;
/// More than a run of the largest data can need.
const MAX_RUN_BYTES: usize = 4 << 20;
const RUN_TICKS: u64 = MAX_FRAMES as u64;

/// One car's data for the ticks from `index` × 256 on.
#[derive(Serialize, Deserialize)]
pub(super) struct DebugRun {
    pub entry: usize,
    index: u64,
    packed: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct StoredTick {
    values: Vec<(String, f64)>,
    /// The name, whether it is a line, and each point's step from the one before.
    shapes: Vec<(String, bool, Vec<[i32; 2]>)>,
}

/// The run that is being gathered.
#[derive(Default)]
pub(super) struct DebugBuffer {
    index: u64,
    /// The data by entry, then by tick within the run.
    cars: Vec<Vec<DebugData>>,
}

impl DebugBuffer {
    /// Takes in a tick's data, and returns the runs that this closes.
    pub fn add(&mut self, tick: u64, entry: usize, data: &DebugData) -> Vec<DebugRun> {
        let closed = if tick / RUN_TICKS == self.index { Vec::new() } else { self.close() };
        self.index = tick / RUN_TICKS;
        if !data.is_empty() {
            self.cars.resize(self.cars.len().max(entry + 1), Vec::new());
            self.cars[entry].resize((tick % RUN_TICKS) as usize, DebugData::default());
            self.cars[entry].push(data.clone());
        }
        closed
    }

    pub fn close(&mut self) -> Vec<DebugRun> {
        let cars = self.cars.drain(..).enumerate().filter(|(_, ticks)| !ticks.is_empty());
        cars.map(|(entry, ticks)| DebugRun { entry, index: self.index, packed: pack(&ticks) })
            .collect()
    }
}

/// All of a replay's debug data.
#[derive(Default)]
pub(super) struct DebugStore {
    /// The packed runs, by entry and index.
    runs: HashMap<(usize, u64), Vec<u8>>,
    tail: DebugBuffer,
    /// The run of each entry that was looked at last.
    unpacked: Mutex<HashMap<usize, (u64, Vec<DebugData>)>>,
}

impl DebugStore {
    pub fn keep(&mut self, run: DebugRun) {
        self.runs.insert((run.entry, run.index), run.packed);
    }

    pub fn add(&mut self, tick: u64, entry: usize, data: &DebugData) {
        self.tail.add(tick, entry, data).into_iter().for_each(|run| self.keep(run));
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.tail.cars.is_empty()
    }

    pub fn get(&self, tick: u64, entry: usize) -> Option<DebugData> {
        let (index, within) = (tick / RUN_TICKS, (tick % RUN_TICKS) as usize);
        let Some(packed) = self.runs.get(&(entry, index)) else {
            let ticks = self.tail.cars.get(entry).filter(|_| index == self.tail.index)?;
            return ticks.get(within).cloned();
        };
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        if unpacked.get(&entry).is_none_or(|(cached, _)| *cached != index) {
            unpacked.insert(entry, (index, unpack(packed)?));
        }
        unpacked[&entry].1.get(within).cloned()
    }
}

fn pack(ticks: &[DebugData]) -> Vec<u8> {
    let steps = |points: &[DVec2]| {
        let mut last = DVec2::ZERO;
        let step = |point: &DVec2| {
            let point = (point * STEPS).round();
            (point - std::mem::replace(&mut last, point)).to_array().map(|step| step as i32)
        };
        points.iter().map(step).collect()
    };
    let store = |data: &DebugData| StoredTick {
        values: data.values().to_vec(),
        shapes: (data.shapes().iter())
            .map(|shape| (shape.name.clone(), shape.is_line, steps(&shape.points)))
            .collect(),
    };
    let stored: Vec<_> = ticks.iter().map(store).collect();
    let bytes = postcard::to_stdvec(&stored).expect("writing to memory cannot fail");
    packing::deflate(&bytes, flate2::Compression::fast())
}

/// The limits hold for a file's data as they do for a driver's.
fn unpack(packed: &[u8]) -> Option<Vec<DebugData>> {
    let stored: Vec<StoredTick> =
        postcard::from_bytes(&packing::inflate(packed, MAX_RUN_BYTES)?).ok()?;
    let restore = |StoredTick { values, shapes }| {
        let mut data = DebugData::default();
        values.iter().for_each(|(name, value)| data.value(name, *value));
        for (name, is_line, steps) in shapes {
            let points = steps.iter().scan(DVec2::ZERO, |point, step| {
                *point += DVec2::from(step.map(f64::from)) / STEPS;
                Some(*point)
            });
            data.shape(&name, is_line, points);
        }
        data
    };
    Some(stored.into_iter().take(MAX_FRAMES).map(restore).collect())
}
