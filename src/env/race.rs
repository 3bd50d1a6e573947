//! Races as environments, with the observations of `cockpit`.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::coach::Coach;
use super::episode::SavedEpisode;
use super::setup::{PreparedSetup, PreparedTrack};
use super::{
    Batch, EnvError, EnvShape, Environment, Episode, Outputs, RaceSetup, RivalPool, Start,
};
use crate::cockpit::SensedCar;
use crate::driver::Entrant;
use crate::driver::learned::Actuator;
use crate::sim::Car;
use crate::stop::StopToken;

/// The five terms of the reward, the agent's state, and what the episode drew.
const INFO: [&str; 21] = [
    "reward_progress",
    "reward_off_road",
    "reward_contact",
    "reward_damage",
    "reward_passing",
    "racing",
    "outcome",
    "place",
    "laps",
    "last_lap_s",
    "best_lap_s",
    "damage",
    "fuel_lb",
    "pit_stops",
    "distance_ft",
    "speed_fps",
    "x_ft",
    "y_ft",
    "track",
    "surface",
    "seed",
];

/// An environment whose episodes are races.
pub struct RaceEnv {
    shared: Arc<PreparedSetup>,
    current: Option<Run>,
    /// Whether the drivers must be made afresh, so that they forget earlier episodes.
    needs_new_drivers: bool,
    keeps_frames: bool,
    next: EpisodeOptions,
}

/// An episode, with all that its agents need.
struct Run {
    draw: Draw,
    prepared: Arc<PreparedTrack>,
    episode: Episode,
    actuators: Vec<Actuator>,
    /// One for each agent, or none at all.
    coaches: Vec<Coach>,
    /// Whether each agent was racing at the last report.
    were_racing: Vec<bool>,
    /// The actions so far, if any driver takes part. A driver's state cannot be written out, so
    /// another process gets it by running the episode again.
    actions: Vec<f64>,
}

/// What an episode can be started again from.
#[derive(Clone, Serialize, Deserialize)]
struct Draw {
    seed: u64,
    start: Option<Start>,
    /// Indices into the setup's tracks and rivals.
    track: usize,
    rivals: Vec<usize>,
}

/// How far a saved episode has got.
#[derive(Serialize, Deserialize)]
enum SavedProgress {
    Actions(Vec<f64>),
    /// The episode, and each actuator's slip.
    State(Box<SavedEpisode>, Vec<f64>),
}

/// What is special about one episode.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EpisodeOptions {
    /// Where the episode starts, in place of the rules' choice.
    pub start: Option<Start>,
    /// Where the episode is saved as a replay. The file is complete once the episode has ended.
    pub replay: Option<PathBuf>,
}

impl RaceEnv {
    pub(super) fn new(shared: Arc<PreparedSetup>) -> Self {
        let next = EpisodeOptions::default();
        Self { shared, current: None, needs_new_drivers: false, keeps_frames: false, next }
    }

    /// What decides the environment.
    pub fn setup(&self) -> &RaceSetup {
        &self.shared.setup
    }

    /// Changes the pool that each race of a `batch` draws from, starting with its next episode. A
    /// rival that keeps its index and its fingerprint keeps its plans. An error changes nothing.
    pub fn set_pool(
        batch: &mut Batch,
        rivals: Vec<Arc<dyn Entrant>>,
        weights: Vec<f64>,
        stop: &StopToken,
    ) -> Result<(), EnvError> {
        let pooled = batch.environment::<Self>(0).filter(|env| env.setup().pool.is_some());
        let earlier = &pooled.ok_or(EnvError::Setting("the rivals are not a pool".into()))?.shared;
        let pool = Some(RivalPool { weights, cars: earlier.setup.rival_cars() });
        let setup = RaceSetup { rivals, pool, ..earlier.setup.clone() };
        let shared = Arc::new(PreparedSetup::new(setup, Some(earlier), stop)?);
        for index in 0..batch.count() {
            batch.environment::<Self>(index).expect("all are races").shared = Arc::clone(&shared);
        }
        Ok(())
    }

