//! Forecasts of rivals as whole cars, tick by tick, for a driver that does its own planning.

use super::history::DrivingHistory;
use super::rival_model::RivalModel;
use super::route::{Route, STEP};
use crate::sim::model::TICK;
use crate::sim::{Car, Situation};

/// Watches every car of one session.
pub struct Forecaster {
    route: Route,
    histories: Vec<DrivingHistory>,
}

impl Forecaster {
    pub fn new(route: Route, situation: &Situation) -> Self {
        Self { histories: vec![DrivingHistory::new(&route); situation.cars.len()], route }
    }

    pub fn observe(&mut self, situation: &Situation) {
        for car in situation.cars.iter().filter(|car| car.is_running()) {
            self.histories[car.index].observe(&self.route, car, situation);
        }
    }

    /// The `car` as it is now, and after each of `ticks`.
    pub fn forecast(&mut self, situation: &Situation, car: &Car, ticks: usize) -> Vec<Car> {
        let mut states = vec![car.clone(); ticks + 1];
        if !car.is_running() {
            return states;
        }
        let (history, steps) =
            (&mut self.histories[car.index], (ticks as f64 * TICK / STEP) as usize + 2);
        history.place = self.route.locate(car);
        let mut model = RivalModel::new(&self.route, situation, car, history, steps);
        // The model runs on chords between stations, so its first position is not quite the car's.
        let (mut path, error) = (Vec::new(), car.position - model.position(model.offset()));
        for step in 0..steps {
            let offset = model.offset();
            path.push(model.position(offset) + error / (1 + step) as f64);
            model.step(offset);
        }
        let mut moved = car.clone();
        for (tick, state) in states.iter_mut().enumerate().skip(1) {
            let steps = tick as f64 * TICK / STEP;
            let (from, to) = (path[steps as usize], path[steps as usize + 1]);
            moved.carry_to(situation.track, from.lerp(to, steps.fract()), (to - from) / STEP);
            state.clone_from(&moved);
        }
        states
    }
}
