//! Applies the network's choices, within the `guard` and two rules: keep the car on the road, and close
//! on a car in the way no faster than braking can undo.

use glam::DVec2;

use crate::cockpit::racecraft::{Rival, TrafficObserver};
use crate::driver::racecraft::coasting::Coasting;
use crate::driver::racecraft::controller::{self, PathTarget};
use crate::driver::racecraft::following::CarAhead;
use crate::driver::racecraft::{Rejoin, Route, guard};
use crate::driver::{Params, Tyres};
use crate::learn::ppo::{ActionChoices, OPTIONS};
use crate::line::Deviation;
use crate::line::corridor::STEP;
use crate::sim::math::{greater, lesser};
use crate::sim::model::CAR_LENGTH;
use crate::sim::{Controls, Situation, Surface};

/// Ticks between two choices.
pub const PERIOD: u64 = 4;

/// The action that returns to the line, at the line's pace.
pub const ON_LINE: ActionChoices = [0, 0];
/// Indices: `HOLD` into [`DRIFTS`], and the other two into [`PACES`].
pub const HOLD: usize = 1;
pub const BRAKE: usize = 4;
pub const BRAKE_HARD: usize = 5;

/// The steering choices: ft/s across the line towards the inside of the next corner, or `None` to
/// return to the line; and the share of grip that the change of drift may take.
const DRIFTS: [(Option<f64>, f64); OPTIONS] = [
    (None, 0.35),
    (Some(0.0), 0.3),
    (Some(4.0), 0.3),
    (Some(-4.0), 0.3),
    (Some(13.0), 0.55),
    (Some(-13.0), 0.55),
];

/// The pace choices: a share of the line's speed limit, and the most acceleration, as a share of
/// grip. Beyond the limit a car can brake later than a rival, or carry more speed round the outside
/// of one.
const PACES: [(f64, f64); OPTIONS] = [
    (1.0, f64::INFINITY),
    (1.025, f64::INFINITY),
    (0.975, f64::INFINITY),
    (1.0, -0.05),
    (1.0, -0.35),
    (1.0, -1.0),
];

/// The champion's rule for following, with later braking and narrower passes. The network handles the risk.
pub const PARAMS: Params = Params {
    in_the_way: 6.0,
    closing_braking: 9.0,
    berth: 2.0,
    yielding: 0.0,
    following_gain: 3.5,
    ..Params::CAUTIOUS
};

/// Ft/s² with which a car eases on to its line, and the most ft/s of drift towards the line.
const EASING: f64 = 4.0;
const MAX_HOMING: f64 = 10.0;
/// The steepest slope at which a car crosses the line.
const MAX_SLOPE: f64 = 0.35;
/// A drift must keep the car on the road at each of these stations ahead.
const WALL_STATIONS: std::ops::RangeInclusive<usize> = 2..=8;
/// Feet by which a car's predicted path may overrun the road before the car must swerve and brake.
const OVERRUN: f64 = 0.4;
/// The share of grip for that braking: for each further foot of overrun, and at most.
const ESCAPE_BRAKING: f64 = 0.15;
const MAX_ESCAPE_BRAKING: f64 = 0.45;
/// Ft/s below which traffic never slows the car. A slower car could not steer round another.
const CRAWL: f64 = 20.0;

/// Turns the network's choice into controls, for one car in one session.
#[derive(Clone)]
pub struct Servo {
    pub observer: TrafficObserver,
    /// The share of the line's speed limit that the car may use. Training holds some cars back.
    pub top_pace: f64,
    /// How the car saves fuel in clear air.
    pub coasting: Coasting,
    command: ServoCommand,
    pub tyres: Tyres,
    rejoin: Rejoin,
}

/// The network's choice, within the servo's limits.
#[derive(Clone, Default)]
struct ServoCommand {
    drift: Option<f64>,
    /// The largest error in drift that is steered against.
    max_error: f64,
    /// The drifts to the left (x) and to the right (y) that the walls allow.
    max_drifts: DVec2,
    pace: f64,
    max_acceleration: f64,
    /// False on the racing line in clear air.
    is_guarded: bool,
}

impl Servo {
    pub fn new(surface: Surface, top_pace: f64) -> Self {
        let (observer, coasting, command, rejoin) = Default::default();
        Self { observer, top_pace, coasting, command, tyres: Tyres::new(surface), rejoin }
    }

