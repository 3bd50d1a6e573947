//! Trying a policy out, with no exploration and no learning.
//!
//! A [`Test`] is the run that is scored, and a [`TestRun`] what happens in it. Policies are chosen
//! on other starts than the test's, so that the score is not a lucky draw.

use rand::SeedableRng;

use super::{Simulation, Span, within};
use crate::learn::approximator::{Function, Propagation};
use crate::learn::vector::{LANES, Lanes};
use crate::learn::{Assessment, Policy, Rng, Step, Task, Termination};

/// Seconds between two controls in a test, whatever they were in training.
pub const CONTROL_INTERVAL_S: f64 = 0.02;

/// Runge-Kutta steps between two controls of a scored run.
pub const SUBSTEPS: usize = 4;

/// Radians from the vertical.
const UPRIGHT: f64 = 0.2;

/// The run on which a policy is scored.
pub struct Test {
    /// The first state.
    pub start: Vec<f64>,
    /// The length of the run.
    pub seconds: f64,
    /// What the score measures.
    pub goal: Goal,
}

/// What a test asks of a policy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// The score is the mean reward, and every angle should end near zero.
    Balance,
    /// The score is the reward's integral.
    Travel,
}

/// A run, sampled at each control. It is cut short by a terminal state.
#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// The state at the start, and after each control.
    pub states: Vec<Vec<f64>>,
    /// The controls that were held.
    pub controls: Vec<Vec<f64>>,
    /// The score, as the test's [`Goal`] defines it.
    pub score: f64,
    /// How long, up to the end, every pole has been upright.
    pub upright_s: f64,
}

impl TestRun {
    /// The least, over the states whose speeds are all under `speed`, of the largest position.
    pub fn nearest_to_zero(&self, speed: f64) -> Option<f64> {
        let largest = |numbers: &[f64]| numbers.iter().fold(0.0, |most, x| x.abs().max(most));
        let halves = self.states.iter().map(|state| state.split_at(state.len() / 2));
        let slow = halves.filter(|(_, speeds)| largest(speeds) < speed);
        slow.map(|(positions, _)| largest(positions)).reduce(f64::min)
    }

    /// The mean change of a control from one step to the next.
    pub fn chatter(&self) -> f64 {
        let pairs = self.controls.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
        pairs.clone().map(|(before, after)| (after - before).abs()).sum::<f64>()
            / pairs.count().max(1) as f64
    }
}

/// The sums that a run is judged by.
#[derive(Clone, Copy, Default)]
struct RunTotals {
    reward: f64,
    upright_steps: usize,
    /// The reward at each step since the run ended.
    ended: Option<f64>,
}

impl Simulation {
    /// Holds `control` for one control interval, in `substeps` steps of Runge-Kutta.
    pub fn advance_finely(&self, state: &mut Vec<f64>, control: &[f64], substeps: usize) -> Step {
        let seconds = CONTROL_INTERVAL_S / substeps as f64;
        let mut whole = Step::default();
        for _ in 0..substeps {
            if let Termination::Terminal(after) = whole.termination {
                whole.reward += after / substeps as f64;
            } else {
                let step = self.step_by(&self.accurate_step, state, control, seconds);
                whole = Step {
                    reward: whole.reward + step.reward / substeps as f64,
                    termination: step.termination,
                };
            }
        }
        whole
    }

    /// Runs the mechanism's test.
    pub fn motion(&self, policy: &mut Policy) -> TestRun {
        self.run_test(&self.mechanism().test(), policy, SUBSTEPS)
    }

    /// Runs any test, with `substeps` steps of Runge-Kutta between two controls.
    pub fn run_test(&self, test: &Test, policy: &mut Policy, substeps: usize) -> TestRun {
        let (mut run, mut totals) = (TestRun::default(), RunTotals::default());
        let mut state = test.start.clone();
        run.states.push(state.clone());
        for _ in 0..test.steps() {
            let mut step = Step::default();
            if totals.ended.is_none() {
                let control = policy.control(self, &state, CONTROL_INTERVAL_S);
                step = self.advance_finely(&mut state, control, substeps);
                run.controls.push(control.to_vec());
                run.states.push(state.clone());
            }
            totals.count(step, self.is_upright(&state));
        }
        TestRun { score: totals.score(test), upright_s: totals.upright_s(), ..run }
    }

    /// The share of `count` starts at rest, with every angle drawn at random, from which the last
    /// second of a run as long as the test is upright. `count` is rounded up to whole lanes.
    pub fn share_ending_upright(&self, policy: &mut Policy, count: usize) -> f64 {
        let (test, mut rng) = (self.mechanism().test(), Rng::seed_from_u64(2));
        let runs = (0..count.div_ceil(LANES)).flat_map(|_| {
            let starts =
                (0..LANES).map(|_| self.at_rest_at_random_angles(&test, &mut rng)).collect();
            self.run_in_lanes(&test, policy, starts, SUBSTEPS)
        });
        runs.filter(|totals| totals.upright_s() >= 1.0).count() as f64
            / count.next_multiple_of(LANES) as f64
    }

