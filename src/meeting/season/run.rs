//! Running the races that a store lacks.

use super::pass::{Job, Pass, Plans};
use super::{Schedule, SeasonError, Shard, Store};
use crate::meeting::revision::RevisionMonitor;
use crate::meeting::{RaceResult, Session};
use crate::stop::StopToken;

/// A driver that rewrites its own code would otherwise keep a run going for ever.
const MAX_EDITS: usize = 100;

/// What a run tells its caller, from any thread.
pub enum Event<'a> {
    /// This many stored races are being driven again, as a driver's files or the build are new.
    Checking(usize),
    /// The season is over, and its results are those of another build.
    FinishedByOtherBuild,
    /// The racing begins.
    Started {
        /// The races that it will run.
        to_do: usize,
        /// Those of its share that it found finished.
        done: usize,
    },
    /// What a driver says of its plan for a track.
    Caveat(&'a str),
    /// A race has ended.
    Finished(&'a RaceResult),
}

/// Which session is being driven.
#[derive(Clone, Copy)]
pub struct SessionInfo {
    /// The session's own seed.
    pub seed: u64,
    /// The season's number for it, if it is a race whose result will be stored.
    pub race: Option<usize>,
}

/// The work of filling a store with a season's races.
pub struct Run<'a> {
    /// What is to be run.
    pub season: Schedule<'a>,
    /// Where finished races are found, and put.
    pub store: &'a dyn Store,
    /// Which of the races to run.
    pub shard: Shard,
    /// Ends the run with [`SeasonError::Stopped`]. The races under way are left out.
    pub stop: StopToken,
    /// Is told of the run's progress.
    pub on_event: &'a (dyn Fn(Event) + Sync),
}

impl<'a> Run<'a> {
    /// The whole season, in silence.
    pub fn new(season: impl Into<Schedule<'a>>, store: &'a dyn Store) -> Self {
        let season = season.into();
        Self { season, store, shard: Shard::WHOLE, stop: StopToken::default(), on_event: &|_| {} }
    }

    /// Runs the races on rayon's threads. Each driver plans each track once.
    pub fn in_parallel(&self) -> Result<(), SeasonError> {
        self.in_passes(self.season.keeps_drivers(), |pass, jobs| {
            pass.in_parallel(jobs, true, &|race, finished| pass.keep(race, finished))
        })
    }

    /// Runs just these `races`, in parallel, and checks no stored one. The `monitor` and the `plans`
    /// may serve any number of runs with these entrants.
    pub(in crate::meeting) fn only(
        &self,
        races: &[usize],
        monitor: &RevisionMonitor,
        plans: &Plans,
    ) -> Result<(), SeasonError> {
        let (meetings, keeps_drivers) = (&self.season.meetings()?, self.season.keeps_drivers());
        let pass = Pass { run: self, monitor, plans: Some(plans), meetings, keeps_drivers };
        pass.in_parallel(&pass.jobs(races, |_| None), true, &|race, finished| {
            pass.keep(race, finished)
        })
    }

    /// Runs every session in turn on this thread as RARS does, each meeting with one set of
    /// drivers. `drive` takes a session to its end.
    pub fn in_order(
        &self,
        mut drive: impl FnMut(&mut Session, SessionInfo) -> Result<(), SeasonError>,
    ) -> Result<(), SeasonError> {
        self.in_passes(true, |pass, jobs| pass.in_order(jobs, &mut drive))
    }

    /// After an edit the run starts again as a resumed one does, by checking what is stored.
    fn in_passes(
        &self,
        keeps_drivers: bool,
        mut work: impl FnMut(&Pass, &[Job]) -> Result<(), SeasonError>,
    ) -> Result<(), SeasonError> {
        let meetings = &self.season.meetings()?;
        let mut edits = 0;
        loop {
            let monitor = &RevisionMonitor::new(&self.season.entrants);
            match (Pass { run: self, monitor, plans: None, meetings, keeps_drivers })
                .complete(&mut work)
            {
                Err(SeasonError::Edited(_)) if edits < MAX_EDITS => edits += 1,
                outcome => return outcome,
            }
        }
    }
}
