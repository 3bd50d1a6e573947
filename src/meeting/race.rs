//! One race, from its entrants to its result.

use std::sync::Arc;

use super::{Length, RaceResult, Regulations};
use crate::driver::{Abort, Entrant, Field};
use crate::session::{Observer, Session, SessionError};
use crate::sim::{SetupError, Simulator};
use crate::stop::StopToken;
use crate::track::Track;

/// A race by itself, with no practice or qualifying.
///
/// ```
/// use chicane::meeting::Race;
///
/// let track = chicane::track::Catalogue::default().load("kidney")?;
/// let race = Race::new(track.into(), vec![chicane::entry::find("novice")?], 1);
/// let result = race.run(&mut [], &Default::default(), |caveat| eprintln!("{caveat}"))?;
/// assert_eq!(result.cars[0].laps, 10);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Race {
    /// Where it is held.
    pub track: Arc<Track>,
    /// One for each car.
    pub entrants: Vec<Arc<dyn Entrant>>,
    /// Its length and conditions.
    pub regulations: Regulations,
    /// Decides the grid and the grip.
    pub seed: u64,
    /// The track's lap record, which robots are told.
    pub record_mph: Option<f64>,
}

/// Why a race has no result.
#[derive(Debug, thiserror::Error)]
pub enum RaceError {
    /// It cannot be held.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// It was stopped while the drivers planned, or the machine or an observer failed.
    #[error(transparent)]
    Session(#[from] SessionError),
}

impl Race {
    /// Who races if nobody is named.
    pub const DEFAULT_DRIVERS: &[&str] =
        &["ace", "champion", "k1999-tuned", "k1999", "neural", "td", "novice"];
    /// How long a race is unless told otherwise.
    pub const DEFAULT_LENGTH: Length = Length::Laps(10);

    /// A race of the default length, under the default regulations.
    pub fn new(track: Arc<Track>, entrants: Vec<Arc<dyn Entrant>>, seed: u64) -> Self {
        let regulations = Regulations::new(Self::DEFAULT_LENGTH);
        Self { track, entrants, regulations, seed, record_mph: None }
    }

    /// The cars on their grid, from which observers are set up.
    pub fn on_grid(&self) -> Result<Simulator, SetupError> {
        let mut settings = self.regulations.settings(&self.track, self.entrants.len(), self.seed);
        settings.briefing.names = self.entrants.iter().map(|driver| driver.name().into()).collect();
        settings.briefing.liveries = self.entrants.iter().map(|driver| driver.livery()).collect();
        settings.briefing.record_mph = self.record_mph;
        Simulator::new(Arc::clone(&self.track), settings)
    }

    /// Lets the drivers plan, passes on their caveats, and runs the race. A stop after the start
    /// gives the order so far.
    pub fn run(
        &self,
        observers: &mut [&mut dyn Observer],
        stop: &StopToken,
        mut on_caveat: impl FnMut(&str),
    ) -> Result<RaceResult, RaceError> {
        let settings = self.on_grid()?.settings().clone();
        let field = Field::plan_until(&self.entrants, &self.track, (&settings).into(), stop)
            .or(Err(SessionError::Abort(Abort::Stopped)))?;
        field.caveats().iter().for_each(|caveat| on_caveat(caveat));
        let mut session = Session::owning(Arc::clone(&self.track), settings, field.drivers())?;
        match session.run_with(observers, stop) {
            Ok(()) | Err(SessionError::Abort(Abort::Stopped)) => {
                Ok(session.result(field.names(), self.seed))
            }
            Err(error) => Err(error.into()),
        }
    }
}
