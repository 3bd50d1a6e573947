//! What decides a race environment, and what each of its episodes draws.

use std::sync::Arc;

use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;

use super::coach::Coach;
use super::{Batch, EnvError, Episode, EpisodeRules, RaceEnv, RewardWeights, check_range};
use crate::cockpit::Cockpit;
use crate::driver::learned::{Assistant, Interface};
use crate::driver::{Conditions, Entrant, Plan};
use crate::learn::Rng;
use crate::session::seed;
use crate::sim::model::TANK;
use crate::sim::{MAX_CARS, SetupError, Surface};
use crate::stop::StopToken;
use crate::track::{Generator, Track};

const MAX_TRACKS: usize = 10_000;

/// Where an episode may be held.
#[derive(Clone, Debug)]
pub enum EpisodeTrack {
    /// This track, which is prepared once.
    Given(Arc<Track>),
    /// A track that is generated from the episode's seed.
    Generated(Generator),
}

/// How each episode draws its rivals. A driver can be drawn for several cars.
#[derive(Clone, Debug, Deserialize)]
pub struct RivalPool {
    /// How likely each of the setup's rivals is.
    pub weights: Vec<f64>,
    /// How many are drawn.
    pub cars: usize,
}

/// Everything that decides a race environment.
#[derive(Clone)]
pub struct RaceSetup {
    /// Each episode draws one of these tracks.
    pub tracks: Vec<EpisodeTrack>,
    /// Each episode draws one of these surfaces, in place of the rules' own.
    pub surfaces: Vec<Surface>,
    /// The least and the most pounds of starting fuel to draw, in place of the rules' own.
    pub fuel_range: Option<[f64; 2]>,
    /// The cars that take actions.
    pub agents: usize,
    /// A driver for each other car, or those that the `pool` draws from.
    pub rivals: Vec<Arc<dyn Entrant>>,
    /// See `rivals`.
    pub pool: Option<RivalPool>,
    /// The driver that says what it would do in each agent's place.
    pub expert: Option<Arc<dyn Entrant>>,
    /// The driver that a residual action is added to.
    pub base: Option<Arc<dyn Entrant>>,
    /// How episodes start and end.
    pub rules: EpisodeRules,
    /// What agents see, and what their actions mean.
    pub interface: Interface,
    /// The weights of the reward's terms.
    pub weights: RewardWeights,
}

/// A setup, and what has been planned for it. The environments of a batch share one.
pub(super) struct PreparedSetup {
    pub setup: RaceSetup,
    /// For each track, and for each surface of it; `None` for a generated track.
    tracks: Vec<Option<Arc<PreparedTrack>>>,
}

/// A track and a surface, prepared for agents and drivers.
pub(super) struct PreparedTrack {
    pub cockpits: Arc<[Cockpit]>,
    /// A generated track has plans only for the rivals that were drawn.
    rivals: Vec<Option<Arc<dyn Plan>>>,
    expert: Option<Arc<dyn Plan>>,
    base: Option<Arc<dyn Plan>>,
}

impl RaceSetup {
    /// The laps of an episode by default.
    pub const LAPS: u32 = 3;

    /// One agent alone on `track`, with the defaults.
    pub fn new(track: Arc<Track>) -> Self {
        Self {
            tracks: vec![EpisodeTrack::Given(track)],
            surfaces: Vec::new(),
            fuel_range: None,
            agents: 1,
            rivals: Vec::new(),
            pool: None,
            expert: None,
            base: None,
            rules: EpisodeRules::new(Self::LAPS),
            interface: Interface::default(),
            weights: RewardWeights::default(),
        }
    }

    /// Checks the setup, lets the drivers plan, and makes `count` environments that share the plans.
    pub fn batch(mut self, count: usize, stop: &StopToken) -> Result<Batch, EnvError> {
        if self.surfaces.is_empty() {
            self.surfaces.push(self.rules.regulations.surface);
        }
        let shared = Arc::new(PreparedSetup::new(self, None, stop)?);
        Batch::new(count, || RaceEnv::new(Arc::clone(&shared)))
    }

    /// How many cars an episode has besides the agents.
    pub fn rival_cars(&self) -> usize {
        self.pool.as_ref().map_or(self.rivals.len(), |pool| pool.cars)
    }

    /// The rivals, the expert and the base.
    pub fn drivers(&self) -> impl Iterator<Item = &Arc<dyn Entrant>> {
        self.rivals.iter().chain(&self.expert).chain(&self.base)
    }

    /// Whether each agent has a [`Coach`].
    #[inline]
    pub(super) fn is_coached(&self) -> bool {
        self.expert.is_some() || self.base.is_some() || self.interface.pits.is_some()
    }

