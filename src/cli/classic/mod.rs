//! `chicane classic`

mod line;

use std::path::PathBuf;

use anyhow::ensure;
use clap::{CommandFactory, Parser};

use super::claim::Force;
use super::options::{Drivers, RarsFolder, Tracks};
use super::records::RecordsFlag;
use super::season::shared;
use super::{UsageError, interrupt, output, replay};
use crate::classic::{ClassicJob, fill_grid};
use crate::meeting::season::Season;
use crate::meeting::series::{RunOptions, SeriesError, SeriesEvent, calendar};
use crate::meeting::{Programme, Scoring, seed};
use crate::view::race::LiveWindow;
use line::{CommandLine, OtherAction};

/// RARS's default track, and the built-in track for users who do not have that one.
const DEFAULT_TRACK: &str = "rars";
const STAND_IN_TRACK: &str = "parkland";

const EXAMPLE: &str = "Example:\n  chicane classic 4 10 kidney -nd -d k1999 novice";

const GRAMMAR: &str = "\
Takes the command line of RARS, in any order, and writes result_TRACK.txt and result_TRACK.html
(result_season.* for several tracks).

  CARS LAPS     The first bare number is the cars (12), the second the laps
  TRACK...      Tracks (rars); `season` means those in that file, `random` a generated one
  -lM           Miles, if no laps are given (200)
  -rN, -r N     Races at each track (1)
  -pN           Laps of practice (100 if N is left out)
  -q, -q1, -q2  Qualify by best lap (1), or by average speed (2)
  -qlN, -qrN    Qualify with N laps (7), or N sessions (1)
  -sN           Surface: 0 loose, 1 hard, 2 asphalt (1)
  -srN          Cars in a grid row
  -o            Start in entry order
  -nrS          Fix the seed
  -nR           Keep grip steady, and fix the seed
  -z            No side vision
  -nd           No window
  -ni           Close the window at the end, without waiting
  -f, -fN       Show the race 8 or N times faster
  -mrNAME       Record a movie, as NAME.xy and NAME.ang
  -mpNAME       Play a movie
  -D NAME...    Leave these built-in drivers out
  -d DRIVER...  Enter these drivers first; it takes the rest of the line
  -v, -h        The version, and this help (also -H and -?)

A flag may start with / in place of -, and 0 means off or the default. A driver's name is first
looked for among the robots of the RARS folder.";

/// Race with the command line of RARS, and write its result files
#[derive(clap::Args)]
#[command(disable_help_flag = true, before_help = EXAMPLE, after_help = GRAMMAR)]
pub struct Args {
    /// What RARS would take; -h lists it
    #[arg(value_name = "ARGS", allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

/// Chicane's own flags, which their two dashes set apart from those of RARS.
#[derive(Parser)]
#[command(name = "chicane classic", override_usage = "chicane classic [ARGS]...")]
#[command(before_help = EXAMPLE, about = GRAMMAR, long_about = None, max_term_width = 100)]
#[command(mut_arg("driver", |driver| driver.hide(true)))]
struct Extras {
    /// The system of points
    #[arg(long, value_name = "NAME", value_enum, ignore_case = true, default_value_t)]
    scoring: Scoring,
    #[command(flatten)]
    records: RecordsFlag,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    rars: RarsFolder,
    #[command(flatten)]
    drivers: Drivers,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (own, classic) = separate(args.words);
    let mut extras = Extras::parse_from(["chicane classic".to_owned()].into_iter().chain(own));
    extras.tracks.also_in(&extras.rars.tracks()?);
    let line = CommandLine::parse(&classic, &extras.rars.robots()?).map_err(UsageError)?;
    interrupt::catch()?;
    match &line.other_action {
        Some(OtherAction::Help) => Ok(output::print(Extras::command().render_help())?),
        Some(OtherAction::Version) => {
            Ok(output::print(concat!("chicane ", env!("CARGO_PKG_VERSION")))?)
        }
        Some(OtherAction::PlayMovie(name)) => replay::play_movie(name, &extras.tracks.catalogue()),
        None => race(&line, &extras),
    }
}

/// Parts Chicane's own flags from RARS's words. All but `--help` and `--force` take a value.
fn separate(words: Vec<String>) -> (Vec<String>, Vec<String>) {
    let mut is_value = false;
    words.into_iter().partition(|word| {
        let is_flag = word.starts_with("--");
        std::mem::replace(&mut is_value, is_flag && !word.contains('=') && word != "--force")
            || is_flag
    })
}

fn race(line: &CommandLine, extras: &Extras) -> anyhow::Result<()> {
    let seed = line.seed.unwrap_or_else(seed::choose);
    let names = track_names(line, &extras.tracks);
    let cars = line.cars;
    let drivers = fill_grid(&extras.rars.robots()?, &line.first, &line.left_out, cars);
    ensure!(
        drivers.len() == cars,
        UsageError(format!("-D leaves too few drivers for {cars} cars"))
    );
    let season = Season {
        title: None,
        programme: Programme { scoring: extras.scoring.clone(), ..line.programme.clone() },
        tracks: shared::calendar(&names, &extras.tracks)?.unwrap_or_default().tracks(seed),
        entrants: extras.drivers.find_all(&Vec::from_iter(drivers.iter().map(String::as_str)))?,
        seed,
    };
    let job = ClassicJob {
        claims: calendar::claim_tracks(extras.force.claims(), &names, &extras.tracks.folders())
            .drivers(&season.entrants, &extras.drivers.external.driver_logs),
        season,
        track_names: &names,
        movie: line.record_movie.as_deref(),
        records: extras.records.file(extras.force),
    };
    let (mut window, progress) = (open_window(line), output::progress(0, "races"));
    let on_event = &|event: SeriesEvent| shared::show(&progress, event);
    let options = RunOptions { shard: None, stop: interrupt::token(), on_event };
    let outcome =
        job.run(window.as_mut(), options).map_err(|error| shared::explain(error, false))?;
    drop(progress);

    outcome.write_text(&mut output::results())?;
    if matches!(outcome.ending, Err(SeriesError::Stopped)) {
        output::note("interrupted: the race under way is left out");
        return Ok(());
    }
    outcome.ending?;
    if let Some(mut window) = window.filter(|_| line.waits_for_keys) {
        window.wait_for_close()?;
    }
    Ok(outcome.movies?)
}

/// The window, if it is wanted and can be had.
fn open_window(line: &CommandLine) -> Option<LiveWindow> {
    let note = |error: &_| output::note(format_args!("racing as with -nd: {error}"));
    let opened = line.has_window.then(|| LiveWindow::open(interrupt::token()))?;
    let mut window = opened.inspect_err(note).ok()?;
    line.speed.inspect(|&speed| window.set_speed(speed.into()));
    Some(window)
}

fn track_names(line: &CommandLine, tracks: &Tracks) -> Vec<PathBuf> {
    if !line.tracks.is_empty() {
        return line.tracks.clone();
    }
    if tracks.catalogue().find(DEFAULT_TRACK.as_ref()).is_ok() {
        return vec![DEFAULT_TRACK.into()];
    }
    output::note(format_args!("there is no {DEFAULT_TRACK}.trk here; racing on {STAND_IN_TRACK}"));
    vec![STAND_IN_TRACK.into()]
}
