//! The messages between Chicane and a robot's host.
//!
//! Each is an array of doubles, in the order in which `drivers/rars/host.cpp` takes them. Both ends
//! are built from one source, so the format has no version.

use std::f64::consts::TAU;

use glam::DVec2;

use super::reply::HostReply;
use crate::driver::{DebugData, FailureKind};
use crate::external::deadline::{Deadline, ExchangeError, NEW_SESSION};
use crate::external::entrant::{Connection, Profile, own_seed, race_laps};
use crate::external::log::LogWriter;
use crate::external::process::Process;
use crate::sim::model::GRAVITY;
use crate::sim::{Car, Controls, PitPhase, Situation, Stage, Status};
use crate::track::{self, Track};

/// Robots size their arrays by it.
const MAX_CARS: usize = 32;
const NAME_BYTES: usize = 32;
/// A car that slows faster than this, in ft/s², is shown as braking.
const BRAKING: f64 = -5.0;

/// What one robot's messages depend on.
#[derive(Clone)]
pub struct RobotSetup {
    /// The robot's entry point, and its team-mate's.
    pub symbols: Vec<String>,
    pub params: Vec<(String, f64)>,
    /// Whether the robot ever looks at the public state of the cars, which is most of a message.
    pub sees_cars: bool,
}

pub struct HostConnection {
    process: Process,
    setup: RobotSetup,
    log: LogWriter,
    message: HostMessage,
    /// What the robot said of itself when its first session opened.
    profile: Option<Profile>,
    debug: DebugData,
}

impl HostConnection {
    pub fn new(process: Process, setup: RobotSetup, log: LogWriter) -> Self {
        let (message, profile, debug) = Default::default();
        Self { process, setup, log, message, profile, debug }
    }
}

fn receive<'a>(process: &'a mut Process, mut by: Deadline) -> Result<HostReply<'a>, ExchangeError> {
    let reply = HostReply::read(process.receive(&mut by, HostReply::length, |_| false)?);
    if reply.tick != by.tick as f64 {
        return Err(by.failure(FailureKind::BadReply, "overwrote its host's memory or pipe"));
    }
    Ok(reply)
}

impl Connection for HostConnection {
    fn open_session(
        &mut self,
        situation: &Situation,
        mut by: Deadline,
    ) -> Result<(), ExchangeError> {
        if situation.cars.len() > MAX_CARS {
            return Err(ExchangeError::cannot_start(format!(
                "a RARS robot races in fields of up to {MAX_CARS} cars"
            )));
        } else if self.profile.is_some() {
            self.process.renew_budget();
        }
        let message = self.message.session(situation, &self.setup);
        self.process.send(bytemuck::cast_slice(message), &mut by)?;
        let reply = receive(&mut self.process, by)?;
        self.profile.get_or_insert_with(|| reply.profile());
        Ok(())
    }

    fn sees_cars(&self) -> bool {
        self.setup.sees_cars
    }

    fn send_tick(&mut self, situation: &Situation, mut by: Deadline) -> Result<(), ExchangeError> {
        self.process.send(bytemuck::cast_slice(self.message.tick(situation, &self.setup)), &mut by)
    }

    fn receive_controls(&mut self, by: Deadline) -> Result<Controls, ExchangeError> {
        let reply = receive(&mut self.process, by)?;
        self.debug = reply.debug();
        self.log.note_dropped(self.debug.dropped());
        Ok(reply.controls)
    }

    fn debug(&self) -> &DebugData {
        &self.debug
    }

    fn introduce(mut self: Box<Self>) -> Profile {
        self.process.abandon();
        self.profile.unwrap_or_default()
    }
}

/// The room for one message at a time.
#[derive(Default)]
struct HostMessage(Vec<f64>);

impl HostMessage {
    fn session(&mut self, situation: &Situation, setup: &RobotSetup) -> &[f64] {
        self.write(NEW_SESSION, |message| {
            message.settings(situation);
            message.track(situation.track);
            message.put([setup.params.len() as f64]);
            for (name, value) in &setup.params {
                message.put([*value, name.len() as f64]);
                message.0.extend(name.bytes().map(f64::from));
            }
        })
    }

    fn tick(&mut self, situation: &Situation, setup: &RobotSetup) -> &[f64] {
        self.write(situation.tick as i64, |message| {
            message.own_car(situation);
            message.nearby(situation);
            let cars = if setup.sees_cars { situation.cars } else { &[] };
            message.put([cars.len() as f64]);
            cars.iter().for_each(|car| message.public_car(car, situation.track));
        })
    }

    fn write(&mut self, tick: i64, body: impl FnOnce(&mut Self)) -> &[f64] {
        self.0.clear();
        self.put([0.0, tick as f64]);
        body(self);
        self.0[0] = self.0.len() as f64;
        &self.0
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, values: [impl Into<f64>; N]) {
        self.0.extend(values.map(Into::into));
    }

    fn text(&mut self, text: &str) {
        let mut bytes = [0; NAME_BYTES];
        let length = text.floor_char_boundary(NAME_BYTES - 1);
        bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
        self.put(bytes);
    }

