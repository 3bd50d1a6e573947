//! What `--png`, `--gif` and `--watch` draw for each family of tasks.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;

use crate::cli::{film, interrupt};
use crate::driver::{self, Entrant};
use crate::learn::mechanism::Goal;
use crate::replay::Replay;
use crate::task::eval::{ExperimentSummary, LoadedPolicy, ScoredFile, record_run};
use crate::task::thesis::Trained;
use crate::track::{Catalogue, Track};
use crate::view::learning::{self, Experiment, Playground, tracking};
use crate::view::race::Player;
use crate::view::{Canvas, Input, Key, Scene, Window};

const GIF_FRAMES_PER_SECOND: u16 = 25;
const RACE_GIF_S: f64 = 30.0;

/// A swimmer is filmed for this long, and told to turn round a third of the way through.
const SWIM_S: f64 = 18.0;

/// Where a driver that was given no track is shown.
const SHOW_TRACK: &str = "hook";

#[derive(clap::Args)]
pub struct PictureArgs {
    /// Draw the learning curve and what the policy does
    #[arg(long, value_name = "OUT")]
    pub png: Option<PathBuf>,
    /// Animate what the policy does
    #[arg(long, value_name = "OUT")]
    pub gif: Option<PathBuf>,
    /// Show the policy at work in a window
    #[arg(long)]
    pub watch: bool,
}

impl PictureArgs {
    /// A racer is shown on the given `track`, or else on the first that it trained on.
    pub fn draw(
        &self,
        ScoredFile { name, file, .. }: &ScoredFile,
        policy: LoadedPolicy,
        track: Option<&Arc<Track>>,
    ) -> anyhow::Result<()> {
        match policy {
            _ if self.png.is_none() && self.gif.is_none() && !self.watch => Ok(()),
            LoadedPolicy::Mechanism(mut trained) => {
                self.save_png(|| Ok(learning::sheet(file, &mut trained)))?;
                let test = trained.simulation.mechanism().test();
                let swims = test.goal == Goal::Travel;
                let mut playground = Playground::new(file, Trained::open(file)?);
                let mut shown_s = 0.0;
                let draw = |seconds, canvas: &mut Canvas| {
                    if swims && seconds >= SWIM_S / 3.0 {
                        playground.handle(Input::Key(Key::Left));
                    }
                    playground.advance(seconds - std::mem::replace(&mut shown_s, seconds));
                    playground.draw(canvas);
                };
                self.save_gif((640, 360), if swims { SWIM_S } else { test.seconds }, draw)?;
                self.show(name, || Playground::new(file, *trained))
            }
            LoadedPolicy::Plant(_, comparison) => {
                self.save_png(|| Ok(tracking::sheet(file, &comparison)))?;
                let playback = tracking::TrackingScene::new(&comparison);
                let draw = |seconds, canvas: &mut Canvas| playback.draw_at(seconds, canvas);
                self.save_gif((720, 540), tracking::TrackingScene::PAGE_S, draw)?;
                self.show(name, || playback)
            }
            LoadedPolicy::Racer(learned) => {
                let track =
                    Arc::new(match track.map(Arc::as_ref).or(learned.scenario.tracks.first()) {
                        Some(track) => track.clone(),
                        None => Catalogue::default().load(SHOW_TRACK)?,
                    });
                let (surface, stop) = (learned.scenario.surface, &interrupt::token());
                let record = |entrant: &dyn Entrant| record_run(entrant, &track, surface, stop);
                let k1999 = driver::built_in("k1999").expect("k1999 is built in");
                self.save_png(|| {
                    Ok(learning::racer_sheet(file, &[record(&learned)?, record(&k1999)?]))
                })?;
                self.play(name, record(&learned)?)
            }
            LoadedPolicy::Racecraft(ace, races) => {
                self.save_png(|| {
                    let mut canvas = Canvas::new(900, 500);
                    learning::draw_curve(file, canvas.area(), &mut canvas);
                    Ok(canvas)
                })?;
                self.play(name, races.record_first(ace.name(), ace.network()))
            }
        }
    }

    pub fn draw_curves(
        &self,
        scored: &[ScoredFile],
        experiments: &[ExperimentSummary],
    ) -> anyhow::Result<()> {
        let curves =
            experiments.iter().map(|ExperimentSummary { members, files, .. }| Experiment {
                name: match files.len() {
                    1 => files[0].clone(),
                    count => format!("{} and {} more", files[0], count - 1),
                },
                files: members.iter().map(|&index| &scored[index].file).collect(),
            });
        self.save_png(|| Ok(learning::curves_sheet(&Vec::from_iter(curves))))
    }

    fn play(&self, name: &str, replay: Replay) -> anyhow::Result<()> {
        let mut player = Player::new(replay, 0.0);
        player.is_interactive = false;
        self.save_gif((800, 450), player.replay.duration().min(RACE_GIF_S), |seconds, canvas| {
            player.playback.time = seconds;
            player.draw(canvas);
        })?;
        self.show(name, || Player::new(player.replay, 0.0))
    }

    fn save_png(&self, draw: impl FnOnce() -> anyhow::Result<Canvas>) -> anyhow::Result<()> {
        let Some(path) = &self.png else { return Ok(()) };
        Ok(draw()?.save_png(path)?)
    }

    /// Films `seconds`. `draw` is given each frame's time, in order.
    fn save_gif(
        &self,
        (width, height): (u32, u32),
        seconds: f64,
        draw: impl FnMut(f64, &mut Canvas),
    ) -> anyhow::Result<()> {
        let Some(path) = &self.gif else { return Ok(()) };
        interrupt::catch()?;
        Ok(film::save_gif(path, Canvas::new(width, height), GIF_FRAMES_PER_SECOND, seconds, draw)?)
    }

    /// Shows a scene until its window is closed.
    fn show<S: Scene>(&self, name: &str, scene: impl FnOnce() -> S) -> anyhow::Result<()> {
        if !self.watch {
            return Ok(());
        }
        let window = Window::open(&format!("chicane: {name}"), 1100, 640);
        let mut window = window.context("cannot --watch (--png and --gif need no display)")?;
        let mut scene = scene();
        while window.show(&mut scene)? && !interrupt::requested() {}
        Ok(())
    }
}
