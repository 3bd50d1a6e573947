//! Scoring and drawing a learned driver.

use std::sync::Arc;

use serde::Serialize;

use super::{Args, report};
use crate::cli::options::Tracks;
use crate::cli::{interrupt, output};
use crate::cockpit::Features;
use crate::driver::Entrant;
use crate::driver::learned::Learned;
use crate::learn::TrainedFile;
use crate::meeting::bench;
use crate::replay::{LiveRecorder, Replay};
use crate::session::{GO_ON, Session};
use crate::sim::{Settings, Simulator, Surface};
use crate::task::racer::{TimeTrial, TimeTrials};
use crate::track::{Catalogue, Track};
use crate::view::Scene;
use crate::view::learning::racer_sheet;
use crate::view::race::Player;

/// Where a driver that was given no track is shown.
const SHOW_TRACK: &str = "hook";

const GIF_SIZE: (u32, u32) = (800, 450);
const GIF_SECONDS: f64 = 30.0;

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    figures: TimeTrials,
    features: Features,
}

pub fn run(args: &Args, file: &TrainedFile) -> anyhow::Result<()> {
    args.tracking.refuse(&file.header.task)?;
    let learned = Learned::open(&args.file, file)?;
    learned.scenario.tracks.iter().try_for_each(Track::check_closed)?;
    let tracks = match args.track_names.is_empty() {
        true => Vec::new(),
        false => Tracks::all_or_none(args.tracks.load_each(&args.track_names))?,
    };
    args.save_weights(|| learned.policy.function.arrays())?;
    if args.png.is_none() && args.gif.is_none() && !args.watch {
        return score(args, file, &learned, &tracks);
    }
    let track =
        Arc::new(match tracks.first().map(Arc::as_ref).or(learned.scenario.tracks.first()) {
            Some(track) => track.clone(),
            None => Catalogue::default().load(SHOW_TRACK)?,
        });
    let film = |entrant: &dyn Entrant| film(entrant, &track, learned.scenario.surface);
    if args.png.is_some() {
        let runs = [film(&learned)?, film(&*crate::entry::find("k1999")?)?];
        args.save_png(|| racer_sheet(file, &runs))?;
    }
    let mut player = Player::new(film(&learned)?, 0.0);
    player.is_interactive = false;
    args.save_gif(GIF_SIZE, player.replay.duration().min(GIF_SECONDS), |seconds, canvas| {
        player.playback.time = seconds;
        player.draw(canvas);
    })?;
    score(args, file, &learned, &tracks)?;
    args.show(|| Player::new(player.replay, 0.0))
}

/// Reports on the `tracks` one by one or, if there are none, on those of the training as a whole.
fn score(
    args: &Args,
    file: &TrainedFile,
    learned: &Learned,
    tracks: &[Arc<Track>],
) -> anyhow::Result<()> {
    let figures =
        if tracks.is_empty() { TimeTrials::of(learned) } else { TimeTrials::on(learned, tracks) };
    if !tracks.is_empty() && !args.json && args.files.len() == 1 {
        let row = |trial: &TimeTrial| {
            let mph = output::or_dash(trial.best_mph.map(|mph| format!("{mph:.3}")));
            vec![trial.track.clone(), mph, trial.excursions.to_string()]
        };
        let rows = figures.results.iter().map(row);
        output::print(output::table(&["<Track", "Best mph", "Excursions"], rows) + "\n")?;
    }
    report(args, file, &Report { figures, features: learned.scenario.features })
}

/// The run that `bench` would make, on the surface of the training.
fn film(entrant: &dyn Entrant, track: &Arc<Track>, surface: Surface) -> anyhow::Result<Replay> {
    let settings = Settings { surface, ..bench::default_settings() };
    let mut drivers = [entrant.plan(track, (&settings).into()).driver()];
    let mut session = Session::new(Arc::clone(track), settings, &mut drivers)?;
    let (mut live, mut replay) = LiveRecorder::start(session.sim(), &[entrant.name()], 0);
    let mut record = |sim: &Simulator| {
        live.record(sim, &mut replay);
        GO_ON
    };
    session.run_with(&mut [&mut record], &interrupt::token())?;
    Ok(replay)
}
