//! A CSV row for each car and tick.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use glam::DVec2;
use serde::Serialize;
use serde_json::{Value, json};

use crate::driver::DebugData;
use crate::files::{FileError, PendingFile};
use crate::replay::{Replay, Rerun, RerunError};
use crate::session::{Flow, GO_ON, Observer};
use crate::sim::Simulator;
use crate::stop::StopToken;
use crate::text::spreadsheet_cell;

/// What a driver saw at the start of a tick, what it asked for, and what came of that.
#[derive(Serialize)]
struct TelemetryRow<'a> {
    tick: u64,
    time_s: f64,
    entry: usize,
    driver: &'a str,
    place: usize,
    laps_done: i32,
    segment: usize,
    distance_ft: f64,
    x_ft: f64,
    y_ft: f64,
    speed_fps: f64,
    cross_speed_fps: f64,
    to_left_ft: f64,
    to_right_ft: f64,
    fuel_lb: f64,
    damage: u32,
    out: u8,
    requested_alpha_rad: f64,
    requested_vc_fps: f64,
    alpha_rad: f64,
    vc_fps: f64,
    forward_accel_fps2: f64,
    left_accel_fps2: f64,
    power_share: f64,
}

/// The parts of a row that the move changes.
#[derive(Default)]
struct BeforeMove {
    /// The tick and the time.
    clock: (u64, f64),
    /// Each car's position, fuel and damage.
    cars: Vec<(DVec2, f64, u32)>,
}

impl BeforeMove {
    fn note(&mut self, sim: &Simulator) {
        self.clock = (sim.tick(), sim.time());
        self.cars.clear();
        self.cars.extend(sim.cars().iter().map(|car| (car.position, car.fuel_left(), car.damage)));
    }

    /// Each car's row, once the cars have moved.
    fn rows<'a>(
        &self,
        sim: &Simulator,
        names: &'a [String],
    ) -> impl Iterator<Item = TelemetryRow<'a>> {
        let (tick, time_s) = self.clock;
        sim.cars().iter().zip(&self.cars).map(move |(car, &(position, fuel_lb, damage))| {
            TelemetryRow {
                tick,
                time_s,
                entry: car.index,
                driver: &names[car.index],
                place: car.place + 1,
                laps_done: car.timing.laps_done,
                segment: car.road.segment,
                distance_ft: car.road.distance,
                x_ft: position.x,
                y_ft: position.y,
                speed_fps: car.speed,
                cross_speed_fps: car.road.cross_speed,
                to_left_ft: car.road.to_left,
                to_right_ft: car.road.to_right,
                fuel_lb,
                damage,
                out: car.status.code(),
                requested_alpha_rad: car.request.alpha,
                requested_vc_fps: car.request.vc,
                alpha_rad: car.alpha,
                vc_fps: car.vc,
                forward_accel_fps2: car.acceleration.x,
                left_accel_fps2: car.acceleration.y,
                power_share: car.power,
            }
        })
    }
}

/// The telemetry's numbers under their headings, with a value for each row.
#[derive(Default)]
pub struct TelemetryColumns {
    /// Ticks, entries, places and other counts.
    pub whole: BTreeMap<String, Vec<i64>>,
    /// Measurements, and debug values. A value that a row lacks is NaN.
    pub real: BTreeMap<String, Vec<f64>>,
}

impl TelemetryColumns {
    /// Runs a replay's race again, and keeps the rows of these `entries`. A stop gives the rows so far.
    pub fn of(replay: &Replay, entries: &[usize], stop: &StopToken) -> Result<Self, RerunError> {
        let (mut rerun, mut before) = (Rerun::new(replay)?, BeforeMove::default());
        let (mut columns, mut count) = (Self::default(), 0);
        for tick in (0..replay.ticks()).take_while(|_| !stop.is_stopped()) {
            rerun.step(|sim| before.note(sim))?;
            let rows = before.rows(rerun.sim(), &replay.header().names);
            for row in rows.filter(|row| entries.contains(&row.entry)) {
                columns.add(count, &row, &replay.debug(tick, row.entry).unwrap_or_default());
                count += 1;
            }
        }
        columns.real.values_mut().for_each(|column| column.resize(count, f64::NAN));
        Ok(columns)
    }

    fn add(&mut self, index: usize, row: &TelemetryRow, debug: &DebugData) {
        let Value::Object(cells) = json!(row) else { unreachable!("a row is a struct") };
        let shown =
            debug.values().iter().map(|(name, value)| (format!("debug_{name}"), json!(value)));
        for (heading, cell) in cells.into_iter().chain(shown) {
            let has_room = self.real.len() < MAX_DEBUG_COLUMNS || self.real.contains_key(&heading);
            if let Some(whole) = cell.as_i64() {
                self.whole.entry(heading).or_default().push(whole);
            } else if let Some(real) = cell.as_f64().filter(|_| has_room) {
                let column = self.real.entry(heading).or_default();
                column.resize(index, f64::NAN);
                column.push(real);
            }
        }
    }
}

