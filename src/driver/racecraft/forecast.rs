//! Where the cars nearby will be.

use glam::DVec2;

use super::habit::Habit;
use super::rival_model::{Conduct, RivalModel};
use super::route::{HORIZON, Place, Route, STEP};
use crate::sim::math::lesser;
use crate::sim::{Car, Situation};

/// Only so many cars are planned around: the ones that would be met first.
const MAX_RIVALS: usize = 4;
/// A forecast is longer than a manoeuvre, which takes longer than its stations when held up.
const STEPS: usize = HORIZON + 12;

/// A rival at one moment.
#[derive(Clone, Copy, Default)]
pub struct RivalState {
    pub position: DVec2,
    pub velocity: DVec2,
    /// Stations ahead of the one behind the observer.
    pub lead: f64,
    pub offset: f64,
    pub speed: f64,
}

/// A rival's future, at steps of [`STEP`] seconds.
pub struct Forecast {
    states: [RivalState; STEPS],
    /// How fast doubt about its place grows, compared with that for a car that is known and racing.
    pub doubt: f64,
    /// The weights of the risk of touching it, and of the gain from passing it.
    pub wariness: f64,
    pub urge: f64,
}

impl Forecast {
    #[inline]
    pub fn at(&self, time: f64) -> RivalState {
        let steps = time * (1.0 / STEP);
        let step = (steps as u32 as usize).min(STEPS - 2);
        let (from, to, fraction) =
            (&self.states[step], &self.states[step + 1], steps - step as f64);
        RivalState {
            position: from.position.lerp(to.position, fraction),
            velocity: (to.position - from.position) * (1.0 / STEP),
            lead: from.lead + fraction * (to.lead - from.lead),
            offset: from.offset,
            speed: lesser(from.speed, to.speed),
        }
    }

    fn new(route: &Route, situation: &Situation, car: &Car, habit: &Habit, mut lead: f64) -> Self {
        let params = &route.params;
        let mut model = RivalModel::new(route, situation, car, habit, STEPS);
        let usual_doubt = match model.conduct {
            Conduct::Known => 1.0,
            Conduct::Unknown => params.unknown_doubt,
            Conduct::Erratic => params.erratic_doubt,
        };
        // A car that is hardly moving cannot get far from where it is expected.
        let mobility = (0.1 + car.speed / 40.0).min(1.0);
        let doubt = mobility * (usual_doubt + model.stray.abs().min(20.0) * params.stray_doubt);
        let states = std::array::from_fn(|_| {
            let offset = model.offset();
            let (position, speed) = (model.position(offset), model.speed);
            let state = RivalState { position, velocity: DVec2::ZERO, lead, offset, speed };
            lead += model.step(offset);
            state
        });
        Self { states, doubt, wariness: 1.0, urge: 1.0 + params.urge * habit.held_up }
    }
}

/// Replaces `forecasts` by those of the cars that matter to one at `place`.
pub fn update(
    forecasts: &mut Vec<Forecast>,
    route: &Route,
    situation: &Situation,
    habits: &[Habit],
    place: &Place,
) {
    let params = &route.params;
    let mut nearest = [(f64::INFINITY, 0, 0.0); MAX_RIVALS];
    let own = &route.stations[place.station];
    for (car, habit) in situation.cars.iter().zip(habits) {
        if car.entry == situation.me.entry
            || !car.is_running()
            || (car.pit.is_on_lane && !car.pit.is_rejoining)
        {
            continue;
        }
        let lead = route.lead(place.station, habit.place.station) as f64 + habit.place.fraction;
        let ahead = lead - place.fraction;
        // The stations that would be left between the cars at the horizon, on the racing line.
        let pace = (habit.place.speed / route.stations[habit.place.station].speed).clamp(0.0, 1.0);
        let remaining = ahead - HORIZON as f64 * (1.0 - pace);
        let urgency = if ahead < 0.0 { -2.0 * ahead } else { ahead * (0.3 + 0.7 * pace) };
        let matters = ahead * own.length > -params.rear_range
            && ahead < (HORIZON + 4) as f64
            && remaining < 9.0;
        if matters && urgency < nearest[MAX_RIVALS - 1].0 {
            nearest[MAX_RIVALS - 1] = (urgency, car.entry, lead);
            nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    forecasts.clear();
    for &(_, entry, lead) in nearest.iter().filter(|(urgency, ..)| urgency.is_finite()) {
        forecasts.push(Forecast::new(
            route,
            situation,
            &situation.cars[entry],
            &habits[entry],
            lead,
        ));
    }
    // Cars in a crowd react to each other.
    let others = forecasts.len().saturating_sub(1) as f64;
    let time_left = situation.laps_left() * route.line.lap_time();
    let patience =
        libm::pow((time_left / params.ample_time).clamp(0.2, 3.0), params.patience_exponent);
    for forecast in forecasts {
        forecast.doubt *= 1.0 + params.crowd_doubt * others;
        forecast.wariness = patience * (1.0 + params.crowd_wariness * others);
    }
}
