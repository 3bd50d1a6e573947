//! `chicane season`

pub mod calendar;
pub mod flags;
pub mod line_up;
mod values;

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Context;
use indicatif::ProgressBar;

use super::claim::{Force, kind};
use super::options::{Drivers, Tracks};
use super::records::RecordsFlag;
use super::threads::Threads;
use super::{UsageError, interrupt, output};
use crate::driver::{BUILT_IN, Entrant};
use crate::meeting::season::{
    Event, Folder, Manifest, Results, Run, Season, SeasonError, Shard, Spool, Store, Turn,
};
use crate::meeting::{Length, Programme, Regulations, seed};
use crate::text::counted;
use crate::{files, report};
use flags::ProgrammeFlags;
use line_up::{LineUp, Typed};

/// Shards in separate folders cannot agree on a seed of their own choosing.
pub const SHARD_SEED: u64 = 1;

/// Run a championship: a meeting at each track, and the standings
///
/// Races are 200 miles long unless told otherwise. With --out, each race is kept as it ends, and
/// the same command goes on from there after Ctrl-C, a crash or a full disk. It may add races
/// and tracks, or change the scoring. With no driver named, it takes the folder's drivers, and the
/// folder's settings for every flag that is not given.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chicane season --laps 10 --out spring
  chicane season ~/rars/tracks/season -d k1999 -d mine.cpp --qualify --scoring f1 --out 2003
  chicane season --out spring --races 3 --scoring 25,18,15
  parallel chicane season --races 100 --out big --shard {}/4 ::: 1 2 3 4
  chicane season --races 100 --out big")]
pub struct Args {
    #[command(flatten)]
    typed: Typed,
    /// Tracks, folders of them, `random` for a generated one, or a list in a file called `season`
    /// [default: the built-in tracks]
    #[arg(value_name = "TRACK")]
    names: Vec<PathBuf>,
    #[command(flatten)]
    drivers: Drivers,
    #[command(flatten)]
    programme: ProgrammeFlags,
    /// Keep the races, the standings and an HTML report in this folder, or go on from it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Keep a replay of each race in the folder too
    #[arg(long, requires = "out")]
    replays: bool,
    /// Run only share I of N; the command without it then merges the shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    records: RecordsFlag,
    #[command(flatten)]
    force: Force,
    /// Print every race and the standings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    args.threads.start()?;
    // A shard sees only some races, so it leaves records and summaries to the run that merges.
    let (is_whole, shard) = (args.shard.is_none(), args.shard.unwrap_or(Shard::WHOLE));
    args.records.read(args.force)?;
    let (mut season, cast) = args.season()?;
    args.claim(&season)?;
    interrupt::catch()?;
    let mut folder = None;
    if let Some(out) = args.out.clone() {
        let outcome = Folder::open(&out, &season, args.replays, &turn(shard)).map(drop);
        // An equal command may just have begun the season, with a seed of its own choosing.
        match outcome {
            Err(SeasonError::Different { .. }) => {
                season = args.season_of(season.entrants, Manifest::at(&out)?.as_ref())?;
            }
            Err(SeasonError::Stopped) => return Ok(()),
            outcome => outcome?,
        }
        folder = Some(Folder::open(&out, &season, args.replays, &turn(shard))?);
    }
    let mut records = args.records.read(args.force)?.filter(|_| is_whole);
    let store: &dyn Store = match &folder {
        Some(folder) => {
            records = records.map(|current| folder.records_before(current)).transpose()?;
            folder
        }
        None => &Spool::new()?,
    };

