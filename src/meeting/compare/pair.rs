//! Two races that differ only in which car each driver has.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::driver::Field;
use crate::meeting::{CarResult, Outcome, Session};
use crate::session::SessionError;
use crate::sim::Settings;
use crate::stop::StopToken;
use crate::track::Track;

/// What a pair showed. Arrays hold A, then B.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pair {
    /// `Greater` if A won it, and `Equal` if it was split or a dead heat.
    pub outcome: Ordering,
    /// Missing unless both got to the end, since a retirement cuts the slow laps off.
    pub times: Option<[Times; 2]>,
    /// The reason for each retirement.
    pub retirements: [Vec<String>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Times {
    pub mean_lap: f64,
    pub best_lap: f64,
}

impl Pair {
    /// Each driver alone, with the same seed. More laps win, and then less time.
    pub fn solo(
        track: &Arc<Track>,
        field: &Field,
        settings: &Settings,
        stop: &StopToken,
    ) -> Result<Self, SessionError> {
        let a = race(track, settings, field, &[0], stop)?.remove(0);
        let b = race(track, settings, field, &[1], stop)?.remove(0);
        let finishing_time = |car: &CarResult| {
            car.time_s.filter(|_| car.status == Outcome::Finished).unwrap_or(f64::INFINITY)
        };
        let outcome = a.laps.cmp(&b.laps).then(finishing_time(&b).total_cmp(&finishing_time(&a)));
        Ok(Self::of(outcome, [&[&a], &[&b]]))
    }

    /// A race, and the same race with A and B in each other's cars. Swapping the cars and not
    /// just the grid also cancels entry order, which decides who is asked and moved first.
    pub fn swapped(
        track: &Arc<Track>,
        field: &Field,
        settings: &Settings,
        stop: &StopToken,
    ) -> Result<Self, SessionError> {
        let mut seats: Vec<_> = (0..settings.entries).collect();
        let first = race(track, settings, field, &seats, stop)?;
        seats.swap(0, 1);
        let second = race(track, settings, field, &seats, stop)?;
        let (a, b) = ([&first[0], &second[1]], [&first[1], &second[0]]);
        let wins = a.iter().zip(b).filter(|(a, b)| a.place < b.place).count();
        Ok(Self::of(wins.cmp(&1), [&a, &b]))
    }

    fn of(outcome: Ordering, cars: [&[&CarResult]; 2]) -> Self {
        let reasons =
            |cars: &[&CarResult]| cars.iter().flat_map(|car| car.reason.clone()).collect();
        let times = Times::of(cars[0]).zip(Times::of(cars[1])).map(Into::into);
        Self { outcome, times, retirements: cars.map(reasons) }
    }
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

/// Each car's result, by entry. `seats` says which of the field drives each car.
fn race(
    track: &Arc<Track>,
    settings: &Settings,
    field: &Field,
    seats: &[usize],
    stop: &StopToken,
) -> Result<Vec<CarResult>, SessionError> {
    let mut settings = settings.clone();
    settings.briefing.names = seats.iter().map(|&seat| field.names()[seat].clone()).collect();
    let mut session = Session::owning(Arc::clone(track), settings, field.drivers_of(seats))
        .expect("the settings were checked when the comparison was planned");
    session.run_with(&mut [], stop)?;
    let mut cars = session.result(&vec![""; seats.len()], 0).cars;
    cars.sort_by_key(|car| car.entry);
    Ok(cars)
}
