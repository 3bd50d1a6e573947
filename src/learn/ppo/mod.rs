//! Proximal policy optimisation (Schulman et al. 2017), for several agents that share one policy.
//!
//! A [`Game`] draws [`GameEpisode`]s, in which each agent makes a few discrete choices at every
//! step. One [`PolicyNetwork`] gives the probabilities of the choices and the value of the state.
//! [`Ppo`] plays a batch of whole episodes, and then takes each step of them through the network
//! once. No episode outlives its batch, so a checkpoint holds nothing of the game.
//!
//! Unlike the rest of `learn`, values here are discounted *sums* of rewards.

mod experience;
mod loss;
mod network;
mod settings;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use network::{Activations, PolicyNetwork};
pub use settings::PpoSettings;

use super::method::adam::Adam;
use super::vector::{Aligned, Lanes};
use super::{Assessment, Divergence, Learner, Rng};
use crate::simd::vectorised;
use experience::EpisodeBuffer;
use loss::{GradientChunk, Loss};

/// The options of each of an agent's two choices.
pub const OPTIONS: usize = 6;

/// The option taken in each choice.
pub type ActionChoices = [usize; 2];

/// The steps that one thread takes through the network at a time. It is fixed, so that sums are
/// made in the same order on any number of threads.
const CHUNK_STEPS: usize = 128;

/// A longer gradient is shortened to this, so that one crash cannot undo a run.
const MAX_GRADIENT: f32 = 1.0;

/// The share of the first learning rate that is left when annealing is over.
const LAST_RATE: f64 = 0.03;

/// A task for several agents, each of which sees its own inputs and earns its own reward.
pub trait Game: Sync {
    /// One episode of the game.
    type Episode<'a>: GameEpisode
    where
        Self: 'a;

    /// How many inputs an agent has.
    const INPUTS: usize;

    /// The probability of each option before any learning.
    const PRIOR: [[f32; OPTIONS]; 2];

    /// Draws an episode to train on. `None` counts as an episode that has
    /// [failed](StepOutcome::Failed).
    ///
    /// The episodes of a batch have even `place`s between 0 and 1, by which a game can give each
    /// kind of episode a fixed share.
    fn episode(&self, place: f64, rng: &mut Rng) -> Option<Self::Episode<'_>>;

    /// Tries a policy out, always in the same way.
    fn assess(&self, policy: &PolicyNetwork) -> Assessment;
}

/// An episode that is truncated, not terminated: returns bootstrap from the last state's value.
pub trait GameEpisode {
    /// The number of agents.
    fn agents(&self) -> usize;

    /// Writes a row of inputs for each agent. It is called once before each step, and after the last.
    fn observe(&mut self, inputs: &mut [f32]);

    /// Carries out an action for each agent, and writes their rewards.
    fn step(&mut self, actions: &[ActionChoices], rewards: &mut [f32]) -> StepOutcome;
}

/// Whether an episode goes on after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOutcome {
    /// The episode goes on.
    Running,
    /// The episode is over.
    Over,
    /// The episode could not be played. Its whole batch is forgotten, and the game must stop the run.
    Failed,
}

/// The learner for a [`Game`]. A trial is an episode.
#[derive(Serialize, Deserialize)]
pub struct Ppo {
    settings: PpoSettings,
    network: PolicyNetwork,
    /// A running mean of the network's weights, which is the policy.
    average: PolicyNetwork,
    adam: Adam,
    rng: Rng,
    trials: u64,
    #[serde(skip)]
    experiences: Vec<EpisodeBuffer>,
    #[serde(skip)]
    chunks: Vec<GradientChunk>,
}

impl Ppo {
    /// An untrained learner, for settings that have passed their range checks.
    pub fn new<G: Game>(settings: &PpoSettings, seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        let network =
            PolicyNetwork::new(G::INPUTS, settings.layers, settings.width, G::PRIOR, &mut rng);
        Self {
            settings: settings.clone(),
            average: network.clone(),
            adam: Adam::new(network.weights().len()),
            network,
            rng,
            trials: 0,
            experiences: Vec::new(),
            chunks: Vec::new(),
        }
    }

