//! The driver's side of the `exec:` protocol, for an [`Agent`] in another process.
//!
//! It rebuilds the track and the cars from the messages, so the agent sees what it would in an
//! episode, to rounding.

use std::sync::Arc;

use glam::DVec2;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Agent;
use crate::driver::{Driver, Entrant, Failure};
use crate::sim::math::unit_vector;
use crate::sim::{Car, RoadPosition, Settings, Situation, Status, Surface};
use crate::track::{Layout, Track};

/// Answers the messages for one car.
pub struct Server {
    agent: Agent,
    session: Option<Served>,
}

struct Served {
    track: Arc<Track>,
    settings: Settings,
    driver: Box<dyn Driver>,
    entry: usize,
    /// The car on the last tick.
    previous: Option<Car>,
}

#[derive(Deserialize)]
struct SessionMessage {
    entry: usize,
    entries: usize,
    laps: u32,
    surface: Surface,
    track: TrackFields,
}

#[derive(Deserialize)]
struct TrackFields {
    name: String,
    layout: Layout,
}

#[derive(Deserialize)]
struct TickMessage {
    /// It is −1 in a session's message, which has no cars.
    tick: i64,
    #[serde(default)]
    cars: Vec<CarFields>,
}

#[derive(Deserialize)]
struct CarFields {
    state: String,
    laps_done: i32,
    segment: usize,
    distance_ft: f64,
    speed_fps: f64,
    cross_speed_fps: f64,
    backward: bool,
    x_ft: f64,
    y_ft: f64,
    heading_rad: f64,
    forward_accel_fps2: f64,
    left_accel_fps2: f64,
    fuel_lb: f64,
    damage: u32,
}

impl Server {
    /// A server that waits for a session.
    pub fn new(agent: Agent) -> Self {
        Self { agent, session: None }
    }

    /// The reply to one line.
    pub fn answer(&mut self, line: &str) -> Result<String, Failure> {
        let TickMessage { tick, cars } = serde_json::from_str(line).map_err(foreign)?;
        let reply = match (&mut self.session, u64::try_from(tick)) {
            (Some(session), Ok(tick)) => session.answer(tick, cars)?,
            _ => {
                let message = serde_json::from_str(line).map_err(foreign)?;
                self.session = Some(Served::new(&self.agent, message)?);
                json!({"tick": -1, "protocol": 1, "wants_cars": true})
            }
        };
        Ok(reply.to_string())
    }
}

fn foreign(cause: impl std::fmt::Display) -> Failure {
    Failure(format!("not a message of the exec: protocol: {cause}"))
}

impl Served {
    fn new(agent: &Agent, message: SessionMessage) -> Result<Self, Failure> {
        let SessionMessage { entry, entries, laps, surface, track } = message;
        let track = Arc::new(Track::new(track.name, track.layout).map_err(foreign)?);
        let settings = Settings { surface, entries, ..Settings::race(1, laps) };
        let driver = agent.plan(&track, (&settings).into()).driver();
        Ok(Self { track, settings, driver, entry, previous: None })
    }

    fn answer(&mut self, tick: u64, cars: Vec<CarFields>) -> Result<Value, Failure> {
        let Self { track, settings, .. } = &*self;
        let build = |(entry, fields): (usize, CarFields)| fields.build(entry, track);
        let mut cars: Vec<_> = cars.into_iter().enumerate().map(build).collect::<Result<_, _>>()?;
        let me = cars.get_mut(self.entry).ok_or_else(|| foreign("its own car is missing"))?;
        if let Some(previous) = &self.previous {
            let heading = previous.velocity.normalize_or_zero();
            me.previous_acceleration = heading.rotate(me.acceleration);
            me.fuel_burnt = previous.fuel_burnt + (previous.fuel - me.fuel).max(0.0);
            me.timing.has_just_crossed = me.timing.laps_done > previous.timing.laps_done;
        }
        me.timing.has_finished = me.timing.laps_done >= settings.laps as i32;
        let me = self.previous.insert(me.clone());
        let time = tick as f64 * crate::sim::model::TICK;
        let (track, settings) = (&*self.track, &self.settings);
        let situation = Situation { me, nearby: &[], cars: &cars, track, settings, tick, time };
        let controls = self.driver.drive(&situation)?;
        let mut reply = json!({"tick": tick, "alpha_rad": controls.alpha, "vc_fps": controls.vc});
        if let Some(order) = controls.pit {
            reply["pit"] = json!({"fuel_lb": order.fuel, "repair": order.repair});
        }
        Ok(reply)
    }
}

impl CarFields {
    fn build(self, entry: usize, track: &Track) -> Result<Car, Failure> {
        let segment =
            track.segments().get(self.segment).ok_or_else(|| foreign("no such segment"))?;
        let mut car = Car::default();
        let is_running = matches!(&*self.state, "running" | "pit_in" | "pit_out");
        (car.index, car.status) =
            (entry, if is_running { Status::Running } else { Status::Absent });
        car.position = DVec2::new(self.x_ft, self.y_ft);
        (car.speed, car.velocity) =
            (self.speed_fps, unit_vector(self.heading_rad) * self.speed_fps);
        car.acceleration = DVec2::new(self.forward_accel_fps2, self.left_accel_fps2);
        (car.fuel, car.damage, car.timing.laps_done) = (self.fuel_lb, self.damage, self.laps_done);
        let measure = segment.measure(car.position);
        car.road = RoadPosition {
            segment: self.segment,
            to_end: measure.to_end,
            to_left: track.width() - measure.to_right,
            to_right: measure.to_right,
            distance: self.distance_ft,
            cross_speed: self.cross_speed_fps,
            backward: self.backward,
            direction: measure.direction,
        };
        Ok(car)
    }
}
