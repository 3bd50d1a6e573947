//! A CSV row for each car and tick.

use std::io::{self, Write};

use glam::DVec2;
use serde::Serialize;

use crate::session::{Flow, GO_ON, Observer};
use crate::sim::Simulator;
use crate::text::spreadsheet_cell;

/// What a driver saw at the start of a tick, what it asked for, and what came of that.
#[derive(Serialize)]
struct Row<'a> {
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

/// Streams the rows of one session.
pub struct Telemetry<W: Write> {
    writer: csv::Writer<W>,
    names: Vec<String>,
    /// The tick and the time before the move.
    clock: (u64, f64),
    /// Each car's position, fuel and damage before the move.
    before: Vec<(DVec2, f64, u32)>,
}

impl<W: Write> Telemetry<W> {
    /// `names` has one for each entry.
    pub fn new(sink: W, names: &[impl AsRef<str>]) -> Self {
        let names = names.iter().map(|name| spreadsheet_cell(name.as_ref()).into_owned()).collect();
        Self { writer: csv::Writer::from_writer(sink), names, clock: (0, 0.0), before: Vec::new() }
    }

    /// Flushes the rows, and gives the sink back.
    pub fn finish(self) -> io::Result<W> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

impl<W: Write> Observer for Telemetry<W> {
    fn before_move(&mut self, sim: &Simulator) {
        self.clock = (sim.tick(), sim.time());
        self.before.clear();
        self.before
            .extend(sim.cars().iter().map(|car| (car.position, car.fuel_left(), car.damage)));
    }

    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        let (tick, time_s) = self.clock;
        for (car, &(position, fuel_lb, damage)) in sim.cars().iter().zip(&self.before) {
            self.writer
                .serialize(Row {
                    tick,
                    time_s,
                    entry: car.entry,
                    driver: &self.names[car.entry],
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
                })
                .map_err(|error| format!("cannot write the telemetry: {error}"))?;
        }
        GO_ON
    }
}
