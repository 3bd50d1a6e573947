//! The simulator against the traces. RARS stops its search for the power limit up to 0.0015 ft/s
//! early, which is the only difference above rounding; the tolerances follow from it.

use chicane::sim::{Car, Controls, PitOrder, PitPhase, Settings, Simulator, Situation};
use glam::DVec2;

use crate::racing::trace::{self, Row};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Method {
    /// Open loop, asking for what the original's driver asked for.
    Requested,
    /// Open loop, asking for the vc that the original applied.
    Applied,
    /// As `Requested`, but starting each tick from the trace's state.
    OneStep,
}
use Method::{Applied, OneStep, Requested};

#[derive(Clone, Copy)]
struct Tolerance {
    position: f64,
    velocity: f64,
    road: f64,
    alpha: f64,
    vc: f64,
    acceleration: f64,
    fuel: f64,
    time: f64,
}

const fn tolerance(values: [f64; 8]) -> Tolerance {
    let [position, velocity, road, alpha, vc, acceleration, fuel, time] = values;
    Tolerance { position, velocity, road, alpha, vc, acceleration, fuel, time }
}

const UNGOVERNED: Tolerance = tolerance([5e-8, 1e-8, 3e-5, 1e-12, 3e-9, 3e-7, 5e-9, 3e-6]);
const REQUESTED: Tolerance = tolerance([0.2, 0.04, 0.2, 3e-4, 0.03, 0.4, 4e-4, 2e-3]);
const APPLIED: Tolerance = tolerance([1e-6, 1e-6, 3e-5, 1e-12, 1e-7, 5e-7, 5e-9, 3e-6]);
const APPLIED_IN_PITS: Tolerance = tolerance([0.01, 2e-3, 0.01, 2e-5, 6e-3, 0.03, 1e-5, 2e-5]);
const ONE_STEP: Tolerance = tolerance([1e-4, 0.01, 3e-5, 5e-8, 6e-3, 0.08, 2e-5, 3e-6]);

/// Rows of `pack` whose velocities come from a second hit that rounding alone made in the original.
const PHANTOM_HITS: [u64; 4] = [695, 704, 753, 756];

#[test]
fn laps_within_the_power_limit_match_to_rounding() {
    for name in ["solo", "seam", "loose", "asphalt", "noise"] {
        for method in [Requested, Applied, OneStep] {
            Replay::new(name, method, UNGOVERNED).run_to_the_end();
        }
    }
}

#[test]
fn grass_and_an_empty_tank_match() {
    for name in ["grass", "dry-tank"] {
        for (method, tolerance) in [(Requested, REQUESTED), (Applied, APPLIED), (OneStep, ONE_STEP)]
        {
            Replay::new(name, method, tolerance).run_to_the_end();
        }
    }
}

#[test]
fn pit_stops_match() {
    for name in ["pit-left", "pit-right"] {
        for (method, tolerance) in
            [(Requested, REQUESTED), (Applied, APPLIED_IN_PITS), (OneStep, ONE_STEP)]
        {
            Replay::new(name, method, tolerance).run_to_the_end();
        }
    }
}

#[test]
fn a_pack_of_colliding_cars_matches() {
    Replay::new("pack", Requested, REQUESTED).run_through(120);
    Replay::new("pack", Applied, APPLIED).run_through(694);
    Replay::new("pack", OneStep, ONE_STEP).run_to_the_end();
}

#[test]
fn the_grid_matches() {
    for row in trace::read("grid") {
        let sim = Simulator::new(row.track(), Settings::race(12, 1)).unwrap();
        let car = &sim.cars()[row.number("slot") as usize];
        assert!(car.position.abs_diff_eq(vector(&row, "x", "y"), 1e-5), "{car:?}");
        assert!(car.velocity.abs_diff_eq(vector(&row, "xdot", "ydot"), 1e-5), "{car:?}");
        assert_eq!(car.road.segment as f64, row.number("seg"));
    }
}

fn vector(row: &Row, x: &str, y: &str) -> DVec2 {
    DVec2::new(row.number(x), row.number(y))
}

struct Replay {
    name: &'static str,
    method: Method,
    tolerance: Tolerance,
    results: Vec<Row>,
    sim: Simulator,
}

impl Replay {
    fn new(name: &'static str, method: Method, tolerance: Tolerance) -> Self {
        let mut results = trace::read("results");
        results.retain(|row| row.text("trace") == name);
        let race = &results[0];
        let settings = Settings {
            surface: (race.number("surface") as u8).try_into().unwrap(),
            traction_seed: race.text("seed").parse().ok(),
            ..Settings::race(results.len(), race.number("laps") as u32)
        };
        let sim = Simulator::new(race.track(), settings).unwrap();
        Self { name, method, tolerance, results, sim }
    }

    fn run_through(&mut self, last_tick: usize) {
        for rows in trace::read(self.name).chunks(self.results.len()).take(last_tick + 1) {
            assert!(!self.sim.is_over(), "{} ended early, on tick {}", self.name, self.sim.tick());
            self.tick(rows);
        }
    }

