//! What happens at one track: practice, qualifying, then the races.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Grid, Length, Qualifying, QualifyingRules, RaceResult, Regulations, Scoring, Session,
    Unraceable, seed,
};
use crate::driver::{Conditions, Driver, Entrant};
use crate::sim::{Briefing, Livery, Settings, Stage};
use crate::track::Track;

/// The sessions that every meeting of a season has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Programme {
    /// What all its sessions have in common.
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

/// A programme at a track. Its caller supplies the drivers, and a function that is given each
/// session with its seed, and takes it to its end or gives up with an error.
pub(super) struct Meeting<'a> {
    programme: &'a Programme,
    track: &'a Arc<Track>,
    names: Vec<String>,
    liveries: Vec<Option<Livery>>,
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
        let names = entrants.iter().map(|entrant| entrant.name().into()).collect();
        let liveries = entrants.iter().map(|entrant| entrant.livery()).collect();
        Ok(Self { programme, track, names, liveries, seed })
    }

    pub fn track(&self) -> &Arc<Track> {
        self.track
    }

    pub fn conditions(&self) -> Conditions {
        (&self.settings(self.seed)).into()
    }

    /// Runs the practice and the qualifying, where the programme has them.
    pub fn warm_up<E>(
        &self,
        drivers: &mut [Box<dyn Driver>],
        mut run: impl FnMut(&mut Session, u64) -> Result<(), E>,
    ) -> Result<Option<Qualifying>, E> {
        if let Some(laps) = self.programme.practice_laps {
            let seed = self.seed_of(Part::Practice, 0);
            let settings = Settings { stage: Stage::Practice, laps, ..self.settings(seed) };
            self.hold(settings, seed, drivers, &mut run)?;
        }
        let Some(QualifyingRules { mode, laps, sessions, cut }) = self.programme.qualifying else {
            return Ok(None);
        };
        let mut runs = Vec::new();
        for turn in 0..sessions as usize * self.names.len() {
            let (seed, grid) =
                (self.seed_of(Part::Qualifying, turn), vec![turn % self.names.len()]);
            let settings = Settings { stage: Stage::Qualifying, laps, grid, ..self.settings(seed) };
            runs.extend(self.hold(settings, seed, drivers, &mut run)?.cars);
        }
        Ok(Some(Qualifying::rank(mode, cut, &self.names, &runs)))
    }

    /// Runs the meeting's race number `race`, from 0.
    pub fn race<E>(
        &self,
        race: usize,
        qualifying: Option<&Qualifying>,
        drivers: &mut [Box<dyn Driver>],
        run: impl FnOnce(&mut Session, u64) -> Result<(), E>,
    ) -> Result<RaceResult, E> {
        let seed = self.race_seed(race);
        let mut settings = self.settings(seed);
        if let Some(qualifying) = qualifying {
            settings.grid = qualifying.grid();
        } else if self.programme.regulations.grid == Grid::Random && race % 2 == 1 {
            settings.grid = self.settings(self.race_seed(race - 1)).grid;
            settings.grid.reverse();
        }
        self.hold(settings, seed, drivers, run)
    }

    fn race_seed(&self, race: usize) -> u64 {
        self.seed_of(Part::Races, race)
    }

    fn seed_of(&self, part: Part, index: usize) -> u64 {
        seed::derive(seed::derive(self.seed, part as u64), index as u64)
    }

    pub fn settings(&self, seed: u64) -> Settings {
        let settings = self.programme.regulations.settings(self.track, self.names.len(), seed);
        let briefing = Briefing {
            names: self.names.clone(),
            liveries: self.liveries.clone(),
            race_laps: Some(settings.laps),
            practice_laps: self.programme.practice_laps,
            qualifying_laps: self.programme.qualifying.map(|rules| rules.laps),
            ..settings.briefing
        };
        Settings { briefing, ..settings }
    }

    fn hold<E>(
        &self,
        settings: Settings,
        seed: u64,
        drivers: &mut [Box<dyn Driver>],
        run: impl FnOnce(&mut Session, u64) -> Result<(), E>,
    ) -> Result<RaceResult, E> {
        let mut session = Session::new(Arc::clone(self.track), settings, drivers)
            .expect("the settings were checked, and there is a driver for each entry");
        run(&mut session, seed)?;
        Ok(session.result(&self.names, seed))
    }
}
