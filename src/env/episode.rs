//! One race, in which the caller drives some of the cars.

use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::reward::RewardTally;
use super::{AgentOutcome, EnvError, RewardTerms, Start, check_range};
use crate::driver::learned::OFF_ROAD_LIMIT;
use crate::driver::{Driver, Failure, Field, Novice};
use crate::files::{self, FileError};
use crate::replay::{LiveRecorder, Recorder, Replay};
use crate::session::{Length, Regulations, Session};
use crate::sim::{Car, Controls, PitPhase, Settings, Simulator, Situation};
use crate::track::Track;

/// How an episode starts and ends.
#[derive(Clone, Debug, PartialEq)]
pub struct EpisodeRules {
    /// The race. A seed gives the same grid and grip as in `chicane race`.
    pub regulations: Regulations,
    /// Where the cars start.
    pub start: Start,
    /// Whether the agents start behind all the rivals, in place of the regulations' grid.
    pub agents_start_last: bool,
    /// An agent is out once this far beyond a wall. With `None`, only a race's rules apply.
    pub off_road_limit_ft: Option<f64>,
}

impl EpisodeRules {
    /// The defaults, for a race of so many `laps`.
    pub fn new(laps: u32) -> Self {
        Self {
            regulations: Regulations::new(Length::Laps(laps)),
            start: Start::default(),
            agents_start_last: false,
            off_road_limit_ft: Some(OFF_ROAD_LIMIT),
        }
    }

    fn settings(&self, track: &Track, agents: usize, cars: usize, seed: u64) -> Settings {
        let mut settings = self.regulations.settings(track, cars, seed);
        if self.agents_start_last {
            settings.grid = (agents..cars).chain(0..agents).collect();
        }
        settings
    }
}

/// The cars of an episode. The agents have the first indices.
#[derive(Clone, Debug, PartialEq)]
pub struct EpisodeCars {
    /// The cars that the caller drives.
    pub agents: usize,
    /// For each other car, an index into the rivals of the [`Field`].
    pub rivals: Vec<usize>,
}

/// A race in progress. Between ticks, the cars have been measured and wait for their controls.
pub struct Episode {
    session: Session<'static>,
    names: Vec<String>,
    agents: Vec<AgentState>,
    /// The least clearance at which an agent goes on.
    min_clearance: f64,
    recording: Option<Box<(Recorder, PathBuf)>>,
    frames: Option<Box<(LiveRecorder, Replay)>>,
}

impl Drop for Episode {
    fn drop(&mut self) {
        // `drop` cannot report an error.
        let _ = self.finish_replay();
    }
}

#[derive(Clone)]
struct AgentState {
    tally: RewardTally,
    outcome: AgentOutcome,
    /// The place, from 0, of an agent that is out.
    retired_place: Option<u8>,
}

impl AgentState {
    fn new(car: &Car, sim: &Simulator) -> Self {
        let tally = RewardTally::new(car, sim);
        Self { tally, outcome: AgentOutcome::Racing, retired_place: None }
    }

    #[inline(always)]
    fn is_racing(&self) -> bool {
        self.outcome == AgentOutcome::Racing
    }
}

/// An episode between two steps, less its drivers.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedEpisode {
    sim: Simulator,
    agents: Vec<(AgentOutcome, Option<u8>)>,
}

impl Episode {
    /// Puts the cars at their start. The `seed` decides the grid and the grip as in a race.
    pub fn new(
        track: &Arc<Track>,
        field: &Field,
        cars: &EpisodeCars,
        rules: &EpisodeRules,
        seed: u64,
    ) -> Result<Self, EnvError> {
        let names = cars.rivals.iter().map(|&rival| field.names()[rival].clone());
        Self::against(track, cars.agents, names.zip(field.drivers_of(&cars.rivals)), rules, seed)
    }

    /// Like [`new`](Self::new), with a name and a driver for each of the `rivals`.
    pub(super) fn against(
        track: &Arc<Track>,
        agents: usize,
        rivals: impl Iterator<Item = (String, Box<dyn Driver>)>,
        rules: &EpisodeRules,
        seed: u64,
    ) -> Result<Self, EnvError> {
        // The novice drives an agent's car after the flag.
        let stand_in = |_| ("agent".to_owned(), Box::new(Novice::default()) as Box<dyn Driver>);
        let (names, drivers): (Vec<_>, _) = (0..agents).map(stand_in).chain(rivals).unzip();
        let settings = rules.settings(track, agents, names.len(), seed);
        let session = Session::owning(Arc::clone(track), settings, drivers)?;
        let agent = |car| AgentState::new(car, session.sim());
        let agents = session.sim().cars()[..agents].iter().map(agent).collect();
        let mut episode =
            Self { session, names, agents, min_clearance: 0.0, recording: None, frames: None };
        episode.restart(rules, seed, None)?;
        Ok(episode)
    }

