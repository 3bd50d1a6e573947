//! Scoring and drawing a learned driver.

use std::sync::Arc;

use serde::Serialize;

use super::{Args, report};
use crate::cli::interrupt;
use crate::cockpit::Features;
use crate::driver::learned::Learned;
use crate::driver::{self, Entrant};
use crate::learn::TrainedFile;
use crate::meeting::bench;
use crate::replay::{Live, Replay};
use crate::session::{GO_ON, Session};
use crate::sim::{Settings, Simulator, Surface};
use crate::task::racer::Figures;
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
    figures: Figures,
    features: Features,
}

pub fn run(args: &Args, file: &TrainedFile) -> anyhow::Result<()> {
    args.tracking.refuse(&file.header.task)?;
    let learned = Learned::open(&args.file, file)?;
    learned.scenario.tracks.iter().try_for_each(Track::check_closed)?;
    if args.png.is_none() && args.gif.is_none() && !args.watch {
        return report(args, file, &figures(&learned));
    }
    let track = Arc::new(match learned.scenario.tracks.first() {
        Some(track) => track.clone(),
        None => Catalogue::default().load(SHOW_TRACK)?,
    });
    let film = |entrant: &dyn Entrant| film(entrant, &track, learned.scenario.surface);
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

fn figures(learned: &Learned) -> Report {
    Report { figures: Figures::of(learned), features: learned.scenario.features }
}

/// The run that `bench` would make, on the surface of the training.
fn film(entrant: &dyn Entrant, track: &Arc<Track>, surface: Surface) -> anyhow::Result<Replay> {
    let settings = Settings { surface, ..bench::default_settings() };
    let mut drivers = [entrant.plan(track, (&settings).into()).driver()];
    let mut session = Session::new(Arc::clone(track), settings, &mut drivers)?;
    let (mut live, mut replay) = Live::start(session.sim(), &[entrant.name()], 0);
    let mut record = |sim: &Simulator| {
        live.record(sim, &mut replay);
        GO_ON
    };
    session.run_with(&mut [&mut record], &interrupt::token())?;
    Ok(replay)
}
