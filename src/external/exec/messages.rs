//! The messages and replies of the protocol, for both of its ends. `docs/reference/protocol.md` explains each field.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Not;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::external::deadline::NEW_SESSION;
use crate::external::entrant::{own_seed, race_laps};
use crate::sim::{
    self, Briefing, Car, Neighbour, PitPhase, Settings, Situation, Stage, Status, Surface,
    TickState,
};
use crate::track::{Layout, Segment, Track};

/// Raised when a field goes or changes its meaning, but not when a field is added.
pub const PROTOCOL: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct SessionMessage {
    pub tick: i64,
    pub protocol: u32,
    pub entry: usize,
    pub entries: usize,
    pub stage: Stage,
    pub laps: u32,
    pub race_laps: u32,
    pub surface: Surface,
    pub peak_friction: f64,
    pub noise: bool,
    pub seed: u32,
    pub params: Map<String, Value>,
    pub track: TrackFields,
}

impl SessionMessage {
    pub fn new(
        &Situation { me, track, settings, .. }: &Situation,
        params: &Map<String, Value>,
    ) -> Self {
        Self {
            tick: NEW_SESSION,
            protocol: PROTOCOL,
            entry: me.index,
            entries: settings.entries,
            stage: settings.stage,
            laps: settings.laps,
            race_laps: race_laps(settings),
            surface: settings.surface,
            peak_friction: settings.surface.peak_friction(),
            noise: settings.traction_seed.is_some(),
            seed: own_seed(me, settings),
            params: params.clone(),
            track: track.into(),
        }
    }
}

/// A track as the protocol tells of it.
#[derive(Serialize, Deserialize)]
#[expect(missing_docs, reason = "`docs/reference/protocol.md` explains each field")]
pub struct TrackFields {
    pub name: String,
    pub length_ft: f64,
    pub width_ft: f64,
    pub pit_side: f64,
    pub pit_entry_ft: f64,
    pub pit_exit_ft: f64,
    pub pit_speed_fps: f64,
    pub segments: Vec<SegmentFields>,
    pub layout: Layout,
}

impl From<&Track> for TrackFields {
    fn from(track: &Track) -> Self {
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
            name: track.name().into(),
            length_ft: track.length(),
            width_ft: track.width(),
            pit_side: pit.side,
            pit_entry_ft: pit.entry,
            pit_exit_ft: pit.exit,
            pit_speed_fps: pit.speed,
            segments: track.segments().iter().map(fields).collect(),
            layout: track.layout().clone(),
        }
    }
}

/// A segment's centre line.
#[derive(Serialize, Deserialize)]
pub struct SegmentFields {
    pub length_ft: f64,
    pub radius_ft: f64,
    pub x_ft: f64,
    pub y_ft: f64,
    pub heading_rad: f64,
    pub end_distance_ft: f64,
}

#[derive(Serialize)]
pub struct TickMessage {
    pub tick: u64,
    #[serde(flatten)]
    pub me: CarFields,
    pub recovery: Option<RecoveryFields>,
    pub nearby: Vec<NeighbourFields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cars: Option<Vec<CarFields>>,
}

impl TickMessage {
    pub fn new(situation: &Situation, with_cars: bool) -> Self {
        let Situation { me, nearby, cars, track, tick, .. } = *situation;
        let fields = |controls: sim::Controls| RecoveryFields {
            alpha_rad: controls.alpha,
            vc_fps: controls.vc,
        };
        Self {
            tick,
            me: CarFields::new(me, track),
            recovery: sim::recover(me).map(fields),
            nearby: nearby.iter().map(|neighbour| NeighbourFields::new(neighbour, cars)).collect(),
            cars: with_cars.then(|| cars.iter().map(|car| CarFields::new(car, track)).collect()),
        }
    }
}

/// A tick for Chicane's own [`Server`](super::server::Server): the whole situation, bit for bit.
#[derive(Serialize, Deserialize)]
pub struct ExactTick {
    pub tick: u64,
    /// Sent on tick 0, without the seed of traction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<(Settings, Briefing)>,
    pub words: Vec<u64>,
}

impl ExactTick {
    pub fn new(situation: &Situation) -> Self {
        let Situation { settings, tick, .. } = *situation;
        let traction_seed = settings.traction_seed.and(Some(0));
        let told = || (Settings { traction_seed, ..settings.clone() }, settings.briefing.clone());
        Self {
            tick,
            settings: situation.is_starting().then(told),
            words: TickState::words(situation),
        }
    }

    /// The binary form of a tick that has no settings.
    pub fn into_bytes(self) -> Vec<u8> {
        let words = iter::once(self.tick).chain(self.words).map(u64::to_le_bytes);
        Vec::from_iter(words).into_flattened()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let mut words = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
        Some(Self { tick: words.next()?, settings: None, words: words.collect() })
    }
}

#[derive(Serialize)]
pub struct RecoveryFields {
    alpha_rad: f64,
    vc_fps: f64,
}

/// A car as the protocol tells of it.
#[derive(Serialize)]
#[expect(missing_docs, reason = "`docs/reference/protocol.md` explains each field")]
pub struct CarFields {
    pub state: StateField,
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

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StateField {
    Running,
    PitIn,
    PitOut,
    PitBox,
    Retired,
    Absent,
}

impl CarFields {
    /// The fields of a car on this `track`.
    #[inline]
    pub fn new(car: &Car, track: &Track) -> Self {
        let road = &car.road;
        Self {
            state: match (car.status, car.pit.phase) {
                (Status::Running, PitPhase::None) => StateField::Running,
                (Status::Running, PitPhase::GoingIn) => StateField::PitIn,
                (Status::Running, PitPhase::GoingOut) => StateField::PitOut,
                (Status::InPitBox, _) => StateField::PitBox,
                (Status::Retired(_), _) => StateField::Retired,
                (Status::Absent, _) => StateField::Absent,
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

/// A nearby car as the protocol tells of it.
#[derive(Serialize)]
#[expect(missing_docs, reason = "`docs/reference/protocol.md` explains each field")]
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
    /// The fields of a neighbour among these `cars`.
    pub fn new(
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

/// The answer to either kind of message. A misspelt field is refused, or it would do nothing.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
pub struct Reply {
    pub tick: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<u32>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub wants_cars: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub packed: bool,
    /// Asks for [`ExactTick`]s, whose words have this version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub params: Option<BTreeMap<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha_rad: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vc_fps: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuel_lb: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pit: Option<PitFields>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub side_vision: bool,
    /// Debug data is parsed separately, so that a mistake in it cannot spoil the reply.
    #[serde(skip_serializing)]
    pub debug: Option<IgnoredAny>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with fuel_lb and repair")]
pub struct PitFields {
    pub fuel_lb: f64,
    pub repair: f64,
}
