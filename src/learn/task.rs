//! What the value-based learners need to know of a control problem.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::vector::{LANES, Lanes};
use super::{Assessment, Law, Policy, Rng};

/// A continuous deterministic decision process (Coulom 2002, §1.2.1).
///
/// The value function sees a state only through its features, and the task turns the gradient with
/// respect to those features into a control. Eight methods are required. For a mechanical system,
/// [`Mechanism`](super::mechanism::Mechanism) asks for less.
pub trait Task: Sync {
    /// All that a trial needs to go on. Checkpoints store it.
    type State: Clone + Send + Serialize + DeserializeOwned;

    /// How many features a state has.
    fn feature_count(&self) -> usize;

    /// How many numbers a control has.
    fn control_count(&self) -> usize;

    /// Draws the state from which a training trial starts.
    fn start(&self, rng: &mut Rng) -> Self::State;

    /// Describes a state by numbers that mostly lie between −1 and 1. They may jump.
    fn features(&self, state: &Self::State, features: &mut [f64]);

    /// The control under which the value rises fastest (§4.1), given the value's `gradient` with
    /// respect to the features. [`Law::effort`] says how much of it to use.
    fn greedy(&self, state: &Self::State, gradient: &[f64], law: Law, control: &mut [f64]);

    /// Holds `control` for `seconds`. Exploration may have pushed it past its limits, which this
    /// method enforces. Filippov control takes all zeros to mean no effort.
    fn advance(&self, state: &mut Self::State, control: &[f64], seconds: f64) -> Step;

    /// Tries a policy out, always in the same way.
    fn assess(&self, policy: &mut Policy) -> Assessment;

    /// Whether −1 and 1 are the same value of this feature. Grids join their ends there.
    fn is_periodic(&self, _feature: usize) -> bool {
        false
    }

    /// The inverse of [`features`](Self::features), which dynamic programming needs.
    fn state_at(&self, _features: &[f64]) -> Option<Self::State> {
        None
    }

    /// A factor of 1 or −1 for each feature, if applying them all leaves the value as it is. The
    /// fast learner then builds that symmetry into its network.
    fn mirror_signs(&self) -> Option<&[f32]> {
        None
    }

    /// With the derivatives of its dynamics, the fast learner also learns a task's value gradient.
    fn differentiable(&self) -> Option<&dyn Differentiable<Self::State>> {
        None
    }

    /// States that cover the task, for the learning curve's ⟨V⟩ and ⟨H²⟩. If given, H comes from
    /// the value's gradient, so the features must be smooth. Otherwise H is taken over one step
    /// from some [starts](Self::start).
    fn sample_states(&self) -> Option<Vec<Self::State>> {
        None
    }

    /// [`features`](Self::features) for [`LANES`] states. Override these three for speed only.
    fn features_in_lanes(&self, states: &[Self::State], features: &mut [Lanes]) {
        let mut row = vec![0.0; features.len()];
        for (lane, state) in states.iter().enumerate() {
            self.features(state, &mut row);
            Lanes::write(features, lane, &row);
        }
    }

    /// [`greedy`](Self::greedy) for [`LANES`] states.
    fn greedy_in_lanes(
        &self,
        states: &[Self::State],
        gradients: &[Lanes],
        law: Law,
        controls: &mut [Lanes],
    ) {
        let (mut gradient, mut control) = (vec![0.0; gradients.len()], vec![0.0; controls.len()]);
        for (lane, state) in states.iter().enumerate() {
            Lanes::read(gradients, lane, &mut gradient);
            self.greedy(state, &gradient, law, &mut control);
            Lanes::write(controls, lane, &control);
        }
    }

    /// [`advance`](Self::advance) for [`LANES`] states.
    fn advance_in_lanes(
        &self,
        states: &mut [Self::State],
        controls: &[Lanes],
        seconds: f64,
    ) -> [Step; LANES] {
        let mut control = vec![0.0; controls.len()];
        std::array::from_fn(|lane| {
            Lanes::read(controls, lane, &mut control);
            self.advance(&mut states[lane], &control, seconds)
        })
    }
}

/// What came of holding a control for a while.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Step {
    /// The mean reward over the step.
    pub reward: f64,
    /// Whether the trial goes on.
    pub termination: Termination,
}

/// Whether a trial goes on after a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Termination {
    /// The trial goes on.
    #[default]
    Running,
    /// The state is terminal, and earns this reward for ever after.
    Terminal(f64),
    /// The trial left the states that are worth learning. Its last step teaches nothing.
    Abandoned,
}

/// The derivatives with which a value gradient is carried back along [`LANES`] trajectories.
///
/// A *point* is a state as plain numbers, and a *costate* the value's gradient with respect to it.
pub trait Differentiable<State> {
    /// The numbers in a costate.
    fn dimension(&self) -> usize;

    /// The numbers in a point, which may carry more than the state.
    fn point_size(&self) -> usize {
        self.dimension()
    }

    /// Writes each state as a point.
    fn points(&self, states: &[State], points: &mut [Lanes]);

    /// Turns a gradient with respect to the features into a costate.
    fn costate(&self, points: &[Lanes], gradient: &[Lanes], costate: &mut [Lanes]);

    /// The gradient, at `points`, of `reward_weight` × the step's reward + `later` · the next point.
    fn step_back(
        &self,
        points: &[Lanes],
        controls: &[Lanes],
        seconds: f64,
        reward_weight: f64,
        later: &[Lanes],
        costate: &mut [Lanes],
    );

    /// Writes the derivative, by `gradient`, of the loss between its costate and `target`.
    fn costate_loss_gradient(
        &self,
        points: &[Lanes],
        gradient: &[Lanes],
        target: &[Lanes],
        slope: &mut [Lanes],
    );
}

/// The rates of change of the features under `control`, and the reward and termination at that instant.
pub(super) fn feature_rates<T: Task>(
    task: &T,
    state: &T::State,
    features: &[f64],
    control: &[f64],
    rates: &mut [f64],
) -> Step {
    const INSTANT_S: f64 = 1e-7;
    let mut next = state.clone();
    let step = task.advance(&mut next, control, INSTANT_S);
    task.features(&next, rates);
    for (feature, (rate, before)) in rates.iter_mut().zip(features).enumerate() {
        *rate = feature_change(task, feature, *before, *rate) / INSTANT_S;
    }
    step
}

/// `after − before`, the short way round if the feature is periodic.
pub(super) fn feature_change<T: Task>(task: &T, feature: usize, before: f64, after: f64) -> f64 {
    let change = after - before;
    if change.abs() > 1.0 && task.is_periodic(feature) {
        change - 2.0 * change.signum()
    } else {
        change
    }
}
