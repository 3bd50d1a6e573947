//! Races as environments, with the observations of `cockpit`.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Batch, EnvError, EnvShape, Environment, Episode, EpisodeCars, EpisodeRules, Outputs,
    RewardWeights, Start, check_range,
};
use crate::cockpit::{Cockpit, SensedCar};
use crate::driver::learned::{Actuator, Interface};
use crate::driver::{Entrant, Field};
use crate::session::seed;
use crate::sim::{Car, MAX_CARS, SetupError};
use crate::stop::StopToken;
use crate::track::{self, Track};

/// The five terms of the reward, then the car's state.
const INFO: [&str; 15] = [
    "reward_progress",
    "reward_off_road",
    "reward_contact",
    "reward_damage",
    "reward_passing",
    "racing",
    "place",
    "laps",
    "last_lap_s",
    "best_lap_s",
    "damage",
    "distance_ft",
    "speed_fps",
    "x_ft",
    "y_ft",
];

/// Where the episodes are held.
#[derive(Clone, Debug)]
pub enum EpisodeTracks {
    /// Each episode draws one of these tracks, which are prepared once.
    Given(Vec<Arc<Track>>),
    /// Each episode has a newly generated track.
    Generated,
}

/// Everything that decides a race environment.
#[derive(Clone)]
pub struct RaceSetup {
    /// The tracks.
    pub tracks: EpisodeTracks,
    /// The cars that take actions.
    pub agents: usize,
    /// A driver for each other car.
    pub rivals: Vec<Arc<dyn Entrant>>,
    /// How episodes start and end.
    pub rules: EpisodeRules,
    /// What agents see, and what their actions mean.
    pub interface: Interface,
    /// The weights of the reward's terms.
    pub weights: RewardWeights,
}

/// A track, prepared for both rivals and agents.
struct PreparedTrack {
    rivals: Field,
    cockpit: Cockpit,
}

struct SharedSetup {
    setup: RaceSetup,
    cars: EpisodeCars,
    /// One for each given track.
    prepared: Vec<Arc<PreparedTrack>>,
}

/// An environment whose episodes are races.
pub struct RaceEnv {
    shared: Arc<SharedSetup>,
    current: Option<(Arc<PreparedTrack>, Episode)>,
    actuators: Vec<Actuator>,
    /// Whether each agent was racing at the last report.
    were_racing: Vec<bool>,
    /// Whether the rivals must be made afresh, so that they forget earlier episodes.
    needs_new_drivers: bool,
    keeps_frames: bool,
    next: EpisodeOptions,
}

/// What is special about one episode.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EpisodeOptions {
    /// Where the episode starts, in place of the rules' choice.
    pub start: Option<Start>,
    /// Where the episode is saved as a replay. The file is complete once the episode has ended.
    #[serde(skip_serializing)]
    pub replay: Option<PathBuf>,
}

impl RaceSetup {
    /// The laps of an episode by default.
    pub const LAPS: u32 = 3;

    /// One agent alone on `track`, with the defaults.
    pub fn new(track: Arc<Track>) -> Self {
        let (tracks, rules) = (EpisodeTracks::Given(vec![track]), EpisodeRules::new(Self::LAPS));
        let (rivals, interface, weights) = Default::default();
        Self { tracks, agents: 1, rivals, rules, interface, weights }
    }

    /// Checks the setup, lets the rivals plan, and makes `count` environments that share the plans.
    pub fn batch(self, count: usize, stop: &StopToken) -> Result<Batch, EnvError> {
        self.check()?;
        let cars = EpisodeCars { agents: self.agents, rivals: (0..self.rivals.len()).collect() };
        let tracks = match &self.tracks {
            EpisodeTracks::Given(tracks) => tracks,
            EpisodeTracks::Generated => &vec![Arc::new(track::generate(0))],
        };
        let mut prepared = Vec::new();
        for track in tracks {
            let ready = self.prepare(Arc::clone(track), stop)?;
            let episode = Episode::new(track, &ready.rivals, &cars, &self.rules, 0)?;
            if prepared.is_empty() {
                self.check_rivals(&episode)?;
            }
            prepared.push(ready);
        }
        let shared = Arc::new(SharedSetup { setup: self, cars, prepared });
        Batch::new(count, || RaceEnv {
            shared: Arc::clone(&shared),
            current: None,
            actuators: Vec::new(),
            were_racing: vec![true; shared.setup.agents],
            needs_new_drivers: false,
            keeps_frames: false,
            next: EpisodeOptions::default(),
        })
    }

