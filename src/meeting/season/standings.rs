//! The championship table.

use std::cmp::Reverse;

use serde::Serialize;

use super::ScoredRace;
use crate::meeting::{CarResult, Outcome};

/// One entry's season so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Standing {
    /// The driver's name.
    pub driver: String,
    /// From 0.
    pub entry: usize,
    /// With bonuses.
    pub points: u32,
    /// First places.
    pub wins: u32,
    /// Over the races that the entry started.
    pub mean_place: Option<f64>,
    /// Races started.
    pub starts: u32,
    /// Places in the first three.
    pub podiums: u32,
    /// Races started from a pole that was won in qualifying.
    pub poles: u32,
    /// In all races.
    pub laps_led: u64,
    /// Races from which the entry retired.
    pub retirements: u32,
    /// Why the entry first retired from a race or from qualifying, if it ever did.
    pub first_retirement: Option<String>,
    /// How often the entry came first, second, and so on.
    #[serde(skip)]
    places: Vec<u32>,
}

/// A standing for each entry, by entry.
pub(super) struct StandingsTable(Vec<Standing>);

impl StandingsTable {
    pub fn new(names: Vec<String>) -> Self {
        let places = vec![0; names.len()];
        let standing = |(entry, driver)| Standing {
            driver,
            entry,
            places: places.clone(),
            ..Standing::default()
        };
        Self(names.into_iter().enumerate().map(standing).collect())
    }

    pub fn add(&mut self, race: &ScoredRace) {
        if let Some(qualifying) = &race.qualifying {
            qualifying.0.iter().for_each(|car| self.0[car.entry].note(&car.reason));
            qualifying.pole().into_iter().for_each(|entry| self.0[entry].poles += 1);
        }
        for (car, &points) in race.result.cars.iter().zip(&race.points) {
            self.0[car.entry].add(car, points);
        }
    }

    pub fn points(&self) -> Vec<u32> {
        self.0.iter().map(|standing| standing.points).collect()
    }

    /// By points; then by most wins, most second places and so on; then by entry.
    pub fn ranked(mut self) -> Vec<Standing> {
        self.0.sort_by_cached_key(|standing| Reverse((standing.points, standing.places.clone())));
        self.0
    }
}

impl Standing {
    fn add(&mut self, car: &CarResult, points: u32) {
        self.points += points;
        self.starts += 1;
        self.places[car.place - 1] += 1;
        self.wins += u32::from(car.place == 1);
        self.podiums += u32::from(car.place <= 3);
        self.laps_led += u64::from(car.laps_led);
        self.retirements += u32::from(car.status == Outcome::Retired);
        self.note(&car.reason);
        let sum: u32 = self.places.iter().zip(1..).map(|(count, place)| count * place).sum();
        self.mean_place = Some(f64::from(sum) / f64::from(self.starts));
    }

    fn note(&mut self, reason: &Option<String>) {
        if self.first_retirement.is_none() {
            self.first_retirement.clone_from(reason);
        }
    }
}
