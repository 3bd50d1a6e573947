//! `chicane race`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;

use super::claim::{Claims, Force, kind};
use super::driver::Stopwatch;
use super::options::{Distance, Drivers, Rules, Tracks};
use super::records::{self, RecordsFlag};
use super::replay::{Audience, Viewing};
use super::threads::Threads;
use super::{UsageError, interrupt, output, result_table};
use crate::driver::{Abort, Field};
use crate::files::PendingFile;
use crate::meeting::records::Record;
use crate::meeting::telemetry::Telemetry;
use crate::meeting::{Grid, Session, seed};
use crate::sim::{Briefing, Simulator};

const DEFAULT_DRIVERS: &[&str] = &["champion", "k1999-tuned", "k1999", "neural", "td", "novice"];
const DEFAULT_LAPS: u32 = 10;
/// Ticks between two looks at the progress bar and Ctrl-C.
const BATCH: usize = 256;

/// Run one race
///
/// With no arguments, the built-in drivers race 10 laps of a built-in track. Cars that retire are
/// part of the result, not an error. Ctrl-C stops the race and prints the order so far.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chicane race
  chicane race heath -d k1999 -d novice --miles 200 --seed 7
  chicane race harbour --watch --record harbour.replay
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
    viewing: Viewing,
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

pub fn run(args: Args) -> anyhow::Result<()> {
    args.threads.start()?;
    let track = args.tracks.load(&args.track)?;
    let entrants = args.drivers.entrants(DEFAULT_DRIVERS)?;
    let seed = args.rules.seed.unwrap_or_else(seed::choose);
    let laps = args.distance.laps_on(&track, DEFAULT_LAPS);
    let mut settings = args.rules.settings(entrants.len(), laps, seed);
    if args.grid == Grid::Random {
        settings.grid = seed::random_grid(entrants.len(), seed);
    }
    // Whatever can go wrong is found before the drivers spend time on planning.
    let on_grid = Simulator::new(Arc::clone(&track), settings.clone())
        .map_err(|error| UsageError(error.to_string()))?;
    let layout = Record::content_of(&track);
    let is_here = |record: &&Record| {
        (record.track == track.name() && record.surface == settings.surface)
            && record.content.as_ref().is_none_or(|content| *content == layout)
    };
    let record_mph =
        args.records.read(args.force)?.and_then(|all| Some(all.all().iter().find(is_here)?.mph));
    (args.viewing.claim(Claims::new(args.force).json(args.json))?)
        .tracks(&args.tracks, [&args.track])
        .drivers(&args.drivers.external, &entrants)
        .output(&args.telemetry, kind::TELEMETRY)
        .output(&args.records.path, kind::RECORDS)
        .check()?;
    interrupt::catch()?;
    let telemetry_file = args.telemetry.as_deref().map(PendingFile::create).transpose()?;
    let names: Vec<_> = entrants.iter().map(|entrant| entrant.name()).collect();
    let mut audience = args.viewing.audience(&on_grid, &names, seed)?;

    let Ok(field) = Field::plan_until(&entrants, &track, (&settings).into(), &interrupt::token())
    else {
        output::note("interrupted while the drivers were planning");
        return Ok(());
    };
    field.caveats().iter().for_each(output::note);
    let mut telemetry = telemetry_file.map(|file| Telemetry::new(file, field.names()));
    let mut drivers = field.drivers();
    let stopwatch = args.thinking_time.then(|| Stopwatch::attach(&mut drivers));
    let (names, miles) = (field.names().to_vec(), args.distance.miles);
    settings.briefing = Briefing { names, miles, record_mph, ..Briefing::default() };
    let mut session = Session::new(track, settings, &mut drivers)?;
    drive(&mut session, &mut telemetry, &mut audience)?;

    // Files come first, as printing can fail or block. One that cannot be saved costs no other.
    let result = session.result(field.names(), seed);
    let recorded = audience.finish(session.sim());
    let logged = telemetry.map_or(anyhow::Ok(()), |telemetry| {
        Ok(output::keep(telemetry.finish().context("cannot write the telemetry")?)?)
    });
    let best_lap = Record::best_of(&result, &layout, args.rules.road.surface);
    let set = args.records.submit(args.force, best_lap);

    if let Some(stopwatch) = stopwatch {
        stopwatch.report(field.names());
    }
    let printed = match args.json {
        true => output::print_json(&result),
        false => output::print(result_table::render(&result, laps)).map_err(Into::into),
    };
    set?.iter().map(records::announcement).for_each(output::note);
    recorded.and(logged).and(printed)?;
    audience.linger()
}

/// Runs the race until it is over or interrupted.
fn drive(
    session: &mut Session,
    telemetry: &mut Option<Telemetry<PendingFile>>,
    audience: &mut Audience,
) -> anyhow::Result<()> {
    let progress = output::progress(session.sim().settings().laps.into(), "laps");
    while !session.is_over() && !interrupt::requested() {
        match telemetry {
            Some(telemetry) => telemetry.step(session).context("cannot write the telemetry")?,
            None => session.run_for(if audience.is_empty() { BATCH } else { 1 }),
        }
        match session.check() {
            Err(Abort::Stopped) => break,
            outcome => outcome?,
        }
        let sim = session.sim();
        audience.after_tick(sim)?;
        progress.set_position(sim.cars()[sim.order()[0]].timing.laps_done.max(0) as u64);
    }
    drop(progress);
    if !session.sim().is_over() {
        output::note("interrupted: this is the order so far");
    }
    Ok(())
}
