//! What happens at one track: practice, qualifying, then the races.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Grid, Length, Qualifying, QualifyingRules, RaceResult, Regulations, Scoring, Session,
    Unraceable, seed,
};
use crate::driver::{Driver, Entrant};
use crate::session::{SessionSetup, briefing_of};
use crate::sim::{Briefing, Settings, Stage};
use crate::track::Track;

/// The sessions that every meeting of a season has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Programme {
    /// What all the sessions have in common.
    #[serde(flatten)]
    pub regulations: Regulations,
    /// The laps of practice, if there is any.
    pub practice_laps: Option<u32>,
    /// How cars qualify, if they do.
    pub qualifying: Option<QualifyingRules>,
    /// Races at each track.
    pub races: usize,
    /// The system of points.
    pub scoring: Scoring,
}

impl Programme {
    /// One race, with nothing before it.
    pub fn new(regulations: Regulations) -> Self {
        let scoring = Scoring::default();
        Self { regulations, practice_laps: None, qualifying: None, races: 1, scoring }
    }

    /// Whether there is practice or qualifying.
    pub fn has_warm_up(&self) -> bool {
        self.practice_laps.is_some() || self.qualifying.is_some()
    }
}

/// A programme at a track. The caller supplies the drivers, and a function `run` that takes each
/// session to its end, or gives up with an error. `run` is also told the session's seed.
pub(super) struct Meeting<'a> {
    programme: &'a Programme,
    track: &'a Arc<Track>,
    briefing: Briefing,
    seed: u64,
}

/// The parts of a meeting that have seeds of their own.
enum Part {
    Practice,
    Qualifying,
    Races,
}

impl<'a> Meeting<'a> {
    /// Checks that each session can be held.
    pub fn new(
        programme: &'a Programme,
        track: &'a Arc<Track>,
        entrants: &[&dyn Entrant],
        seed: u64,
    ) -> Result<Self, Unraceable> {
        let Programme { regulations, practice_laps, qualifying, .. } = programme;
        let warm_up = [*practice_laps, qualifying.map(|rules| rules.laps)];
        for length in warm_up.into_iter().flatten().map(Length::Laps).chain([regulations.length]) {
            Regulations { length, ..regulations.clone() }.check(track, entrants.len())?;
        }
        let briefing = Briefing {
            race_laps: Some(regulations.laps_on(track)),
            practice_laps: *practice_laps,
            qualifying_laps: qualifying.map(|rules| rules.laps),
            ..briefing_of(entrants)
        };
        Ok(Self { programme, track, briefing, seed })
    }

    /// Runs the practice and the qualifying, where the programme has them.
    pub fn warm_up<E>(
        &self,
        drivers: &mut [Box<dyn Driver>],
        mut run: impl FnMut(&mut Session, u64) -> Result<(), E>,
    ) -> Result<Option<Qualifying>, E> {
        if let Some(laps) = self.programme.practice_laps {
            let mut setup = self.setup(self.seed_of(Part::Practice, 0));
            setup.settings = Settings { stage: Stage::Practice, laps, ..setup.settings };
            run_session(&setup, drivers, &mut run)?;
        }
        let Some(QualifyingRules { mode, laps, sessions, cut }) = self.programme.qualifying else {
            return Ok(None);
        };
        let (names, mut runs) = (&self.briefing.names, Vec::new());
        for turn in 0..sessions as usize * names.len() {
            let mut setup = self.setup(self.seed_of(Part::Qualifying, turn));
            let grid = vec![turn % names.len()];
            setup.settings = Settings { stage: Stage::Qualifying, laps, grid, ..setup.settings };
            runs.extend(run_session(&setup, drivers, &mut run)?.cars);
        }
        Ok(Some(Qualifying::rank(mode, cut, names, &runs)))
    }

    /// Runs the meeting's race number `race`, from 0.
    pub fn race<E>(
        &self,
        race: usize,
        qualifying: Option<&Qualifying>,
        drivers: &mut [Box<dyn Driver>],
        run: impl FnOnce(&mut Session, u64) -> Result<(), E>,
    ) -> Result<RaceResult, E> {
        let mut setup = self.setup(self.seed_of(Part::Races, race));
        if let Some(qualifying) = qualifying {
            setup.settings.grid = qualifying.grid();
        } else if self.programme.regulations.grid == Grid::Random && race % 2 == 1 {
            setup.settings.grid = self.setup(self.seed_of(Part::Races, race - 1)).settings.grid;
            setup.settings.grid.reverse();
        }
        run_session(&setup, drivers, run)
    }

    fn seed_of(&self, part: Part, index: usize) -> u64 {
        seed::derive(seed::derive(self.seed, part as u64), index as u64)
    }

    /// A race of the meeting, with this seed.
    pub fn setup(&self, seed: u64) -> SessionSetup {
        SessionSetup::new(self.track, &self.programme.regulations, self.briefing.clone(), seed)
    }
}

fn run_session<E>(
    setup: &SessionSetup,
    drivers: &mut [Box<dyn Driver>],
    run: impl FnOnce(&mut Session, u64) -> Result<(), E>,
) -> Result<RaceResult, E> {
    let session = setup.start(drivers);
    let mut session = session.expect("the settings were checked, and each entry has a driver");
    run(&mut session, setup.seed)?;
    Ok(setup.result(&session))
}