    fn settings(&mut self, &Situation { me, settings, .. }: &Situation) {
        let stage = match settings.stage {
            Stage::Qualifying => 1,
            Stage::Practice => 2,
            Stage::Race => 3,
        };
        let (id, surface) = (me.index as u32, u8::from(settings.surface).into());
        let seed = own_seed(me, settings);
        self.put([id, stage, seed, surface, settings.entries as u32]);
        let briefing = &settings.briefing;
        self.put([race_laps(settings)]);
        self.put([briefing.qualifying_laps, briefing.practice_laps].map(Option::unwrap_or_default));
        self.put([briefing.miles.unwrap_or(0.0).round(), settings.traction_seed.is_some().into()]);
        self.put([briefing.record_mph.unwrap_or(0.0) / track::mph(1.0)]);
        for entry in 0..settings.entries {
            self.text(briefing.names.get(entry).map_or("", String::as_str));
        }
    }

    fn track(&mut self, track: &Track) {
        self.text(track.name());
        let (segments, pit) = (track.segments(), track.pit());
        self.put([segments.len() as f64, track.width(), track.length()]);
        self.put([pit.side, pit.entry, pit.exit, pit.speed, pit.start]);
        self.wall(track, 0.0);
        self.wall(track, track.width());
        self.0.extend(segments.iter().map(|segment| segment.end_distance));
    }

    fn wall(&mut self, track: &Track, to_right: f64) {
        let mut heading = track.layout().start.heading;
        for segment in track.segments() {
            let (radius, centre) = if segment.is_straight() {
                (0.0, DVec2::ZERO)
            } else {
                (segment.shape.radius - to_right, segment.centre)
            };
            let [start, end] = [0.0, 1.0].map(|part| segment.pose_at(part, to_right).position);
            self.put([radius, segment.shape.size, start.x, start.y, end.x, end.y]);
            self.put([centre.x, centre.y, heading]);
            heading += segment.turn * segment.shape.size;
            if heading.abs() > TAU {
                heading -= TAU.copysign(heading);
            }
            self.put([heading]);
        }
    }

    fn own_car(&mut self, situation: &Situation) {
        let Situation { me, track, time, settings, .. } = *situation;
        let Car { road, timing, .. } = me;
        self.put([me.speed, road.cross_speed, road.to_left, road.to_right]);
        self.put([road.to_end, road.distance]);
        for ahead in 0..4 {
            let segment = situation.segment(ahead);
            self.put([segment.signed_radius(), segment.shape.size]);
        }
        self.put([me.alpha, me.vc, me.acceleration.y, me.acceleration.x]);
        self.put([me.power, me.power_requested, me.fuel, timing.fuel_mileage, me.damage.into()]);
        self.put([time, timing.first_crossing, timing.last_lap]);
        self.put(lap_speeds(me, track));
        self.put([timing.behind_leader]);
        self.put([timing.laps_done, race_laps(settings) as i32 - timing.laps_done]);
        self.put([road.segment as u32, me.place as u32, me.slot as u32]);
        self.put([situation.is_starting(), road.backward, me.dead_ahead, timing.has_just_crossed]);
        self.put([me.pit.phase == PitPhase::GoingOut, me.pit.phase == PitPhase::GoingIn]);
    }

    fn nearby(&mut self, &Situation { me, nearby, cars, .. }: &Situation) {
        self.put([nearby.len() as f64]);
        for neighbour in nearby {
            let (offset, velocity) = (neighbour.offset, neighbour.relative_velocity);
            let car @ Car { road, .. } = &cars[neighbour.index];
            self.put([
                car.index as f64,
                offset.x,
                offset.y,
                velocity.x,
                velocity.y,
                offset.length(),
            ]);
            self.put([road.to_left, road.to_right, car.speed, road.cross_speed, car.alpha]);
            let is_for_position = me.timing.laps_done <= car.timing.laps_done;
            self.put([car.acceleration.x < BRAKING, is_for_position, car.pit.is_rejoining]);
        }
    }

    fn public_car(&mut self, car: &Car, track: &Track) {
        self.put([car.position.x, car.position.y, car.timing.average_speed]);
        self.put(lap_speeds(car, track));
        self.put([car.speed, car.acceleration.x / GRAVITY, car.fuel, car.timing.laps_done.into()]);
        self.put([car.damage, car.road.segment as u32, car.status.code().into()]);
        self.put([car.pit.is_on_lane, car.pit.is_rejoining, car.status == Status::InPitBox]);
        self.put([car.timing.has_finished.into(), car.road.distance, car.alpha]);
        self.put([car.pit.stops, car.place as u32]);
    }
}

/// The average speeds of the best lap and the last one, or 0.
fn lap_speeds(car: &Car, track: &Track) -> [f64; 2] {
    let speed = |seconds: f64| if seconds > 0.0 { track.length() / seconds } else { 0.0 };
    [car.timing.best_lap, car.timing.last_lap].map(speed)
}
