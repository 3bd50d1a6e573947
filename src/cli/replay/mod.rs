//! `chicane replay`, and watching a race as it is run.

mod audience;
mod exports;
mod laps;
mod pictures;
mod shot;
mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
pub use audience::Viewing;
pub use watch::Watch;

use super::claim::{Claims, Force, kind};
use super::options::Tracks;
use super::{UsageError, interrupt, output};
use crate::replay::{self, Extent, Movie, ReadError, Replay, ReplayError};
use crate::report;
use crate::sim::Status;
use crate::text::clock;
use crate::track::Catalogue;
use crate::view::race::Player;
use crate::view::{Window, WindowError};
use laps::Laps;
use pictures::Pictures;
use shot::{Shot, Size};

/// Watch a recorded race, share it, find out what happened in it, or check that it is genuine
///
/// With nothing to write or print, it opens a window, where H lists the keys.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("span").multiple(true)))]
#[command(group(clap::ArgGroup::new("printed").multiple(true)))]
#[command(after_help = "Examples:
  chicane race --record race.replay
  chicane replay race.replay
  chicane replay race.replay --html race.html
  chicane replay race.replay --incidents
  chicane replay race.replay --png start.png --at 12 --car k1999
  chicane replay race.replay --gif lap.gif --from 1:00 --to 1:45 --speed 4
  chicane replay race.replay --lap k1999:2 --lap k1999:3 --laps-png laps.png
  chicane replay old.replay --against new.replay --corners --laps-html laps.html
  chicane replay race.replay --verify")]
pub struct Args {
    /// A file from `race --record`, or a movie of RARS (NAME.xy)
    file: PathBuf,
    /// Run the race again from the recorded controls, and compare every tick
    #[arg(long)]
    verify: bool,
    /// Write one page that plays the race in any browser, offline
    #[arg(long, value_name = "OUT", group = "span")]
    html: Option<PathBuf>,
    /// List the contacts, trips off the road, passes, pit stops and retirements
    #[arg(long, group = "printed")]
    incidents: bool,
    /// Print --incidents or --corners as JSON
    #[arg(long, requires = "printed")]
    json: bool,
    /// Write each car's state and controls on each tick, as `race --telemetry` does
    #[arg(long, value_name = "OUT.csv")]
    telemetry: Option<PathBuf>,
    #[command(flatten)]
    pictures: Pictures,
    /// Export as a movie of RARS: NAME.xy and NAME.ang
    #[arg(long, value_name = "NAME.xy", visible_alias = "xy")]
    movie: Option<PathBuf>,
    #[command(flatten)]
    shot: Shot,
    #[command(flatten)]
    force: Force,
    /// The track of a RARS movie [default: the one that it names]
    #[arg(long)]
    track: Option<PathBuf>,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    laps: Laps,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.json && args.incidents && args.laps.corners {
        bail!(UsageError("--json prints one document: that of --incidents or of --corners".into()));
    }
    let writes = [&args.movie, &args.html, &args.telemetry].into_iter().flatten();
    let has_work = writes.chain(args.pictures.paths()).next().is_some()
        || args.incidents
        || args.laps.is_wanted();
    if args.verify && !has_work {
        return Ok(output::print(verify(&args.file)?)?);
    }
    let catalogue = args.tracks.catalogue();
    let replay = open(&args.file, args.track.as_deref(), &catalogue)?;
    if !has_work {
        interrupt::catch()?;
        let player = args.shot.player(replay, 0.0)?;
        return show(player, args.shot.size.unwrap_or(Size::WINDOW));
    }
    let other = args.laps.against.as_deref().map(|path| {
        let track = args.track.as_deref().filter(|_| Movie::is_named(path));
        open(path, track, &catalogue).map(|other| (path, other))
    });
    let other = other.transpose()?;
    let replays: Vec<_> = [(&*args.file, &replay)]
        .into_iter()
        .chain(other.as_ref().map(|(path, other)| (*path, other)))
        .collect();
    let claims = args.laps.claim(args.force.claims().json(args.json));
    (replays.iter().fold(claims, |claims, (path, replay)| args.input(claims, path, replay)))
        .movie(&args.movie)
        .output(args.pictures.paths(), kind::PICTURE)
        .output(&args.html, kind::PAGE)
        .output(&args.telemetry, kind::TELEMETRY)
        .check()?;
    let verdict = args.verify.then(|| verify(&args.file)).transpose()?;
    let analysis =
        args.laps.is_wanted().then(|| args.laps.analyse(&replays, &args.shot)).transpose()?;

