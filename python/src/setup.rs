//! From a task's name and its keyword arguments to a batch.

use chicane::env::{self, EpisodeRules, EpisodeTracks, MechanismEnv, RaceSetup, check_range};
use chicane::learn::mechanism::{FeatureSet, Model, Simulation};
use chicane::session::Grid;
use chicane::task::thesis::{Swimmer, System};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;

use crate::calls::{Caller, env_error, value_error};
use crate::policy::{DriverChoice, entrants};
use crate::settings::{Settings, Texts};
use crate::track::Track;

/// The nearest cars that an agent sees, by default, when there are other cars.
const NEIGHBOURS: usize = 4;

/// A step with more agents' ticks than this may last long enough for Ctrl-C to matter.
const MAX_QUICK_TICKS: usize = 500_000;
/// A rival's tick, or a mechanism's step, may take as long as this many agents' ticks.
const SLOW_TICK: usize = 50;

/// A batch, with what the package needs to know about the batch.
pub struct Setup {
    pub batch: env::Batch,
    /// The mechanism, or `None` for a race.
    pub system: Option<System>,
    /// The JSON of the settings that a trained policy needs in a race.
    pub interface: String,
    pub observation_limit: f32,
    /// Slow steps and resets run on another thread, so that Ctrl-C is seen. For quick ones the thread
    /// would cost more than the work.
    pub steps_slowly: bool,
    pub resets_slowly: bool,
}

impl Setup {
    /// No `tracks` means a new track for each episode.
    pub fn new(
        task: &str,
        tracks: Option<Vec<Track>>,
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
    tracks: Option<Vec<Track>>,
    count: usize,
    mut settings: Settings,
    caller: &Caller,
) -> PyResult<Setup> {
    let agents: usize = settings.take("cars", 1)?;
    let rivals: Vec<String> = settings.take("rivals", Vec::new())?;
    let rules = rules(&mut settings)?;
    let interface =
        settings.interface(if agents > 1 || !rivals.is_empty() { NEIGHBOURS } else { 0 })?;
    let weights = settings.take("reward", Default::default())?;
    settings.finish()?;

    let cars = agents.saturating_add(SLOW_TICK * rivals.len());
    let ticks = cars.saturating_mul(count * interface.frame_skip as usize);
    let is_generated = tracks.is_none();
    let rivals = entrants(rivals.into_iter().map(DriverChoice::Named).collect(), caller)?;
    let is_external = rivals.iter().any(|rival| rival.has_memory());
    let tracks = tracks.map_or(EpisodeTracks::Generated, |tracks| {
        EpisodeTracks::Given(tracks.into_iter().map(|track| track.0).collect())
    });
    let mut described = json!(interface);
    described["surface"] = json!(rules.regulations.surface);
    let setup = RaceSetup { tracks, agents, rivals, rules, interface, weights };
    Ok(Setup {
        batch: setup.batch(count, &caller.stop).map_err(env_error)?,
        system: None,
        interface: described.to_string(),
        observation_limit: chicane::cockpit::Sensors::LIMIT,
        steps_slowly: ticks > MAX_QUICK_TICKS || is_external && count > 1,
        resets_slowly: is_generated,
    })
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
    race.surface = settings.take("surface", race.surface)?;
    race.noise = settings.take("noise", race.noise)?;
    race.fuel_lb = settings.take("fuel", race.fuel_lb)?;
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
    Ok(Setup {
        batch: MechanismEnv::batch(simulation, start, count).map_err(env_error)?,
        system: Some(system),
        interface: "null".into(),
        observation_limit: MechanismEnv::LIMIT,
        steps_slowly: SLOW_TICK * count > MAX_QUICK_TICKS,
        resets_slowly: false,
    })
}
