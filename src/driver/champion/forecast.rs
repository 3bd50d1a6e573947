//! Where the cars nearby will be.

use glam::DVec2;

use super::course::{Course, Place, STEP};
use super::habit::{Habit, is_racing};
use super::manoeuvre::HORIZON;
use crate::sim::{Car, PitPhase, Situation};

/// Only so many cars are planned around: the ones that would be met first.
const MAX_RIVALS: usize = 4;
/// A forecast is longer than a manoeuvre, which takes longer than its stations when held up.
const STEPS: usize = HORIZON + 12;

/// Wariness of a car that has been seen on the stretch ahead, one that has not, and one that is
/// spinning, crawling or pitting.
const KNOWN: f64 = 1.0;
const UNKNOWN: f64 = 1.5;
const ERRATIC: f64 = 3.0;
/// Extra wariness at the start, and the seconds over which it wears off.
const OPENING: f64 = 0.8;
const OPENING_TIME: f64 = 50.0;
/// Extra doubt for each foot that a car is off its usual path, and for each other car about.
const STRAY_DOUBT: f64 = 0.051;
const CROWD_DOUBT: f64 = 0.31;
/// The share that fades on each step: of its offset from that path, of its drift, of its
/// difference in pace, and of its unusual braking.
const STRAY_FADING: f64 = 0.036;
const DRIFT_FADING: f64 = 0.13;
const PACE_FADING: f64 = 0.053;
const SLOWING_FADING: f64 = 0.5;
/// The share of unusual braking that is believed.
const SLOWING_BELIEF: f64 = 0.927;
/// A car more feet behind than this is left to mind itself.
const REARMOST: f64 = 35.0;

/// A rival at one moment.
#[derive(Clone, Copy, Default)]
pub struct Sighting {
    pub position: DVec2,
    pub velocity: DVec2,
    /// Stations ahead of the one behind the observer.
    pub lead: f64,
    pub offset: f64,
    pub speed: f64,
}

/// A rival's future, at steps of [`STEP`] seconds.
pub struct Forecast {
    sightings: [Sighting; STEPS],
    /// How fast doubt about its place grows, compared with that for a car that is known and racing.
    pub doubt: f64,
    /// How much more contact with it weighs, and how much further ahead it is worth avoiding.
    pub wariness: f64,
}

impl Forecast {
    #[inline]
    pub fn at(&self, time: f64) -> Sighting {
        let steps = time * (1.0 / STEP);
        let step = (steps as u32 as usize).min(STEPS - 2);
        let (from, to, fraction) =
            (&self.sightings[step], &self.sightings[step + 1], steps - step as f64);
        Sighting {
            position: from.position.lerp(to.position, fraction),
            velocity: (to.position - from.position) * (1.0 / STEP),
            lead: from.lead + fraction * (to.lead - from.lead),
            offset: from.offset,
            speed: from.speed.min(to.speed),
        }
    }

