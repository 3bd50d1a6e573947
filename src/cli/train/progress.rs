//! Showing a run as it goes, and saving its checkpoints.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;
use indicatif::{MultiProgress, ProgressBar};

use crate::cli::{interrupt, output};
use crate::files::{self, FileError};
use crate::learn::{Assessment, Budget, Monitor, Point, TrainedFile};
use crate::text::printable;
use crate::view::{Window, learning};

const LINE_INTERVAL: Duration = Duration::from_secs(1);

/// Training has the thread for at least this long between two frames.
const FRAME_INTERVAL: Duration = Duration::from_millis(30);

/// A bar on a terminal; elsewhere, a line for a point of the curve now and then.
pub struct Reporter<'a> {
    path: &'a Path,
    bar: ProgressBar,
    /// Whether the bar counts seconds, and not trials.
    timed: bool,
    /// What tells its lines from those of other seeds.
    label: String,
    next_line: Instant,
    watch: &'a mut Option<Watch>,
}

impl<'a> Reporter<'a> {
    pub fn new(path: &'a Path, budget: Budget, watch: &'a mut Option<Watch>) -> Self {
        let time = budget.time.filter(|_| budget.trials == u64::MAX);
        let bar = match time {
            Some(time) => output::progress(time.as_secs(), "seconds"),
            None => output::progress(budget.trials, "trials"),
        };
        let (label, next_line) = (String::new(), Instant::now());
        Self { path, bar, timed: time.is_some(), label, next_line, watch }
    }

    /// Shows it among the `bars` of a sweep, if there is one.
    pub fn among(mut self, bars: Option<&MultiProgress>) -> Self {
        if let Some(bars) = bars {
            self.label = format!("{}: ", printable(&self.path.display().to_string()));
            bars.add(self.bar.clone());
        }
        self
    }
}

impl Monitor for Reporter<'_> {
    fn advanced(&mut self, trials: u64) {
        self.bar.set_position(if self.timed { self.bar.elapsed().as_secs() } else { trials });
        // Training outlives its window.
        self.watch.take_if(|watch| !watch.keep_up());
    }

    fn assessed(&mut self, trials: u64, latest: &Assessment, best: &Point) {
        let news = format!("score {:.3}, kept {:.3}  {}", latest.score, best.score, latest.note);
        if !io::stderr().is_terminal() && Instant::now() >= self.next_line {
            output::note(format_args!("{}{trials} trials: {}", self.label, news.trim_end()));
            self.next_line = Instant::now() + LINE_INTERVAL;
        }
        self.bar.set_message(self.label.clone() + &news);
    }

    fn save(&mut self, checkpoint: &TrainedFile) -> Result<(), FileError> {
        if let Some(watch) = self.watch {
            watch.scene.update(checkpoint);
        }
        if files::is_stream(self.path) {
            // It can take only one file: the finished one.
            return Ok(());
        }
        files::write_atomically(self.path, &checkpoint.to_bytes())
    }
}

/// The window of `--watch`.
pub struct Watch {
    window: Window,
    scene: learning::TrainingScene,
    next_frame: Instant,
}

impl Watch {
    pub fn open(task: &str) -> anyhow::Result<Self> {
        let window = Window::open(&format!("chicane: training {task}"), 1100, 640);
        let window = window
            .context("cannot --watch (after training, eval --png and --gif need no display)")?;
        Ok(Self { window, scene: learning::TrainingScene::default(), next_frame: Instant::now() })
    }

    /// Shows a frame if one is due. Returns whether the window is still open.
    fn keep_up(&mut self) -> bool {
        if Instant::now() < self.next_frame {
            return true;
        }
        let is_open = self.window.show(&mut self.scene).unwrap_or(false);
        self.next_frame = Instant::now() + FRAME_INTERVAL;
        is_open
    }

    /// Shows the finished file until the window is closed.
    pub fn linger(mut self, file: &TrainedFile) -> anyhow::Result<()> {
        self.scene.update(file);
        while !interrupt::requested() && self.window.show(&mut self.scene)? {}
        Ok(())
    }
}
