//! `chicane race`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, bail};
use indicatif::ProgressBar;

use super::claim::{Force, kind};
use super::options::{Distance, Drivers, Rules, Tracks};
use super::records::RecordsFlag;
use super::replay::RaceOutputArgs;
use super::threads::Threads;
use super::{UsageError, interrupt, output};
use crate::driver::Abort;
use crate::files::PendingFile;
use crate::meeting::records::Record;
use crate::meeting::telemetry::Telemetry;
use crate::meeting::{Grid, Race, RaceError, seed};
use crate::report;
use crate::session::{Flow, GO_ON, Observer, SessionError, Stopwatch, optional};
use crate::sim::{Settings, Simulator};
use crate::view::race::Human;

/// Run one race
///
/// With no arguments, the built-in drivers race 10 laps of a built-in track. Cars that retire are
/// part of the result, not an error. Ctrl-C stops the race and prints the order so far.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chicane race
  chicane race heath -d k1999 -d novice --miles 200 --seed 7
  chicane race harbour --watch --record harbour.replay
  chicane race kidney -d human -d novice --laps 3
  chicane race ~/rars/tracks/spa.trk -d k1999 --laps 3 --telemetry spa.csv")]
pub struct Args {
    /// A built-in track, a file, or a name in a folder of tracks
    #[arg(default_value = "parkland")]
    track: PathBuf,
    #[command(flatten)]
    drivers: Drivers,
    #[command(flatten)]
    distance: Distance,
    #[command(flatten)]
    rules: Rules,
    /// The starting order
    #[arg(long, value_enum, default_value_t = Grid::Random)]
    grid: Grid,
    /// Write each car's state and controls on each tick
    #[arg(long, value_name = "FILE.csv")]
    telemetry: Option<PathBuf>,
    #[command(flatten)]
    viewing: RaceOutputArgs,
    #[command(flatten)]
    records: RecordsFlag,
    #[command(flatten)]
    force: Force,
    /// Report on stderr how long each driver thinks
    #[arg(long)]
    thinking_time: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    args.threads.start()?;
    let human = take_human(&mut args.drivers.names)?;
    if args.viewing.debug
        && !args.viewing.is_wanted()
        && args.telemetry.is_none()
        && human.is_none()
    {
        bail!(UsageError("--debug needs --record, --watch or --telemetry to show in".into()));
    }
    let mut race = Race {
        track: args.tracks.load(&args.track)?,
        entrants: args.drivers.entrants(if human.is_some() {
            &[]
        } else {
            Race::DEFAULT_DRIVERS
        })?,
        regulations: args.rules.regulations(args.distance.or(Race::DEFAULT_LENGTH), args.grid),
        seed: args.rules.seed.unwrap_or_else(seed::choose),
        record_mph: None,
    };
    if let Some((entry, human)) = &human {
        race.entrants.insert(*entry, Arc::new(human.clone()));
    }
    // Whatever can go wrong is found before the drivers spend time on planning.
    let on_grid = race.on_grid().map_err(|error| UsageError(error.to_string()))?;
    let Settings { laps, surface, ref briefing, .. } = *on_grid.settings();
    race.record_mph =
        args.records.read(args.force)?.and_then(|all| all.mph_on(&race.track, surface));
    (args.viewing.claim(args.force.claims().json(args.json))?)
        .tracks(&args.tracks.catalogue(), [&args.track])
        .drivers(&race.entrants, &args.drivers.external.driver_logs)
        .output(&args.telemetry, kind::TELEMETRY)
        .output(&args.records.path, kind::RECORDS)
        .check()?;
    interrupt::catch()?;
    let telemetry = args.telemetry.as_deref().map(PendingFile::create).transpose()?;
    let mut telemetry = telemetry.map(|file| Telemetry::new(file, &briefing.names));
    if args.viewing.debug {
        telemetry = telemetry
            .map(Telemetry::with_debug)
            .transpose()
            .context("cannot write the telemetry")?;
    }
    let mut race_outputs = args.viewing.open(&on_grid, race.seed, human)?;
    let mut stopwatch = args.thinking_time.then(Stopwatch::default);
    let mut progress = LapCounter { bar: output::progress(laps.into(), "laps"), is_over: false };

    let observers = [optional(&mut telemetry), optional(&mut stopwatch), Some(&mut progress)];
    let mut observers: Vec<_> =
        observers.into_iter().flatten().chain(race_outputs.observers()).collect();
    let outcome = race.run(&mut observers, &interrupt::token(), |caveat| output::note(caveat));
    progress.bar.finish_and_clear();
    let result = match outcome {
        Err(RaceError::Session(SessionError::Abort(Abort::Stopped))) => {
            output::note("interrupted while the drivers were planning");
            return Ok(());
        }
        outcome => outcome?,
    };
    if !progress.is_over {
        output::note("interrupted: this is the order so far");
    }

    // Files come first, as printing can fail or block. One that cannot be saved costs no other.
    let recorded = race_outputs.finish(progress.is_over);
    let logged = telemetry.map_or(anyhow::Ok(()), |telemetry| {
        Ok(output::keep(telemetry.finish().context("cannot write the telemetry")?)?)
    });
    let best_lap = Record::best_of(&result, &Record::content_of(&race.track), surface);
    let set = args.records.submit(args.force, best_lap);

    if let Some(stopwatch) = stopwatch {
        output::note(thinking_times(&stopwatch, &briefing.names));
    }
    let printed = match args.json {
        true => output::print_json(&result),
        false => output::print(report::race::render(&result, laps)).map_err(Into::into),
    };
    set?.iter().map(report::records::announcement).for_each(output::note);
    recorded.and(logged).and(printed)?;
    race_outputs.wait_for_close()
}

/// Takes `human` or `NAME=human` out of the drivers, and returns it with its entry.
fn take_human(names: &mut Vec<String>) -> Result<Option<(usize, Human)>, UsageError> {
    let human = |typed: &String| {
        let (name, driver) = typed.split_once('=').unwrap_or((Human::NAME, typed));
        (driver.eq_ignore_ascii_case(Human::NAME) && !name.starts_with("exec:"))
            .then(|| Human::new(name))
    };
    let mut humans = (0..names.len()).filter_map(|entry| Some((entry, human(&names[entry])?)));
    let first = humans.next();
    if humans.next().is_some() {
        return Err(UsageError(
            "there is one set of arrow keys, so only one `human` can race".into(),
        ));
    }
    Ok(first.inspect(|(entry, _)| drop(names.remove(*entry))))
}

struct LapCounter {
    bar: ProgressBar,
    is_over: bool,
}

impl Observer for LapCounter {
    fn needs_every_tick(&self) -> bool {
        false
    }

    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        self.bar.set_position(sim.cars()[sim.order()[0]].timing.laps_done.max(0) as u64);
        self.is_over = sim.is_over();
        GO_ON
    }
}

fn thinking_times(stopwatch: &Stopwatch, names: &[String]) -> String {
    let row = |(entry, name): (usize, &String)| {
        let time = stopwatch.time(entry);
        let durations = [time.first, time.mean(), time.slowest, time.total()];
        [name.clone()].into_iter().chain(durations.map(|time| format!("{time:.1?}"))).collect()
    };
    let headings = ["<Thinking time", "First tick", "Mean tick", "Slowest tick", "In all"];
    output::table(&headings, names.iter().enumerate().map(row))
}