/// The most names of debug data that get a column.
const MAX_DEBUG_COLUMNS: usize = 256;

/// Streams the rows of one session.
pub struct Telemetry {
    writer: csv::Writer<PendingFile>,
    names: Vec<String>,
    before: BeforeMove,
    debug: Option<DebugColumns>,
}

/// The headings are known only at the end, so until then rows wait in files.
struct DebugColumns {
    rows: csv::Writer<File>,
    /// The debug cells of each row. An empty cell comes first, so that no record is blank.
    cells: csv::Writer<File>,
    headings: Vec<String>,
    /// This tick's cells, by entry.
    latest: Vec<Vec<String>>,
}

impl DebugColumns {
    fn new(cars: usize) -> io::Result<Self> {
        let spool = || {
            tempfile::tempfile()
                .map(|file| csv::WriterBuilder::new().flexible(true).from_writer(file))
        };
        let latest = vec![Vec::new(); cars];
        Ok(Self { rows: spool()?, cells: spool()?, headings: Vec::new(), latest })
    }

    fn add(&mut self, entry: usize, data: &DebugData) {
        let values = data.values().iter().map(|(name, value)| (name, value.to_string()));
        let shapes = data.shapes().iter().map(|shape| {
            let points =
                shape.points.iter().map(|point| format!("({:.1} {:.1})", point.x, point.y));
            (&shape.name, points.collect())
        });
        for (name, text) in values.chain(shapes) {
            let heading = format!("debug_{name}");
            let known = self.headings.iter().position(|known| *known == heading);
            let column = known.unwrap_or(self.headings.len());
            if column < MAX_DEBUG_COLUMNS {
                self.headings.extend(known.is_none().then_some(heading));
                let cells = &mut self.latest[entry];
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = if cells[column].is_empty() {
                    text
                } else {
                    format!("{}|{text}", cells[column])
                };
            }
        }
    }

    fn write_to(self, writer: &mut csv::Writer<impl Write>) -> io::Result<()> {
        let read = |spool: csv::Writer<File>| {
            let mut file = spool.into_inner().map_err(csv::IntoInnerError::into_error)?;
            file.rewind()?;
            io::Result::Ok(
                csv::ReaderBuilder::new()
                    .has_headers(false)
                    .flexible(true)
                    .from_reader(file)
                    .into_records(),
            )
        };
        let mut rows = read(self.rows)?;
        if let Some(headings) = rows.next() {
            writer
                .write_record(headings?.iter().chain(self.headings.iter().map(String::as_str)))?;
        }
        for (row, cells) in rows.zip(read(self.cells)?) {
            let (row, cells) = (row?, cells?);
            let padded =
                cells.iter().skip(1).chain(std::iter::repeat("")).take(self.headings.len());
            writer.write_record(row.iter().chain(padded))?;
        }
        Ok(())
    }
}

impl Telemetry {
    /// Starts the file that is to be at `path`. `names` has one name for each entry. With
    /// `has_debug`, each name in the drivers' debug data gets a column, and no row reaches the file
    /// before [`close`](Self::close).
    pub fn create(path: &Path, names: &[String], has_debug: bool) -> Result<Self, FileError> {
        let debug = has_debug.then(|| DebugColumns::new(names.len())).transpose();
        Ok(Self {
            writer: csv::Writer::from_writer(PendingFile::create(path)?),
            names: names.iter().map(|name| spreadsheet_cell(name).into_owned()).collect(),
            before: BeforeMove::default(),
            debug: debug.map_err(|cause| FileError::writing(path, cause))?,
        })
    }

    /// Flushes the rows, and gives the file back to be put in its place.
    pub fn close(mut self) -> Result<PendingFile, FileError> {
        let path = self.writer.get_ref().path().to_owned();
        let unwritable = |cause| FileError::writing(&path, cause);
        if let Some(debug) = self.debug {
            debug.write_to(&mut self.writer).map_err(unwritable)?;
        }
        self.writer.into_inner().map_err(|error| unwritable(error.into_error()))
    }
}

impl Observer for Telemetry {
    fn wants_debug(&self) -> bool {
        self.debug.is_some()
    }

    fn on_debug(&mut self, _tick: u64, entry: usize, data: &DebugData) {
        if let Some(debug) = &mut self.debug {
            debug.add(entry, data);
        }
    }

    fn before_move(&mut self, sim: &Simulator) {
        self.before.note(sim);
    }

    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        for row in self.before.rows(sim, &self.names) {
            let written = match &mut self.debug {
                None => self.writer.serialize(row),
                Some(DebugColumns { rows, cells, latest, .. }) => {
                    let own = [String::new()].into_iter().chain(latest[row.entry].drain(..));
                    rows.serialize(row).and_then(|()| cells.write_record(own))
                }
            };
            written.map_err(|error| format!("cannot write the telemetry: {error}"))?;
        }
        GO_ON
    }
}