    /// The rivals of the episode that `seed` decides.
    pub(super) fn draw_rivals(&self, seed: u64) -> Vec<usize> {
        let Some(pool) = &self.pool else { return (0..self.rivals.len()).collect() };
        let weights = WeightedIndex::new(&pool.weights).expect("the weights have been checked");
        Rng::seed_from_u64(seed::derive(seed, 5)).sample_iter(weights).take(pool.cars).collect()
    }

    /// The rules of the episode that `seed` decides, on `surface`.
    pub(super) fn draw_rules(&self, surface: Surface, seed: u64) -> EpisodeRules {
        let mut rules = self.rules.clone();
        rules.regulations.surface = surface;
        if let Some([least, most]) = self.fuel_range {
            let mut rng = Rng::seed_from_u64(seed::derive(seed, 4));
            rules.regulations.fuel_lb = Some(rng.random_range(least..=most));
        }
        rules
    }

    fn check(&self) -> Result<(), EnvError> {
        check_range("the number of agents", self.agents, 1..=MAX_CARS)?;
        if self.rival_cars() > MAX_CARS - self.agents {
            return Err(SetupError::Cars(self.rival_cars().saturating_add(self.agents)).into());
        }
        check_range("the number of tracks", self.tracks.len(), 1..=MAX_TRACKS)?;
        if let Some([least, most]) = self.fuel_range {
            check_range("the least fuel", least, 1.0..=TANK)?;
            check_range("the most fuel", most, least..=TANK)?;
        }
        if let Some(RivalPool { weights, cars }) = &self.pool {
            check_range("a pool's cars", *cars, 1..=MAX_CARS)?;
            weights.iter().try_for_each(|&weight| check_range("a weight", weight, 0.0..=1e18))?;
            if weights.len() != self.rivals.len() || weights.iter().all(|&weight| weight == 0.0) {
                return Err(EnvError::Setting(
                    "a pool needs a driver whose weight is above 0".into(),
                ));
            }
        }
        self.interface.check(self.base.is_some()).map_err(EnvError::Setting)?;
        let RewardWeights { progress, off_road, contact, damage, passing } = self.weights;
        [progress, off_road, contact, damage, passing]
            .into_iter()
            .try_for_each(|weight| check_range("a reward's weight", weight, -1e9..=1e9))
    }

    /// Plans for the rivals that `is_needed` picks. An `earlier` preparation of the same track
    /// lends what has not changed, and has no plans for the rivals that have.
    fn prepare(
        &self,
        (track, surface): (&Arc<Track>, Surface),
        is_needed: impl Fn(usize) -> bool,
        earlier: Option<PreparedTrack>,
        stop: &StopToken,
    ) -> Result<Arc<PreparedTrack>, EnvError> {
        stop.check()?;
        track.check_closed().map_err(SetupError::from)?;
        let conditions = Conditions { surface, ..self.rules.regulations.conditions() };
        let has_company = self.agents + self.rival_cars() > 1;
        let plan =
            |driver: &Arc<dyn Entrant>| driver.plan_until(track, conditions, has_company, stop);
        let mut prepared = match earlier {
            Some(earlier) => earlier,
            None => PreparedTrack {
                cockpits: self.interface.sensors.cockpits(track, surface, stop)?.into(),
                rivals: Vec::new(),
                expert: self.expert.as_ref().map(plan).transpose()?,
                base: self.base.as_ref().map(plan).transpose()?,
            },
        };
        let plans = &mut prepared.rivals;
        plans.resize(self.rivals.len(), None);
        for (index, rival) in self.rivals.iter().enumerate().filter(|&(index, _)| is_needed(index))
        {
            let twin = self.rivals.iter().position(|other| Arc::ptr_eq(other, rival));
            plans[index] =
                Some(twin.and_then(|twin| plans[twin].clone()).map_or_else(|| plan(rival), Ok)?);
        }
        Ok(Arc::new(prepared))
    }
}

impl PreparedSetup {
    /// Checks and prepares a `setup`, which may differ from an `earlier` one in its rivals.
    pub fn new(
        setup: RaceSetup,
        earlier: Option<&Self>,
        stop: &StopToken,
    ) -> Result<Self, EnvError> {
        setup.check()?;
        let known = earlier.map_or(&[][..], |earlier| &earlier.setup.rivals);
        let is_same = |(old, new): (&Arc<dyn Entrant>, &Arc<dyn Entrant>)| {
            old.fingerprint() == new.fingerprint()
        };
        let are_same: Vec<_> = known.iter().zip(&setup.rivals).map(is_same).collect();
        let mut tracks = Vec::new();
        for track in &setup.tracks {
            for &surface in &setup.surfaces {
                let EpisodeTrack::Given(track) = track else {
                    tracks.push(None);
                    continue;
                };
                let lent = earlier.and_then(|earlier| earlier.tracks[tracks.len()].as_deref());
                let lent = lent.map(|lent| lent.keeping(&are_same));
                tracks.push(Some(setup.prepare((track, surface), |_| true, lent, stop)?));
            }
        }
        let prepared = Self { setup, tracks };
        prepared.check_starts(&are_same, earlier.is_none(), stop)?;
        Ok(prepared)
    }

