//! Scoring and drawing the thesis's mechanisms.

use super::{Args, report};
use crate::learn::TrainedFile;
use crate::task::thesis::Trained;

pub fn run(args: &Args, file: &TrainedFile) -> anyhow::Result<()> {
    let mut trained = Trained::open(file).map_err(|cause| cause.at(&args.file))?;
    anyhow::ensure!(
        args.png.is_none() && args.gif.is_none() && !args.watch,
        "this task has no pictures yet"
    );
    report(args, file, &trained.figures())
}
