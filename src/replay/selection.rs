//! Finding the cars and laps of a replay that a user names.

use super::{CarState, Lap, Replay};
use crate::text::counted;

/// One lap of a car.
#[derive(Clone, Debug)]
pub struct LapChoice {
    /// An entry, a label or a driver's name.
    pub car: String,
    /// From 1. Without a number, the car's best lap.
    pub number: Option<usize>,
}

/// A name that fits no car, and the cars that there are.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("there is no car {0}; the cars are {cars}", cars = .1.join(", "))]
pub struct UnknownCar(String, Vec<String>);

/// Why laps cannot be compared.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum LapError {
    /// The replay of this name lacks a car.
    #[error("{0}: {1}")]
    Car(String, UnknownCar),
    /// The replay of this name lacks a lap, as the second text says.
    #[error("{0}: {1}")]
    Missing(String, String),
    #[error("the laps are of different tracks, {0} and {1}")]
    DifferentTracks(String, String),
}

/// Reads `CAR` or `CAR:NUMBER`.
impl From<&str> for LapChoice {
    fn from(text: &str) -> Self {
        let numbered =
            text.rsplit_once(':').and_then(|(car, n)| Some((car, Some(n.parse().ok()?))));
        let (car, number) = numbered.unwrap_or((text, None));
        Self { car: car.into(), number }
    }
}

impl Replay {
    /// The entries that are meant by an entry's number, a label or a driver's name.
    pub fn find_cars(&self, wanted: &str) -> Result<Vec<usize>, UnknownCar> {
        let (names, labels) = (&self.header.names, self.header.labels());
        let present =
            (0..self.cars()).filter(|&entry| self.sample(0, entry).state != CarState::Absent);
        let is_meant = |&entry: &usize| {
            [&names[entry], &labels[entry]].iter().any(|name| name.eq_ignore_ascii_case(wanted))
                || wanted.trim_start_matches('#').parse() == Ok(entry)
        };
        let found: Vec<_> = present.clone().filter(is_meant).collect();
        if found.is_empty() {
            let cars = present.map(|entry| format!("{entry} ({})", names[entry]));
            return Err(UnknownCar(wanted.into(), cars.collect()));
        }
        Ok(found)
    }

    /// With no `choices`, every car's best lap, the quickest first. Errors call the replay `name`.
    pub(super) fn find_laps(
        &self,
        name: &str,
        choices: &[LapChoice],
    ) -> Result<Vec<Lap>, LapError> {
        let best = |entry| self.best_lap(entry, f64::INFINITY);
        let missing = |what: String| LapError::Missing(name.into(), what);
        let mut laps = Vec::new();
        if choices.is_empty() {
            laps.extend((0..self.cars()).filter_map(best));
            laps.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
        }
        for LapChoice { car, number } in choices {
            for entry in self.find_cars(car).map_err(|error| LapError::Car(name.into(), error))? {
                let label = &self.header.labels()[entry];
                let done = counted(self.laps(entry).count(), "lap");
                let lap = match *number {
                    None => best(entry).ok_or(format!("{label} completed no lap")),
                    Some(number) => (self.laps(entry).find(|lap| lap.number == number))
                        .ok_or(format!("{label} has no lap {number}: it completed {done}")),
                };
                let lap = lap.map_err(missing)?;
                if !laps.contains(&lap) {
                    laps.push(lap);
                }
            }
        }
        if laps.is_empty() {
            return Err(missing("no car completed a lap, so there are no laps to compare".into()));
        }
        Ok(laps)
    }
}
