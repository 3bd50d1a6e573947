//! A season's finished races, read back in order and scored.

use super::standings::StandingsTable;
use super::{Season, Standing};
use crate::meeting::records::{NewRecord, Record, Records};
use crate::meeting::series::{FinishedRace, SeriesError, Store};
use crate::meeting::{Qualifying, RaceResult};

/// The most moments at which the points are noted, however long the season.
const MAX_HISTORY: usize = 250;

/// A season's finished races, to be scored.
#[derive(Clone)]
pub struct SeasonResults<'a> {
    /// What was to be run.
    pub season: &'a Season,
    /// The races that have finished.
    pub store: &'a dyn Store,
    /// The lap records before the season, if they are being kept.
    pub records: Option<Records>,
}

/// A race, and what it means for the season.
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredRace {
    /// The meeting, from 0.
    pub meeting: usize,
    /// The race's number in its meeting, from 0.
    pub race: usize,
    /// The laps that the race was to have.
    pub laps: u32,
    /// How the race ended.
    pub result: RaceResult,
    /// For each car, in finishing order.
    pub points: Vec<u32>,
    /// The qualifying that gave the grid.
    pub qualifying: Option<Qualifying>,
    /// The lap record that was set in the race, if records are being kept.
    pub new_record: Option<NewRecord>,
}

/// What the finished races add up to.
#[derive(Clone, Debug, PartialEq)]
pub struct Totals {
    /// How many races have finished.
    pub races: usize,
    /// From the leader down.
    pub standings: Vec<Standing>,
    /// Each entry's points after some numbers of races, from none to all.
    pub history: Vec<(usize, Vec<u32>)>,
    /// In the order in which they were set.
    pub new_records: Vec<NewRecord>,
}

impl SeasonResults<'_> {
    /// The races that have finished.
    pub fn races(&self) -> impl Iterator<Item = Result<ScoredRace, SeriesError>> {
        let Season { programme, tracks, .. } = self.season;
        let mut records = self.records.clone();
        let contents: Vec<_> = tracks.iter().map(|track| Record::content_of(track)).collect();
        let mut score = move |number, FinishedRace { result, qualifying, .. }| {
            let (meeting, race) = self.season.locate(number);
            let best_lap =
                Record::best_of(&result, &contents[meeting], programme.regulations.surface);
            let pole = qualifying.as_ref().and_then(Qualifying::pole);
            ScoredRace {
                meeting,
                race,
                laps: programme.regulations.laps_on(&tracks[meeting]),
                points: programme.scoring.points(&result, pole),
                new_record: records.as_mut().and_then(|records| records.submit(best_lap?)),
                result,
                qualifying,
            }
        };
        (0..self.season.races()).filter_map(move |number| {
            Some(self.store.get(number).transpose()?.map(|finished| score(number, finished)))
        })
    }

    /// Whether one revision of the rules and the drivers is known to drive every finished race.
    pub fn is_uniform(&self) -> Result<bool, SeriesError> {
        let mut first = None;
        for race in 0..self.season.races() {
            let Some(stored) = self.store.get(race)? else { continue };
            let Some(revision) = self.store.revision(race, &stored)? else { return Ok(false) };
            if *first.get_or_insert_with(|| revision.clone()) != revision {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Reads every finished race, and adds up the points.
    pub fn totals(&self) -> Result<Totals, SeriesError> {
        let mut table = StandingsTable::new(self.season.names());
        let stride = self.season.races().div_ceil(MAX_HISTORY);
        let (mut races, mut history, mut new_records) = (0, Vec::new(), Vec::new());
        for race in self.races() {
            let race = race?;
            if races % stride == 0 {
                history.push((races, table.points()));
            }
            table.add(&race);
            new_records.extend(race.new_record);
            races += 1;
        }
        history.push((races, table.points()));
        Ok(Totals { races, standings: table.ranked(), history, new_records })
    }
}