    let progress = RaceProgress::new();
    let run = Run {
        shard,
        stop: interrupt::token(),
        on_event: &|event| {
            // By now the drivers are known to be those of the stored races.
            if let (Event::Started { .. }, Cast::Typed, Some(out)) = (&event, cast, &args.out) {
                let line_up = LineUp::new(args.typed.driver_flags(), out);
                line_up
                    .write(out)
                    .unwrap_or_else(|error| output::note(format_args!("warning: {error}")));
            }
            progress.show(event);
        },
        ..Run::new(&season, store)
    };
    let outcome = if cast == Cast::StandIns { Ok(()) } else { run.in_parallel() };
    drop(progress);
    let is_stopped = outcome.is_err();
    let kept = "the finished races are kept, and the same command goes on from them";
    match (outcome, &folder) {
        (Err(SeasonError::Stopped), Some(_)) => output::note(format_args!("interrupted: {kept}")),
        (Err(SeasonError::Stopped), None) => {
            output::note("interrupted: these are the races that had ended; --out would keep them");
        }
        (Err(error @ (SeasonError::File(_) | SeasonError::Session(_))), Some(_)) => {
            anyhow::bail!("{error}; {kept}")
        }
        (Err(error @ SeasonError::Changed(_)), Some(_)) => anyhow::bail!(
            "{error}. Go back to the version that drove the finished races, use another folder, \
             or remove the races that another version drove."
        ),
        (outcome, _) => outcome?,
    }

    let results = Results { season: &season, store, records };
    // Races of two versions may be side by side, if the stop came before they were compared.
    if is_stopped && results.is_mixed()? {
        return Ok(());
    }
    let totals = results.totals()?;
    if is_whole {
        args.records.submit(args.force, totals.new_records.iter().map(|new| new.record.clone()))?;
    }
    if let Some(out) = args.out.as_ref().filter(|_| is_whole) {
        let page = report::season::save_summaries(out, &results, &totals, &interrupt::token())
            .with_context(|| format!("the season cannot be summed up, but {kept}"))?;
        output::note(format_args!("the report is {}", page.display()));
    }
    match args.json {
        true => Ok(report::season::write_json(&mut output::results(), &results, &totals)?),
        false => Ok(output::print(report::season::overview(&results, &totals)?)?),
    }
}

/// Where a season's entrants came from.
#[derive(Clone, Copy, PartialEq)]
enum Cast {
    Typed,
    Remembered,
    /// The season is over, and needs only their names.
    StandIns,
}

/// How a run waits for its folder.
pub fn turn(shard: Shard) -> Turn {
    let on_wait = |folder: &Path| {
        output::note(format_args!("waiting for another run in {}", folder.display()))
    };
    Turn { shard, stop: interrupt::token(), on_wait }
}

impl Args {
    fn claim(&self, season: &Season) -> anyhow::Result<()> {
        let inside = |name| Some(self.out.as_ref()?.join(name));
        let is_new = self.out.as_deref().is_some_and(|out| matches!(Manifest::at(out), Ok(None)));
        // Files with a summary's name are somebody else's until a season has been started here.
        let (foreign, own): (Vec<_>, Vec<_>) =
            (Folder::SUMMARIES.into_iter().chain([LineUp::FILE]).filter_map(inside))
                .partition(|summary| is_new && summary.exists());
        calendar::claim(self.force.claims(), &self.names, &self.tracks)
            .drivers(&season.entrants, &self.drivers.external.driver_logs)
            .folder(&self.out)
            .reserve(Folder::PARTS.into_iter().filter_map(inside).chain(own))
            .output(foreign, kind::ORIGINAL)
            .output(&self.records.path, kind::RECORDS)
            .check()
            .map_err(Into::into)
    }

    /// The season, with every track and driver checked.
    fn season(&mut self) -> anyhow::Result<(Season, Cast)> {
        let stored = self.out.as_deref().map(Manifest::at).transpose()?.flatten();
        let (Some(manifest), Some(out), true) =
            (&stored, self.out.clone(), self.drivers.is_empty())
        else {
            let defaults: Vec<_> = BUILT_IN.iter().map(|driver| driver.name).collect();
            let entrants = self.drivers.entrants(&defaults)?;
            return Ok((self.season_of(entrants, stored.as_ref())?, Cast::Typed));
        };
        let season = self.season_of(manifest.stand_ins(), Some(manifest))?;
        self.replays |= Folder::has_replays(&out);
        if self.is_over(&season, &out)? {
            return Ok((season, Cast::StandIns));
        }
        let entrants = self.remembered(manifest, &out).with_context(|| {
            format!(
                "cannot go on in {} without its drivers; name them with -d or --entries",
                out.display()
            )
        })?;
        Ok((Season { entrants, ..season }, Cast::Remembered))
    }

