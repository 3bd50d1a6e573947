//! Scoring and drawing the thesis's mechanisms.

use super::{Args, report};
use crate::learn::TrainedFile;
use crate::learn::mechanism::Goal;
use crate::task::thesis::Trained;
use crate::view::learning::{Playground, sheet};
use crate::view::{Input, Key, Scene};

const GIF_SIZE: (u32, u32) = (640, 360);

/// A swimmer is filmed for this long, and told to turn round a third of the way through.
const SWIM_S: f64 = 18.0;

pub fn run(args: &Args, file: &TrainedFile) -> anyhow::Result<()> {
    args.tracking.refuse(&file.header.task)?;
    let open = || Trained::open(file).map_err(|cause| cause.at(&args.file));
    let mut trained = open()?;
    args.save_weights(|| trained.policy.function.arrays())?;
    args.save_png(|| sheet(file, &mut trained))?;
    if args.gif.is_some() {
        let test = trained.simulation.mechanism().test();
        let swims = test.goal == Goal::Travel;
        let (mut playground, mut shown_s) = (Playground::new(file, open()?), 0.0);
        args.save_gif(GIF_SIZE, if swims { SWIM_S } else { test.seconds }, |seconds, canvas| {
            if swims && seconds >= SWIM_S / 3.0 {
                playground.handle(Input::Key(Key::Left));
            }
            playground.advance(seconds - std::mem::replace(&mut shown_s, seconds));
            playground.draw(canvas);
        })?;
    }
    report(args, file, &trained.figures())?;
    args.show(|| Playground::new(file, trained))
}
