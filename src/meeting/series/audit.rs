//! Finding out whether today's drivers would drive the stored races.
//!
//! A race is stale if it was stored under another [`Revision`]. Every stale race is driven again,
//! whole, so a change is found however late, or in whatever traffic, it shows. A driver that reads
//! beyond its bundle can change while its id does not, so one of its races on each track is driven
//! again too.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};

use super::runner::{Fixture, Runner, lock};
use super::{Revision, SeriesError};
use crate::text::counted;
use crate::track::Track;

/// A race must come out in the same new way this many times more before a driver whose id is
/// unchanged is taken to have changed. A driver that tosses a coin in each race seldom does that.
const REPEATS: usize = 9;

/// The stored races that are to be driven again.
pub struct Audit<'a> {
    runner: &'a Runner<'a>,
    fixtures: Vec<Fixture<'a>>,
    checks: BTreeMap<usize, Check>,
    /// Each driver that reads beyond its bundle, with each track on which it is being checked.
    covered: HashSet<(usize, *const Track)>,
}

struct Check {
    /// An index into the audit's fixtures.
    fixture: usize,
    /// The stored race's [driving digest](super::FinishedRace::driving_digest).
    digest: String,
    is_stale: bool,
    suspects: Vec<usize>,
}

/// What came of driving races again.
#[derive(Default)]
pub struct Findings {
    /// The stale races that came out as they were stored.
    pub confirmed: Vec<usize>,
    /// In order of race.
    pub mismatches: Vec<Mismatch>,
}

/// A race that did not come out as it was stored.
pub struct Mismatch {
    pub race: usize,
    /// The entrants that may be the cause. With none, the rules are.
    pub suspects: Vec<usize>,
    /// Whether the race comes out differently each time, and so proves nothing.
    pub is_random: bool,
}

impl<'a> Audit<'a> {
    pub fn new(runner: &'a Runner<'a>) -> Self {
        Self { runner, fixtures: Vec::new(), checks: BTreeMap::new(), covered: HashSet::new() }
    }

    /// Adds a stored `race` of a `fixture`, if the race needs checking. `digest` gives its driving
    /// digest. Races must come in order.
    pub fn consider(
        &mut self,
        fixture: &Fixture<'a>,
        race: usize,
        stored: Option<&Revision>,
        digest: impl FnOnce() -> String,
    ) {
        let now = self.runner.revision(&fixture.entrants);
        let mut beyond_bundle = fixture.entrants.clone();
        beyond_bundle.retain(|&entrant| self.runner.ids[entrant].reads_beyond_bundle);
        let covered_before = self.covered.len();
        self.covered
            .extend(beyond_bundle.iter().map(|&entrant| (entrant, Arc::as_ptr(fixture.track))));
        let is_stale = stored != Some(&now);
        let suspects = match stored {
            Some(stored) if is_stale => {
                let is_changed = |&car: &usize| stored.drivers.get(car) != now.drivers.get(car);
                (0..now.drivers.len()).filter(is_changed).map(|car| fixture.entrants[car]).collect()
            }
            Some(_) if self.covered.len() == covered_before => return,
            _ => beyond_bundle,
        };
        match self.fixtures.last_mut().filter(|last| last.first_race == fixture.first_race) {
            Some(last) => last.races.push(race),
            None => self.fixtures.push(Fixture {
                races: vec![race],
                qualifying: None,
                ..fixture.clone()
            }),
        }
        let check =
            Check { fixture: self.fixtures.len() - 1, digest: digest(), is_stale, suspects };
        self.checks.insert(race, check);
    }

    /// Drives the races again: all of them, or only `until_mismatch`. The findings are those made
    /// before any error.
    pub fn run(self, until_mismatch: bool) -> (Findings, Result<(), SeriesError>) {
        let Self { runner, fixtures, checks, .. } = self;
        if let stale @ 1.. = checks.values().filter(|check| check.is_stale).count() {
            let races = counted(stale, "stored race");
            runner
                .options
                .note(format!("a driver or the rules may have changed; checking {races}"));
        }
        let findings = Mutex::new(Findings::default());
        let outcome = runner.rehearse(&fixtures, |race, again| {
            let (check, digest) = (&checks[&race], again.driving_digest());
            if digest == check.digest {
                lock(&findings).confirmed.extend(check.is_stale.then_some(race));
                return Ok(());
            }
            let alone = Fixture { races: vec![race], ..fixtures[check.fixture].clone() };
            let is_random =
                !repeats(runner, alone, &digest, if check.is_stale { 1 } else { REPEATS })?;
            if is_random && !check.is_stale {
                return Ok(());
            }
            let mismatch = Mismatch { race, suspects: check.suspects.clone(), is_random };
            lock(&findings).mismatches.push(mismatch);
            if until_mismatch { Err(SeriesError::Stopped) } else { Ok(()) }
        });
        let mut findings = std::mem::take(&mut *lock(&findings));
        findings.mismatches.sort_by_key(|mismatch| mismatch.race);
        let is_settled = until_mismatch && !findings.mismatches.is_empty();
        (findings, if is_settled { Ok(()) } else { outcome })
    }
}

/// Whether a fixture's one race has this driving `digest` so many `times` in a row.
fn repeats(
    runner: &Runner,
    fixture: Fixture,
    digest: &str,
    times: usize,
) -> Result<bool, SeriesError> {
    let (fixtures, latest) = ([fixture], Mutex::new(String::new()));
    for _ in 0..times {
        runner.rehearse(&fixtures, |_, again| {
            *lock(&latest) = again.driving_digest();
            Ok(())
        })?;
        if *lock(&latest) != digest {
            return Ok(false);
        }
    }
    Ok(true)
}