    /// Starts another episode with the same track and drivers, recorded if a `replay` is named.
    pub fn restart(
        &mut self,
        rules: &EpisodeRules,
        seed: u64,
        replay: Option<&Path>,
    ) -> Result<(), EnvError> {
        self.finish_replay()?;
        self.frames = None;
        let (track, cars) = (Arc::clone(self.sim().track()), self.names.len());
        let limit = rules.off_road_limit_ft.unwrap_or(f64::INFINITY);
        check_range("off_road_limit_ft", limit, 0.0..=f64::INFINITY)?;
        rules.start.check(&track, cars)?;
        let mut settings = rules.settings(&track, self.agents.len(), cars, seed);
        settings.briefing.names.clone_from(&self.names);
        self.session.reset(&track, &settings)?;
        rules.start.place(self.session.sim_mut(), seed);
        if let Some(path) = replay {
            Recorder::KIND.claim(path)?;
            let recorder = Recorder::create(path, self.sim(), &self.names, seed)?;
            self.recording = Some(Box::new((recorder, path.to_owned())));
        }
        self.session.observe();
        self.min_clearance = -limit;
        let sim = self.session.sim();
        for (agent, car) in self.agents.iter_mut().zip(sim.cars()) {
            *agent = AgentState::new(car, sim);
        }
        Ok(())
    }

    /// Runs one tick. `drive` is given the index and situation of each agent that is still racing.
    #[inline(always)]
    pub fn tick(
        &mut self,
        drive: impl FnMut(usize, &Situation) -> Controls,
    ) -> Result<(), EnvError> {
        self.ask(drive);
        self.advance()?;
        self.measure();
        Ok(())
    }

    /// The first part of a tick: every car gets its controls.
    #[inline(always)]
    fn ask(&mut self, mut drive: impl FnMut(usize, &Situation) -> Controls) {
        let agents = &self.agents;
        self.session.ask(
            #[inline(always)]
            |driver, situation| match agents.get(situation.me.index) {
                Some(agent) if agent.is_racing() => Ok(drive(situation.me.index, situation)),
                Some(_) if !situation.me.timing.has_finished => {
                    Err(Failure("it left the road".into()))
                }
                _ => driver.drive(situation),
            },
        );
    }

    /// Like `ask`, for agents that need only their own car. While no other driver runs, this skips
    /// the search for each car's neighbours.
    #[inline(always)]
    pub(super) fn control(&mut self, mut drive: impl FnMut(&Car) -> Controls) {
        let (agents, sim) = (&self.agents, self.session.sim_mut());
        let needs_no_driver =
            |(car, agent): (&Car, &AgentState)| agent.is_racing() || !car.is_running();
        if agents.len() < sim.cars().len() || !sim.cars().iter().zip(agents).all(needs_no_driver) {
            return self.ask(|_, situation| drive(situation.me));
        }
        for index in (0..agents.len()).filter(|&index| agents[index].is_racing()) {
            let controls = drive(&sim.cars()[index]);
            sim.control(index, controls);
        }
    }

    /// The second part of a tick: the cars move.
    #[inline(always)]
    pub(super) fn advance(&mut self) -> Result<(), EnvError> {
        self.session.advance();
        self.session.check()?;
        if let Some(recording) = &mut self.recording {
            recording.0.record(self.session.sim())?;
        }
        if let Some((live, replay)) = self.frames.as_deref_mut() {
            live.record(self.session.sim(), replay);
        }
        Ok(())
    }

    /// The last part of a tick: the cars are measured, and the agents' terms summed.
    #[inline(always)]
    pub(super) fn measure(&mut self) {
        self.session.observe();
        let sim = self.session.sim();
        let mut has_any_ended = false;
        for (agent, car) in self.agents.iter_mut().zip(sim.cars()) {
            if agent.is_racing() {
                agent.tally.add_tick(car, sim);
                let is_lost =
                    car.road.clearance() < self.min_clearance && car.pit.phase == PitPhase::None;
                if car.is_done() || is_lost || sim.is_over() {
                    (agent.outcome, has_any_ended) = (AgentOutcome::of(car, is_lost), true);
                }
            }
        }
        if has_any_ended {
            self.place_retired();
        }
    }

