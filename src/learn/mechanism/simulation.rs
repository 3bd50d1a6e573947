//! A mechanism's formulas, compiled and put behind [`Task`].

use rand::SeedableRng;

use super::formulas::Formulas;
use super::{Coordinate, FeatureSet, Integrator, Mechanism, Model, Span, within};
use crate::learn::symbolic::{Number, Tape, dot, gradient};
use crate::learn::vector::{LANES, Lanes};
use crate::learn::{Assessment, Differentiable, Law, Policy, Rng, Step, Task, Termination};

/// As many as the thesis's figures 5.3 and 5.4 take.
const SAMPLES: usize = 5000;

/// A mechanism as a task to learn.
pub struct Simulation {
    mechanism: Box<dyn Mechanism>,
    coordinates: Vec<Coordinate>,
    model: Model,
    mirror_signs: Option<Vec<f32>>,
    features: Tape,
    control_slopes: Tape,
    training_step: Tape,
    /// One step of Runge-Kutta with the plain reward, whatever the model.
    pub(super) accurate_step: Tape,
    costate: Tape,
    step_back: Tape,
    costate_loss_gradient: Tape,
}

impl Simulation {
    /// Compiles the mechanism's formulas.
    pub fn new(mechanism: Box<dyn Mechanism>, model: Model) -> Self {
        let coordinates = mechanism.coordinates();
        let of = Formulas { mechanism: &*mechanism, coordinates: &coordinates, model };
        let plain =
            Model { integrator: Integrator::RungeKutta, substeps: 1, shaping: 0.0, ..model };
        // Below, x is the state, u the controls, and g the value's gradient by the features.
        let (size, controls) = (2 * coordinates.len(), mechanism.control_count());
        let features = Tape::record([size], |[x]| of.features(x));
        let inputs = features.output_count();
        let step = |of: &Formulas| {
            Tape::record([size, controls, 1], |[x, u, time]| of.step(x, u, time[0]))
        };
        Self {
            mirror_signs: mirror_signs(&*mechanism, &features, size).filter(|_| model.mirror),
            features,
            control_slopes: Tape::record([size, inputs], |[x, g]| {
                of.control_slopes(x, &of.anticipated(x, &of.costate(x, g)))
            }),
            training_step: step(&of),
            accurate_step: step(&Formulas { model: plain, ..of }),
            costate: Tape::record([size, inputs], |[x, g]| of.costate(x, g)),
            step_back: Tape::record([size, controls, 1, size + 1], |[x, u, time, weights]| {
                gradient(dot(weights, &of.step(x, u, time[0])), x)
            }),
            costate_loss_gradient: Tape::record([size, inputs, size], |[x, g, target]| {
                gradient(of.costate_distance(x, &of.costate(x, g), target), g)
            }),
            mechanism,
            coordinates,
            model,
        }
    }

    /// The mechanism.
    pub fn mechanism(&self) -> &dyn Mechanism {
        &*self.mechanism
    }

    /// The mechanism's degrees of freedom.
    pub fn coordinates(&self) -> &[Coordinate] {
        &self.coordinates
    }

    /// The range of each number of a state.
    pub fn ranges(&self) -> impl Iterator<Item = f64> {
        let speeds = self.coordinates.iter().map(|coordinate| coordinate.speed_range);
        self.coordinates.iter().map(Coordinate::position_range).chain(speeds)
    }

    /// Any state within the coordinates' ranges.
    pub fn uniform_state(&self, rng: &mut Rng) -> Vec<f64> {
        self.ranges().map(|range| within(range, rng)).collect()
    }

    /// Many such states, and always the same.
    pub fn uniform_states(&self) -> Vec<Vec<f64>> {
        let mut rng = Rng::seed_from_u64(3);
        (0..SAMPLES).map(|_| self.uniform_state(&mut rng)).collect()
    }

    #[inline]
    fn termination(&self, state: &[f64]) -> Termination {
        let mut speeds = self.coordinates.iter().zip(&state[self.coordinates.len()..]);
        match self.mechanism.terminal_reward(state) {
            Some(reward) => Termination::Terminal(reward),
            None if speeds.all(|(of, speed)| speed.abs() < 3.0 * of.speed_range) => {
                Termination::Running
            }
            None => Termination::Abandoned,
        }
    }

    /// A training step that has led to `state`.
    #[inline]
    fn settled(&self, step: Step, state: &[f64]) -> Step {
        let reward = self.mechanism.settled_reward(state).filter(|_| self.model.tailored_starts);
        Step { termination: reward.map_or(step.termination, Termination::Terminal), ..step }
    }

    pub(super) fn step_by(
        &self,
        step: &Tape,
        state: &mut Vec<f64>,
        control: &[f64],
        seconds: f64,
    ) -> Step {
        let mut next = vec![0.0; state.len() + 1];
        step.run(&[state, control, &[seconds]], &mut next);
        let reward = next.pop().expect("the reward comes last");
        *state = next;
        Step { reward, termination: self.termination(state) }
    }

    pub(super) fn step_lanes_by(
        &self,
        step: &Tape,
        states: &mut [Vec<f64>],
        controls: &[Lanes],
        seconds: f64,
    ) -> [Step; LANES] {
        let mut next = Lanes::zeros(self.dimension() + 1);
        step.run(&[&self.gathered(states), controls, &[Lanes::of(seconds)]], &mut next);
        std::array::from_fn(|lane| {
            Lanes::read(&next, lane, &mut states[lane]);
            Step {
                reward: next[self.dimension()].0[lane].into(),
                termination: self.termination(&states[lane]),
            }
        })
    }

