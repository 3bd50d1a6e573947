//! `chicane race`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{anyhow, bail};
use indicatif::ProgressBar;

use super::claim::Force;
use super::options::{Distance, Drivers, Params, RarsFolder, Rules, Tracks};
use super::records::{self, RecordsFlag};
use super::threads::Threads;
use super::{UsageError, interrupt, output};
use crate::meeting::{Grid, Race, RaceError, RaceJob, RaceReport, seed};
use crate::replay::Movie;
use crate::report;
use crate::session::{Flow, GO_ON, Observer, Stopwatch, optional};
use crate::sim::Simulator;
use crate::view::race::{Human, LiveWindow};

/// Run one race
///
/// With no arguments, the built-in drivers race 10 laps of a built-in track. Cars that retire are
/// part of the result, not an error. Ctrl-C stops the race and prints the order so far.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane race
  chicane race heath -d k1999 -d novice --miles 200 --seed 7
  chicane race harbour --watch --record harbour.replay
  chicane race hook --html hook.html
  chicane race kidney -d human -d novice --laps 3
  chicane race kidney -d champion -d k1999 --param urge=0.5 --surface asphalt
  chicane race spa -d Bulle2 -d k1999 --rars ~/rars --laps 3 --telemetry spa.csv")]
pub struct Args {
    /// A built-in track, a file, or a name in a folder of tracks
    #[arg(default_value = "parkland")]
    track: PathBuf,
    #[command(flatten)]
    drivers: Drivers,
    #[command(flatten)]
    params: Params,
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
    /// Keep a replay, for `chicane replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write one page that plays the race in any browser, offline
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Show the race in a window as it is run; closing the window lets it finish at full speed
    #[arg(long)]
    watch: bool,
    /// Keep what drivers show of their thinking, in the replay, the page, the window and the telemetry
    #[arg(long)]
    debug: bool,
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
    rars: RarsFolder,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(mut args: Args) -> anyhow::Result<()> {
    args.threads.start()?;
    let human = take_human(&mut args.drivers.names)?;
    let has_window = args.watch || human.is_some();
    let has_file = [&args.record, &args.html, &args.telemetry].iter().any(|path| path.is_some());
    if args.debug && !has_window && !has_file {
        bail!(UsageError(
            "--debug needs --record, --html, --watch or --telemetry to show in".into()
        ));
    } else if args.record.as_deref().is_some_and(Movie::is_named) {
        let remedy = "`chicane replay FILE --movie NAME.xy` makes a RARS movie of it";
        bail!(UsageError(format!("--record writes a replay; {remedy}")));
    }
    let defaults = if human.is_some() { &[] } else { Race::DEFAULT_DRIVERS };
    if args.tracks.catalogue().find(&args.track).is_err() {
        args.tracks.also_in(&args.rars.tracks()?);
    }
    args.rars.find_robots(&mut args.drivers.names)?;
    let mut race = Race {
        track: args.tracks.load(&args.track)?,
        entrants: args.drivers.entrants(defaults)?,
        regulations: args.rules.regulations(args.distance.or(Race::DEFAULT_LENGTH), args.grid),
        seed: args.rules.seed.unwrap_or_else(seed::choose),
        record_mph: None,
    };
    args.params.apply(&args.drivers, &mut race.entrants)?;
    if let Some((entry, human)) = &human {
        race.entrants.insert(*entry, Arc::new(human.clone()));
    }
    let setup = race.setup();
    let (sim, laps) = (setup.on_grid().map_err(UsageError::of)?, setup.settings.laps);
    let job = RaceJob {
        claims: (args.force.claims().json(args.json))
            .tracks(&args.tracks.catalogue(), [&args.track])
            .drivers(&race.entrants, &args.drivers.external.driver_logs),
        race,
        replay: args.record.as_deref(),
        telemetry: args.telemetry.as_deref(),
        keeps_debug: args.debug,
        records: args.records.file(args.force),
    };

    interrupt::catch()?;
    let window = has_window.then(|| open_window(&sim, setup.seed, args.debug, human));
    let mut window = window.transpose()?;
    let mut stopwatch = args.thinking_time.then(Stopwatch::default);
    let mut progress = LapCounter(output::progress(laps.into(), "laps"));
    let bar = progress.0.clone();
    let observers = [optional(&mut stopwatch), Some(&mut progress), optional(&mut window)];
    let on_note = |text: &str| bar.suspend(|| output::note(text));
    let (observers, stop) = (observers.into_iter().flatten().collect(), interrupt::token());
    let outcome = match &args.html {
        Some(path) => report::page::run_race(job, path, observers, &stop, on_note),
        None => job.run(observers, &stop, on_note),
    };
    bar.finish_and_clear();
    let RaceReport { result, is_over, new_record, saved } = match outcome {
        Err(RaceError::Session(error)) if error.is_stop() => {
            output::note("interrupted while the drivers were planning");
            return Ok(());
        }
        outcome => outcome.map_err(explain)?,
    };

    if !is_over {
        output::note("interrupted: this is the order so far");
    }
    if let Some(stopwatch) = stopwatch {
        output::note(report::race::thinking_times(&stopwatch, setup.names()));
    }
    let printed = output::print_result(args.json, &result, report::race::render(&result, laps));
    new_record.iter().map(report::records::announcement).for_each(output::note);
    saved.map_err(explain).and(printed)?;
    Ok(window.map_or(Ok(()), |mut window| window.wait_for_close())?)
}

fn explain(error: RaceError) -> anyhow::Error {
    match error {
        RaceError::Claim(error) => error.into(),
        RaceError::Records(error) => records::explain(error),
        error => error.into(),
    }
}

/// Shows a race that is on its grid. A `human` comes with their entry.
fn open_window(
    sim: &Simulator,
    seed: u64,
    has_debug: bool,
    human: Option<(usize, Human)>,
) -> anyhow::Result<LiveWindow> {
    let remedy = match human {
        Some(_) => ", and `human` drives in one",
        None => {
            "; use --html OUT, or --record FILE and then `chicane replay FILE --png OUT` or `--gif OUT`"
        }
    };
    let mut window =
        LiveWindow::open(interrupt::token()).map_err(|error| anyhow!("{error}{remedy}"))?;
    window.has_debug = has_debug;
    window.start(sim, &sim.settings().briefing.names, seed);
    if let Some((entry, human)) = human {
        window.hand_keys_to(entry, human);
    }
    Ok(window)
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

/// Shows the laps that the leader has done.
struct LapCounter(ProgressBar);

impl Observer for LapCounter {
    fn needs_every_tick(&self) -> bool {
        false
    }

    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        self.0.set_position(sim.cars()[sim.order()[0]].timing.laps_done.max(0) as u64);
        GO_ON
    }
}
