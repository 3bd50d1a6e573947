//! What a command is sent. `docs/protocol.md` explains each field.

use serde::Serialize;
use serde_json::{Map, Value};

use super::packed::{PACKING, Packing};
use crate::external::deadline::NEW_SESSION;
use crate::external::entrant::{own_seed, race_laps};
use crate::sim::{self, Car, Neighbour, PitPhase, Situation, Stage, Status};
use crate::track::{Layout, Segment, Track};

/// Raised when a field goes or changes its meaning, but not when one is added.
pub const PROTOCOL: u32 = 1;

#[derive(Serialize)]
pub struct SessionMessage<'a> {
    tick: i64,
    protocol: u32,
    entry: usize,
    entries: usize,
    stage: Stage,
    laps: u32,
    race_laps: u32,
    surface: u8,
    peak_friction: f64,
    noise: bool,
    seed: u32,
    params: &'a Map<String, Value>,
    track: TrackFields<'a>,
    packing: Packing,
}

impl<'a> SessionMessage<'a> {
    pub fn new(
        &Situation { me, track, settings, .. }: &Situation<'a>,
        params: &'a Map<String, Value>,
    ) -> Self {
        Self {
            tick: NEW_SESSION,
            protocol: PROTOCOL,
            entry: me.index,
            entries: settings.entries,
            stage: settings.stage,
            laps: settings.laps,
            race_laps: race_laps(settings),
            surface: settings.surface.into(),
            peak_friction: settings.surface.peak_friction(),
            noise: settings.traction_seed.is_some(),
            seed: own_seed(me, settings),
            params,
            track: track.into(),
            packing: PACKING,
        }
    }
}

#[derive(Serialize)]
struct TrackFields<'a> {
    name: &'a str,
    length_ft: f64,
    width_ft: f64,
    pit_side: f64,
    pit_entry_ft: f64,
    pit_exit_ft: f64,
    pit_speed_fps: f64,
    segments: Vec<SegmentFields>,
    layout: &'a Layout,
}

impl<'a> From<&'a Track> for TrackFields<'a> {
    fn from(track: &'a Track) -> Self {
        let (pit, middle) = (track.pit(), track.width() / 2.0);
        let fields = |segment: &Segment| {
            let start = segment.pose_at(0.0, middle);
            SegmentFields {
                length_ft: segment.length,
                radius_ft: if segment.is_straight() { 0.0 } else { segment.shape.radius - middle },
                x_ft: start.position.x,
                y_ft: start.position.y,
                heading_rad: start.heading,
                end_distance_ft: segment.end_distance,
            }
        };
        Self {
            name: track.name(),
            length_ft: track.length(),
            width_ft: track.width(),
            pit_side: pit.side,
            pit_entry_ft: pit.entry,
            pit_exit_ft: pit.exit,
            pit_speed_fps: pit.speed,
            segments: track.segments().iter().map(fields).collect(),
            layout: track.layout(),
        }
    }
}

/// A segment's centre line.
#[derive(Serialize)]
struct SegmentFields {
    length_ft: f64,
    radius_ft: f64,
    x_ft: f64,
    y_ft: f64,
    heading_rad: f64,
    end_distance_ft: f64,
}

#[derive(Serialize)]
pub struct TickMessage {
    pub tick: u64,
    #[serde(flatten)]
    pub me: CarFields,
    pub recovery: Option<Advice>,
    pub nearby: Vec<NeighbourFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cars: Option<Vec<CarFields>>,
}

impl TickMessage {
    pub fn new(situation: &Situation, with_cars: bool) -> Self {
        let Situation { me, nearby, cars, track, tick, .. } = *situation;
        let advice =
            |controls: sim::Controls| Advice { alpha_rad: controls.alpha, vc_fps: controls.vc };
        Self {
            tick,
            me: CarFields::new(me, track),
            recovery: sim::recover(me).map(advice),
            nearby: nearby.iter().map(|neighbour| NeighbourFields::new(neighbour, cars)).collect(),
            cars: with_cars.then(|| cars.iter().map(|car| CarFields::new(car, track)).collect()),
        }
    }
}

#[derive(Serialize)]
pub struct Advice {
    alpha_rad: f64,
    vc_fps: f64,
}

#[derive(Serialize)]
pub struct CarFields {
    pub state: &'static str,
    pub place: usize,
    pub laps_done: i32,
    pub last_lap_s: f64,
    pub segment: usize,
    pub to_end_ft: f64,
    pub distance_ft: f64,
    pub to_left_ft: f64,
    pub to_right_ft: f64,
    pub speed_fps: f64,
    pub cross_speed_fps: f64,
    pub backward: bool,
    pub x_ft: f64,
    pub y_ft: f64,
    pub heading_rad: f64,
    pub alpha_rad: f64,
    pub vc_fps: f64,
    pub forward_accel_fps2: f64,
    pub left_accel_fps2: f64,
    pub fuel_lb: f64,
    pub damage: u32,
}

impl CarFields {
    fn new(car: &Car, track: &Track) -> Self {
        let road = &car.road;
        Self {
            state: match (car.status, car.pit.phase) {
                (Status::Running, PitPhase::None) => "running",
                (Status::Running, PitPhase::GoingIn) => "pit_in",
                (Status::Running, PitPhase::GoingOut) => "pit_out",
                (Status::InPitBox, _) => "pit_box",
                (Status::Retired(_), _) => "retired",
                (Status::Absent, _) => "absent",
            },
            place: car.place + 1,
            laps_done: car.timing.laps_done,
            last_lap_s: car.timing.last_lap,
            segment: road.segment,
            to_end_ft: road.to_end * track.segments()[road.segment].scale,
            distance_ft: road.distance,
            to_left_ft: road.to_left,
            to_right_ft: road.to_right,
            speed_fps: car.speed,
            cross_speed_fps: road.cross_speed,
            backward: road.backward,
            x_ft: car.position.x,
            y_ft: car.position.y,
            heading_rad: libm::atan2(car.velocity.y, car.velocity.x),
            alpha_rad: car.alpha,
            vc_fps: car.vc,
            forward_accel_fps2: car.acceleration.x,
            left_accel_fps2: car.acceleration.y,
            fuel_lb: car.fuel_left(),
            damage: car.damage,
        }
    }
}

#[derive(Serialize)]
pub struct NeighbourFields {
    pub entry: usize,
    pub ahead_ft: f64,
    pub right_ft: f64,
    pub ahead_fps: f64,
    pub right_fps: f64,
    pub to_right_ft: f64,
    pub speed_fps: f64,
}

impl NeighbourFields {
    fn new(
        &Neighbour { index: entry, offset, relative_velocity }: &Neighbour,
        cars: &[Car],
    ) -> Self {
        Self {
            entry,
            ahead_ft: offset.y,
            right_ft: offset.x,
            ahead_fps: relative_velocity.y,
            right_fps: relative_velocity.x,
            to_right_ft: cars[entry].road.to_right,
            speed_fps: cars[entry].speed,
        }
    }
}