    interrupt::catch()?;
    if let Some(name) = &args.movie {
        Movie::from_replay(&replay).save(name)?;
    }
    if let Some(path) = &args.html {
        exports::write_page(&replay, &args.shot, path)?;
    }
    if let Some(path) = &args.telemetry {
        exports::write_telemetry(&replay, path)?;
    }
    let incidents = args.incidents.then(|| match args.json {
        true => serde_json::to_string_pretty(&BTreeMap::from([("incidents", replay.incidents())])),
        false => Ok(report::incidents::render(&replay)),
    });
    args.pictures.write(replay, &args.shot)?;
    if let Some(analysis) = &analysis {
        args.laps.write(analysis, args.shot.size, args.json)?;
    }
    incidents.transpose()?.map_or(Ok(()), output::print)?;
    match verdict {
        Some(verdict) if args.json => output::note(verdict),
        Some(verdict) => output::print(verdict)?,
        None => {}
    }
    Ok(())
}

impl Args {
    /// Adds the files that `replay` has been read from, which start with the one at `path`.
    fn input(&self, claims: Claims, path: &Path, replay: &Replay) -> Claims {
        if !Movie::is_named(path) {
            return claims.input([path], "replay");
        }
        let name = replay.header().track.name();
        let tracks = [path.with_file_name(".").join(name), name.into()];
        claims
            .input(Movie::paths(path), "movie")
            .tracks(&self.tracks.catalogue(), tracks.iter().chain(&self.track))
    }
}

/// Plays the RARS movie called `name` in a window.
pub fn play_movie(name: &Path, catalogue: &Catalogue) -> anyhow::Result<()> {
    let [xy, _] = Movie::paths(name);
    show(Player::new(open(&xy, None, catalogue)?, 0.0), Size::WINDOW)
}

fn show(mut player: Player, Size(width, height): Size) -> anyhow::Result<()> {
    let title = format!("Chicane: {}", player.replay.header().track.name());
    let mut window = Window::open(&title, width, height).map_err(|error: WindowError| {
        anyhow!("{error}; `chicane replay FILE --html OUT`, `--png OUT` and `--gif OUT` need none")
    })?;
    while !interrupt::requested() && window.show(&mut player)? {}
    Ok(())
}

fn open(path: &Path, track: Option<&Path>, catalogue: &Catalogue) -> anyhow::Result<Replay> {
    let replay = if Movie::is_named(path) {
        open_movie(path, track, catalogue)?
    } else if track.is_some() {
        bail!(UsageError("--track is for RARS movies; a replay holds its own track".into()));
    } else {
        Replay::open(path).map_err(explain)?
    };
    if replay.extent() == Extent::CutShort {
        let end = replay.duration();
        output::note(format_args!(
            "{} is cut short: it plays as far as it goes, {end:.1} s",
            path.display()
        ));
    }
    Ok(replay)
}

fn explain(error: ReplayError) -> anyhow::Error {
    match error {
        ReplayError::Bad { cause: ReadError::Foreign, .. } => {
            anyhow!("{error}; `chicane race --record FILE` makes one")
        }
        error => error.into(),
    }
}

fn open_movie(path: &Path, track: Option<&Path>, catalogue: &Catalogue) -> anyhow::Result<Replay> {
    let movie = Movie::open(path)?;
    if !movie.has_headings() {
        let [_, ang] = Movie::paths(path);
        output::note(format_args!("{} is missing, so cars point the way they move", ang.display()));
    }
    // The folder in the name, if any, was on the machine that made the movie.
    let name = movie.track.rsplit(['/', '\\']).next().unwrap_or_default();
    let track = match track {
        Some(track) => catalogue.load(track).map_err(Tracks::explain)?,
        None => {
            let beside = std::path::absolute(path)?.with_file_name(name);
            let source = catalogue.find(&beside).or_else(|_| catalogue.find(Path::new(name)));
            source.context("a movie needs its track: give --track TRACK or --tracks DIR")?.load()?
        }
    };
    ensure!(
        movie.fits(&track),
        "the cars of {} do not start on {}; give its track, {name}, with --track",
        path.display(),
        track.name()
    );
    Ok(movie.to_replay(track))
}

/// Tells the result that the controls lead to, or fails with the verdict.
fn verify(path: &Path) -> anyhow::Result<String> {
    ensure!(!Movie::is_named(path), "a RARS movie holds no controls, so it cannot be verified");
    let (header, verdict) = replay::verify(path).map_err(explain)?;
    let Some(sim) = verdict.result() else { bail!("{}: {verdict}", path.display()) };
    let labels = header.labels();
    let row = |&entry: &usize| {
        let (car, timing) = (&sim.cars()[entry], &sim.cars()[entry].timing);
        let if_lapped = |time| output::or_dash((timing.laps_done > 0).then(|| clock(time)));
        let status = match car.status {
            _ if timing.has_finished => String::new(),
            Status::Retired(reason) => format!("retired: {reason}"),
            _ => "still running".into(),
        };
        let (time, best) = (if_lapped(timing.last_crossing), if_lapped(timing.best_lap));
        vec![(car.place + 1).to_string(), labels[entry].clone(), time, best, status]
    };
    let headings = ["Place", "<Driver", "Last at the line", "Best lap", "<"];
    let table = output::table(&headings, sim.order().iter().map(row));
    Ok(format!("{verdict}\n\n{table}"))
}