    fn season_of(
        &self,
        entrants: Vec<Arc<dyn Entrant>>,
        stored: Option<&Manifest>,
    ) -> anyhow::Result<Season> {
        let seed = (self.programme.racing.rules.seed.or(stored.map(|stored| stored.seed)))
            .or(self.shard.map(|_| SHARD_SEED))
            .unwrap_or_else(seed::choose);
        let inherited = stored.filter(|_| self.drivers.is_empty());
        let usual = || Programme::new(Regulations::new(Length::default()));
        let programme = self
            .programme
            .apply(&self.typed, inherited.map_or_else(usual, |old| old.programme.clone()));
        let mut tracks = match inherited {
            Some(old) if self.names.is_empty() => {
                old.tracks.iter().cloned().map(Arc::new).collect()
            }
            _ => calendar::load(&self.names, &self.tracks, seed)?,
        };
        if let Some(stored) = stored {
            tracks = stored.arrange(tracks);
        }
        checked(Season { programme, tracks, entrants, seed })
    }

    /// Whether the folder has every race and replay, all from one version of the drivers.
    fn is_over(&self, season: &Season, out: &Path) -> anyhow::Result<bool> {
        let folder =
            Folder::open(out, season, self.replays, &turn(self.shard.unwrap_or(Shard::WHOLE)))?;
        let has = |race| {
            [folder.path(race), folder.replay_path(race)].iter().flatten().all(|path| path.exists())
        };
        Ok((0..season.races()).all(has)
            && !Results { season, store: &folder, records: None }.is_mixed()?)
    }

    /// The drivers that the season was last run with. Without a note of them, they are taken to be
    /// built-in ones.
    fn remembered(
        &mut self,
        manifest: &Manifest,
        out: &Path,
    ) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        if let Some(line_up) = LineUp::read(out)? {
            if files::resolve(&line_up.folder_from(out)) != files::resolve(".".as_ref()) {
                self.out = Some(path::absolute(out)?);
                self.records.path = self.records.path.as_ref().map(path::absolute).transpose()?;
            }
            self.drivers = line_up.enter(out, &self.typed.driver_flags())?;
        }
        self.drivers.entrants(&manifest.names())
    }
}

/// A season whose every session can be held.
pub fn checked(season: Season) -> anyhow::Result<Season> {
    season.check().map_err(|error| UsageError(error.to_string()))?;
    Ok(season)
}

/// Shows a run's events on stderr.
pub struct RaceProgress {
    bar: ProgressBar,
    /// The drivers whose failure to complete a lap has been told of.
    failed: Mutex<BTreeSet<String>>,
}

impl RaceProgress {
    pub fn new() -> Self {
        Self { bar: output::progress(0, "races"), failed: Mutex::default() }
    }

    pub fn show(&self, event: Event) {
        let note = |message: &str| self.bar.suspend(|| output::note(message));
        match event {
            Event::Checking(races) => note(&format!(
                "a driver's files or Chicane have changed; driving {} again to compare",
                counted(races, "finished race")
            )),
            Event::FinishedByOtherBuild => {
                note("this season was finished by another build of Chicane; its results stand");
            }
            Event::Started { to_do, done } => {
                if done > 0 {
                    note(&format!("found {} finished; {to_do} to go", counted(done, "race")));
                }
                self.bar.set_position(0);
                self.bar.set_length(to_do as u64);
                self.bar.tick();
            }
            Event::Caveat(caveat) => note(caveat),
            Event::Finished(race) => {
                self.bar.inc(1);
                // A broken driver is better heard of now than when the season is over.
                for car in race.cars.iter().filter(|car| car.laps == 0) {
                    if let Some(reason) = &car.reason
                        && self
                            .failed
                            .lock()
                            .is_ok_and(|mut failed| failed.insert(car.driver.clone()))
                    {
                        note(&format!(
                            "{} completed no lap of {}: {reason}",
                            car.driver, race.track
                        ));
                    }
                }
            }
        }
    }
}
