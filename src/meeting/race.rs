//! One race, from its entrants to its result.

use std::sync::Arc;

use super::{Length, RaceResult, Regulations};
use crate::driver::{Entrant, Field};
use crate::session::{Observer, SessionError, SessionSetup, briefing_of};
use crate::sim::Briefing;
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
    /// Where the race is held.
    pub track: Arc<Track>,
    /// One for each car.
    pub entrants: Vec<Arc<dyn Entrant>>,
    /// The race's length and conditions.
    pub regulations: Regulations,
    /// Decides the grid and the grip.
    pub seed: u64,
    /// The track's lap record, which robots are told.
    pub record_mph: Option<f64>,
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

    /// The settings, the names and the seed.
    pub fn setup(&self) -> SessionSetup {
        let briefing = Briefing { record_mph: self.record_mph, ..briefing_of(&self.entrants) };
        SessionSetup::new(&self.track, &self.regulations, briefing, self.seed)
    }

    /// Lets the drivers plan, passes on their caveats, and runs the race. A stop after the start
    /// gives the order so far.
    pub fn run(
        &self,
        observers: &mut [&mut dyn Observer],
        stop: &StopToken,
        on_caveat: impl FnMut(&str),
    ) -> Result<RaceResult, SessionError> {
        Ok(self.drive(observers, stop, on_caveat)?.0)
    }

    /// The result, and whether the race was run to its end.
    pub(super) fn drive(
        &self,
        observers: &mut [&mut dyn Observer],
        stop: &StopToken,
        on_caveat: impl FnMut(&str),
    ) -> Result<(RaceResult, bool), SessionError> {
        let setup = self.setup();
        // Planning takes long, so wrong settings are found first.
        setup.on_grid()?;
        let field =
            Field::plan_until(&self.entrants, &self.track, self.regulations.conditions(), stop)?;
        field.caveats().iter().map(String::as_str).for_each(on_caveat);
        let mut drivers = field.drivers();
        let mut session = setup.start(&mut drivers)?;
        match session.run_with(observers, stop) {
            Err(error) if !error.is_stop() => Err(error),
            _ => Ok((setup.result(&session), session.sim().is_over())),
        }
    }
}
