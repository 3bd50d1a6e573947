//! `chicane league`

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::value_parser;

use super::claim::{Claims, Force, kind};
use super::options::{Drivers, Tracks, explain};
use super::season::flags::RacingFlags;
use super::season::line_up::Typed;
use super::season::{RaceProgress, SHARD_SEED, calendar, turn};
use super::threads::Threads;
use super::{UsageError, interrupt, output};
use crate::driver::BUILT_IN;
use crate::entry::DriverError;
use crate::entry::Source;
use crate::external::ExternalError;
use crate::files;
use crate::meeting::league::{Folder, League, Lineup, Rejection, Replays, Results};
use crate::meeting::season::{MAX_RACES, Manifest, SeasonError, Shard};
use crate::meeting::seed;
use crate::report::league as report;
use crate::sim::MAX_CARS;
use crate::text::counted;
use crate::track::Track;

/// Run a standing competition: heats, ratings, and a site to publish
///
/// Heats are run until every entry has had its races. Run it again when entries have been added or
/// changed, and only they race; a broken one is listed with its reason. Settings that are not given
/// are the folder's. With no drivers, it shows the league as it stands. Races are 10 laps long unless
/// told otherwise.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chicane league spring --entries submissions --title 'Spring cup'
  chicane league spring heath kidney --entries submissions -d k1999 --races 30 --field 8
  chicane league spring --json")]
pub struct Args {
    #[command(flatten)]
    typed: Typed,
    /// The league's folder, which is also its site
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Tracks, as for `season` [default: the built-in tracks]
    #[arg(value_name = "TRACK")]
    names: Vec<PathBuf>,
    /// Races for each entry, shared equally among the tracks [default: 20]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=MAX_RACES as i64))]
    races: Option<u32>,
    /// Cars in a heat [default: 6]
    #[arg(long, value_name = "K", value_parser = value_parser!(u8).range(2..=MAX_CARS as i64))]
    field: Option<u8>,
    /// The heading of the site
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    racing: RacingFlags,
    /// Keep a replay of every heat, and not only of each entry's first three
    #[arg(long)]
    replays: bool,
    /// Keep no replays
    #[arg(long, conflicts_with = "replays")]
    no_replays: bool,
    /// Run only share I of N of each round; the command without it then finishes the league
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    force: Force,
    /// Print the ratings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    drivers: Drivers,
}

const KEPT: &str = "the finished races are kept, and the same command goes on from them";

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start()?;
    let stored = Folder::league_at(&args.folder)?;
    let is_new = stored.is_none();
    let league = args.league(stored)?;
    args.claims(is_new)?.check()?;
    let lineup =
        (is_new || !args.drivers.is_empty()).then(|| args.lineup(&league, is_new)).transpose()?;
    interrupt::catch()?;
    let mut folder = Folder::open(&args.folder, league, turn(args.shard.unwrap_or(Shard::WHOLE)))?;
    let results = match &lineup {
        Some(lineup) => args.race(&mut folder, lineup)?,
        None => folder.save().and_then(|()| folder.results())?,
    };
    if let to_go @ 1.. = results.heats_to_go() {
        let how = match (&lineup, args.shard) {
            (None, _) => "name the entries to run them",
            (_, Some(_)) => "the command without --shard runs them",
            _ => KEPT,
        };
        output::note(format_args!("{} or more to go; {how}", counted(to_go, "heat")));
    }
    if args.shard.is_none() {
        let page = report::save_site(&args.folder, &results, &interrupt::token())?;
        output::note(format_args!("the site is {}", page.display()));
    }
    let rejected = lineup.as_ref().map_or(&results.rejected, |lineup| &lineup.rejected);
    match args.json {
        true => output::print_json(&report::Document::new(&results, rejected)),
        false => Ok(output::print(report::overview(&results))?),
    }
}

impl Args {
    /// The settings that were given, and the `stored` or the usual ones for the rest.
    fn league(&self, stored: Option<League>) -> anyhow::Result<League> {
        let seed = (self.racing.rules.seed.or(stored.as_ref().map(|league| league.seed)))
            .or(self.shard.map(|_| SHARD_SEED))
            .unwrap_or_else(seed::choose);
        let mut league = stored.unwrap_or_else(|| League::new(Vec::new(), seed));
        if !self.names.is_empty() || league.tracks.is_empty() {
            league.tracks.clear();
            for track in calendar::load(&self.names, &self.tracks, seed)? {
                if !league.tracks.contains(&track) {
                    league.tracks.push(Track::clone(&track));
                }
            }
        }
        Ok(League {
            title: self.title.clone().unwrap_or(league.title),
            seed,
            programme: self.racing.apply(&self.typed, league.programme),
            field: self.field.map_or(league.field, usize::from),
            races: self.races.map_or(league.races, |races| races as usize),
            tracks: league.tracks,
        })
    }

