//! Showing a training job as it goes.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use indicatif::{MultiProgress, ProgressBar};

use crate::cli::{interrupt, output, tasks};
use crate::learn::{Assessment, Budget, Ending, Monitor, Point, TrainedFile};
use crate::task::job::{JobReporter, SavedRun};
use crate::task::{TaskKind, TaskNotice};
use crate::text::printable;
use crate::view::Window;
use crate::view::learning::TrainingScene;

const LINE_INTERVAL: Duration = Duration::from_secs(1);

/// Training has the thread for at least this long between two frames.
const FRAME_INTERVAL: Duration = Duration::from_millis(30);

pub struct TerminalReporter {
    task: TaskKind,
    is_sweep: bool,
    watch: bool,
    bars: MultiProgress,
}

impl TerminalReporter {
    pub fn new(task: TaskKind, is_sweep: bool, watch: bool) -> Self {
        Self { task, is_sweep, watch, bars: MultiProgress::new() }
    }
}

impl JobReporter for TerminalReporter {
    type Monitor = SeedProgress;
    type Error = anyhow::Error;

    fn notice(&self, notice: TaskNotice) {
        self.bars.suspend(|| tasks::announce(notice));
    }

    fn begin(&self, path: &Path, budget: Budget) -> anyhow::Result<SeedProgress> {
        let title = format!("chicane: training {}", self.task.name());
        let window = (self.watch.then(|| Window::open(&title, 1100, 640)).transpose())
            .context("cannot --watch (after training, eval --png and --gif need no display)")?;
        let time = budget.time.filter(|_| budget.trials == u64::MAX);
        let bar = match time {
            Some(time) => output::progress(time.as_secs(), "seconds"),
            None => output::progress(budget.trials, "trials"),
        };
        let label = self.is_sweep.then(|| printable(&format!("{}: ", path.display())).to_string());
        Ok(SeedProgress {
            bar: self.bars.add(bar),
            counts_seconds: time.is_some(),
            label: label.unwrap_or_default(),
            next_line: Instant::now(),
            window: window.map(|window| (window, TrainingScene::default())),
            next_frame: Instant::now(),
        })
    }

    fn end(&self, path: &Path, progress: SeedProgress, run: SavedRun) -> anyhow::Result<()> {
        drop(progress.bar);
        let (Point { trials, score, .. }, path) = (run.file.kept, path.display());
        let kept = format!(
            "{path} holds the kept policy: score {score:.3}, after {trials} of {} trials",
            run.trials
        );
        match run.ending {
            Ending::Finished => {}
            Ending::Stopped => {
                self.bars.suspend(|| output::note("stopped; --resume goes on from here"))
            }
            Ending::Diverged(cause) => {
                bail!("training diverged: {}\n{kept}", tasks::advice(&cause))
            }
        }
        self.bars.suspend(|| output::print(kept))?;
        if let Some((mut window, mut scene)) = progress.window {
            scene.update(&run.file);
            while !interrupt::requested() && window.show(&mut scene)? {}
        }
        Ok(())
    }
}

/// A bar on a terminal; elsewhere, a line for a point of the curve now and then.
pub struct SeedProgress {
    bar: ProgressBar,
    counts_seconds: bool,
    /// What tells this seed's lines from those of the others.
    label: String,
    next_line: Instant,
    /// The window of `--watch`, until the user closes it.
    window: Option<(Window, TrainingScene)>,
    next_frame: Instant,
}

impl Monitor for SeedProgress {
    fn advanced(&mut self, trials: u64) {
        let position = if self.counts_seconds { self.bar.elapsed().as_secs() } else { trials };
        self.bar.set_position(position);
        if self.window.is_some() && Instant::now() >= self.next_frame {
            self.window.take_if(|(window, scene)| !window.show(scene).unwrap_or(false));
            self.next_frame = Instant::now() + FRAME_INTERVAL;
        }
    }

    fn assessed(&mut self, trials: u64, latest: &Assessment, best: &Point) {
        let news = format!("score {:.3}, kept {:.3}  {}", latest.score, best.score, latest.note);
        if !io::stderr().is_terminal() && Instant::now() >= self.next_line {
            output::note(format_args!("{}{trials} trials: {}", self.label, news.trim_end()));
            self.next_line = Instant::now() + LINE_INTERVAL;
        }
        self.bar.set_message(self.label.clone() + &news);
    }

    fn checkpointed(&mut self, checkpoint: &TrainedFile) {
        if let Some((_, scene)) = &mut self.window {
            scene.update(checkpoint);
        }
    }
}
