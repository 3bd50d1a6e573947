//! The driver's side of the `exec:` protocol, for an [`Agent`] in another process.
//!
//! The server rebuilds the track and the cars from the messages, so the agent sees what it would in an
//! episode, to rounding.

use std::sync::Arc;

use glam::DVec2;
use serde::Deserialize;

use super::messages::{CarFields, PROTOCOL, PitFields, Reply, SessionMessage, StateField};
use crate::driver::learned::Agent;
use crate::driver::{Driver, Entrant, Failure};
use crate::external::deadline::NEW_SESSION;
use crate::sim::math::unit_vector;
use crate::sim::{Car, RoadPosition, Settings, Situation, Status};
use crate::track::Track;

/// Answers the messages for one car.
pub struct Server {
    agent: Agent,
    session: Option<ServedSession>,
}

struct ServedSession {
    track: Arc<Track>,
    settings: Settings,
    driver: Box<dyn Driver>,
    entry: usize,
    /// The car on the last tick.
    previous: Option<Car>,
}

/// What the server needs of any message. A session's has tick −1, and no cars.
#[derive(Deserialize)]
struct TickAndCars {
    tick: i64,
    #[serde(default)]
    cars: Vec<CarFields>,
}

impl Server {
    /// A server that waits for a session.
    pub fn new(agent: Agent) -> Self {
        Self { agent, session: None }
    }

    /// The reply to one line.
    pub fn answer(&mut self, line: &str) -> Result<String, Failure> {
        let TickAndCars { tick, cars } = serde_json::from_str(line).map_err(bad_message)?;
        let reply = match (&mut self.session, u64::try_from(tick)) {
            (Some(session), Ok(tick)) => session.answer(tick, cars)?,
            _ => {
                let message = serde_json::from_str(line).map_err(bad_message)?;
                self.session = Some(ServedSession::new(&self.agent, message)?);
                Reply {
                    tick: NEW_SESSION,
                    protocol: Some(PROTOCOL),
                    wants_cars: true,
                    ..Reply::default()
                }
            }
        };
        Ok(serde_json::to_string(&reply).expect("a reply is plain data"))
    }
}

fn bad_message(cause: impl std::fmt::Display) -> Failure {
    Failure(format!("not a message of the exec: protocol: {cause}"))
}

impl ServedSession {
    fn new(agent: &Agent, message: SessionMessage) -> Result<Self, Failure> {
        let SessionMessage { entry, entries, laps, surface, track, .. } = message;
        let track = Arc::new(Track::new(track.name, track.layout).map_err(bad_message)?);
        let settings = Settings { surface, entries, ..Settings::race(1, laps) };
        let driver = agent.plan(&track, (&settings).into()).driver();
        Ok(Self { track, settings, driver, entry, previous: None })
    }

    fn answer(&mut self, tick: u64, cars: Vec<CarFields>) -> Result<Reply, Failure> {
        let Self { track, settings, .. } = &*self;
        let build = |(entry, fields): (usize, CarFields)| fields.into_car(entry, track);
        let mut cars: Vec<_> = cars.into_iter().enumerate().map(build).collect::<Result<_, _>>()?;
        let me = cars.get_mut(self.entry).ok_or_else(|| bad_message("its own car is missing"))?;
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
        Ok(Reply {
            tick: tick as i64,
            alpha_rad: Some(controls.alpha),
            vc_fps: Some(controls.vc),
            pit: controls
                .pit
                .map(|stop| PitFields { fuel_lb: stop.fuel, repair: stop.repair.into() }),
            ..Reply::default()
        })
    }
}

impl CarFields {
    fn into_car(self, entry: usize, track: &Track) -> Result<Car, Failure> {
        let segment =
            track.segments().get(self.segment).ok_or_else(|| bad_message("no such segment"))?;
        let mut car = Car::default();
        let is_running =
            matches!(self.state, StateField::Running | StateField::PitIn | StateField::PitOut);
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