    /// The episode that is under way, or has just ended.
    pub fn episode(&mut self) -> Option<&mut Episode> {
        self.current.as_mut().map(|run| &mut run.episode)
    }

    /// The [raw state](SensedCar::state) of each car, agents first, once there is an episode.
    pub fn state(&self) -> Option<Vec<f32>> {
        let run = self.current.as_ref()?;
        Some(run.episode.sim().cars().iter().flat_map(|car| run.sensed(car).state()).collect())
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
    fn run(&mut self) -> &mut Run {
        self.current.as_mut().expect("it has been reset")
    }

    fn start(&mut self, seed: u64, rivals: Vec<usize>, stop: &StopToken) -> Result<(), EnvError> {
        self.end()?;
        let (setup, EpisodeOptions { start, replay }) =
            (&self.shared.setup, std::mem::take(&mut self.next));
        let (track, prepared) = self.shared.draw_track(&rivals, seed, stop)?;
        let mut rules = setup.draw_rules(prepared.cockpits[0].surface, seed);
        rules.start = start.unwrap_or(rules.start);
        let draw = Draw { seed, start, track, rivals };
        let is_reusable =
            |run: &Run| Arc::ptr_eq(&run.prepared, &prepared) && run.draw.rivals == draw.rivals;
        let run = match &mut self.current {
            Some(run) if is_reusable(run) && !self.needs_new_drivers => {
                run.draw = draw;
                run
            }
            other => other.insert(Run {
                episode: prepared.episode(setup, &draw.rivals, &rules, seed)?,
                actuators: Vec::new(),
                coaches: prepared.coaches(setup),
                were_racing: vec![true; setup.agents],
                actions: Vec::new(),
                draw,
                prepared,
            }),
        };
        run.episode.restart(&rules, seed, replay.as_deref())?;
        let actuator = Actuator::new(setup.interface.action, rules.regulations.surface);
        run.actuators.clear();
        run.actuators.resize(setup.agents, actuator);
        run.were_racing.fill(true);
        run.actions.clear();
        run.consult()?;
        self.needs_new_drivers = false;
        self.start_frames();
        Ok(())
    }

    fn start_frames(&mut self) {
        if let Some(run) = self.current.as_mut().filter(|_| self.keeps_frames) {
            run.episode.keep_frames(run.draw.seed);
        }
    }
}

impl Run {
    fn step_coached(&mut self, actions: &[f64], ticks: u32) -> Result<(), EnvError> {
        let size = actions.len() / self.coaches.len();
        for _ in 0..ticks {
            let Self { episode, actuators, coaches, .. } = self;
            if episode.is_over() {
                break;
            }
            episode.tick(|agent, situation| {
                let action = &actions[agent * size..][..size];
                coaches[agent].controls(&mut actuators[agent], situation, action)
            })?;
            self.consult()?;
        }
        Ok(())
    }

