//! The learning rule, on a game whose best policy is known.

use chicane::learn::ppo::{
    ActionChoices, Activations, Game, GameEpisode, OPTIONS, PolicyNetwork, Ppo, PpoSettings,
    StepOutcome,
};
use chicane::learn::{Assessment, Learner, Rng};
use rand::RngExt;

/// Each of two agents is shown a card. The first choice must name it, and is paid a step later.
/// The second must name the next card up, and is paid at once.
struct Cards {
    is_void: bool,
}

struct Hand {
    deck: Vec<[usize; 2]>,
    owed: [f32; 2],
    is_void: bool,
}

fn inputs(card: usize, owed: f32) -> [f32; Cards::INPUTS] {
    std::array::from_fn(|input| if input == OPTIONS { owed } else { f32::from(input == card) })
}

impl GameEpisode for Hand {
    fn agents(&self) -> usize {
        2
    }

    fn observe(&mut self, rows: &mut [f32]) {
        rows.copy_from_slice(
            [0, 1].map(|agent| inputs(self.deck[0][agent], self.owed[agent])).as_flattened(),
        );
    }

    fn step(&mut self, actions: &[ActionChoices], rewards: &mut [f32]) -> StepOutcome {
        for (agent, card) in self.deck.remove(0).into_iter().enumerate() {
            rewards[agent] =
                self.owed[agent] + f32::from(actions[agent][1] == (card + 1) % OPTIONS);
            self.owed[agent] = f32::from(actions[agent][0] == card);
        }
        match self.deck.len() {
            _ if self.is_void => StepOutcome::Failed,
            1 => StepOutcome::Over,
            _ => StepOutcome::Running,
        }
    }
}

impl Game for Cards {
    type Episode<'a> = Hand;

    const INPUTS: usize = OPTIONS + 1;
    const PRIOR: [[f32; OPTIONS]; 2] = [[0.5, 0.1, 0.1, 0.1, 0.1, 0.1]; 2];

    fn episode(&self, _: f64, rng: &mut Rng) -> Option<Hand> {
        let deck = (0..9).map(|_| [(); 2].map(|()| rng.random_range(0..OPTIONS))).collect();
        Some(Hand { deck, owed: [0.0; 2], is_void: self.is_void })
    }

    fn assess(&self, policy: &PolicyNetwork) -> Assessment {
        let answer = |card| policy.likeliest(&inputs(card, 1.0), &mut Activations::default());
        let score = (0..OPTIONS)
            .filter(|&card| answer(card) == [card, (card + 1) % OPTIONS])
            .count() as f64;
        Assessment { score, merit: score, note: String::new() }
    }
}

fn learner() -> Ppo {
    let settings = PpoSettings {
        layers: 2,
        width: 16,
        episodes: 10,
        batch: 40,
        gamma: 0.7,
        lambda: 0.8,
        rate: 0.01,
        entropy: 0.05,
        anneal: 1000,
        averaging: 0.5,
    };
    Ppo::new::<Cards>(&settings, 1)
}

#[test]
fn it_learns_both_choices_though_one_is_paid_late() {
    let (game, mut ppo) = (Cards { is_void: false }, learner());
    let score = |ppo: &Ppo| game.assess(&Learner::<Cards>::policy(ppo)).score;
    assert_eq!(score(&ppo), 0.0);
    (0..60).for_each(|_| ppo.learn(&game).unwrap());
    assert_eq!(score(&ppo), OPTIONS as f64);
}

#[test]
fn a_void_episode_leaves_the_learner_as_it_was() {
    let mut ppo = learner();
    let before = serde_json::to_string(&ppo).unwrap();
    ppo.learn(&Cards { is_void: true }).unwrap();
    assert_eq!(serde_json::to_string(&ppo).unwrap(), before);
}