    /// A car keeps to its habit, and whatever differs from that now fades.
    fn new(
        course: &Course,
        situation: &Situation,
        car: &Car,
        habit: &Habit,
        mut lead: f64,
    ) -> Self {
        let Place { station, mut fraction, offset, drift, speed } = habit.place;
        let is_regular = is_racing(car)
            && (speed > 0.5 * course.stations[station].speed || situation.time < 8.0);
        let expected = |index: usize, fraction: f64| {
            let at = |index: usize| match habit.seen(index) {
                _ if !is_regular => (course.stations[index].middle, course.stations[index].speed),
                Some(seen) => seen,
                None => habit.guess(course, index),
            };
            let (from, to) = (at(index), at(course.index(index, 1)));
            (
                from.0 + fraction * (to.0 - from.0),
                from.1 + fraction * (to.1 - from.1),
                to.0 - from.0,
            )
        };
        let (usual_offset, usual_speed, usual_slope) = expected(station, fraction);
        let mut stray = offset - usual_offset;
        let mut stray_rate = drift - usual_slope * speed / course.stations[station].length;
        let mut pace = (speed / usual_speed).max(0.0);
        // Braking harder than usual is taken to go on for a moment.
        let usual_change = (expected(course.index(station, 1), fraction).1 - usual_speed) * pace;
        let mut slowing =
            SLOWING_BELIEF * (car.acceleration.x * STEP - usual_change).min(0.0) / usual_speed;
        let is_known = habit.seen(course.index(station, HORIZON / 2)).is_some();
        let opening = OPENING * (1.0 - situation.time / OPENING_TIME).max(0.0);
        let wariness = if !is_regular {
            ERRATIC
        } else if is_known {
            KNOWN
        } else {
            UNKNOWN
        } + opening;
        // A car that is hardly moving cannot get far from where it is expected.
        let mobility = (0.1 + car.speed / 40.0).min(1.0);
        let doubt = mobility * (wariness + stray.abs().min(20.0) * STRAY_DOUBT);

        let (mut index, mut speed) = (station, speed.max(0.0));
        let sightings = std::array::from_fn(|step| {
            let (here, next) = (&course.stations[index], &course.stations[course.index(index, 1)]);
            let (usual_offset, usual_speed, _) = expected(index, fraction);
            let mut offset = usual_offset + stray;
            if step > 0 && (is_regular || car.pit.is_rejoining) {
                offset =
                    offset.max(here.low.min(next.low) - 1.5).min(here.high.max(next.high) + 1.5);
            }
            let (from, to) = (here.point(offset), next.point(offset));
            let position = from.lerp(to, fraction);

            let thrust = course.thrust.at(speed, 0.3) - 8e-5 * speed * speed;
            let wanted = match car.pit.phase {
                _ if is_regular => pace * usual_speed,
                PitPhase::GoingIn => situation.track.pit().speed.min(speed),
                _ if car.is_cooling_down() => usual_speed.min(80.0),
                _ => (speed + car.acceleration.x.min(5.0) * STEP).min(usual_speed),
            };
            if step > 0 {
                speed = wanted.min(speed + thrust * STEP).max(speed - 38.0 * STEP).max(0.0);
            }
            let sighting = Sighting { position, velocity: DVec2::ZERO, lead, offset, speed };

            let advance = speed * STEP / from.distance(to).max(0.3 * here.length);
            (lead, fraction) = (lead + advance, fraction + advance);
            (index, fraction) = (course.index(index, fraction as usize), fraction.fract());
            stray = (stray + stray_rate * STEP) * if is_regular { 1.0 - STRAY_FADING } else { 1.0 };
            stray_rate *= 1.0 - DRIFT_FADING;
            (pace, slowing) = (pace + slowing, slowing * (1.0 - SLOWING_FADING));
            pace +=
                (1.0 - pace) * if situation.time < 8.0 && pace < 1.0 { 0.3 } else { PACE_FADING };
            sighting
        });
        Self { sightings, doubt, wariness }
    }
}

/// Replaces `forecasts` by those of the cars that matter to one at `place`.
pub fn update(
    forecasts: &mut Vec<Forecast>,
    course: &Course,
    situation: &Situation,
    habits: &[Habit],
    place: &Place,
) {
    let mut nearest = [(f64::INFINITY, 0, 0.0); MAX_RIVALS];
    let own = &course.stations[place.station];
    for (car, habit) in situation.cars.iter().zip(habits) {
        if car.entry == situation.me.entry
            || !car.is_running()
            || (car.pit.is_on_lane && !car.pit.is_rejoining)
        {
            continue;
        }
        let lead = course.lead(place.station, habit.place.station) as f64 + habit.place.fraction;
        let ahead = lead - place.fraction;
        // The stations that would be left between the cars at the horizon, on the racing line.
        let pace = (habit.place.speed / course.stations[habit.place.station].speed).clamp(0.0, 1.0);
        let remaining = ahead - HORIZON as f64 * (1.0 - pace);
        let urgency = if ahead < 0.0 { -2.0 * ahead } else { ahead * (0.3 + 0.7 * pace) };
        let matters =
            ahead * own.length > -REARMOST && ahead < (HORIZON + 4) as f64 && remaining < 9.0;
        if matters && urgency < nearest[MAX_RIVALS - 1].0 {
            nearest[MAX_RIVALS - 1] = (urgency, car.entry, lead);
            nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    forecasts.clear();
    for &(_, entry, lead) in nearest.iter().filter(|(urgency, ..)| urgency.is_finite()) {
        forecasts.push(Forecast::new(
            course,
            situation,
            &situation.cars[entry],
            &habits[entry],
            lead,
        ));
    }
    // Cars in a crowd react to each other.
    let crowding = 1.0 + CROWD_DOUBT * forecasts.len().saturating_sub(1) as f64;
    forecasts.iter_mut().for_each(|forecast| forecast.doubt *= crowding);
}