    /// Plays a batch of episodes, and returns false if one failed.
    fn play(&mut self, game: &impl Game) -> bool {
        let Self { settings, network, experiences, .. } = self;
        let mut rng = self.rng.clone();
        let seeds: Vec<u64> = (0..settings.episodes).map(|_| rng.random()).collect();
        experiences.resize_with(settings.episodes, EpisodeBuffer::default);
        let is_complete = experiences.par_iter_mut().enumerate().all(|(index, experience)| {
            let rng = &mut Rng::seed_from_u64(seeds[index]);
            game.episode((index as f64 + 0.5) / seeds.len() as f64, rng)
                .is_some_and(|episode| experience.collect_from(episode, network, settings, rng))
        });
        if is_complete {
            self.rng = rng;
        }
        is_complete
    }

    fn improve(&mut self) {
        let Self { settings, network, adam, rng, experiences, chunks, .. } = self;
        let mut samples: Vec<_> = experiences.iter().flat_map(EpisodeBuffer::samples).collect();
        let left = (1.0 - self.trials as f64 / settings.anneal as f64).max(0.0);
        let loss = Loss::new(&samples, settings, left);
        let rate = (settings.rate * left.max(LAST_RATE)) as f32;
        samples.shuffle(rng);
        chunks.resize_with(settings.batch.div_ceil(CHUNK_STEPS), GradientChunk::default);
        let minibatches = samples.len().div_ceil(settings.batch);
        for minibatch in samples.chunks(samples.len().div_ceil(minibatches)) {
            let chunks = &mut chunks[..minibatch.len().div_ceil(CHUNK_STEPS)];
            (chunks.par_iter_mut().zip(minibatch.par_chunks(CHUNK_STEPS)))
                .for_each(|(chunk, samples)| chunk.differentiate(network, samples, &loss));
            let gradient = clipped_sum(chunks);
            network.store.edit(|weights| adam.step(weights, gradient, rate));
        }
    }
}

/// Adds the chunks' gradients to the first chunk's, and clips the norm of the sum.
fn clipped_sum(chunks: &mut [GradientChunk]) -> &mut Aligned {
    let (GradientChunk { gradient: sum, .. }, others) =
        chunks.split_first_mut().expect("a step was made");
    vectorised(
        #[inline(always)]
        || {
            for other in others {
                sum.iter_mut().zip(other.gradient.iter()).for_each(|(sum, term)| *sum += term);
            }
            let mut squares = Lanes::default().0;
            for slopes in sum.chunks(squares.len()) {
                squares.iter_mut().zip(slopes).for_each(|(square, slope)| *square += slope * slope);
            }
            let scale = (MAX_GRADIENT / squares.iter().sum::<f32>().sqrt()).min(1.0);
            sum.iter_mut().for_each(|slope| *slope *= scale);
        },
    );
    sum
}

impl<G: Game> Learner<G> for Ppo {
    type Policy = PolicyNetwork;

    /// A test against fixed rivals cannot tell which of two policies would beat the other.
    const KEEPS_LATEST: bool = true;

    fn learn(&mut self, game: &G) -> Result<(), Divergence> {
        if !self.play(game) {
            return Ok(());
        }
        self.improve();
        if !self.network.is_finite() {
            let symptom = "the network's weights are no longer finite".into();
            return Err(Divergence { symptom, too_high: "rate" });
        }
        self.trials += self.settings.episodes as u64;
        let kept = self.settings.averaging as f32;
        self.average.store.edit(|means| {
            for (mean, weight) in means.iter_mut().zip(self.network.weights()) {
                *mean = kept * *mean + (1.0 - kept) * weight;
            }
        });
        Ok(())
    }

    fn trials(&self) -> u64 {
        self.trials
    }

    fn policy(&self) -> PolicyNetwork {
        self.average.clone()
    }

    fn assess(game: &G, policy: &mut PolicyNetwork) -> Assessment {
        game.assess(policy)
    }

    fn adopt(&mut self, _: &G, policy: PolicyNetwork) -> Result<(), String> {
        if policy.input_count() != G::INPUTS
            || policy.weights().len() != self.network.weights().len()
        {
            return Err("its network has another shape".into());
        }
        (self.network, self.average) = (policy.clone(), policy);
        Ok(())
    }
}
