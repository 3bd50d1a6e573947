//! Who meets whom, and where.

use std::ops::Deref;

use super::{MAX_RACES, Season, SeasonError};
use crate::meeting::programme::Meeting;
use crate::meeting::seed;
use crate::meeting::start::check_starts;

/// What a [`Run`](super::Run) runs: a season, in which each
/// meeting may be a heat for only some of the entrants. A `&Season` converts into one with no heats.
#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    season: &'a Season,
    heats: &'a [Vec<usize>],
}

impl<'a> From<&'a Season> for Schedule<'a> {
    fn from(season: &'a Season) -> Self {
        Self { season, heats: &[] }
    }
}

impl Deref for Schedule<'_> {
    type Target = Season;

    fn deref(&self) -> &Season {
        self.season
    }
}

impl<'a> Schedule<'a> {
    /// `heats` has a list for each of the season's tracks: the entrant that drives each car there.
    /// A result's `entry` counts within that list.
    ///
    /// # Panics
    /// If the heats do not fit the season's tracks and entrants.
    pub fn with_heats(season: &'a Season, heats: &'a [Vec<usize>]) -> Self {
        assert_eq!(heats.len(), season.tracks.len(), "each track needs a heat");
        assert!(heats.iter().flatten().all(|&entrant| entrant < season.entrants.len()));
        Self { season, heats }
    }

    /// The entrant that drives each car in a race.
    pub fn entrants_of(&self, race: usize) -> Vec<usize> {
        let heat = self.heats.get(self.locate(race).0).cloned();
        heat.unwrap_or_else(|| (0..self.entrants.len()).collect())
    }

    /// Every meeting, or the first reason why they cannot be held.
    pub(super) fn meetings(&self) -> Result<Vec<Meeting<'a>>, SeasonError> {
        let Season { programme, tracks, entrants, seed } = self.season;
        if !(1..=MAX_RACES).contains(&self.races()) {
            return Err(SeasonError::Races(self.races()));
        }
        let meeting = |(index, track)| {
            let heat = self.entrants_of(index * programme.races);
            let heat: Vec<_> = heat.iter().map(|&entrant| &*entrants[entrant]).collect();
            Ok(Meeting::new(programme, track, &heat, seed::derive(*seed, index as u64))?)
        };
        tracks.iter().enumerate().map(meeting).collect()
    }

    /// Finds the drivers that cannot start.
    pub(super) fn check_drivers(&self) -> Result<(), SeasonError> {
        let first = &self.meetings()?[0];
        Ok(check_starts(&self.entrants, first.track(), &first.settings(self.seed))?)
    }
}
