//! Running trials side by side, and computing the network's targets along them.
//!
//! A [`LaneRollout`] advances a group of [`LaneTrials`] and keeps a [`RolloutStep`] for each step.
//! Going back through the steps gives each state its λ-return. For a differentiable task it also
//! gives a target for the value's gradient, by Pontryagin's adjoint equation with the same kind of
//! bootstrapping (Fairbank and Alonso's value-gradient learning, 2012). The control depends on that
//! gradient alone, and one trajectory yields every component of it.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Extremes;
use crate::learn::approximator::{Dense, Propagation};
use crate::learn::vector::{LANES, Lanes};
use crate::learn::{Differentiable, Rng, Settings, Step, Task, Termination};

/// These lanes do not explore. Noise shakes a trial out of a trap that the policy alone would stay in,
/// and the value would never show that trap.
const GREEDY_LANES: usize = LANES * 3 / 8;

/// One trial in each lane.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct LaneTrials<T: Task> {
    states: Vec<T::State>,
    steps_left: [i64; LANES],
}

impl<T: Task> LaneTrials<T> {
    /// The first trials have random lengths, so that the lanes never start again all at once.
    pub fn new(task: &T, settings: &Settings, rng: &mut Rng) -> Self {
        Self {
            states: (0..LANES).map(|_| task.start(rng)).collect(),
            steps_left: std::array::from_fn(|_| {
                rng.random_range(1..=settings.trial_steps() as i64)
            }),
        }
    }

    fn restart(&mut self, lane: usize, task: &T, settings: &Settings, rng: &mut Rng) {
        self.states[lane] = task.start(rng);
        self.steps_left[lane] = settings.trial_steps() as i64;
    }
}

/// One step of every lane.
#[derive(Clone)]
pub struct RolloutStep {
    pub features: Vec<Lanes>,
    pub targets: Lanes,
    /// The states as numbers, and the targets for the value's gradient there. Until
    /// [`LaneRollout::set_targets`], the costates are the network's own. Both are empty if they are
    /// not learned.
    pub points: Vec<Lanes>,
    pub costates: Vec<Lanes>,
    values: Lanes,
    controls: Vec<Lanes>,
    steps: [Step; LANES],
}

pub struct LaneRollout {
    /// The last step only holds the values to bootstrap from.
    history: Vec<RolloutStep>,
}

/// The task's derivatives, if the value's gradient is to be learned.
pub fn derivatives<'a, T: Task>(
    task: &'a T,
    settings: &Settings,
) -> Option<&'a dyn Differentiable<T::State>> {
    task.differentiable().filter(|_| settings.costate_weight > 0.0)
}

impl LaneRollout {
    pub fn new<T: Task>(task: &T, settings: &Settings) -> Self {
        let derivatives = derivatives(task, settings);
        let sample = RolloutStep {
            features: Lanes::zeros(task.feature_count()),
            targets: Lanes::default(),
            points: Lanes::zeros(derivatives.map_or(0, Differentiable::point_size)),
            costates: Lanes::zeros(derivatives.map_or(0, Differentiable::dimension)),
            values: Lanes::default(),
            controls: Lanes::zeros(task.control_count()),
            steps: [Step::default(); LANES],
        };
        Self { history: vec![sample; settings.horizon + 1] }
    }

    pub fn history(&self) -> &[RolloutStep] {
        &self.history[..self.history.len() - 1]
    }

    /// A trial whose time runs out goes on to the end of the rollout.
    pub fn run<T: Task>(
        &mut self,
        task: &T,
        settings: &Settings,
        network: &Dense,
        propagation: &mut Propagation,
        trials: &mut LaneTrials<T>,
        rng: &mut Rng,
    ) {
        for lane in 0..LANES {
            if trials.steps_left[lane] <= 0 {
                trials.restart(lane, task, settings, rng);
            }
        }
        let mut gradient = Lanes::zeros(task.feature_count());
        for (time, sample) in self.history.iter_mut().enumerate() {
            task.features_in_lanes(&trials.states, &mut sample.features);
            propagation.forward(network, Lanes::flat(&sample.features), &mut sample.values.0);
            propagation.input_gradient(network, Lanes::flat_mut(&mut gradient));
            if let Some(derivatives) = derivatives(task, settings) {
                derivatives.points(&trials.states, &mut sample.points);
                derivatives.costate(&sample.points, &gradient, &mut sample.costates);
            }
            if time == settings.horizon {
                break;
            }
            task.greedy_in_lanes(&trials.states, &gradient, settings.law(), &mut sample.controls);
            if settings.noise > 0.0 {
                for control in
                    sample.controls.iter_mut().flat_map(|lanes| &mut lanes.0[GREEDY_LANES..])
                {
                    *control += settings.noise as f32 * (2.0 * rng.random::<f32>() - 1.0);
                }
            }
            sample.steps =
                task.advance_in_lanes(&mut trials.states, &sample.controls, settings.time_step);
            for lane in 0..LANES {
                trials.steps_left[lane] -= 1;
                if sample.steps[lane].termination != Termination::Running {
                    trials.restart(lane, task, settings, rng);
                }
            }
        }
    }

    /// Sets each step's targets: the λ-return and, if they are learned, the costates.
    pub fn set_targets<T: Task>(&mut self, task: &T, settings: &Settings) -> Extremes {
        let decay = |per_second: f64| libm::exp(-per_second * settings.time_step);
        let (gamma, lambda) = (decay(settings.s_gamma), decay(settings.s_lambda));
        let (last, history) = self.history.split_last_mut().expect("the horizon has an end");
        let mut extremes = Extremes::default();
        let mut later = last.values.0.map(f64::from);
        for sample in history.iter_mut().rev() {
            for (lane, (later, step)) in later.iter_mut().zip(sample.steps).enumerate() {
                let value = f64::from(sample.values.0[lane]);
                let target = match step.termination {
                    Termination::Running => (1.0 - gamma) * step.reward + gamma * *later,
                    Termination::Terminal(after) => (1.0 - gamma) * step.reward + gamma * after,
                    Termination::Abandoned => value,
                };
                extremes.record(value, step);
                sample.targets.0[lane] = target as f32;
                *later = value + lambda * (target - value);
            }
        }
        if let Some(derivatives) = derivatives(task, settings) {
            let lambda = decay(settings.s_costate) as f32;
            self.set_costate_targets(derivatives, settings.time_step, gamma, lambda);
        }
        extremes
    }

    fn set_costate_targets<S>(
        &mut self,
        derivatives: &dyn Differentiable<S>,
        seconds: f64,
        gamma: f64,
        lambda: f32,
    ) {
        let (last, history) = self.history.split_last_mut().expect("the horizon has an end");
        let (mut later, mut targets) = (last.costates.clone(), last.costates.clone());
        for RolloutStep { points, controls, costates, steps, .. } in history.iter_mut().rev() {
            Lanes::flat_mut(&mut later).iter_mut().for_each(|slope| *slope *= gamma as f32);
            derivatives.step_back(points, controls, seconds, 1.0 - gamma, &later, &mut targets);
            // The gradient says nothing of a jump, so the network's own stands where a trial ends.
            for lane in (0..LANES).filter(|&lane| steps[lane].termination != Termination::Running) {
                for (target, own) in targets.iter_mut().zip(&*costates) {
                    target.0[lane] = own.0[lane];
                }
            }
            for ((later, own), target) in later.iter_mut().zip(costates).zip(&targets) {
                *later =
                    Lanes::from_fn(|lane| own.0[lane] + lambda * (target.0[lane] - own.0[lane]));
                *own = *target;
            }
        }
    }
}
