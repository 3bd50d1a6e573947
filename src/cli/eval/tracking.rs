//! Scoring and drawing the tasks that have a teacher.

use std::path::PathBuf;

use anyhow::ensure;

use super::{Args, report};
use crate::cli::UsageError;
use crate::cli::options::ProfileArgs;
use crate::files;
use crate::learn::TrainedFile;
use crate::task::tracking::{Comparison, Moment, Trained};
use crate::view::learning::tracking::{TrackingScene, sheet};

const GIF_SIZE: (u32, u32) = (720, 540);

#[derive(clap::Args)]
#[command(next_help_heading = "For pitch, underwater and turbine")]
pub struct TrackingArgs {
    #[command(flatten)]
    pub profile: ProfileArgs,
    /// Write what the agent and the teacher do at each step
    #[arg(long, value_name = "OUT")]
    pub csv: Option<PathBuf>,
}

impl TrackingArgs {
    /// Refuses these flags, for a task that has no use for them.
    pub fn refuse(&self, task: &str) -> anyhow::Result<()> {
        ensure!(
            self.profile.is_empty() && self.csv.is_none(),
            UsageError(format!("--profile, --duration and --csv do not apply to {task}"))
        );
        Ok(())
    }
}

pub fn run(args: &Args, file: &TrainedFile) -> anyhow::Result<()> {
    let mut trained = Trained::open(file).map_err(|cause| cause.at(&args.file))?;
    args.tracking.profile.apply(&mut trained.setup)?;
    let comparison = trained.compare();
    if let Some(path) = &args.tracking.csv {
        files::write_atomically(path, &table(&comparison)?)?;
    }
    args.save_weights(|| trained.actor.arrays())?;
    args.save_png(|| sheet(file, &comparison))?;
    let playback = TrackingScene::new(&comparison);
    args.save_gif(GIF_SIZE, TrackingScene::PAGE_S, |seconds, canvas| {
        playback.draw_at(seconds, canvas)
    })?;
    report(args, file, &trained.figures(&comparison))?;
    args.show(|| playback)
}

fn table(Comparison { model, agent, teacher }: &Comparison) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let own = || [&model.output].into_iter().chain(model.actions).map(|of| of.column());
    let headings = ["time_s".to_owned(), model.signal.column()].into_iter().chain(own());
    writer.write_record(headings.chain(own().map(|name| format!("teacher_{name}"))))?;
    let own = |moment: &Moment| [&[moment.output], &moment.action[..model.actions.len()]].concat();
    for (agent, teacher) in agent.moments.iter().zip(&teacher.moments) {
        let time_s = (agent.time_s * 1e3).round() / 1e3;
        writer.serialize([vec![time_s, agent.signal], own(agent), own(teacher)].concat())?;
    }
    Ok(writer.into_inner()?)
}
