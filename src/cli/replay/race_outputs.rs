//! `race --record` and `race --watch`.

use std::path::PathBuf;

use anyhow::anyhow;

use crate::cli::claim::{Claims, kind};
use crate::cli::{UsageError, interrupt, output};
use crate::replay::{Movie, Recorder};
use crate::session::{Observer, optional};
use crate::sim::Simulator;
use crate::view::race::{Human, LiveWindow};

#[derive(clap::Args)]
pub struct RaceOutputArgs {
    /// Keep a replay, for `chicane replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Show the race in a window as it is run; closing the window lets it finish at full speed
    #[arg(long)]
    watch: bool,
    /// Keep what drivers show of their thinking, in the replay, the window and the telemetry
    #[arg(long)]
    pub debug: bool,
}

/// The replay and the window, which follow a race tick by tick.
pub struct RaceOutputs {
    recorder: Option<Recorder>,
    watch: Option<LiveWindow>,
}

impl RaceOutputArgs {
    /// Adds the replay, and the name under which it grows beside an older one.
    pub fn claim(&self, claims: Claims) -> Result<Claims, UsageError> {
        if self.record.as_deref().is_some_and(Movie::is_named) {
            let advice = "--record writes a replay; `chicane replay FILE --movie NAME.xy` makes a RARS movie of it";
            return Err(UsageError(advice.into()));
        }
        let partial = self.record.iter().map(|path| path.with_added_extension("partial"));
        Ok(claims.output(&self.record, kind::REPLAY).reserve(partial))
    }

    /// Whether the race is recorded or shown.
    pub fn is_wanted(&self) -> bool {
        self.record.is_some() || self.watch
    }

    /// Opens the window and the file, for a race that is on its grid. A `human` comes with their entry.
    pub fn open(
        &self,
        sim: &Simulator,
        seed: u64,
        human: Option<(usize, Human)>,
    ) -> anyhow::Result<RaceOutputs> {
        let names = &sim.settings().briefing.names;
        let remedy = match human {
            Some(_) => ", and `human` drives in one",
            None => "; use --record FILE, then `chicane replay FILE --png OUT` or `--gif OUT`",
        };
        let watch = (self.watch || human.is_some()).then(|| LiveWindow::open(interrupt::token()));
        let mut watch = watch.transpose().map_err(|error| anyhow!("{error}{remedy}"))?;
        if let Some(watch) = &mut watch {
            watch.has_debug = self.debug;
            watch.start(sim, names, seed);
            if let Some((entry, human)) = human {
                watch.hand_keys_to(entry, human);
            }
        }
        let recorder = self
            .record
            .as_deref()
            .map(|path| Recorder::create_with(path, sim, names, seed, self.debug));
        Ok(RaceOutputs { recorder: recorder.transpose()?, watch })
    }
}

impl RaceOutputs {
    pub fn observers(&mut self) -> impl Iterator<Item = &mut dyn Observer> {
        optional(&mut self.recorder).into_iter().chain(optional(&mut self.watch))
    }

    /// Closes the recording, once the race is over or has been given up.
    pub fn finish(&mut self, is_over: bool) -> anyhow::Result<()> {
        let path = self.recorder.take().map(Recorder::finish).transpose()?;
        if let Some(path) = path.filter(|_| !is_over) {
            output::note(format_args!("the race so far is in {}", path.display()));
        }
        Ok(())
    }

    /// Waits for the user to close the window, if there is one.
    pub fn wait_for_close(self) -> anyhow::Result<()> {
        Ok(self.watch.map_or(Ok(()), |mut watch| watch.wait_for_close())?)
    }
}
