//! The formulas that follow from a mechanism's equations of motion.
//!
//! A [`Model`] holds the choices that are left open, and [`Formulas`] applies them.

use serde::{Deserialize, Serialize};

use super::{CONTROL_INTERVAL_S, Coordinate, Mechanism, Span};
use crate::learn::symbolic::{Expr, dot, gradient};
use crate::learn::{choices, parameters};

parameters! {
    /// How a mechanism is presented to a learner.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Model {
        /// What the value function sees.
        features: FeatureSet => "FEATURES",
        /// Multiplies the speeds among the state and circular features.
        #[serde(default = "one")]
        speed_gain: f64 => "G" range(0.0..=100.0),
        /// Whether trials start where the task suggests, or else anywhere.
        tailored_starts: bool => "BOOL",
        /// Multiplies the speeds with which trials start.
        ///
        /// Less keeps a slow learner off states that it will never reach by itself.
        #[serde(default = "one")]
        start_speed: f64 => "SHARE" range(0.0..=1.0),
        /// How to integrate the motion in training.
        integrator: Integrator => "INTEGRATOR",
        /// Its steps between two controls.
        substeps: usize => "N" range(1.0..=32.0),
        /// Choose the control that is greedy this many seconds later.
        ///
        /// Half the time for which a control is held is best, and 0 is the thesis's.
        lead: f64 => "S" range(0.0..=1.0),
        /// The weight of the task's penalty in training; the acrobot and the swimmer have one.
        shaping: f64 => "W" range(0.0..=1000.0),
        /// fast: whether the acrobot's and the swimmer's networks are made mirror-symmetric.
        mirror: bool => "BOOL",
    }
}

fn one() -> f64 {
    1.0
}

impl Default for Model {
    fn default() -> Self {
        let (features, integrator) = (FeatureSet::Tailored, Integrator::RungeKutta);
        let lead = CONTROL_INTERVAL_S / 2.0;
        Self {
            features,
            speed_gain: 1.0,
            tailored_starts: true,
            start_speed: 1.0,
            integrator,
            substeps: 1,
            lead,
            shaping: 1.0,
            mirror: true,
        }
    }
}

choices! {
    /// How a mechanism's state becomes the value function's inputs.
    pub enum FeatureSet {
        /// Positions and speeds, each divided by its range.
        State = "state",
        /// The same with each angle's cosine and sine, as in the thesis.
        Circular = "circular",
        /// The task's own, if it has any.
        Tailored = "tailored",
    }
}

choices! {
    /// How training steps the equations of motion.
    pub enum Integrator {
        /// First order in the speeds and second in the positions (§4.2.2).
        Split = "split",
        /// The classical fourth-order method.
        RungeKutta = "runge-kutta",
    }
}

pub(super) struct Formulas<'a> {
    pub mechanism: &'a dyn Mechanism,
    pub coordinates: &'a [Coordinate],
    pub model: Model,
}