    fn run_to_the_end(&mut self) {
        self.run_through(100_000);
        assert!(self.sim.is_over(), "{} did not end", self.name);
        for row in &self.results {
            let car = &self.sim.cars()[row.number("car") as usize];
            let (time, fuel) = (self.tolerance.time, self.tolerance.fuel.max(3e-6));
            self.compare(
                row,
                time,
                &[
                    ("best_lap_s", car.timing.best_lap),
                    ("last_crossing_s", car.timing.last_crossing),
                ],
            );
            self.compare(row, fuel, &[("fuel", car.fuel)]);
            self.compare(
                row,
                0.0,
                &[
                    ("place", car.place as f64 + 1.0),
                    ("laps_done", car.timing.laps_done.into()),
                    ("damage", car.damage.into()),
                    ("pit_stops", car.pit.stops.into()),
                    ("out", car.status.code().into()),
                ],
            );
        }
    }

    fn tick(&mut self, rows: &[Row]) {
        for (entry, row) in rows.iter().enumerate() {
            self.compare_motion(row, &self.sim.cars()[entry]);
            if self.method == OneStep {
                let car = self.sim.car_mut(entry);
                (car.position, car.velocity) = (vector(row, "x", "y"), vector(row, "xdot", "ydot"));
            }
        }
        self.sim.observe();
        for (entry, row) in rows.iter().enumerate() {
            if let Some(situation) = self.sim.clone().situation(entry) {
                self.compare_nearby(row, &situation);
            }
            self.sim.control(entry, self.controls(entry, row));
            self.compare_observation(row, &self.sim.cars()[entry]);
            if self.method == OneStep {
                self.sim.car_mut(entry).fuel = row.number("fuel");
            }
        }
        self.sim.advance();
        for (car, row) in self.sim.cars().iter().zip(rows) {
            let Tolerance { alpha, vc, acceleration, .. } = self.tolerance;
            self.compare(row, alpha, &[("alpha", car.alpha)]);
            self.compare(row, vc, &[("vc", car.vc)]);
            self.compare(
                row,
                acceleration,
                &[("tan_a", car.acceleration.x), ("cen_a", car.acceleration.y)],
            );
        }
    }

    fn controls(&self, entry: usize, row: &Row) -> Controls {
        let order =
            PitOrder { fuel: row.number("req_fuel"), repair: row.number("req_repair") as u32 };
        Controls {
            alpha: row.number("req_alpha"),
            vc: row.number(if self.method == Applied { "vc" } else { "req_vc" }),
            fuel: order.fuel,
            pit: (row.number("req_pit") == 1.0).then_some(order),
            side_vision: entry != 5,
        }
    }

    fn compare_motion(&self, row: &Row, car: &Car) {
        self.compare(row, self.tolerance.position, &[("x", car.position.x), ("y", car.position.y)]);
        if self.name != "pack" || !PHANTOM_HITS.contains(&self.sim.tick()) {
            self.compare(
                row,
                self.tolerance.velocity,
                &[("xdot", car.velocity.x), ("ydot", car.velocity.y)],
            );
        }
    }

    fn compare_observation(&self, row: &Row, car: &Car) {
        let road = &car.road;
        self.compare(row, self.tolerance.fuel, &[("fuel", car.fuel)]);
        self.compare(
            row,
            self.tolerance.road,
            &[
                ("distance", road.distance),
                ("to_lft", road.to_left),
                ("to_rgt", road.to_right),
                ("to_end", road.to_end),
                ("v", car.speed),
                ("vn", road.cross_speed),
            ],
        );
        self.compare(
            row,
            0.0,
            &[
                ("damage", car.damage.into()),
                ("seg", road.segment as f64),
                ("laps_done", car.timing.laps_done.into()),
                ("position", car.place as f64),
                ("backward", road.backward.into()),
                ("dead_ahead", car.dead_ahead.into()),
                ("go_pits", (car.pit.phase == PitPhase::GoingIn).into()),
                ("out_pits", (car.pit.phase == PitPhase::GoingOut).into()),
                ("out", car.status.code().into()),
            ],
        );
    }

    fn compare_nearby(&self, row: &Row, situation: &Situation) {
        let entries: Vec<_> =
            situation.nearby.iter().map(|other| other.index.to_string()).collect();
        assert_eq!(entries.join(" "), row.text("nearby"), "{} tick {}", self.name, situation.tick);
        if let Some(nearest) = situation.nearby.first() {
            let tolerance = if self.method == Requested { 0.1 } else { 3e-4 };
            self.compare(
                row,
                tolerance,
                &[("near0_rel_x", nearest.offset.x), ("near0_rel_y", nearest.offset.y)],
            );
        }
    }

    fn compare(&self, row: &Row, tolerance: f64, values: &[(&str, f64)]) {
        for &(column, ours) in values {
            let theirs = row.number(column);
            assert!(
                (ours - theirs).abs() <= tolerance,
                "{} ({:?}), tick {}, car {}: {column} is {ours}, not {theirs}",
                self.name,
                self.method,
                self.sim.tick(),
                row.text("car"),
            );
        }
    }
}
