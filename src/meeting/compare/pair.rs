//! Two races that differ only in which car each driver has.

use std::cmp::Ordering;

use super::races::{NoteKind, Side};
use crate::session::{CarResult, Outcome, SessionError};

/// What a pair showed. Arrays hold A, then B.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pair {
    /// `Greater` if A won the pair, and `Equal` if the pair was split or a dead heat.
    pub outcome: Ordering,
    /// The lap times, if both drivers got to the end, since a retirement cuts the slow laps off.
    pub times: Option<[Times; 2]>,
    /// The reason for each retirement.
    pub retirements: [Vec<String>; 2],
    /// The damage taken over both races.
    pub damage: [u64; 2],
    pub contacts: [u64; 2],
    /// Who had the first cars in each race.
    pub seats: [&'static [Side]; 2],
    /// What is worth a look, with the seats of the race in which it happened.
    pub noted: Vec<(&'static [Side], NoteKind)>,
}

/// Runs a pair's race with these drivers in the first cars, and gives each car's result, by entry.
pub(super) type RunRace<'a> = dyn Fn(&[Side]) -> Result<Vec<CarResult>, SessionError> + 'a;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Times {
    pub mean_lap: f64,
    pub best_lap: f64,
}

impl Pair {
    /// Each driver alone, with the same seed. More laps win, and then less time.
    pub fn solo(race: &RunRace) -> Result<Self, SessionError> {
        let seats: [&[_]; 2] = [&[Side::A], &[Side::B]];
        let (a, b) = (race(seats[0])?.remove(0), race(seats[1])?.remove(0));
        let finishing_time = |car: &CarResult| {
            car.time_s.filter(|_| car.status == Outcome::Finished).unwrap_or(f64::INFINITY)
        };
        let outcome = a.laps.cmp(&b.laps).then(finishing_time(&b).total_cmp(&finishing_time(&a)));
        let mut pair = Self::of(outcome, seats, [&[&a], &[&b]]);
        let lost = loss(&a, &b).filter(|_| outcome == Ordering::Less);
        let noted = [(0, retirement(Side::A, &a)), (1, retirement(Side::B, &b)), (0, lost)];
        pair.noted.extend(noted.into_iter().flat_map(|(index, kind)| Some((seats[index], kind?))));
        Ok(pair)
    }

    /// A race, and the same race with A and B in each other's cars. Swapping the cars and not
    /// just the grid also cancels entry order, which decides who is asked and moved first.
    pub fn swapped(race: &RunRace) -> Result<Self, SessionError> {
        let seats: [&[_]; 2] = [&[Side::A, Side::B], &[Side::B, Side::A]];
        let (first, second) = (race(seats[0])?, race(seats[1])?);
        let (a, b) = ([&first[0], &second[1]], [&first[1], &second[0]]);
        let wins = a.iter().zip(b).filter(|(a, b)| a.place < b.place).count();
        let mut pair = Self::of(wins.cmp(&1), seats, [&a, &b]);
        for ((a, b), seats) in a.into_iter().zip(b).zip(seats) {
            let lost = loss(a, b).filter(|_| a.place > b.place);
            let noted = [retirement(Side::A, a), retirement(Side::B, b), lost];
            pair.noted.extend(noted.into_iter().flatten().map(|kind| (seats, kind)));
        }
        Ok(pair)
    }

    fn of(outcome: Ordering, seats: [&'static [Side]; 2], cars: [&[&CarResult]; 2]) -> Self {
        let reasons =
            |cars: &[&CarResult]| cars.iter().flat_map(|car| car.reason.clone()).collect();
        let times = Times::of(cars[0]).zip(Times::of(cars[1])).map(Into::into);
        let total = |count: fn(&CarResult) -> Option<u32>| {
            cars.map(|cars| cars.iter().flat_map(|car| count(car)).map(u64::from).sum())
        };
        let (damage, contacts) = (total(|car| car.damage_taken), total(|car| car.contacts));
        Self {
            outcome,
            times,
            retirements: cars.map(reasons),
            damage,
            contacts,
            seats,
            noted: Vec::new(),
        }
    }
}

fn retirement(driver: Side, car: &CarResult) -> Option<NoteKind> {
    Some(NoteKind::Retirement { driver, reason: car.reason.clone()? })
}

/// How far A was behind B, unless A retired.
fn loss(a: &CarResult, b: &CarResult) -> Option<NoteKind> {
    let time = a.time_s.filter(|_| a.status != Outcome::Retired)?;
    Some(NoteKind::Loss { behind_s: time * b.laps as f64 / a.laps as f64 - b.time_s? })
}

impl Times {
    fn of(cars: &[&CarResult]) -> Option<Self> {
        let mut sum = Self { mean_lap: 0.0, best_lap: 0.0 };
        for car in cars {
            sum.best_lap += car.best_lap_s.filter(|_| car.status != Outcome::Retired)?;
            sum.mean_lap += car.lap_times_s.iter().sum::<f64>() / car.laps as f64;
        }
        let count = cars.len() as f64;
        Some(Self { mean_lap: sum.mean_lap / count, best_lap: sum.best_lap / count })
    }
}