    /// Applies an `action` that was chosen after the observer's last update.
    pub fn apply_action(&mut self, route: &Route, situation: &Situation, action: ActionChoices) {
        let me = situation.me;
        let TrafficObserver { place, rivals, escapes, mirror_sign, .. } = &self.observer;
        let ((drift, effort), (pace, throttle)) = (DRIFTS[action[0]], PACES[action[1]]);
        let steepest = MAX_SLOPE * me.speed;
        let mut max_drifts = DVec2::splat(steepest);
        for ahead in WALL_STATIONS {
            let station = &route.stations[route.index(place.station, ahead)];
            let room = DVec2::new(station.high - place.offset, place.offset - station.low);
            max_drifts = max_drifts
                .min(room * (self.observer.pace() / ((ahead as f64 - place.fraction) * STEP)));
        }
        let mut max_acceleration = throttle * route.grip;
        let overrun = -escapes.min_element() - OVERRUN;
        if overrun > 0.0 {
            let swerve = route.grip / route.params.drift_gain;
            if escapes.x < escapes.y {
                max_drifts = DVec2::new(lesser(max_drifts.x, place.drift - swerve), steepest);
            } else {
                max_drifts = DVec2::new(steepest, lesser(max_drifts.y, -place.drift - swerve));
            }
            let braking = lesser(ESCAPE_BRAKING * overrun, MAX_ESCAPE_BRAKING) * route.grip;
            max_acceleration = lesser(max_acceleration, -braking);
        }
        for rival in rivals.iter().filter(|rival| rival.gap > 0.0) {
            let most =
                car_ahead(rival).max_acceleration(me.speed, 1.0, &PARAMS, &route.reciprocals);
            max_acceleration = lesser(max_acceleration, most);
        }
        let offset_at = |ahead: f64| {
            let station = &route.stations[route.index(place.station, ahead as usize)];
            station.on_road(place.offset + place.drift * lesser(ahead * STEP, 1.0))
        };
        max_acceleration =
            lesser(max_acceleration, guard::max_acceleration(route, situation, place, offset_at));
        self.command = ServoCommand {
            drift: drift.map(|drift| drift * mirror_sign),
            max_error: effort * route.grip / route.params.drift_gain,
            max_drifts: max_drifts.max(DVec2::splat(-steepest)),
            pace: pace * self.top_pace,
            is_guarded: action != ON_LINE || place.offset.abs() > 0.5 || !rivals.is_empty(),
            max_acceleration: greater(max_acceleration, PARAMS.following_gain * (CRAWL - me.speed)),
        };
    }

    /// Drives for a tick.
    #[inline]
    pub fn controls(&mut self, route: &Route, situation: &Situation) -> Controls {
        let me = situation.me;
        self.rejoin.controls(route, situation, &mut self.tyres).unwrap_or_else(|| {
            let mut target = self.command.target(route.line.deviation(me), &route.params);
            if self.observer.rivals.is_empty() {
                target.coast(route, me, self.observer.place.station, &self.coasting);
            }
            controller::controls(route, me, &target, self.command.is_guarded, &mut self.tyres)
        })
    }
}

impl ServoCommand {
    #[inline]
    fn target(&self, line: Deviation, params: &Params) -> PathTarget {
        let wanted = self.drift.unwrap_or_else(|| {
            let gap = line.offset.abs();
            let easing = lesser((2.0 * EASING * gap).sqrt(), MAX_HOMING);
            -lesser(params.offset_gain / params.drift_gain * gap, easing).copysign(line.offset)
        });
        let eased = line.drift + (wanted - line.drift).clamp(-self.max_error, self.max_error);
        let allowed = greater(lesser(eased, self.max_drifts.x), -self.max_drifts.y);
        let share = self.pace * self.pace;
        let path = Deviation {
            offset: 0.0,
            drift: line.drift - allowed,
            curvature: line.curvature / greater(1.0 - line.curvature * line.offset, 0.3),
            limit_squared: share * line.limit_squared,
            limit_acceleration: share * line.limit_acceleration,
        };
        PathTarget { path, max_acceleration: self.max_acceleration }
    }
}

fn car_ahead(rival: &Rival) -> CarAhead {
    CarAhead {
        gap: rival.gap,
        is_alongside: rival.gap < CAR_LENGTH - 2.0,
        aside: rival.least_side,
        aside_soon: rival.least_side,
        closing: rival.closing,
        rival_acceleration: rival.acceleration,
    }
}
