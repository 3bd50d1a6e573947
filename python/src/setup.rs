//! From a task's name and its keyword arguments to a batch.

use chicane::env::{self, EpisodeRules, EpisodeTrack, MechanismEnv, RaceSetup, check_range};
use chicane::learn::mechanism::{FeatureSet, Model, Simulation};
use chicane::session::Grid;
use chicane::sim::Surface;
use chicane::task::thesis::{Swimmer, System};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::calls::{Caller, env_error, value_error};
use crate::policy::{DriverChoice, entrants};
use crate::settings::{Settings, Texts, parse, to_json};
use crate::track::Track;

/// The nearest cars that an agent sees, by default, when there are other cars.
const NEIGHBOURS: usize = 4;

/// A step with more agents' ticks than this may last long enough for Ctrl-C to matter.
const MAX_QUICK_TICKS: usize = 500_000;
/// A rival's tick, or a mechanism's step, may take as long as this many agents' ticks.
const SLOW_TICK: usize = 50;

/// A track, or the name of a generator.
#[derive(Clone, FromPyObject, IntoPyObject)]
pub enum TrackChoice {
    Given(Track),
    Generated(String),
}

/// A batch, with what the package needs to know about the batch.
pub struct Setup {
    pub batch: env::Batch,
    /// The mechanism, or `None` for a race.
    pub system: Option<System>,
    /// The JSON of the settings that a trained policy needs in a race.
    pub interface: String,
    /// How far from 0 each observed value can be.
    pub observation_limits: Vec<f32>,
    /// Slow steps and resets run on another thread, so that Ctrl-C is seen. For quick ones the thread
    /// would cost more than the work.
    pub steps_slowly: bool,
    pub resets_slowly: bool,
}

impl Setup {
    pub fn new(
        task: &str,
        tracks: Vec<TrackChoice>,
        count: usize,
        texts: Texts,
        caller: &Caller,
    ) -> PyResult<Self> {
        let mut settings = Settings::new(texts);
        let threads = settings.take("threads", 1)?;
        let max_steps: Option<u64> = settings.take("max_episode_steps", None)?;
        let mut setup = match task {
            "race" => race(tracks, count, settings, caller)?,
            _ => mechanism(task, count, settings)?,
        };
        setup.batch = (setup.batch.with_threads(threads))
            .and_then(|batch| batch.with_max_steps(max_steps.unwrap_or(u64::MAX)))
            .map_err(env_error)?;
        Ok(setup)
    }
}

fn race(
    tracks: Vec<TrackChoice>,
    count: usize,
    mut settings: Settings,
    caller: &Caller,
) -> PyResult<Setup> {
    let agents: usize = settings.take("cars", 1)?;
    let rivals: Vec<String> = settings.take("rivals", Vec::new())?;
    let pool: Option<env::RivalPool> = settings.take("pool", None)?;
    let expert: Option<String> = settings.take("expert", None)?;
    let surfaces = settings.take_list("surface", vec![Surface::default()])?;
    let mut rules = rules(&mut settings)?;
    let mut fuel_range = None;
    match settings.take_list("fuel", vec![None])?[..] {
        [fuel] => rules.regulations.fuel_lb = fuel,
        [Some(least), Some(most)] => fuel_range = Some([least, most]),
        _ => return Err(value_error("fuel is None, a number, or the least and the most")),
    }
    let (interface, base) =
        settings.interface(if agents > 1 || !rivals.is_empty() { NEIGHBOURS } else { 0 })?;
    let weights = settings.take("reward", Default::default())?;
    settings.finish()?;

    let mut described = json!(interface);
    (described["surface"], described["base"]) = (json!(surfaces), json!(base));
    let names = rivals.into_iter().chain(expert.clone()).chain(base.clone());
    let mut rivals = entrants(names.map(DriverChoice::Named).collect(), caller)?;
    let (base, expert) = (base.and_then(|_| rivals.pop()), expert.and_then(|_| rivals.pop()));
    let track = |choice| match choice {
        TrackChoice::Given(track) => Ok(EpisodeTrack::Given(track.0)),
        TrackChoice::Generated(kind) => {
            parse("track", &to_json(&kind)).map(EpisodeTrack::Generated)
        }
    };
    let tracks: Vec<_> = tracks.into_iter().map(track).collect::<PyResult<_>>()?;
    let setup = RaceSetup {
        tracks,
        surfaces,
        fuel_range,
        agents,
        rivals,
        pool,
        expert,
        base,
        rules,
        interface,
        weights,
    };
    Ok(Setup {
        system: None,
        interface: described.to_string(),
        observation_limits: setup.interface.sensors.limits(),
        steps_slowly: steps_slowly(&setup, count),
        resets_slowly: setup.tracks.iter().any(|track| matches!(track, EpisodeTrack::Generated(_))),
        batch: setup.batch(count, &caller.stop).map_err(env_error)?,
    })
}

/// Whether a step of `count` such races may last long enough for Ctrl-C to matter.
pub fn steps_slowly(setup: &RaceSetup, count: usize) -> bool {
    let coaches = setup.expert.iter().chain(&setup.base).count();
    let drivers = setup.rival_cars().saturating_add(coaches.saturating_mul(setup.agents));
    let cars = setup.agents.saturating_add(drivers.saturating_mul(SLOW_TICK));
    let ticks = cars.saturating_mul(count * setup.interface.frame_skip as usize);
    ticks > MAX_QUICK_TICKS || count > 1 && setup.drivers().any(|driver| driver.has_memory())
}

fn rules(settings: &mut Settings) -> PyResult<EpisodeRules> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum GridOrder {
        Random,
        Entry,
        Last,
    }
    let mut rules = EpisodeRules::new(settings.take("laps", RaceSetup::LAPS)?);
    let race = &mut rules.regulations;
    race.noise = settings.take("noise", race.noise)?;
    rules.start = settings.take("start", rules.start)?;
    match settings.take("grid", GridOrder::Random)? {
        GridOrder::Random => race.grid = Grid::Random,
        GridOrder::Entry => race.grid = Grid::Entry,
        GridOrder::Last => rules.agents_start_last = true,
    }
    rules.off_road_limit_ft = settings.take("off_road_limit_ft", rules.off_road_limit_ft)?;
    Ok(rules)
}

fn mechanism(task: &str, count: usize, mut settings: Settings) -> PyResult<Setup> {
    let system = match task {
        "swimmer" => {
            let segments = settings.take("segments", 3)?;
            check_range("segments", segments, Swimmer::SEGMENTS).map_err(env_error)?;
            System::Swimmer { segments }
        }
        _ => serde_json::from_value(json!(task)).map_err(value_error)?,
    };
    let features = settings.take("observation", FeatureSet::Circular)?;
    let start = settings.take("start", Default::default())?;
    settings.finish()?;
    let simulation = Simulation::new(system.mechanism(), Model { features, ..Model::default() });
    let batch = MechanismEnv::batch(simulation, start, count).map_err(env_error)?;
    Ok(Setup {
        system: Some(system),
        interface: "null".into(),
        observation_limits: vec![MechanismEnv::LIMIT; batch.shape().observation],
        steps_slowly: SLOW_TICK * count > MAX_QUICK_TICKS,
        resets_slowly: false,
        batch,
    })
}
