//! The fast learner: fitted TD(λ) over many trials at once.
//!
//! In a pass, each [`LearnerShard`] runs its trials for a short horizon under the greedy control, turns
//! them into targets (see [`LaneRollout`]), and fits its own copy of the network to those by Adam. A
//! round is a few passes, after which the copies are averaged. Shards share nothing while they work,
//! so threads rarely wait, and their number cannot change the result.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Extremes;
use super::adam::Adam;
use super::rollout::{LaneRollout, LaneTrials, derivatives};
use crate::learn::approximator::{Dense, Function, Propagation};
use crate::learn::vector::{Aligned, LANES, Lanes};
use crate::learn::{Policy, Rng, Settings, Task};

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Fast<T: Task> {
    network: Dense,
    /// The Polyak average of the weights, whose policy swings far less than the network's.
    averaged: Aligned,
    shards: Vec<LearnerShard<T>>,
    rounds: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct LearnerShard<T: Task> {
    groups: Vec<LaneTrials<T>>,
    adam: Adam,
    rng: Rng,
    #[serde(skip)]
    workspace: Option<Workspace>,
}

/// A shard's working memory, which carries nothing from one round to the next.
struct Workspace {
    network: Dense,
    propagation: Propagation,
    rollouts: Vec<LaneRollout>,
}

impl<T: Task> Fast<T> {
    pub fn new(task: &T, settings: &Settings, mut rng: Rng) -> Self {
        let network = settings.dense(task, &mut rng);
        let shard = |_| {
            let mut rng = Rng::seed_from_u64(rng.random());
            let group = |_| LaneTrials::new(task, settings, &mut rng);
            let groups = (0..settings.lanes / LANES).map(group).collect();
            LearnerShard { groups, adam: Adam::new(network.weights().len()), rng, workspace: None }
        };
        let shards = (0..settings.shards).map(shard).collect();
        Self { averaged: network.weights().to_vec().into(), network, shards, rounds: 0 }
    }

    pub fn adopt(&mut self, network: Dense) {
        self.averaged.copy_from_slice(network.weights());
        self.network = network;
    }

    /// Trials that end early count for the time that they took.
    pub fn trials(&self, settings: &Settings) -> u64 {
        let steps_a_round = settings.shards * settings.passes * settings.lanes * settings.horizon;
        self.rounds * steps_a_round as u64 / settings.trial_steps()
    }

    pub fn policy(&self, settings: &Settings) -> Policy {
        let mut network = self.network.clone();
        network.edit(|weights| weights.copy_from_slice(&self.averaged));
        Policy::new(Function::Dense(network.into()), settings.law())
    }

    pub fn round(&mut self, task: &T, settings: &Settings) -> Extremes {
        let rate = settings.rate_at(self.trials(settings)) as f32;
        let work = |shard: &mut LearnerShard<T>| shard.round(task, settings, &self.network, rate);
        let extremes: Vec<_> = self.shards.par_iter_mut().map(work).collect();

        let share = 1.0 / self.shards.len() as f32;
        self.network.edit(|weights| {
            weights.fill(0.0);
            for workspace in self.shards.iter().filter_map(|shard| shard.workspace.as_ref()) {
                let copy = workspace.network.weights();
                weights.iter_mut().zip(copy).for_each(|(mean, weight)| *mean += share * weight);
            }
        });
        if let Some(signs) = task.mirror_signs() {
            self.network.symmetrise(signs);
        }
        let share = 1.0 / (1.0 + settings.averaging * self.rounds as f64) as f32;
        for (mean, weight) in self.averaged.iter_mut().zip(self.network.weights()) {
            *mean += share * (weight - *mean);
        }
        self.rounds += 1;
        extremes.into_iter().fold(Extremes::default(), Extremes::join)
    }
}

impl<T: Task> LearnerShard<T> {
    fn round(&mut self, task: &T, settings: &Settings, network: &Dense, rate: f32) -> Extremes {
        let workspace = self.workspace.get_or_insert_with(|| Workspace {
            network: network.clone(),
            propagation: Propagation::new(network, LANES),
            rollouts: self.groups.iter().map(|_| LaneRollout::new(task, settings)).collect(),
        });
        workspace.network = network.clone();
        let mut extremes = Extremes::default();
        for _ in 0..settings.passes {
            let Workspace { network, propagation, rollouts } = workspace;
            for (trials, rollout) in self.groups.iter_mut().zip(rollouts) {
                rollout.run(task, settings, network, propagation, trials, &mut self.rng);
                extremes = extremes.join(rollout.set_targets(task, settings));
            }
            workspace.fit(task, settings, &mut self.adam, rate, &mut self.rng);
        }
        extremes
    }
}

impl Workspace {
    /// A step's lanes are independent trials, so shuffling whole steps is shuffling enough.
    fn fit<T: Task>(
        &mut self,
        task: &T,
        settings: &Settings,
        adam: &mut Adam,
        rate: f32,
        rng: &mut Rng,
    ) {
        let Self { network, propagation, rollouts } = self;
        let mut history: Vec<_> = rollouts.iter().flat_map(LaneRollout::history).collect();
        history.shuffle(rng);
        let derivatives = derivatives(task, settings);
        // Errors in the costate keep a weight of 1, so those in the value are divided instead.
        let value_weight = 1.0 / settings.costate_weight as f32;
        let mut sum = Aligned::zeros(network.weights().len());
        let [mut gradient, mut loss_gradient] =
            [(); 2].map(|()| Lanes::zeros(task.feature_count()));
        let mut values = Lanes::default();
        for batch in history.chunks(settings.batch / LANES) {
            for sample in batch {
                let inputs = Lanes::flat(&sample.features);
                propagation.forward(network, inputs, &mut values.0);
                let mut errors = Lanes::from_fn(|lane| values.0[lane] - sample.targets.0[lane]);
                if let Some(derivatives) = derivatives {
                    errors.0.iter_mut().for_each(|error| *error *= value_weight);
                    propagation.input_gradient(network, Lanes::flat_mut(&mut gradient));
                    derivatives.costate_loss_gradient(
                        &sample.points,
                        &gradient,
                        &sample.costates,
                        &mut loss_gradient,
                    );
                }
                let along = derivatives.map(|_| Lanes::flat(&loss_gradient));
                propagation.backward(network, inputs, &errors.0, along, &mut sum);
            }
            network.edit(|weights| adam.step(weights, &mut sum, rate));
        }
    }
}
