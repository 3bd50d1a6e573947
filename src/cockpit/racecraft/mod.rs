//! What a driver that learns racecraft sees: its own car against a racing line, the next seconds
//! of that line, and the cars around it.
//!
//! The inputs are mirrored so that the next corner always turns left. What is learned for one side
//! then holds for the other.

mod escape;
mod rivals;

use glam::DVec2;

pub use rivals::Rival;

use crate::line::corridor::{Corridor, Place, Station};
use crate::sim::Situation;
use crate::sim::model::{CAR_WIDTH, TANK};
use rivals::RivalHistory;

/// Changes whenever an input or a choice does, so that an old trained file is refused.
pub const VERSION: u32 = 2;

pub const INPUTS: usize = OWN_INPUTS + 4 * PREVIEW.len() + rivals::INPUTS * (CARS_AHEAD + 1);
const OWN_INPUTS: usize = 16;

/// The stations ahead at which the line is shown. Stations are 0.15 s apart.
const PREVIEW: [usize; 8] = [2, 4, 7, 10, 14, 19, 26, 36];

/// How many of the cars ahead or alongside are shown. One car behind is shown too.
const CARS_AHEAD: usize = 3;

/// One car's view of the line and the traffic, as of the last [`update`](Self::update).
#[derive(Clone, Default)]
pub struct TrafficObserver {
    pub place: Place,
    /// The line's speed at the car, and the square of its limit there.
    line_speed: f64,
    limit_squared: f64,
    /// The cars in sight, the most urgent first.
    pub rivals: Vec<Rival>,
    /// Feet by which the car would clear the left wall (x) and the right (y), if it lifted now
    /// and steered away with all its grip.
    pub escapes: DVec2,
    /// 1 if the next corner turns left, and −1 if the view is mirrored.
    pub mirror_sign: f64,
    histories: Vec<RivalHistory>,
    time: f64,
}

impl TrafficObserver {
    pub fn update(&mut self, corridor: &Corridor, situation: &Situation) {
        let me = situation.me;
        self.place = corridor.locate(me);
        self.line_speed = corridor.between(&self.place, |station| station.speed);
        self.limit_squared = corridor.line.deviation(me).limit_squared;
        self.escapes = escape::margins(corridor, &self.place, me.speed, self.limit_squared);
        self.mirror_sign = corridor.stations[self.place.station].bend.signum();
        let since = situation.time - std::mem::replace(&mut self.time, situation.time);
        self.histories.resize(situation.cars.len(), RivalHistory::default());
        self.rivals.clear();
        for (car, history) in situation.cars.iter().zip(&mut self.histories) {
            if car.is_running() && car.index != me.index {
                history.update(corridor, car, situation.time, since);
                self.rivals.extend(Rival::in_sight(corridor, situation, &self.place, car, history));
            }
        }
        self.rivals.sort_by(|a, b| a.effective_distance().total_cmp(&b.effective_distance()));
    }

    /// The car's speed as a share of the line's.
    pub fn pace(&self) -> f64 {
        self.place.speed / self.line_speed
    }

    /// Writes the [`INPUTS`] of a car that may use the share `top_pace` of the line's speed limit.
    pub fn write_inputs(
        &self,
        corridor: &Corridor,
        &Situation { me, .. }: &Situation,
        top_pace: f64,
        inputs: &mut [f32],
    ) {
        let Self { place, mirror_sign, .. } = *self;
        let ahead =
            |stations: usize| Place { station: corridor.index(place.station, stations), ..place };
        let turning = |station: &Station| station.curvature * station.speed.powi(2) / corridor.grip;
        let here = &corridor.stations[place.station];
        let escapes = self.inside_first(self.escapes);
        let room = self.inside_first(corridor.room(&place));
        let (own, rest) = inputs.split_at_mut(OWN_INPUTS);
        let (preview, cars) = rest.split_at_mut(4 * PREVIEW.len());
        fill(
            own,
            [
                squash(mirror_sign * place.offset / 4.0),
                2.0 * squash(mirror_sign * place.offset / 30.0),
                2.0 * squash(mirror_sign * place.drift / 12.0),
                me.speed / 60.0 - 2.0,
                2.0 * squash(8.0 * (self.pace() - 1.0)),
                squash(15.0 * (me.speed.powi(2) / self.limit_squared - 1.0)),
                2.0 * squash(here.speed_value * (me.speed - self.line_speed)),
                squash(2.0 * me.acceleration.x / corridor.grip),
                squash(3.0 * mirror_sign * (me.acceleration.y / corridor.grip - turning(here))),
                squash(escapes.x / 3.0),
                squash(escapes.y / 3.0),
                squash(room.x / CAR_WIDTH),
                squash(room.y / CAR_WIDTH),
                15.0 * (1.0 - top_pace),
                squash(f64::from(me.damage) / 4000.0),
                me.fuel / TANK,
            ],
        );
        for (inputs, stations) in preview.chunks_exact_mut(4).zip(PREVIEW) {
            let place = ahead(stations);
            let room = self.inside_first(corridor.room(&place));
            fill(
                inputs,
                [
                    mirror_sign * corridor.between(&place, turning).clamp(-1.2, 1.2),
                    squash(3.0 * (corridor.between(&place, |at| at.speed) / self.line_speed - 1.0)),
                    1.5 * squash(room.x / 20.0) - 0.7,
                    1.5 * squash(room.y / 20.0) - 0.7,
                ],
            );
        }
        cars.fill(0.0);
        let (front, back) = cars.split_at_mut(rivals::INPUTS * CARS_AHEAD);
        for (inputs, is_behind) in [(front, false), (back, true)] {
            let rivals = self.rivals.iter().filter(|rival| rival.is_behind() == is_behind);
            for (inputs, rival) in inputs.chunks_exact_mut(rivals::INPUTS).zip(rivals) {
                fill(inputs, rival.inputs(self, corridor));
            }
        }
    }

    /// Turns a pair for the left and the right into one for the inside and the outside.
    fn inside_first(&self, pair: DVec2) -> DVec2 {
        if self.mirror_sign > 0.0 { pair } else { DVec2::new(pair.y, pair.x) }
    }
}

/// A soft limit: about `value` for small values, and never beyond ±1.
#[inline]
fn squash(value: f64) -> f64 {
    let value = value as f32;
    (value / (1.0 + value * value).sqrt()).into()
}

#[inline]
fn fill<const N: usize>(inputs: &mut [f32], values: [f64; N]) {
    inputs.copy_from_slice(&values.map(|value| value as f32));
}
