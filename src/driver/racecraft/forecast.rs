//! Where the cars nearby will be.

use glam::DVec2;

use super::history::DrivingHistory;
use super::rival_model::{Behaviour, RivalModel};
use super::route::{HORIZON, Place, Route, STEP};
use super::stakes;
use crate::sim::math::greater;
use crate::sim::{Car, Situation};

/// The most cars that are planned around. The cars that would be met first are chosen.
pub const MAX_RIVALS: usize = 4;
/// A forecast outlasts the horizon, because a car that is held up reaches the horizon late.
const STEPS: usize = HORIZON + 12;
/// A line that makes no more whole turns than this is an oval's.
const OVAL_WINDING: f64 = 1.2;
/// Seconds for which a state's drift and acceleration are taken to go on.
const MAX_TREND: f64 = 0.5;
/// Steps over which a rival's acceleration is averaged.
const TREND_STEPS: usize = 3;

/// A rival at one step of its forecast, with rates for extrapolating to nearby times.
#[derive(Clone, Copy, Default)]
pub struct RivalState {
    pub time: f64,
    pub position: DVec2,
    /// The nearest station of the observer's window.
    pub station: usize,
    /// Feet of line from the station behind the observer.
    pub distance: f64,
    progress: f64,
    /// Feet to the left of the line.
    pub offset: f64,
    pub drift: f64,
    /// The offset of the middle of the road, and how fast the rival goes to the left of the middle.
    middle: f64,
    pub cross_speed: f64,
    pub speed: f64,
    pub acceleration: f64,
}

impl RivalState {
    #[inline(always)]
    pub fn distance_at(&self, time: f64) -> f64 {
        self.distance + self.progress * (time - self.time)
    }

    #[inline(always)]
    pub fn offset_at(&self, time: f64) -> f64 {
        self.offset + self.drift * self.trend(time)
    }

    #[inline(always)]
    pub fn middle_at(&self, time: f64) -> f64 {
        self.middle + (self.drift - self.cross_speed) * self.trend(time)
    }

    #[inline(always)]
    pub fn speed_at(&self, time: f64) -> f64 {
        greater(self.speed + self.acceleration * self.trend(time), 0.0)
    }

    #[inline(always)]
    fn trend(&self, time: f64) -> f64 {
        (time - self.time).clamp(-MAX_TREND, MAX_TREND)
    }
}

/// A rival's future, at steps of [`STEP`] seconds.
#[derive(Clone)]
pub struct Forecast {
    states: [RivalState; STEPS],
    /// How fast the uncertainty of the rival's place grows, relative to a known, racing car's.
    pub doubt: f64,
    /// The weights of the risk of touching the rival, and of the gain from passing.
    pub wariness: f64,
    pub urge: f64,
    /// See [`stakes::ease`].
    pub ease: f64,
    /// The share of a move across the road that the rival gives up for a car alongside.
    pub courtesy: f64,
}

impl Forecast {
    /// The last state that is no later than `time`.
    #[inline(always)]
    pub fn before(&self, time: f64) -> &RivalState {
        &self.states[((time * (1.0 / STEP) + 1e-9) as u32 as usize).min(STEPS - 1 - TREND_STEPS)]
    }

