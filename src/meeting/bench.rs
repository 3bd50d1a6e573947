//! Drivers alone against the clock.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;

use super::{Grid, Length, RaceError, Regulations};
use crate::driver::{Abort, Entrant};
use crate::replay::Recorder;
use crate::session::{Session, SessionError, optional};
use crate::sim::Settings;
use crate::sim::model::TANK;
use crate::stop::StopToken;
use crate::text::file_stem;
use crate::track::Track;

const DEFAULT_LAPS: u32 = 5;

/// A run of each driver on each track.
pub struct Bench {
    /// Where they run.
    pub tracks: Vec<Arc<Track>>,
    /// Who runs.
    pub entrants: Vec<Arc<dyn Entrant>>,
    /// Each run's length and conditions.
    pub regulations: Regulations,
    /// Decides the grip, if the regulations have noise.
    pub seed: u64,
    /// The folder in which a replay of each run is kept, if any is. It must exist.
    pub replays: Option<PathBuf>,
}

/// What a bench has shown.
#[derive(Debug, Default, Serialize)]
pub struct BenchReport {
    /// Track by track, and on each in the order of the entrants.
    pub results: Vec<BenchResult>,
    /// The runs that have no result, each with the name of its track.
    #[serde(skip)]
    pub failures: Vec<(String, RaceError)>,
}

/// One driver's run on one track.
#[derive(Clone, Debug, Serialize)]
pub struct BenchResult {
    /// The track's name.
    pub track: String,
    /// The driver's name.
    pub driver: String,
    /// Laps completed.
    pub laps: usize,
    /// The time of the fastest lap, if one was completed.
    pub best_lap_s: Option<f64>,
    /// The speed of that lap.
    pub best_mph: Option<f64>,
    /// The damage that the car ended with.
    pub damage: u32,
    /// Wall-clock time to plan and to answer the first tick, on which RARS robots do their planning.
    pub plan_s: f64,
    /// Why the car retired, if it did.
    pub reason: Option<String>,
    /// What the driver says of its plan.
    #[serde(skip)]
    pub caveat: Option<String>,
}

impl Bench {
    /// Who runs if nobody is named.
    pub const DEFAULT_DRIVERS: &[&str] = &["novice", "k1999"];

    /// Runs with the [`default_settings`].
    pub fn new(tracks: Vec<Arc<Track>>, entrants: Vec<Arc<dyn Entrant>>) -> Self {
        let usual = Regulations::new(Length::Laps(DEFAULT_LAPS));
        let regulations =
            Regulations { grid: Grid::Entry, noise: false, fuel_lb: Some(TANK), ..usual };
        Self { tracks, entrants, regulations, seed: 1, replays: None }
    }

    /// Where each run's replay goes, in the order of the results: `TRACK-DRIVER.replay`.
    pub fn replay_paths(&self) -> Vec<PathBuf> {
        let Some(folder) = &self.replays else { return Vec::new() };
        let mut names = Vec::new();
        for (track, entrant) in self.runs() {
            let track = Path::new(track.name()).with_extension("");
            let stem = [&*track.to_string_lossy(), entrant.name()].map(file_stem).join("-");
            let numbered = (2..).map(|number| format!("{stem}-{number}"));
            let is_free = |name: &String| {
                !names.iter().any(|taken: &String| taken.eq_ignore_ascii_case(name))
            };
            let name = [stem.clone()].into_iter().chain(numbered).find(is_free);
            names.extend(name);
        }
        names.iter().map(|name| folder.join(name).with_extension("replay")).collect()
    }

    fn runs(&self) -> impl Iterator<Item = (&Arc<Track>, &Arc<dyn Entrant>)> {
        self.tracks
            .iter()
            .flat_map(|track| self.entrants.iter().map(move |entrant| (track, entrant)))
    }

    /// Makes the runs on rayon's threads, and calls `on_run` after each. A stop gives those that
    /// had ended.
    pub fn run(&self, stop: &StopToken, on_run: impl Fn() + Sync) -> BenchReport {
        let (runs, paths) = (self.runs().enumerate(), self.replay_paths());
        let outcomes: Vec<_> = (runs.collect::<Vec<_>>().into_par_iter().with_max_len(1))
            .map(|(index, (track, entrant))| {
                let settings = self.regulations.settings(track, 1, self.seed);
                (
                    track.name(),
                    run_recorded(
                        track,
                        &**entrant,
                        settings,
                        paths.get(index).map(|path| (&**path, self.seed)),
                        stop,
                    ),
                )
            })
            .inspect(|_| on_run())
            .collect();
        let mut report = BenchReport::default();
        for (track, outcome) in outcomes {
            match outcome {
                Ok(result) => report.results.push(result),
                Err(RaceError::Session(SessionError::Abort(Abort::Stopped))) => {}
                Err(error) => report.failures.push((track.to_owned(), error)),
            }
        }
        report
    }
}

/// Five laps on the hard surface, with a full tank and steady grip.
pub fn default_settings() -> Settings {
    Settings { fuel: Some(TANK), ..Settings::race(1, DEFAULT_LAPS) }
}

/// Runs one entrant's car to the end of a session.
pub fn run(
    track: &Arc<Track>,
    entrant: &dyn Entrant,
    settings: Settings,
    stop: &StopToken,
) -> Result<BenchResult, RaceError> {
    run_recorded(track, entrant, settings, None, stop)
}

/// `replay` is where to keep one, and the seed that it is to name.
fn run_recorded(
    track: &Arc<Track>,
    entrant: &dyn Entrant,
    mut settings: Settings,
    replay: Option<(&Path, u64)>,
    stop: &StopToken,
) -> Result<BenchResult, RaceError> {
    settings.briefing.names = vec![entrant.name().to_owned()];
    let started = Instant::now();
    let plan = (entrant.plan_until(track, (&settings).into(), false, stop))
        .or(Err(SessionError::Abort(Abort::Stopped)))?;
    let caveat = plan.caveat(false);
    let mut session = Session::owning(Arc::clone(track), settings, vec![plan.driver()])?;
    let recorder =
        replay.map(|(path, seed)| Recorder::create(path, session.sim(), &[entrant.name()], seed));
    let mut recorder = recorder.transpose().map_err(SessionError::from)?;
    session.step();
    let plan_s = started.elapsed().as_secs_f64();
    if let Some(recorder) = &mut recorder {
        recorder.record(session.sim()).map_err(SessionError::from)?;
    }
    session.run_with(optional(&mut recorder).as_mut_slice(), stop)?;
    recorder.map(Recorder::finish).transpose().map_err(SessionError::from)?;

    let car = session.result(&[entrant.name()], 0).cars.remove(0);
    Ok(BenchResult {
        track: track.name().to_owned(),
        driver: car.driver,
        laps: car.laps,
        best_lap_s: car.best_lap_s,
        best_mph: car.best_mph,
        damage: car.damage,
        plan_s,
        reason: car.reason,
        caveat,
    })
}