    /// Puts the cars that are out behind all the others, in the order of how far they got.
    #[cold]
    fn place_retired(&mut self) {
        let (sim, mut place) = (self.session.sim(), self.names.len() as u8);
        for car in sim.order().iter().rev().map(|&index| &sim.cars()[index]) {
            match self.agents.get_mut(car.index) {
                Some(agent) if agent.outcome.is_out() => {
                    place -= 1;
                    agent.retired_place = Some(place);
                }
                _ => place -= u8::from(car.is_done() && !car.timing.has_finished),
            }
        }
    }

    /// An episode that goes on as this one would, but records nothing.
    pub fn duplicate(&self) -> Result<Self, EnvError> {
        let refusal = |entry: usize| EnvError::NoSnapshot(self.names[entry].clone());
        Ok(Self {
            session: self.session.duplicate().map_err(refusal)?,
            names: self.names.clone(),
            agents: self.agents.clone(),
            min_clearance: self.min_clearance,
            recording: None,
            frames: None,
        })
    }

    pub(super) fn save(&self) -> SavedEpisode {
        let agents = self.agents.iter().map(|agent| (agent.outcome, agent.retired_place));
        SavedEpisode { sim: self.sim().clone(), agents: agents.collect() }
    }

    pub(super) fn load(&mut self, SavedEpisode { sim, agents }: SavedEpisode) {
        let agent = |((outcome, retired_place), car)| AgentState {
            outcome,
            retired_place,
            ..AgentState::new(car, &sim)
        };
        self.agents = agents.into_iter().zip(sim.cars()).map(agent).collect();
        *self.session.sim_mut() = sim;
    }

    /// The simulator.
    #[inline]
    pub fn sim(&self) -> &Simulator {
        self.session.sim()
    }

    /// What the next [`tick`](Self::tick) will show a car's driver, unless the car is out.
    pub fn situation(&mut self, index: usize) -> Option<Situation<'_>> {
        self.session.sim_mut().situation(index)
    }

    /// An agent's reward terms since the last call.
    #[inline]
    pub fn take_terms(&mut self, agent: usize) -> RewardTerms {
        take(&mut self.agents[agent].tally.terms)
    }

    /// Whether an agent has yet to finish, retire or pass the off-road limit.
    #[inline]
    pub fn is_racing(&self, agent: usize) -> bool {
        self.agents[agent].is_racing()
    }

    /// How an agent's episode stands.
    #[inline]
    pub fn outcome(&self, agent: usize) -> AgentOutcome {
        self.agents[agent].outcome
    }

    /// An agent's place, from 0. An agent that is out is behind every car that is not.
    #[inline]
    pub fn place(&self, agent: usize) -> usize {
        self.agents[agent].retired_place.map_or(self.sim().cars()[agent].place, usize::from)
    }

    /// Whether no agent is racing.
    #[inline]
    pub fn is_over(&self) -> bool {
        !self.agents.iter().any(AgentState::is_racing)
    }

    /// Keeps the frames of this episode in memory from now on, for drawing it.
    pub fn keep_frames(&mut self, seed: u64) {
        self.frames = Some(Box::new(LiveRecorder::start(self.sim(), &self.names, seed)));
    }

    /// Passes the kept frames to `show`, which returns them.
    pub fn lend_frames(&mut self, show: impl FnOnce(Replay) -> Replay) {
        self.frames = self.frames.take().map(|frames| Box::new((frames.0, show(frames.1))));
    }

    /// Completes the replay, if one is being recorded. If the episode is over and the flag is out,
    /// the race is first run to its end; otherwise the replay stops here.
    pub fn finish_replay(&mut self) -> Result<(), EnvError> {
        if self.recording.is_none() {
            return Ok(());
        }
        let frames = self.frames.take();
        if self.is_over() && self.sim().cars().iter().any(|car| car.timing.has_finished) {
            while !self.session.is_over() {
                self.tick(|_, _| Controls::default())?;
            }
        }
        self.frames = frames;
        let (recorder, path) = *self.recording.take().expect("it is being recorded");
        // A recorder lets only a whole race replace a file, but episodes often end sooner.
        let written = recorder.finish()?;
        if written != path {
            files::replace(&written, &files::resolve(&path))
                .map_err(|cause| FileError::writing(&path, cause))?;
        }
        Ok(())
    }
}