    fn check(&self) -> Result<(), EnvError> {
        check_range("the number of agents", self.agents, 1..=MAX_CARS)?;
        if self.agents + self.rivals.len() > MAX_CARS {
            return Err(SetupError::Cars(self.agents + self.rivals.len()).into());
        }
        if let EpisodeTracks::Given(tracks) = &self.tracks {
            check_range("the number of tracks", tracks.len(), 1..=EpisodeTracks::MAX)?;
        }
        self.interface.check().map_err(EnvError::Setting)?;
        let RewardWeights { progress, off_road, contact, damage, passing } = self.weights;
        [progress, off_road, contact, damage, passing]
            .into_iter()
            .try_for_each(|weight| check_range("a reward's weight", weight, -1e9..=1e9))
    }

    /// A rival that cannot start would retire from every episode unnoticed.
    fn check_rivals(&self, episode: &Episode) -> Result<(), EnvError> {
        let sim = episode.sim();
        for rival in &self.rivals {
            if let Err(failure) = crate::entry::check_start(&**rival, sim.track(), sim.settings()) {
                return Err(EnvError::Rival(rival.name().into(), failure.unless_abort()?));
            }
        }
        Ok(())
    }

    fn prepare(&self, track: Arc<Track>, stop: &StopToken) -> Result<Arc<PreparedTrack>, EnvError> {
        stop.check()?;
        track.check_closed().map_err(SetupError::from)?;
        let conditions = self.rules.regulations.conditions();
        let cockpit = self.interface.sensors.cockpit(&track, conditions.surface, stop)?;
        let rivals = Field::plan_for(&self.rivals, &track, conditions, true, stop)?;
        Ok(Arc::new(PreparedTrack { rivals, cockpit }))
    }
}

impl EpisodeTracks {
    /// The most tracks that can be given.
    pub const MAX: usize = 10_000;
}

impl RaceEnv {
    /// The episode that is under way, or has just ended.
    pub fn episode(&mut self) -> Option<&mut Episode> {
        self.current.as_mut().map(|(_, episode)| episode)
    }

    /// Sets the options of the next episode only.
    pub fn set_next(&mut self, options: EpisodeOptions) {
        self.next = options;
    }

    /// Lets each later episode [keep its frames](Episode::keep_frames).
    pub fn keep_frames(&mut self) {
        self.keeps_frames = true;
    }

    #[inline(always)]
    fn running_episode(&mut self) -> (&mut Episode, &mut [Actuator]) {
        (&mut self.current.as_mut().expect("it has been reset").1, &mut self.actuators)
    }
}

impl Environment for RaceEnv {
    fn shape(&self) -> EnvShape {
        let RaceSetup { agents, interface, .. } = self.shared.setup;
        EnvShape { agents, observation: interface.sensors.size(), action: 2, info: &INFO }
    }

    fn reset(&mut self, seed: u64, stop: &StopToken) -> Result<(), EnvError> {
        self.end()?;
        let SharedSetup { setup, cars, prepared } = &*self.shared;
        let EpisodeOptions { start, replay } = std::mem::take(&mut self.next);
        let rules =
            EpisodeRules { start: start.unwrap_or(setup.rules.start), ..setup.rules.clone() };
        let prepared = match setup.tracks {
            EpisodeTracks::Given(_) => {
                Arc::clone(&prepared[(seed::derive(seed, 2) % prepared.len() as u64) as usize])
            }
            EpisodeTracks::Generated => setup.prepare(Arc::new(track::generate(seed)), stop)?,
        };
        let (_, episode) = match &mut self.current {
            Some(current) if Arc::ptr_eq(&current.0, &prepared) && !self.needs_new_drivers => {
                current
            }
            other => {
                let episode =
                    Episode::new(prepared.cockpit.track(), &prepared.rivals, cars, &rules, seed)?;
                other.insert((prepared, episode))
            }
        };
        episode.restart(&rules, seed, replay.as_deref())?;
        if self.keeps_frames {
            episode.keep_frames(seed);
        }
        let actuator = Actuator::new(setup.interface.action, rules.regulations.surface);
        self.actuators.clear();
        self.actuators.resize(setup.agents, actuator);
        self.were_racing.fill(true);
        self.needs_new_drivers = false;
        Ok(())
    }

