//! Value iteration and policy iteration by finite differences (Coulom 2002, §1.2.3).
//!
//! From each node, each action is held until the state reaches a face of the neighbouring cells,
//! where the value is interpolated. [`GridSolver`] sweeps over the nodes in place, in each
//! combination of directions by turns, so that one sweep carries values along a whole arc of a
//! trajectory. A trial is a sweep.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Extremes, bellman_backup};
use crate::learn::approximator::{Axis, Function, Lattice, LatticeBasis};
use crate::learn::settings::Method;
use crate::learn::task::feature_rates;
use crate::learn::{Policy, Settings, Task, Termination};

/// The values have converged when no sweep changes one by more.
const TOLERANCE: f64 = 2e-5;

/// Policy iteration improves the policy after this many sweeps, if they have not converged before.
const MAX_EVALUATION_SWEEPS: u64 = 24;

#[derive(Serialize, Deserialize)]
pub struct GridSolver {
    pub lattice: Lattice,
    pub sweeps: u64,
    pub converged: bool,
    /// Policy iteration's action at each node, and the sweeps for which it is still to be kept.
    actions: Vec<u16>,
    evaluations_left: u64,
    /// For each node and action: the reward, the seconds, and the cells moved along each axis.
    /// An action that ends the trial takes no time, and its reward is its value.
    #[serde(skip)]
    transitions: Vec<f32>,
}

/// Each control at its least, at its most, or at zero.
fn action_count<T: Task>(task: &T) -> usize {
    3_usize.pow(task.control_count() as u32)
}

impl GridSolver {
    pub fn new<T: Task>(task: &T, settings: &Settings) -> Self {
        let mut lattice = settings.lattice(task, LatticeBasis::Multilinear);
        let nodes = lattice.weights_mut().len();
        let (actions, evaluations_left) = match settings.method {
            Method::PolicyIteration => (vec![0; nodes], MAX_EVALUATION_SWEEPS),
            _ => (Vec::new(), 0),
        };
        Self {
            lattice,
            sweeps: 0,
            converged: false,
            actions,
            evaluations_left,
            transitions: Vec::new(),
        }
    }

    pub fn policy(&self, settings: &Settings) -> Policy {
        Policy::new(Function::Lattice(self.lattice.clone().into()), settings.law())
    }

    pub fn sweep<T: Task>(&mut self, task: &T, settings: &Settings) -> Extremes {
        let axes = self.lattice.axes().to_vec();
        let values = self.lattice.weights_mut();
        let transition_size = 2 + axes.len();
        let node_size = action_count(task) * transition_size;
        if self.transitions.is_empty() {
            self.transitions = vec![0.0; values.len() * node_size];
            let nodes = self.transitions.par_chunks_mut(node_size).enumerate();
            nodes.for_each(|(node, transitions)| {
                plan_transitions(task, &axes, node, settings.s_gamma, transitions)
            });
        }
        if self.sweeps == 0 && values.iter().all(|&value| value == 0.0) {
            // Where the state can be held, as at a goal, the reward is the value.
            let rewards = self.transitions.iter().step_by(node_size);
            values.iter_mut().zip(rewards).for_each(|(value, reward)| *value = f64::from(*reward));
        }

        let improving = self.evaluations_left == 0;
        let mut cursor = SweepCursor::new(&axes, self.sweeps);
        let mut largest_change = 0.0_f64;
        for _ in 0..values.len() {
            let node = cursor.node();
            let transitions =
                self.transitions[node * node_size..][..node_size].chunks_exact(transition_size);
            let mut best = (0, f64::NEG_INFINITY);
            for (action, next) in transitions.enumerate() {
                if improving || action == usize::from(self.actions[node]) {
                    let (reward, seconds) = (f64::from(next[0]), f64::from(next[1]));
                    let later = if seconds > 0.0 {
                        cursor.interpolate(values, node, 0, &next[2..])
                    } else {
                        reward
                    };
                    let value = bellman_backup(reward, later, settings.s_gamma, seconds);
                    best = if value > best.1 { (action, value) } else { best };
                }
            }
            largest_change = largest_change.max((best.1 - values[node]).abs());
            values[node] = best.1;
            if let Some(action) = self.actions.get_mut(node) {
                *action = best.0 as u16;
            }
            cursor.advance();
        }

        let settled = largest_change < TOLERANCE;
        self.sweeps += 1;
        self.converged = settled && improving;
        self.evaluations_left = match settings.method {
            Method::PolicyIteration if improving => MAX_EVALUATION_SWEEPS,
            Method::PolicyIteration if !settled => self.evaluations_left - 1,
            _ => 0,
        };
        // Each value is a mean of rewards and other values, so none can diverge.
        Extremes::default()
    }
}

