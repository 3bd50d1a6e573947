//! Scoring and drawing a driver that has learned racecraft.

use std::sync::Arc;

use super::{Args, report};
use crate::cli::interrupt;
use crate::cli::options::Tracks;
use crate::driver::{Ace, Entrant};
use crate::learn::{TrainedFile, TrainedFileError};
use crate::replay::{LiveRecorder, Replay};
use crate::task::racecraft::{FIELD, RacecraftSetup, Test};
use crate::view::learning::draw_curve;
use crate::view::race::Player;
use crate::view::{Canvas, Scene};

const PNG_SIZE: (u32, u32) = (900, 500);
const GIF_SIZE: (u32, u32) = (800, 450);
const GIF_SECONDS: f64 = 30.0;

pub fn run(args: &Args, file: &TrainedFile) -> anyhow::Result<()> {
    args.tracking.refuse(&file.header.task)?;
    let ace = Ace::open(&args.file, file)?;
    let mut setup: RacecraftSetup = file.setup().map_err(|cause| cause.at(&args.file))?;
    setup.check().map_err(|cause| TrainedFileError::malformed("setup", cause).at(&args.file))?;
    if !args.track_names.is_empty() {
        let tracks = Tracks::all_or_none(args.tracks.load_each(&args.track_names))?;
        setup.test_races = setup.test_races.max(2 * tracks.len());
        setup.tracks = tracks.into_iter().map(Arc::unwrap_or_clone).collect();
    }
    args.save_weights(|| ace.network().arrays())?;
    let test = Test::new(&setup, &interrupt::token())?;
    args.save_png(|| {
        let mut canvas = Canvas::new(PNG_SIZE.0, PNG_SIZE.1);
        draw_curve(file, canvas.area(), &mut canvas);
        canvas
    })?;
    if args.gif.is_none() && !args.watch {
        return report(args, file, &test.figures(ace.network()));
    }
    let mut player = Player::new(film(&test, &ace), 0.0);
    player.is_interactive = false;
    args.save_gif(GIF_SIZE, player.replay.duration().min(GIF_SECONDS), |seconds, canvas| {
        player.playback.time = seconds;
        player.draw(canvas);
    })?;
    report(args, file, &test.figures(ace.network()))?;
    args.show(|| Player::new(player.replay, 0.0))
}

/// The first race of the test, which is in a pack.
fn film(test: &Test, ace: &Ace) -> Replay {
    let names = [&[ace.name()], &FIELD[..]].concat();
    let mut recording = None;
    test.show(ace.network(), |sim| match &mut recording {
        None => recording = Some(LiveRecorder::start(sim, &names, 0)),
        Some((live, replay)) => live.record(sim, replay),
    });
    recording.expect("the start is shown").1
}