    /// A race that cannot start is refused now, and not in some later episode. A driver that cannot
    /// start would retire from every episode unnoticed.
    fn check_starts(
        &self,
        are_known: &[bool],
        is_first: bool,
        stop: &StopToken,
    ) -> Result<(), EnvError> {
        let setup = &self.setup;
        let (rules, rivals) = (setup.draw_rules(setup.surfaces[0], 0), setup.draw_rivals(0));
        for index in 0..if is_first { setup.tracks.len() } else { 1 } {
            let track = self.track(index, 0, &rivals, 0, stop)?;
            let episode = track.episode(setup, &rivals, &rules, 0)?;
            let (sim, drivers) = (episode.sim(), setup.drivers().enumerate());
            for (_, driver) in
                drivers.filter(|&(at, _)| index == 0 && are_known.get(at) != Some(&true))
            {
                if let Err(failure) =
                    crate::entry::check_start(&**driver, sim.track(), sim.settings())
                {
                    return Err(EnvError::Start(driver.name().into(), failure.unless_abort()?));
                }
            }
        }
        Ok(())
    }

    /// The index of the track that `seed` draws, and that track on the surface that `seed` draws.
    pub fn draw_track(
        &self,
        rivals: &[usize],
        seed: u64,
        stop: &StopToken,
    ) -> Result<(usize, Arc<PreparedTrack>), EnvError> {
        let draw = |part, count: usize| match count {
            1 => 0,
            _ => (seed::derive(seed, part) % count as u64) as usize,
        };
        let (track, surface) =
            (draw(2, self.setup.tracks.len()), draw(3, self.setup.surfaces.len()));
        Ok((track, self.track(track, surface, rivals, seed, stop)?))
    }

    fn track(
        &self,
        track: usize,
        surface: usize,
        rivals: &[usize],
        seed: u64,
        stop: &StopToken,
    ) -> Result<Arc<PreparedTrack>, EnvError> {
        let Self { setup, tracks } = self;
        match setup.tracks[track] {
            EpisodeTrack::Generated(generator) => {
                let place = (&Arc::new(generator.track(seed)), setup.surfaces[surface]);
                setup.prepare(place, |rival| rivals.contains(&rival), None, stop)
            }
            EpisodeTrack::Given(_) => {
                let prepared = &tracks[track * setup.surfaces.len() + surface];
                Ok(prepared.clone().expect("a given track has been prepared"))
            }
        }
    }
}

impl PreparedTrack {
    /// An episode against the `rivals` with these indices.
    pub fn episode(
        &self,
        setup: &RaceSetup,
        rivals: &[usize],
        rules: &EpisodeRules,
        seed: u64,
    ) -> Result<Episode, EnvError> {
        let rival = |&index: &usize| {
            let plan = self.rivals[index].clone().expect("a rival that was drawn has a plan");
            (setup.rivals[index].name().to_owned(), plan.driver())
        };
        Episode::against(
            self.cockpits[0].track(),
            setup.agents,
            rivals.iter().map(rival),
            rules,
            seed,
        )
    }

    /// A coach for each agent, or none at all.
    pub fn coaches(&self, setup: &RaceSetup) -> Vec<Coach> {
        let (pits, driver) =
            (setup.interface.pits, |plan: &Option<_>| plan.clone().map(Plan::driver));
        let coach = |_| Coach {
            assistant: Assistant::new(pits, pits.is_none(), driver(&self.base)),
            expert: driver(&self.expert),
            expert_action: vec![
                0.0;
                self.expert.as_ref().map_or(0, |_| setup.interface.action_size())
            ],
        };
        (0..if setup.is_coached() { setup.agents } else { 0 }).map(coach).collect()
    }

    /// A copy, with the plans of only the rivals that `are_kept` picks.
    fn keeping(&self, are_kept: &[bool]) -> Self {
        let kept = self
            .rivals
            .iter()
            .zip(are_kept)
            .map(|(plan, &is_kept)| plan.clone().filter(|_| is_kept));
        let (cockpits, expert, base) =
            (self.cockpits.clone(), self.expert.clone(), self.base.clone());
        Self { cockpits, rivals: kept.collect(), expert, base }
    }
}