fn plan_transitions<T: Task>(
    task: &T,
    axes: &[Axis],
    node: usize,
    s_gamma: f64,
    transitions: &mut [f32],
) {
    let (mut features, mut rest) = (vec![0.0; axes.len()], node);
    for (feature, axis) in features.iter_mut().zip(axes).rev() {
        *feature = (rest % axis.nodes) as f64 * axis.spacing() - 1.0;
        rest /= axis.nodes;
    }
    let state = task.state_at(&features).expect("the settings were checked against the task");
    let (mut control, mut rates) = (vec![0.0; task.control_count()], vec![0.0; axes.len()]);
    for (action, next) in transitions.chunks_exact_mut(2 + axes.len()).enumerate() {
        for (index, control) in control.iter_mut().enumerate() {
            *control = [-1.0, 1.0, 0.0][action / 3_usize.pow(index as u32) % 3];
        }
        let step = feature_rates(task, &state, &features, &control, &mut rates);
        if let Termination::Terminal(after) = step.termination {
            next[0] = after as f32;
            continue;
        }
        rates.iter_mut().zip(axes).for_each(|(rate, axis)| *rate /= axis.spacing());
        // After 2/s_γ, equation 1.2.6 gives the next state no weight: the state might as well rest.
        let seconds =
            1.0 / rates.iter().fold(s_gamma / 2.0, |fastest, rate| rate.abs().max(fastest));
        next[..2].copy_from_slice(&[step.reward as f32, seconds as f32]);
        next[2..].iter_mut().zip(&rates).for_each(|(cells, rate)| *cells = (rate * seconds) as f32);
    }
}

/// The current node of a Gauss-Seidel sweep, and the offsets to its neighbours.
struct SweepCursor {
    axes: Vec<AxisCursor>,
}

struct AxisCursor {
    axis: Axis,
    stride: isize,
    backwards: bool,
    steps: usize,
    /// What to add to a node's number to reach the one below and above. Zero at an edge.
    neighbours: [isize; 2],
}

impl AxisCursor {
    fn place(&self) -> isize {
        (if self.backwards { self.axis.nodes - 1 - self.steps } else { self.steps }) as isize
    }

    fn go_to(&mut self, steps: usize) {
        self.steps = steps;
        let place = self.place();
        let way_to =
            |next| self.axis.node(next).map_or(0, |next| (next as isize - place) * self.stride);
        self.neighbours = [way_to(place - 1), way_to(place + 1)];
    }
}

impl SweepCursor {
    fn new(axes: &[Axis], sweep: u64) -> Self {
        let along = |(index, &axis): (usize, &Axis)| {
            let stride = axes[index + 1..].iter().map(|axis| axis.nodes as isize).product();
            let backwards = sweep >> index & 1 == 1;
            let mut along = AxisCursor { axis, stride, backwards, steps: 0, neighbours: [0; 2] };
            along.go_to(0);
            along
        };
        Self { axes: axes.iter().enumerate().map(along).collect() }
    }

    fn node(&self) -> usize {
        self.axes.iter().map(|along| along.place() * along.stride).sum::<isize>() as usize
    }

    fn advance(&mut self) {
        for along in self.axes.iter_mut().rev() {
            let carries = along.steps + 1 == along.axis.nodes;
            along.go_to(if carries { 0 } else { along.steps + 1 });
            if !carries {
                break;
            }
        }
    }

    /// The value at `cells` from `node`, along the axes from `axis` on.
    fn interpolate(&self, values: &[f64], node: usize, axis: usize, cells: &[f32]) -> f64 {
        let share = f64::from(cells[axis].abs());
        let way = self.axes[axis].neighbours[usize::from(cells[axis] > 0.0)];
        let at = |node: usize| match axis + 1 == cells.len() {
            true => values[node],
            false => self.interpolate(values, node, axis + 1, cells),
        };
        let there = at(node.wrapping_add_signed(way));
        if share == 1.0 { there } else { share * there + (1.0 - share) * at(node) }
    }
}