    fn gathered(&self, states: &[Vec<f64>]) -> Vec<Lanes> {
        let mut points = Lanes::zeros(self.dimension());
        self.points(states, &mut points);
        points
    }
}

/// Compares the features of some state with those of its mirror image.
fn mirror_signs(mechanism: &dyn Mechanism, features: &Tape, size: usize) -> Option<Vec<f32>> {
    let state: Vec<_> = (1..=size).map(|index| 0.3 * libm::sin((index * index) as f64)).collect();
    let [own, mirrored] = [&state, &mechanism.mirrored(&state)?].map(|state| {
        let mut values = vec![0.0; features.output_count()];
        features.run(&[state], &mut values);
        values
    });
    let sign = |(own, mirrored): (&f64, f64)| {
        assert!((own.abs() - mirrored.abs()).abs() < 1e-9, "a feature changes size in the mirror");
        (own * mirrored).signum() as f32
    };
    Some(own.iter().zip(mirrored).map(sign).collect())
}

impl Task for Simulation {
    type State = Vec<f64>;

    fn feature_count(&self) -> usize {
        self.features.output_count()
    }

    fn control_count(&self) -> usize {
        self.control_slopes.output_count()
    }

    fn start(&self, rng: &mut Rng) -> Vec<f64> {
        let tailored = self.model.tailored_starts.then(|| self.mechanism.tailored_start(self, rng));
        let mut state = tailored.flatten().unwrap_or_else(|| self.uniform_state(rng));
        let speeds = &mut state[self.coordinates.len()..];
        speeds.iter_mut().for_each(|speed| *speed *= self.model.start_speed);
        state
    }

    fn features(&self, state: &Vec<f64>, features: &mut [f64]) {
        self.features.run(&[state], features);
    }

    fn greedy(&self, state: &Vec<f64>, gradient: &[f64], law: Law, control: &mut [f64]) {
        self.control_slopes.run(&[state, gradient], control);
        control.iter_mut().for_each(|slope| *slope = law.effort(*slope));
    }

    fn advance(&self, state: &mut Vec<f64>, control: &[f64], seconds: f64) -> Step {
        let step = self.step_by(&self.training_step, state, control, seconds);
        self.settled(step, state)
    }

    fn assess(&self, policy: &mut Policy) -> Assessment {
        self.assessment(policy)
    }

    fn is_periodic(&self, feature: usize) -> bool {
        let mut seen =
            self.coordinates.iter().filter(|coordinate| coordinate.span != Span::Irrelevant);
        self.model.features == FeatureSet::State
            && seen.nth(feature).is_some_and(|of| of.span == Span::Angle)
    }

    fn state_at(&self, features: &[f64]) -> Option<Vec<f64>> {
        let mut features = features.iter();
        let number = |range| if range == 0.0 { Some(0.0) } else { Some(range * features.next()?) };
        (self.model.features == FeatureSet::State && self.model.speed_gain == 1.0)
            .then(|| self.ranges().map(number).collect())?
    }

    fn mirror_signs(&self) -> Option<&[f32]> {
        self.mirror_signs.as_deref()
    }

    fn differentiable(&self) -> Option<&dyn Differentiable<Vec<f64>>> {
        Some(self)
    }

    fn sample_states(&self) -> Option<Vec<Vec<f64>>> {
        Some(self.uniform_states())
    }

    fn features_in_lanes(&self, states: &[Vec<f64>], features: &mut [Lanes]) {
        self.features.run(&[&self.gathered(states)], features);
    }

    fn greedy_in_lanes(
        &self,
        states: &[Vec<f64>],
        gradients: &[Lanes],
        law: Law,
        controls: &mut [Lanes],
    ) {
        self.control_slopes.run(&[&self.gathered(states), gradients], controls);
        Lanes::flat_mut(controls)
            .iter_mut()
            .for_each(|slope| *slope = law.effort((*slope).into()) as f32);
    }

    fn advance_in_lanes(
        &self,
        states: &mut [Vec<f64>],
        controls: &[Lanes],
        seconds: f64,
    ) -> [Step; LANES] {
        let steps = self.step_lanes_by(&self.training_step, states, controls, seconds);
        std::array::from_fn(|lane| self.settled(steps[lane], &states[lane]))
    }
}

impl Differentiable<Vec<f64>> for Simulation {
    fn dimension(&self) -> usize {
        2 * self.coordinates.len()
    }

    fn points(&self, states: &[Vec<f64>], points: &mut [Lanes]) {
        states.iter().enumerate().for_each(|(lane, state)| Lanes::write(points, lane, state));
    }

    fn costate(&self, points: &[Lanes], gradient: &[Lanes], costate: &mut [Lanes]) {
        self.costate.run(&[points, gradient], costate);
    }

    fn step_back(
        &self,
        points: &[Lanes],
        controls: &[Lanes],
        seconds: f64,
        reward_weight: f64,
        later: &[Lanes],
        costate: &mut [Lanes],
    ) {
        let inputs = [points, controls, &[Lanes::of(seconds)], later, &[Lanes::of(reward_weight)]];
        self.step_back.run(&inputs, costate);
    }

    fn costate_loss_gradient(
        &self,
        points: &[Lanes],
        gradient: &[Lanes],
        target: &[Lanes],
        slope: &mut [Lanes],
    ) {
        self.costate_loss_gradient.run(&[points, gradient, target], slope);
    }
}
