//! The two critics, on random walks through overlapping features.

use chicane::learn::Rng;
use chicane::learn::actor_critic::{Critic, Feature, Rule};
use rand::{RngExt, SeedableRng};

const SLOTS: usize = 6;
const GAMMA: f64 = 0.9;
const LAMBDA: f64 = 0.8;
const RATE: f64 = 0.3;

type Weights = [f64; SLOTS];

fn only(slot: usize) -> [Feature; 1] {
    [Feature { slot, share: 1.0 }]
}

fn weights(critic: &Critic) -> Weights {
    std::array::from_fn(|slot| critic.value(&only(slot)))
}

fn critic(rule: Rule) -> Critic {
    let mut critic = Critic::new(rule, GAMMA, LAMBDA, 0.0);
    critic.grow(SLOTS);
    critic
}

/// The online λ-return algorithm (van Seijen and Sutton 2014): after each step, all of the episode
/// so far is learned again from `start`, towards λ-returns that end at that step.
fn online_lambda_return(start: Weights, states: &[[Feature; 2]], rewards: &[f64]) -> Vec<Weights> {
    let value = |weights: &Weights, at: usize| -> f64 {
        states[at].iter().map(|feature| weights[feature.slot] * feature.share).sum()
    };
    let mut history = vec![start];
    for horizon in 1..=rewards.len() {
        let n_step_return = |from: usize, n: usize| {
            let met: f64 = (0..n).map(|k| GAMMA.powi(k as i32) * rewards[from + k]).sum();
            met + GAMMA.powi(n as i32) * value(&history[from + n - 1], from + n)
        };
        let mut weights = start;
        for (from, state) in states[..horizon].iter().enumerate() {
            let longest = horizon - from;
            let weighted = |n: usize| LAMBDA.powi(n as i32 - 1) * n_step_return(from, n);
            let target =
                (1.0 - LAMBDA) * (1..longest).map(weighted).sum::<f64>() + weighted(longest);
            let error = target - value(&weights, from);
            state.iter().for_each(|feature| weights[feature.slot] += RATE * error * feature.share);
        }
        history.push(weights);
    }
    history
}

/// The furthest that a critic's weights get from the λ-return algorithm's, over three episodes.
fn distance_from_lambda_return(rule: Rule) -> f64 {
    let (mut critic, mut rng, mut distance) = (critic(rule), Rng::seed_from_u64(5), 0.0_f64);
    for _ in 0..3 {
        let state = |_| {
            let (slot, share) = (rng.random_range(0..SLOTS - 1), rng.random_range(0.1..0.9));
            [Feature { slot, share }, Feature { slot: slot + 1, share: 1.0 - share }]
        };
        let states: Vec<_> = (0..=40).map(state).collect();
        let rewards: Vec<f64> = (0..40).map(|_| rng.random_range(-1.0..2.0)).collect();
        let expected = online_lambda_return(weights(&critic), &states, &rewards);
        critic.begin_episode(&states[0]);
        for (step, &reward) in rewards.iter().enumerate() {
            critic.update(&states[step], reward, &states[step + 1], RATE);
            let pairs = weights(&critic).into_iter().zip(expected[step + 1]);
            distance = pairs.map(|(a, b)| (a - b).abs()).fold(distance, f64::max);
        }
    }
    distance
}

#[test]
fn true_online_td_is_the_online_lambda_return_algorithm_and_plain_td_is_not() {
    assert!(distance_from_lambda_return(Rule::TrueOnline) < 1e-13);
    assert!(distance_from_lambda_return(Rule::Td) > 1e-2);
}

#[test]
fn a_second_visit_replaces_the_trace_and_a_new_episode_clears_it() {
    let mut critic = critic(Rule::Td);
    critic.begin_episode(&only(0));
    for (from, reward, to) in [(0, 0.0, 1), (1, 0.0, 0), (0, 1.0, 2)] {
        assert_eq!(critic.update(&only(from), reward, &only(to), RATE), reward);
    }
    let expected = [RATE, GAMMA * LAMBDA * RATE, 0.0, 0.0, 0.0, 0.0];
    assert_eq!(weights(&critic), expected);

    critic.begin_episode(&only(3));
    critic.update(&only(3), 1.0, &only(4), RATE);
    assert_eq!(weights(&critic)[..3], expected[..3]);
}