    fn clear_memory(&mut self) {
        self.needs_new_drivers = self.shared.setup.rivals.iter().any(|rival| rival.has_memory());
    }

    /// A tick is a long chain of dependent arithmetic. So each part of a tick runs over the whole
    /// group in turn, which lets the processor overlap the work of several cars.
    fn step(group: &mut Vec<(&mut Self, &[f64])>) -> Result<(), EnvError> {
        let ticks = group.first().map_or(0, |(env, _)| env.shared.setup.interface.frame_skip);
        crate::simd::vectorised(
            #[inline(always)]
            || {
                for tick in 0..ticks {
                    if tick > 0 {
                        group.retain_mut(|(env, _)| !env.running_episode().0.is_over());
                    }
                    for (env, actions) in &mut *group {
                        let (episode, actuators) = env.running_episode();
                        for (agent, &action) in actions.as_chunks().0.iter().enumerate() {
                            if episode.is_racing(agent) {
                                actuators[agent].set_action(&episode.sim().cars()[agent], action);
                            }
                        }
                    }
                    for (env, _) in &mut *group {
                        let (episode, actuators) = env.running_episode();
                        episode.control(
                            #[inline(always)]
                            |car| actuators[car.index].controls(car),
                        );
                    }
                    for (env, _) in &mut *group {
                        env.running_episode().0.advance()?;
                    }
                    for (env, _) in &mut *group {
                        env.running_episode().0.measure();
                    }
                }
                Ok(())
            },
        )
    }

    fn observe(group: &mut [&mut Self], observations: &mut [f32]) {
        let Some(RaceSetup { interface, agents, .. }) = group.first().map(|env| &env.shared.setup)
        else {
            return;
        };
        let mut sensed = Vec::with_capacity(group.len() * agents);
        for env in &*group {
            let (prepared, episode) = env.current.as_ref().expect("it has been reset");
            let (cockpit, cars) = (&prepared.cockpit, episode.sim().cars());
            sensed.extend(cars[..*agents].iter().map(|me| SensedCar { cockpit, me, cars }));
        }
        interface.sensors.observe_all(&sensed, observations);
    }

    fn report(&mut self, outputs: &mut Outputs) {
        let (_, episode) = self.current.as_mut().expect("it has been reset");
        for (agent, was_racing) in self.were_racing.iter_mut().enumerate() {
            let rewards = self.shared.setup.weights.apply(&episode.take_terms(agent));
            let (cars, is_racing) = (episode.sim().cars(), episode.is_racing(agent));
            outputs.rewards[agent] = rewards.iter().sum();
            outputs.terminated[agent] = *was_racing && !is_racing;
            *was_racing = is_racing;
            let info = &mut outputs.info[agent * INFO.len()..][..INFO.len()];
            let (terms, state) = info.split_at_mut(rewards.len());
            terms.copy_from_slice(&rewards);
            state.copy_from_slice(&state_info(&cars[agent], is_racing));
        }
    }

    fn is_active(&self, agent: usize) -> bool {
        self.current.as_ref().is_some_and(|(_, episode)| episode.is_racing(agent))
    }

    fn end(&mut self) -> Result<(), EnvError> {
        self.current.as_mut().map_or(Ok(()), |(_, episode)| episode.finish_replay())
    }
}

/// The part of [`INFO`] that follows the reward's terms.
#[inline]
fn state_info(car: &Car, is_racing: bool) -> [f64; 10] {
    [
        is_racing.into(),
        (car.place as u32 + 1).into(),
        car.timing.laps_done.max(0).into(),
        car.timing.last_lap,
        car.timing.best_lap,
        car.damage.into(),
        car.road.distance,
        car.speed,
        car.position.x,
        car.position.y,
    ]
}