    /// Forecasts a `car` that is `lead` stations past the station of an observer at `place`.
    fn new(
        route: &Route,
        situation: &Situation,
        car: &Car,
        history: &DrivingHistory,
        place: &Place,
        mut lead: f64,
    ) -> Self {
        let params = &route.params;
        let mut model = RivalModel::new(route, situation, car, history, STEPS);
        let usual_doubt = match model.behaviour {
            Behaviour::Known => 1.0,
            Behaviour::Unknown => params.unknown_doubt,
            Behaviour::Erratic => params.erratic_doubt,
        };
        // A car that is hardly moving cannot get far from where it is expected.
        let mobility = (0.1 + car.speed / 40.0).min(1.0);
        let doubt = mobility * (usual_doubt + model.stray.abs().min(20.0) * params.stray_doubt);
        let mut distance = route.distance(&history.place) - route.stations[place.station].distance;
        if distance * lead < 0.0 {
            distance += route.length().copysign(lead);
        }
        let mut states = [RivalState::default(); STEPS];
        for (step, state) in states.iter_mut().enumerate() {
            let (offset, length) = (model.offset(), model.station_length());
            *state = RivalState {
                time: step as f64 * STEP,
                position: model.position(offset),
                distance,
                offset,
                middle: model.middle(),
                speed: model.speed,
                ..*state
            };
            let advance = model.step(offset);
            state.station = ((lead + 0.5 * advance + 1.5) as usize).min(HORIZON - 1);
            state.progress = advance * length * (1.0 / STEP);
            (lead, distance) = (lead + advance, distance + advance * length);
        }
        for step in 0..STEPS - TREND_STEPS {
            let (next, later) = (states[step + 1], states[step + TREND_STEPS]);
            let state = &mut states[step];
            state.drift = (next.offset - state.offset) * (1.0 / STEP);
            state.cross_speed = state.drift - (next.middle - state.middle) * (1.0 / STEP);
            state.acceleration = (later.speed - state.speed) * (1.0 / (TREND_STEPS as f64 * STEP));
        }
        let courtesy = if model.behaviour == Behaviour::Erratic { 0.0 } else { params.courtesy };
        let ease = stakes::ease(situation, car, params);
        Self {
            states,
            doubt,
            wariness: 1.0,
            ease,
            urge: 1.0 + params.urge * history.held_up,
            courtesy: courtesy * (1.0 - params.ease_courtesy * ease),
        }
    }
}

/// Replaces `forecasts` by forecasts of the rivals that matter to a car at `place`.
pub fn update(
    forecasts: &mut Vec<Forecast>,
    route: &Route,
    situation: &Situation,
    histories: &[DrivingHistory],
    place: &Place,
) {
    let params = &route.params;
    let mut nearest = [(f64::INFINITY, 0, 0.0); MAX_RIVALS];
    let own = &route.stations[place.station];
    for (car, history) in situation.cars.iter().zip(histories) {
        if car.index == situation.me.index
            || !car.is_running()
            || (car.pit.is_on_lane && !car.pit.is_rejoining)
        {
            continue;
        }
        let lead = route.lead(place.station, history.place.station) as f64 + history.place.fraction;
        let ahead = lead - place.fraction;
        // The stations that would be left between the cars at the horizon, on the racing line.
        let pace =
            (history.place.speed / route.stations[history.place.station].speed).clamp(0.0, 1.0);
        let remaining = ahead - HORIZON as f64 * (1.0 - pace);
        let urgency = if ahead < 0.0 { -2.0 * ahead } else { ahead * (0.3 + 0.7 * pace) };
        let matters = ahead * own.length > -params.rear_range
            && ahead < (HORIZON + 4) as f64
            && remaining < 9.0;
        if matters && urgency < nearest[MAX_RIVALS - 1].0 {
            nearest[MAX_RIVALS - 1] = (urgency, car.index, lead);
            nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    forecasts.clear();
    for &(_, index, lead) in nearest.iter().filter(|(urgency, ..)| urgency.is_finite()) {
        let (car, history) = (&situation.cars[index], &histories[index]);
        forecasts.push(Forecast::new(route, situation, car, history, place, lead));
    }
    // Cars in a crowd react to each other.
    let others = forecasts.len().saturating_sub(1) as f64;
    let time_left = situation.laps_left() * route.line.lap_time();
    let caution =
        libm::pow((time_left / params.ample_time).clamp(0.2, 3.0), params.patience_exponent)
            * (1.0 + params.winding_wariness * (route.winding - OVAL_WINDING).clamp(0.0, 1.0));
    for forecast in forecasts {
        forecast.doubt *= 1.0 + params.crowd_doubt * others;
        forecast.wariness = caution * (1.0 + params.crowd_wariness * others);
    }
}