    pub(super) fn assessment(&self, policy: &mut Policy) -> Assessment {
        let (test, mut rng) = (self.mechanism().test(), Rng::seed_from_u64(1));
        let start = |lane| match test.goal {
            Goal::Balance if lane % 2 == 0 => self.at_rest_at_random_angles(&test, &mut rng),
            Goal::Travel if lane % 2 == 0 => self.start(&mut rng),
            _ => self.near_start(&test, if lane % 4 == 1 { 0.03 } else { 0.003 }, &mut rng),
        };
        let runs = self.run_in_lanes(&test, policy, (0..LANES).map(start).collect(), 1);
        let merit = runs.iter().map(|totals| totals.merit(&test)).sum::<f64>() / LANES as f64;
        let TestRun { score, upright_s, .. } = self.motion(policy);
        let note = match test.goal {
            Goal::Balance => format!("upright {upright_s:.1} s"),
            Goal::Travel => String::new(),
        };
        Assessment { score, merit, note }
    }

    /// The test's start, with each number off by up to `share` of its range.
    fn near_start(&self, test: &Test, share: f64, rng: &mut Rng) -> Vec<f64> {
        let numbers = test.start.iter().zip(self.ranges());
        numbers.map(|(x, range)| x + within(share * range, rng)).collect()
    }

    fn at_rest_at_random_angles(&self, test: &Test, rng: &mut Rng) -> Vec<f64> {
        let mut state = test.start.clone();
        for (position, coordinate) in state.iter_mut().zip(self.coordinates()) {
            if coordinate.span == Span::Angle {
                *position = within(coordinate.position_range(), rng);
            }
        }
        state
    }

    fn is_upright(&self, state: &[f64]) -> bool {
        let mut positions = self.coordinates().iter().zip(state);
        positions.all(|(coordinate, position)| {
            coordinate.span != Span::Angle || position.abs() <= UPRIGHT
        })
    }

    /// Runs one start in each lane.
    fn run_in_lanes(
        &self,
        test: &Test,
        policy: &mut Policy,
        mut states: Vec<Vec<f64>>,
        substeps: usize,
    ) -> [RunTotals; LANES] {
        let [mut features, mut gradient] = [(); 2].map(|()| Lanes::zeros(self.feature_count()));
        let mut controls = Lanes::zeros(self.control_count());
        let mut runs = [RunTotals::default(); LANES];
        let mut propagation = None;
        for _ in 0..test.steps() {
            match &policy.function {
                Function::Dense(network) if !policy.law.looks_ahead() => {
                    let propagation =
                        propagation.get_or_insert_with(|| Propagation::new(network, LANES));
                    self.features_in_lanes(&states, &mut features);
                    propagation.forward(network, Lanes::flat(&features), &mut [0.0; LANES]);
                    propagation.input_gradient(network, Lanes::flat_mut(&mut gradient));
                    self.greedy_in_lanes(&states, &gradient, policy.law, &mut controls);
                }
                _ => {
                    for (lane, state) in states.iter().enumerate() {
                        let control = policy.control(self, state, CONTROL_INTERVAL_S);
                        Lanes::write(&mut controls, lane, control);
                    }
                }
            }
            let seconds = CONTROL_INTERVAL_S / substeps as f64;
            for _ in 1..substeps {
                self.step_lanes_by(&self.accurate_step, &mut states, &controls, seconds);
            }
            let steps = self.step_lanes_by(&self.accurate_step, &mut states, &controls, seconds);
            for ((totals, step), state) in runs.iter_mut().zip(steps).zip(&states) {
                totals.count(step, self.is_upright(state));
            }
        }
        runs
    }
}

impl Test {
    fn steps(&self) -> usize {
        (self.seconds / CONTROL_INTERVAL_S).round() as usize
    }
}

impl RunTotals {
    fn count(&mut self, step: Step, upright: bool) {
        self.reward += self.ended.unwrap_or(step.reward);
        if let Termination::Terminal(after) = step.termination {
            self.ended.get_or_insert(after);
        }
        self.upright_steps =
            if upright && self.ended.is_none() { self.upright_steps + 1 } else { 0 };
    }

    fn score(&self, test: &Test) -> f64 {
        match test.goal {
            Goal::Balance => self.reward / test.steps() as f64,
            Goal::Travel => self.reward * CONTROL_INTERVAL_S,
        }
    }

    /// The score cannot tell standing from leaning, so the share of the time upright counts as much.
    fn merit(&self, test: &Test) -> f64 {
        match test.goal {
            Goal::Balance => (self.score(test) + self.upright_s() / test.seconds) / 2.0,
            Goal::Travel => self.score(test),
        }
    }

    fn upright_s(&self) -> f64 {
        self.upright_steps as f64 / CONTROL_INTERVAL_S.recip()
    }
}
