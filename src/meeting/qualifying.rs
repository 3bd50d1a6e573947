//! Ranking cars by their runs alone, and leaving out the slow ones.

use serde::{Deserialize, Serialize};

use super::{CarResult, Outcome};
use crate::driver::Diagnosis;

/// Which cars are too slow to start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cut {
    /// Every car starts, even one that set no speed.
    #[serde(rename = "none")]
    Off,
    /// A car is cut if it is slower than the best speed divided by this ratio.
    #[serde(untagged)]
    Ratio(f64),
}

impl Cut {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Default for Cut {
    /// As in RARS.
    fn default() -> Self {
        Self::Ratio(1.2)
    }
}

/// What ranks the cars.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum QualifyingMode {
    /// The fastest lap (RARS's mode 1)
    BestLap,
    /// The average speed of a full run (RARS's mode 2)
    Average,
}

/// How cars qualify.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct QualifyingRules {
    /// What ranks the cars.
    pub mode: QualifyingMode,
    /// Laps in a run.
    pub laps: u32,
    /// Runs for each car, of which the best counts.
    pub sessions: u32,
    /// Which cars do not start. The default cut is not written, so that the digests in
    /// season folders of format 1, which had no such field, still match.
    #[serde(default, skip_serializing_if = "Cut::is_default")]
    pub cut: Cut,
}

impl QualifyingRules {
    /// The most runs for each car.
    pub const MAX_SESSIONS: u32 = 1000;
}

impl Default for QualifyingRules {
    fn default() -> Self {
        Self { mode: QualifyingMode::BestLap, laps: 7, sessions: 1, cut: Cut::default() }
    }
}

/// Every entry, from the fastest down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Qualifying(pub Vec<Qualifier>);

/// One entry's qualifying.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Qualifier {
    /// The driver's name.
    pub driver: String,
    /// The car's entry, from 0.
    pub entry: usize,
    /// The car's best speed, unless no run counted.
    pub mph: Option<f64>,
    /// Whether the car was fast enough to race.
    pub starts: bool,
    /// Why the car retired from a run, if it did.
    pub reason: Option<String>,
    /// The parts of `reason`, if Chicane saw the driver fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Diagnosis>,
}

impl Qualifying {
    /// Ranks the entries by their `runs`. Equals keep their entry order, and if nobody has set a
    /// speed there is none to be cut by.
    pub fn rank(mode: QualifyingMode, cut: Cut, names: &[String], runs: &[CarResult]) -> Self {
        let speed = |run: &CarResult| match mode {
            QualifyingMode::BestLap => run.best_mph,
            QualifyingMode::Average => run.average_mph.filter(|_| run.status == Outcome::Finished),
        };
        let best = runs.iter().filter_map(speed).fold(0.0, f64::max);
        let qualifier = |(entry, driver): (usize, &String)| {
            let own = || runs.iter().filter(move |run| run.entry == entry);
            let mph = own().filter_map(speed).reduce(f64::max);
            let retired = own().find(|run| run.reason.is_some());
            Qualifier {
                driver: driver.clone(),
                entry,
                mph,
                starts: match cut {
                    Cut::Off => true,
                    Cut::Ratio(ratio) => mph.unwrap_or(0.0) >= best / ratio,
                },
                reason: retired.and_then(|run| run.reason.clone()),
                failure: retired.and_then(|run| run.failure.clone()),
            }
        };
        let mut ranking: Vec<_> = names.iter().enumerate().map(qualifier).collect();
        ranking.sort_by(|a, b| b.mph.unwrap_or(0.0).total_cmp(&a.mph.unwrap_or(0.0)));
        Self(ranking)
    }

    /// The entry in each grid slot.
    pub fn grid(&self) -> Vec<usize> {
        self.0.iter().filter(|car| car.starts).map(|car| car.entry).collect()
    }

    /// The entry that was fastest, if any set a speed.
    pub fn pole(&self) -> Option<usize> {
        self.0.first().filter(|car| car.mph.is_some()).map(|car| car.entry)
    }
}
