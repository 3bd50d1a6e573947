//! Drivers alone against the clock.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;

use super::{Provenance, Regulations};
use crate::driver::Entrant;
use crate::outputs::{ClaimError, Claims};
use crate::replay::Recorder;
use crate::session::{SessionError, SessionSetup, briefing_of, optional};
use crate::stop::StopToken;
use crate::text::safe_file_stem;
use crate::track::Track;

/// A run of each driver on each track.
pub struct Bench {
    /// Where the drivers run.
    pub tracks: Vec<Arc<Track>>,
    /// The drivers.
    pub entrants: Vec<Arc<dyn Entrant>>,
    /// Each run's length and conditions.
    pub regulations: Regulations,
    /// Decides the grip, if the regulations have noise.
    pub seed: u64,
    /// The folder in which a replay of each run is kept, if any is. [`claim`](Self::claim) makes it.
    pub replays: Option<PathBuf>,
}

/// What a bench has shown.
#[derive(Debug, Serialize)]
pub struct BenchReport {
    /// The program, the seed, the drivers and the tracks.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// Each run's length and conditions.
    pub regulations: Regulations,
    /// Track by track, and on each in the order of the entrants.
    pub results: Vec<BenchResult>,
    /// The runs that have no result, each with the name of its track.
    #[serde(skip)]
    pub failures: Vec<(String, SessionError)>,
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
    /// The speed of the fastest lap.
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

    /// Runs under the regulations of a [time trial](Regulations::time_trial).
    pub fn new(tracks: Vec<Arc<Track>>, entrants: Vec<Arc<dyn Entrant>>) -> Self {
        Self { tracks, entrants, regulations: Regulations::time_trial(), seed: 1, replays: None }
    }

    /// Checks the replays together with the `claims` so far, and makes their folder.
    pub fn claim(&self, claims: Claims) -> Result<(), ClaimError> {
        claims.replays_in(self.replays.as_deref(), self.replay_paths())
    }

    /// Where each run's replay goes, in the order of the results: `TRACK-DRIVER.replay`.
    pub fn replay_paths(&self) -> Vec<PathBuf> {
        let Some(folder) = &self.replays else { return Vec::new() };
        let mut names = Vec::new();
        for (track, entrant) in self.runs() {
            let track = Path::new(track.name()).with_extension("");
            let stem = [&*track.to_string_lossy(), entrant.name()].map(safe_file_stem).join("-");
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

    /// Makes the runs on rayon's threads, and calls `on_run` after each. A stop gives the runs
    /// that had ended.
    pub fn run(&self, stop: &StopToken, on_run: impl Fn() + Sync) -> BenchReport {
        let (runs, paths) = (self.runs().enumerate(), self.replay_paths());
        let outcomes: Vec<_> = (runs.collect::<Vec<_>>().into_par_iter().with_max_len(1))
            .map(|(index, (track, entrant))| {
                let briefing = briefing_of(&[&**entrant]);
                let setup = SessionSetup::new(track, &self.regulations, briefing, self.seed);
                let replay = paths.get(index).map(PathBuf::as_path);
                (track.name(), time(&setup, &**entrant, replay, stop))
            })
            .inspect(|_| on_run())
            .collect();
        let mut report = BenchReport {
            provenance: Provenance::new(&self.entrants, &self.tracks, self.seed),
            regulations: self.regulations.clone(),
            results: Vec::new(),
            failures: Vec::new(),
        };
        for (track, outcome) in outcomes {
            match outcome {
                Ok(result) => report.results.push(result),
                Err(error) if error.is_stop() => {}
                Err(error) => report.failures.push((track.to_owned(), error)),
            }
        }
        report
    }
}

/// Plans and runs one car, and times the planning.
fn time(
    setup: &SessionSetup,
    entrant: &dyn Entrant,
    replay: Option<&Path>,
    stop: &StopToken,
) -> Result<BenchResult, SessionError> {
    let started = Instant::now();
    let plan = entrant.plan_until(&setup.track, (&setup.settings).into(), false, stop)?;
    let (caveat, mut drivers) = (plan.caveat(false), [plan.driver()]);
    let mut session = setup.start(&mut drivers)?;
    let mut recorder = setup.recorder(&session, replay)?;
    session.step();
    let plan_s = started.elapsed().as_secs_f64();
    if let Some(recorder) = &mut recorder {
        recorder.record(session.sim())?;
    }
    session.run_with(optional(&mut recorder).as_mut_slice(), stop)?;
    recorder.map(Recorder::finish).transpose()?;

    let car = setup.result(&session).cars.remove(0);
    Ok(BenchResult {
        track: setup.track.name().to_owned(),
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

impl BenchReport {
    /// What the drivers say of their plans, each with the driver's name and the track's.
    pub fn caveats(&self) -> impl Iterator<Item = String> {
        self.results.iter().filter_map(|BenchResult { driver, track, caveat, .. }| {
            Some(format!("{driver} on {track}: {}", caveat.as_ref()?))
        })
    }
}
