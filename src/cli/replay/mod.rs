//! `chicane replay`

mod laps;
mod view;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};

use super::claim::{Claims, Force, kind};
use super::options::Tracks;
use super::{UsageError, interrupt, output};
use crate::replay::{self, Completeness, Movie, ReadError, Replay, ReplayError};
use crate::report;
use crate::report::export::{ExportError, Exports};
use crate::report::page::PageError;
use crate::track::Catalogue;
use crate::view::Window;
use crate::view::race::{Player, ViewError};
use laps::LapArgs;
use view::ViewArgs;

/// Watch a recorded race, share it, find out what happened in it, or check that it is genuine
///
/// With nothing to write or print, it opens a window, where H lists the keys.
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("span").multiple(true)))]
#[command(group(clap::ArgGroup::new("printed").multiple(true)))]
#[command(before_help = "Examples:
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
    /// Draw one moment
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
    /// Draw an animation
    #[arg(long, value_name = "OUT", group = "span")]
    gif: Option<PathBuf>,
    /// Export as a movie of RARS: NAME.xy and NAME.ang
    #[arg(long, value_name = "NAME.xy", visible_alias = "xy")]
    movie: Option<PathBuf>,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    force: Force,
    /// The track of a RARS movie [default: the one that it names]
    #[arg(long)]
    track: Option<PathBuf>,
    #[command(flatten)]
    tracks: Tracks,
    #[command(flatten)]
    laps: LapArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.json && args.incidents && args.laps.corners {
        bail!(UsageError("--json prints one document: that of --incidents or of --corners".into()));
    }
    let files = [&args.movie, &args.html, &args.telemetry, &args.png, &args.gif];
    let has_work =
        files.iter().any(|path| path.is_some()) || args.incidents || args.laps.is_wanted();
    if args.verify && !has_work {
        return Ok(output::print(verify(&args.file)?)?);
    } else if args.track.is_some() && !Movie::is_named(&args.file) {
        bail!(UsageError("--track is for RARS movies; a replay holds its own track".into()));
    }
    let (catalogue, view) = (args.tracks.catalogue(), args.view.options());
    let open = |path: &Path| open(path, args.track.as_deref(), &catalogue);
    let replay = open(&args.file)?;
    if !has_work {
        interrupt::catch()?;
        let player = view.player(replay, 0.0).map_err(|error| explain_export(error.into()))?;
        return show(player, args.view.size.unwrap_or(Player::SIZE));
    }
    let other = args.laps.against.as_deref().map(open).transpose()?;
    let replays = [(&args.file, &replay)].into_iter().chain(args.laps.against.iter().zip(&other));
    let claims = args.force.claims().json(args.json);
    (replays.clone().fold(claims, |claims, (path, replay)| args.input(claims, path, replay)))
        .movie(&args.movie)
        .output([&args.png, &args.gif, &args.laps.laps_png].into_iter().flatten(), kind::PICTURE)
        .output(args.html.iter().chain(&args.laps.laps_html), kind::PAGE)
        .output(&args.telemetry, kind::TELEMETRY)
        .check()?;
    let verdict = args.verify.then(|| verify(&args.file)).transpose()?;
    let laps = args.laps.is_wanted().then(|| args.laps.analyse(replays, &view.cars)).transpose()?;

    interrupt::catch()?;
    let incidents = args.incidents.then(|| match args.json {
        true => serde_json::to_string_pretty(&BTreeMap::from([("incidents", replay.incidents())])),
        false => Ok(report::incidents::render(&replay)),
    });
    let Args { movie, html, telemetry, png, gif, .. } = args;
    let LapArgs { corners, laps_png, laps_html, .. } = args.laps;
    let exports =
        Exports { movie, html, telemetry, png, gif, laps_png, laps_html, size: args.view.size };
    let stop = interrupt::token();
    (exports.write(replay, laps.as_ref(), &view, &stop, output::percent_done(), output::keep))
        .map_err(explain_export)?;
    match laps.filter(|_| corners) {
        Some(laps) if args.json => output::print_json(&report::laps::json(&laps))?,
        Some(laps) => output::print(report::laps::render(&laps))?,
        None => {}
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
    show(Player::new(open(&xy, None, catalogue)?, 0.0), Player::SIZE)
}

fn show(mut player: Player, (width, height): (u32, u32)) -> anyhow::Result<()> {
    let title = format!("Chicane: {}", player.replay.header().track.name());
    let mut window = Window::open(&title, width, height).map_err(|error| {
        anyhow!("{error}; `chicane replay FILE --html OUT`, `--png OUT` and `--gif OUT` need none")
    })?;
    while !interrupt::requested() && window.show(&mut player)? {}
    Ok(())
}

/// Reads a replay or a movie, and says what it lacks.
fn open(path: &Path, track: Option<&Path>, catalogue: &Catalogue) -> anyhow::Result<Replay> {
    let replay = Replay::load(path, track, catalogue).map_err(explain_read)?;
    let [_, ang] = Movie::paths(path);
    if replay.is_movie() && !ang.metadata().is_ok_and(|file| file.len() > 0) {
        output::note(format_args!("{} is missing, so cars point the way they move", ang.display()));
    }
    if replay.completeness() == Completeness::CutShort {
        let (path, end) = (path.display(), replay.duration());
        output::note(format_args!("{path} is cut short: it plays as far as it goes, {end:.1} s"));
    }
    Ok(replay)
}

/// Gives the result that the controls lead to, or fails with the verdict.
fn verify(path: &Path) -> anyhow::Result<String> {
    let (header, verdict) = replay::verify(path).map_err(explain_read)?;
    let Some(sim) = verdict.result() else { bail!("{}: {verdict}", path.display()) };
    Ok(format!("{verdict}\n\n{}", report::race::standings(sim, &header.labels())))
}

fn explain_read(error: ReplayError) -> anyhow::Error {
    let remedy = match error {
        ReplayError::Track(error) => return Tracks::explain(error),
        ReplayError::Bad { cause: ReadError::NotAReplay, .. } => {
            "`chicane race --record FILE` makes one"
        }
        ReplayError::NoTrack(_) | ReplayError::WrongTrack { .. } => {
            "give --track TRACK or --tracks DIR"
        }
        error => return error.into(),
    };
    anyhow!("{error}; {remedy}")
}

fn explain_export(error: ExportError) -> anyhow::Error {
    let message = match error {
        ExportError::View(ViewError::EmptySpan) => "--to must be later than --from".into(),
        ExportError::View(error) => error.to_string(),
        ExportError::GifTooLong => format!("{error}; shorten the span or raise --speed"),
        ExportError::Page(PageError::TooLong { from, to, .. }) => {
            format!("{error}: --from {from} --to {to}")
        }
        error => return error.into(),
    };
    UsageError(message).into()
}