impl Formulas<'_> {
    fn halves<'x>(&self, state: &'x [Expr]) -> (&'x [Expr], &'x [Expr]) {
        state.split_at(self.coordinates.len())
    }

    pub fn features(&self, state: &[Expr]) -> Vec<Expr> {
        let (positions, speeds) = self.halves(state);
        let tailored = self.mechanism.tailored_features(positions, speeds);
        if let (FeatureSet::Tailored, Some(tailored)) = (self.model.features, tailored) {
            return tailored;
        }
        let of_position = |(coordinate, &position): (&Coordinate, &Expr)| match coordinate.span {
            Span::Irrelevant => vec![],
            Span::Angle if self.model.features != FeatureSet::State => {
                vec![position.cos(), position.sin()]
            }
            _ => vec![position / coordinate.position_range()],
        };
        let of_speed = |(coordinate, &speed): (&Coordinate, &Expr)| {
            speed / (coordinate.speed_range / self.model.speed_gain)
        };
        let speeds = self.coordinates.iter().zip(speeds).map(of_speed);
        self.coordinates.iter().zip(positions).flat_map(of_position).chain(speeds).collect()
    }

    /// The state's rate of change, then the reward.
    fn rates(&self, state: &[Expr], controls: &[Expr]) -> Vec<Expr> {
        let (positions, speeds) = self.halves(state);
        let accelerations = self.mechanism.accelerations(positions, speeds, controls);
        assert_eq!(accelerations.len(), speeds.len(), "each coordinate needs an acceleration");
        let penalty = self.model.shaping * self.mechanism.penalty(positions, speeds);
        [speeds, &accelerations, &[self.mechanism.reward(positions, speeds) - penalty]].concat()
    }

    /// The state after `seconds`, then the mean reward on the way.
    pub fn step(&self, state: &[Expr], controls: &[Expr], seconds: Expr) -> Vec<Expr> {
        let Model { integrator, substeps, .. } = self.model;
        let (mut state, mut reward) = (state.to_vec(), Expr::from(0.0));
        let seconds = seconds / substeps as f64;
        let controls: &Vec<_> = &controls.iter().map(|control| control.limited(1.0)).collect();
        for _ in 0..substeps {
            let rates = match integrator {
                Integrator::Split => self.split_rates(&state, controls, seconds),
                Integrator::RungeKutta => self.runge_kutta_rates(&state, controls, seconds),
            };
            reward += rates[state.len()] / substeps as f64;
            state = moved(&state, &rates, seconds);
        }
        for (index, coordinate) in self.coordinates.iter().enumerate() {
            if coordinate.span == Span::Angle {
                state[index] = state[index].wrapped();
            }
            if coordinate.speed_is_bounded {
                let speed = &mut state[self.coordinates.len() + index];
                *speed = speed.limited(coordinate.speed_range);
            }
        }
        state.push(reward);
        state
    }

    fn split_rates(&self, state: &[Expr], controls: &[Expr], seconds: Expr) -> Vec<Expr> {
        let rates = self.rates(state, controls);
        let (speeds, rest) = self.halves(&rates);
        [&moved(speeds, rest, seconds / 2.0), rest].concat()
    }

    fn runge_kutta_rates(&self, state: &[Expr], controls: &[Expr], seconds: Expr) -> Vec<Expr> {
        let mut rates = self.rates(state, controls);
        let mut mean: Vec<_> = rates.iter().map(|&rate| rate / 6.0).collect();
        for (ahead, weight) in [(0.5, 1.0 / 3.0), (0.5, 1.0 / 3.0), (1.0, 1.0 / 6.0)] {
            rates = self.rates(&moved(state, &rates, ahead * seconds), controls);
            mean = moved(&mean, &rates, weight.into());
        }
        mean
    }

    pub fn costate(&self, state: &[Expr], feature_gradient: &[Expr]) -> Vec<Expr> {
        gradient(dot(feature_gradient, &self.features(state)), state)
    }

    /// The value's gain a second from each control at its most: Aᵗ·∂V/∂x in §4.1.
    pub fn control_slopes(&self, state: &[Expr], costate: &[Expr]) -> Vec<Expr> {
        let controls = Expr::infinitesimals(self.mechanism.control_count());
        gradient(dot(costate, &self.rates(state, &controls)), &controls)
    }

    /// The costate after the model's lead, by the adjoint equation without its reward and discount.
    /// A control that is held lags by half a step, which this makes up for.
    pub fn anticipated(&self, state: &[Expr], costate: &[Expr]) -> Vec<Expr> {
        let drift = self.rates(state, &vec![0.0.into(); self.mechanism.control_count()]);
        moved(costate, &gradient(dot(costate, &drift), state), (-self.model.lead).into())
    }

    /// How far a costate is from its target. Errors that would change the control count most, and
    /// large ones, such as the cliffs of a value function give, count less than their squares.
    pub fn costate_distance(&self, state: &[Expr], costate: &[Expr], target: &[Expr]) -> Expr {
        let errors = moved(costate, target, (-1.0).into());
        let (by_position, by_speed) = self.halves(&errors);
        let with_ranges = self.coordinates.iter().zip(by_position).zip(by_speed);
        let mut scaled = self.control_slopes(state, &errors);
        scaled.extend(with_ranges.flat_map(|((of, &position), &speed)| {
            [position * of.position_range(), speed * of.speed_range]
        }));
        // Each error is now the value's over a whole range, or over a second of full control. A
        // tenth of each error is weighed against an error in the value itself.
        const KNEE: f64 = 0.2;
        KNEE * (KNEE * KNEE + 0.01 * dot(&scaled, &scaled)).sqrt()
    }
}

fn moved(from: &[Expr], rates: &[Expr], seconds: Expr) -> Vec<Expr> {
    from.iter().zip(rates).map(|(&from, &rate)| from + rate * seconds).collect()
}