    fn claims(&self, is_new: bool) -> anyhow::Result<Claims> {
        let folder = self.folder.display();
        ensure!(
            Manifest::at(&self.folder).ok().flatten().is_none(),
            "{folder} holds a season; use another folder"
        );
        let data = self.drivers.external.options().keep;
        let site = files::resolve(&self.folder);
        let (entries, logs) = (&self.drivers.entries.folders, &self.drivers.external.driver_logs);
        self.keep_private(entries.iter().chain(logs).chain(&data).cloned())?;
        if let Some(entries) = entries.iter().find(|path| site.starts_with(files::resolve(path))) {
            bail!(UsageError(format!(
                "{folder} would be an entry in {}; keep it outside",
                entries.display()
            )));
        }
        // Files with the site's names are somebody else's until a league has been started here.
        let inside = |name| self.folder.join(name);
        let (foreign, own): (Vec<_>, Vec<_>) =
            report::FILES.map(inside).into_iter().partition(|file| is_new && file.exists());
        Ok(calendar::claim(self.force.claims(), &self.names, &self.tracks)
            .folder([&self.folder].into_iter().chain(logs))
            .reserve(Folder::PARTS.into_iter().chain([report::PAGES]).map(inside).chain(own))
            .output(foreign, kind::ORIGINAL))
    }

    fn keep_private(&self, mut paths: impl Iterator<Item = PathBuf>) -> Result<(), UsageError> {
        let site = files::resolve(&self.folder);
        paths.find(|path| files::resolve(path).starts_with(&site)).map_or(Ok(()), |path| {
            let (path, folder) = (path.display(), self.folder.display());
            Err(UsageError(format!("{path} would be published with {folder}; keep it outside")))
        })
    }

    /// Loads and starts every entry, and tells of those that fail.
    fn lineup(&self, league: &League, is_new: bool) -> anyhow::Result<Lineup> {
        let Drivers { names, entries, external } = &self.drivers;
        let sources = match self.drivers.is_empty() {
            true => entries.after(&Vec::from_iter(BUILT_IN.iter().map(|driver| driver.name)))?,
            false => entries.after(names)?,
        };
        league.check(sources.len()).map_err(|error| UsageError(error.to_string()))?;
        let field = external.load_all(&sources);
        for (source, rejected) in sources
            .iter()
            .zip(&field)
            .filter_map(|(source, loaded)| Some((source, loaded.as_ref().err()?)))
        {
            // A slip of the organiser's, or a fault of the machine, is held against no entry.
            match (source, &rejected.error) {
                (
                    Source::Typed(driver),
                    DriverError::Unknown { .. }
                    | DriverError::Entry(_)
                    | DriverError::External(ExternalError::File(_) | ExternalError::Unusable(..)),
                ) if named_file(driver).is_none() => bail!(explain(rejected)),
                (
                    _,
                    DriverError::External(
                        ExternalError::Unconfined(_)
                        | ExternalError::NoCompiler(_)
                        | ExternalError::NoPython(_)
                        | ExternalError::Cache(..),
                    ),
                ) => bail!(explain(rejected)),
                _ => {}
            }
        }
        let files = field.iter().flatten().flat_map(|entrant| entrant.files());
        self.keep_private(files.chain(names.iter().filter_map(|driver| named_file(driver))))?;
        let lineup = Lineup::admit(field, league)?;
        for Rejection { name, reason } in &lineup.rejected {
            output::note(format_args!("rejected {name}: {reason}"));
        }
        league.check(lineup.entrants.len())?;
        self.claims(is_new)?.drivers(&lineup.entrants, &external.driver_logs).check()?;
        Ok(lineup)
    }

    fn race(&self, folder: &mut Folder, lineup: &Lineup) -> anyhow::Result<Results> {
        tell_of_absent(folder, lineup, &self.folder);
        let replays = match (self.replays, self.no_replays) {
            (true, _) => Replays::All,
            (_, true) => Replays::None,
            _ => Replays::Featured,
        };
        let progress = RaceProgress::new();
        match folder.run(lineup, replays, &|event| progress.show(event)) {
            Err(SeasonError::Stopped) => Ok(folder.results()?),
            Err(SeasonError::Edited(driver)) => {
                bail!("driver {driver} was edited during the run; {KEPT}")
            }
            Err(error @ (SeasonError::File(_) | SeasonError::Session(_))) => {
                bail!("{error}; {KEPT}")
            }
            outcome => Ok(outcome?),
        }
    }
}

/// The file or folder that a DRIVER is, with or without a `NAME=`, if it is there.
fn named_file(driver: &str) -> Option<PathBuf> {
    let unnamed = driver.split_once('=').map(|(_, driver)| driver);
    [driver].into_iter().chain(unnamed).map(PathBuf::from).find(|path| path.exists())
}

fn tell_of_absent(folder: &Folder, lineup: &Lineup, path: &Path) {
    let mut absent = folder.names();
    absent.retain(|name| lineup.entrants.iter().all(|entrant| !entrant.name().contains(name)));
    if !absent.is_empty() {
        output::note(format_args!(
            "no longer racing: {}; {} keeps their races",
            absent.join(", "),
            path.display()
        ));
    }
}
