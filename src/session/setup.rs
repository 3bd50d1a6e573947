//! The one way to set a session up: from regulations, entrants and a seed to cars on their grid.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use super::{RaceResult, Regulations, Session, SessionError, optional};
use crate::driver::{Driver, Entrant};
use crate::files::FileError;
use crate::replay::Recorder;
use crate::sim::{Briefing, Settings, SetupError, Simulator};
use crate::stop::StopToken;
use crate::track::Track;

/// All that a session starts from, except its drivers.
#[derive(Clone)]
pub struct SessionSetup {
    /// Where the session is held.
    pub track: Arc<Track>,
    /// The settings of a race. A practice or a qualifying run changes them before it starts.
    pub settings: Settings,
    /// The seed that the grid and the grip were drawn from.
    pub seed: u64,
}

/// The name and the colours of each entrant's car.
pub fn briefing_of(entrants: &[impl Deref<Target = dyn Entrant>]) -> Briefing {
    Briefing {
        names: entrants.iter().map(|entrant| entrant.name().to_owned()).collect(),
        liveries: entrants.iter().map(|entrant| entrant.livery()).collect(),
        ..Briefing::default()
    }
}

impl SessionSetup {
    /// A race with a car for each name in the `briefing`, which starts as [`briefing_of`] gives it.
    pub fn new(
        track: &Arc<Track>,
        regulations: &Regulations,
        briefing: Briefing,
        seed: u64,
    ) -> Self {
        let mut settings = regulations.settings(track, briefing.names.len(), seed);
        settings.briefing = Briefing { miles: settings.briefing.miles, ..briefing };
        Self { track: Arc::clone(track), settings, seed }
    }

    /// The drivers' names, by entry.
    pub fn names(&self) -> &[String] {
        &self.settings.briefing.names
    }

    /// The cars on their grid, from which observers are set up before any driver has planned.
    pub fn on_grid(&self) -> Result<Simulator, SetupError> {
        Simulator::new(Arc::clone(&self.track), self.settings.clone())
    }

    /// Starts the session. The `drivers`, one for each entry, can go on to another afterwards.
    pub fn start<'a>(&self, drivers: &'a mut [Box<dyn Driver>]) -> Result<Session<'a>, SetupError> {
        Session::new(Arc::clone(&self.track), self.settings.clone(), drivers)
    }

    /// The result so far of a `session` that was started from this setup.
    pub fn result(&self, session: &Session) -> RaceResult {
        session.result(self.names(), self.seed)
    }

    /// A recorder for a `session` that has just been started, if a `replay` is wanted.
    pub fn recorder(
        &self,
        session: &Session,
        replay: Option<&Path>,
    ) -> Result<Option<Recorder>, FileError> {
        replay
            .map(|path| Recorder::create(path, session.sim(), self.names(), self.seed))
            .transpose()
    }

    /// Runs the whole session, and records it if a `replay` is wanted.
    pub fn run(
        &self,
        mut drivers: Vec<Box<dyn Driver>>,
        replay: Option<&Path>,
        stop: &StopToken,
    ) -> Result<RaceResult, SessionError> {
        let mut session = self.start(&mut drivers)?;
        let mut recorder = self.recorder(&session, replay)?;
        session.run_with(optional(&mut recorder).as_mut_slice(), stop)?;
        recorder.map(Recorder::finish).transpose()?;
        Ok(self.result(&session))
    }
}