    /// Shows the coming tick to the coach of each agent that has yet to be told of its end.
    fn consult(&mut self) -> Result<(), EnvError> {
        for (agent, coach) in self.coaches.iter_mut().enumerate() {
            if let Some(situation) =
                self.episode.situation(agent).filter(|_| self.were_racing[agent])
            {
                coach.consult(&self.actuators[agent], &situation)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn sensed<'a>(&'a self, me: &'a Car) -> SensedCar<'a> {
        let sim = self.episode.sim();
        let (cockpits, laps) = (&self.prepared.cockpits, sim.settings().laps);
        SensedCar { cockpits, me, cars: sim.cars(), laps, fuel: self.fuel(me) }
    }

    /// A tank is filled by the first tick, so until then this is what the tank will get.
    #[inline(always)]
    fn fuel(&self, car: &Car) -> f64 {
        let sim = self.episode.sim();
        if sim.tick() > 0 {
            return car.fuel_left();
        }
        let chosen = self.coaches.get(car.index).map(|coach| coach.assistant.starting_fuel());
        chosen.or(sim.settings().fuel).unwrap_or(car.fuel)
    }

    /// The part of [`INFO`] that follows the reward's terms.
    #[inline(always)]
    fn info(&self, agent: usize) -> [f64; 16] {
        let (episode, car) = (&self.episode, &self.episode.sim().cars()[agent]);
        [
            episode.is_racing(agent).into(),
            (episode.outcome(agent) as u8).into(),
            (episode.place(agent) as u32 + 1).into(),
            car.timing.laps_done.max(0).into(),
            car.timing.last_lap,
            car.timing.best_lap,
            car.damage.into(),
            self.fuel(car),
            car.pit.stops.into(),
            car.road.distance,
            car.speed,
            car.position.x,
            car.position.y,
            (self.draw.track as u32).into(),
            u8::from(episode.sim().settings().surface).into(),
            self.draw.seed as f64,
        ]
    }

    fn duplicate(&self) -> Result<Self, EnvError> {
        Ok(Self {
            draw: self.draw.clone(),
            prepared: Arc::clone(&self.prepared),
            episode: self.episode.duplicate()?,
            actuators: self.actuators.clone(),
            coaches: self.coaches.iter().map(Coach::duplicate).collect::<Result<_, _>>()?,
            were_racing: self.were_racing.clone(),
            actions: self.actions.clone(),
        })
    }

    /// Drops what a report would have told.
    fn skip_report(&mut self) {
        for (agent, was_racing) in self.were_racing.iter_mut().enumerate() {
            self.episode.take_terms(agent);
            *was_racing = self.episode.is_racing(agent);
        }
    }
}

impl Environment for RaceEnv {
    fn shape(&self) -> EnvShape {
        let RaceSetup { agents, interface, expert, pool, .. } = self.setup();
        let (observation, action) = (interface.sensors.size(), interface.action_size());
        let info_lists = [
            ("expert_action", expert.as_ref().map_or(0, |_| action)),
            ("rivals", pool.as_ref().map_or(0, |pool| pool.cars)),
        ];
        EnvShape { agents: *agents, observation, action, info: &INFO, info_lists }
    }

    fn reset(&mut self, seed: u64, stop: &StopToken) -> Result<(), EnvError> {
        self.start(seed, self.setup().draw_rivals(seed), stop)
    }

    fn clear_memory(&mut self) {
        self.needs_new_drivers = self.shared.setup.drivers().any(|driver| driver.has_memory());
    }

    /// A tick is a long chain of dependent arithmetic. So each part of a tick runs over the whole
    /// group in turn, which lets the processor overlap the work of several cars.
    fn step(group: &mut Vec<(&mut Self, &[f64])>) -> Result<(), EnvError> {
        let Some(setup) = group.first().map(|(env, _)| &env.shared.setup) else { return Ok(()) };
        let (ticks, is_coached) = (setup.interface.frame_skip, setup.is_coached());
        if is_coached || !setup.rivals.is_empty() {
            group.iter_mut().for_each(|(env, actions)| env.run().actions.extend(*actions));
        }
        if is_coached {
            return group
                .iter_mut()
                .try_for_each(|(env, actions)| env.run().step_coached(actions, ticks));
        }
        crate::simd::vectorised(
            #[inline(always)]
            || {
                for tick in 0..ticks {
                    if tick > 0 {
                        group.retain_mut(|(env, _)| !env.run().episode.is_over());
                    }
                    for (env, actions) in &mut *group {
                        let Run { episode, actuators, .. } = env.run();
                        for (agent, &action) in actions.as_chunks().0.iter().enumerate() {
                            if episode.is_racing(agent) {
                                actuators[agent].set_action(
                                    &episode.sim().cars()[agent],
                                    action,
                                    None,
                                );
                            }
                        }
                    }
                    for (env, _) in &mut *group {
                        let Run { episode, actuators, .. } = env.run();
                        for (actuator, car) in actuators.iter_mut().zip(episode.sim().cars()) {
                            actuator.aim_wheel(car);
                        }
                    }
                    for (env, _) in &mut *group {
                        let Run { episode, actuators, .. } = env.run();
                        episode.control(
                            #[inline(always)]
                            |car| actuators[car.index].controls(car),
                        );
                    }
                    for (env, _) in &mut *group {
                        env.run().episode.advance()?;
                    }
                    for (env, _) in &mut *group {
                        env.run().episode.measure();
                    }
                }
                Ok(())
            },
        )
    }

    fn observe(group: &mut [&mut Self], observations: &mut [f32]) {
        let Some(RaceSetup { interface, agents, .. }) = group.first().map(|env| env.setup()) else {
            return;
        };
        let mut sensed = Vec::with_capacity(group.len() * agents);
        for env in &*group {
            let run = env.current.as_ref().expect("it has been reset");
            sensed.extend(run.episode.sim().cars()[..*agents].iter().map(|me| run.sensed(me)));
        }
        interface.sensors.observe(&sensed, observations);
    }

    #[inline(always)]
    fn report(&mut self, outputs: &mut Outputs) {
        let (setup, run) = (&self.shared.setup, self.current.as_mut().expect("it has been reset"));
        let mut rows = &mut *outputs.info;
        let mut next = |length| rows.split_off_mut(..length).expect("a row has the shape's size");
        for agent in 0..setup.agents {
            let rewards = setup.weights.apply(&run.episode.take_terms(agent));
            let is_racing = run.episode.is_racing(agent);
            outputs.rewards[agent] = rewards.iter().sum();
            outputs.terminated[agent] = run.were_racing[agent] && !is_racing;
            run.were_racing[agent] = is_racing;
            let (terms, state) = next(INFO.len()).split_at_mut(rewards.len());
            terms.copy_from_slice(&rewards);
            state.copy_from_slice(&run.info(agent));
            if setup.expert.is_some() {
                let action = &run.coaches[agent].expert_action;
                next(action.len()).copy_from_slice(action);
            }
            if setup.pool.is_some() {
                let drawn = next(run.draw.rivals.len()).iter_mut().zip(&run.draw.rivals);
                drawn.for_each(|(value, &rival)| *value = rival as f64);
            }
        }
    }

    #[inline(always)]
    fn is_active(&self, agent: usize) -> bool {
        self.current.as_ref().is_some_and(|run| run.episode.is_racing(agent))
    }

    fn end(&mut self) -> Result<(), EnvError> {
        self.episode().map_or(Ok(()), Episode::finish_replay)
    }

    fn snapshot(&self) -> Result<Box<dyn Any + Send>, EnvError> {
        Ok(Box::new(self.current.as_ref().expect("it has been reset").duplicate()?))
    }

    fn restore(&mut self, snapshot: &dyn Any) -> Result<(), EnvError> {
        let run: &Run = snapshot.downcast_ref().ok_or(EnvError::ForeignSnapshot)?;
        self.end()?;
        self.current = Some(run.duplicate()?);
        self.start_frames();
        Ok(())
    }

    fn save(&self) -> Value {
        let run = self.current.as_ref().expect("it has been reset");
        let progress = if self.setup().is_coached() || !self.setup().rivals.is_empty() {
            SavedProgress::Actions(run.actions.clone())
        } else {
            let slips = run.actuators.iter().map(|actuator| *actuator.clone().slip_mut());
            SavedProgress::State(Box::new(run.episode.save()), slips.collect())
        };
        json!((&run.draw, progress))
    }

    fn load(&mut self, saved: Value, stop: &StopToken) -> Result<(), EnvError> {
        let (Draw { seed, start, rivals, .. }, progress) =
            serde_json::from_value(saved).map_err(|_| EnvError::ForeignSnapshot)?;
        self.set_next(EpisodeOptions { start, replay: None });
        self.start(seed, rivals, stop)?;
        match progress {
            SavedProgress::Actions(actions) => {
                let EnvShape { agents, action, .. } = self.shape();
                for step in actions.chunks_exact(agents * action) {
                    stop.check()?;
                    Self::step(&mut vec![(&mut *self, step)])?;
                    self.run().skip_report();
                }
            }
            SavedProgress::State(episode, slips) => {
                let run = self.run();
                run.episode.load(*episode);
                run.actuators
                    .iter_mut()
                    .zip(slips)
                    .for_each(|(each, slip)| *each.slip_mut() = slip);
                run.skip_report();
                // The loaded simulator has a copy of the track, where later episodes should share one.
                self.needs_new_drivers = true;
                self.start_frames();
            }
        }
        Ok(())
    }
}
