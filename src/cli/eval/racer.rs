//! Scoring and drawing a learned driver.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::{Args, report};
use crate::driver::learned::{Learned, time_trial};
use crate::driver::{self, Entrant};
use crate::learn::TrainedFile;
use crate::meeting::{Session, bench};
use crate::replay::{Live, Replay};
use crate::sim::Settings;
use crate::task::racer::{Course, Features, Setup};
use crate::track::{Catalogue, Track};
use crate::view::Scene;
use crate::view::learning::racer_sheet;
use crate::view::race::Player;

/// Where a driver that was given no track is shown.
const SHOW_TRACK: &str = "hook";

const GIF_SIZE: (u32, u32) = (800, 450);
const GIF_SECONDS: f64 = 30.0;

#[derive(Serialize)]
struct Figures {
    score: f64,
    features: Features,
    tracks: usize,
    tracks_lapped: usize,
    excursions: u32,
    results: Vec<TrackResult>,
}

#[derive(Serialize)]
struct TrackResult {
    track: String,
    best_mph: Option<f64>,
    excursions: u32,
}

pub fn run(args: &Args, file: &TrainedFile) -> anyhow::Result<()> {
    let learned = Learned::open(&args.file, file)?;
    learned.setup.tracks.iter().try_for_each(Track::check_closed)?;
    if args.png.is_none() && args.gif.is_none() && !args.watch {
        return report(args, file, &figures(&learned));
    }
    let track = Arc::new(match learned.setup.tracks.first() {
        Some(track) => track.clone(),
        None => Catalogue::default().load(SHOW_TRACK)?,
    });
    let film = |entrant: &dyn Entrant| film(entrant, &track, &learned.setup);
    if args.png.is_some() {
        let runs = [film(&learned)?, film(&*driver::find("k1999")?)?];
        args.save_png(|| racer_sheet(file, &runs))?;
    }
    let mut player = Player::new(film(&learned)?, 0.0);
    player.is_interactive = false;
    args.save_gif(GIF_SIZE, player.replay.duration().min(GIF_SECONDS), |seconds, canvas| {
        player.playback.time = seconds;
        player.draw(canvas);
    })?;
    report(args, file, &figures(&learned))?;
    args.show(|| Player::new(player.replay, 0.0))
}

fn figures(Learned { setup, policy, .. }: &Learned) -> Figures {
    let result = |track: Arc<Track>| {
        let name = track.name().to_owned();
        let run = time_trial(&Arc::new(Course::new(track, setup, setup.surface)), policy);
        let best_mph = (run.best_mph > 0.0).then_some(run.best_mph);
        TrackResult { track: name, best_mph, excursions: run.excursions }
    };
    let results: Vec<_> = setup.all_tracks().into_par_iter().map(result).collect();
    let speeds = || results.iter().filter_map(|result| result.best_mph);
    Figures {
        score: speeds().fold(0.0, |sum, mph| sum + mph) / results.len() as f64,
        features: setup.features,
        tracks: results.len(),
        tracks_lapped: speeds().count(),
        excursions: results.iter().map(|result| result.excursions).sum(),
        results,
    }
}

/// The run that `bench` would make, on the surface of the training.
fn film(entrant: &dyn Entrant, track: &Arc<Track>, setup: &Setup) -> anyhow::Result<Replay> {
    let settings = Settings { surface: setup.surface, ..bench::default_settings() };
    let mut drivers = [entrant.plan(track, (&settings).into()).driver()];
    let mut session = Session::new(Arc::clone(track), settings, &mut drivers)?;
    let (mut live, mut replay) = Live::start(session.sim(), &[entrant.name()], 0);
    while !session.is_over() {
        session.step();
        live.record(session.sim(), &mut replay);
    }
    Ok(replay)
}
