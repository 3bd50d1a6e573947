//! Making sure that the stored races are those that today's drivers would drive.
//!
//! Every race that was stored under another revision is driven again, whole, so a change is found
//! however late, or in whatever traffic, it shows. A driver may also load something that no revision
//! covers, such as a line for each track, so a few of the other races are driven again too.

use std::collections::BTreeSet;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::pass::Pass;
use super::{Change, Event, Finished, SeasonError, Spool, Store};
use crate::meeting::CarResult;
use crate::meeting::revision::Versions;

/// A race must come out in the same new way this many times more before a driver whose files are
/// unchanged is taken to have changed. One that tosses a coin in each race seldom does.
const REPEATS: usize = 9;

impl Pass<'_> {
    /// Checks what is in the store, before any race is added to it.
    pub(super) fn audit(&self) -> Result<(), SeasonError> {
        let run = self.run;
        let (mut stored, mut stale, mut seen) = (Vec::new(), Vec::new(), Versions::default());
        let (mut open_meetings, mut is_edited) = (BTreeSet::new(), false);
        for race in 0..run.season.races() {
            let Some(Finished { revision, .. }) = run.store.get(race)? else {
                open_meetings.extend(self.takes(race).then(|| run.season.locate(race).0));
                continue;
            };
            is_edited |= revision.as_ref().is_some_and(|before| {
                self.monitor.is_edited_since(before, &run.season.entrants_of(race))
            });
            let is_current = revision == Some(self.monitor.revision(&run.season.entrants_of(race)));
            // A shard answers for its own share, and for one race that tells of all the others.
            if !is_current && (self.takes(race) || stored.is_empty()) {
                stale.push(race);
            }
            stored.extend((!self.lacks_replay(race)).then_some(race));
            seen.add(revision, &run.season.entrants_of(race));
        }
        let is_finished = stored.len() == run.season.races();
        if is_finished && !is_edited && !seen.is_mixed && !seen.are_of_this_build() {
            (run.on_event)(Event::FinishedByOtherBuild);
            return Ok(());
        }
        if !stale.is_empty() {
            (run.on_event)(Event::Checking(stale.len()));
            self.check(&stale)?;
        }
        // The first two come from different shards, if there were any.
        let mut sample: Vec<_> = stored.iter().take(2).chain(stored.last()).copied().collect();
        sample.extend(
            stored.iter().filter(|&&race| open_meetings.remove(&run.season.locate(race).0)),
        );
        sample.sort_unstable();
        sample.dedup();
        sample.retain(|race| !stale.contains(race) && !self.with_files(*race).is_empty());
        self.check(&sample)
    }

    /// Checks that the drivers still drive as they did in the first of the races just `added`.
    pub(super) fn audit_after(&self, added: &[usize]) -> Result<(), SeasonError> {
        let first = added.iter().find(|&&race| !self.with_files(race).is_empty());
        let Some(&first) = first.filter(|_| self.run.season.races() > 1) else { return Ok(()) };
        let outcome = self.check(&[first]);
        if matches!(outcome, Err(SeasonError::Changed(_))) {
            // Nothing tells when the change came, so the next run must check each of them.
            for &race in added {
                if let Some(finished) = self.run.store.get(race)? {
                    self.run.store.put(race, Finished { revision: None, ..finished })?;
                }
            }
        }
        outcome
    }

    fn check(&self, races: &[usize]) -> Result<(), SeasonError> {
        if races.is_empty() {
            return Ok(());
        }
        // Held back so that a refusal leaves the store as the other version knows it.
        let (store, confirmed) = (self.run.store, Spool::new()?);
        // The first race that differs, unless by chance alone, ends the check.
        let difference = OnceLock::new();
        let outcome = self.drive_again(races, &|race, again| {
            let Some(stored) = store.get(race)? else { return Ok(()) };
            if is_alike(&stored, &again) {
                return if stored == again { Ok(()) } else { confirmed.put(race, again) };
            }
            let entrants = self.run.season.entrants_of(race);
            let altered =
                stored.revision.map(|before| self.monitor.altered_since(&before, &entrants));
            match altered {
                Some(drivers) if drivers.is_empty() && !self.repeats(race, &again, REPEATS)? => {
                    Ok(())
                }
                _ => {
                    difference.get_or_init(|| (race, altered.unwrap_or_default(), again));
                    Err(SeasonError::Stopped)
                }
            }
        });
        let Some((race, altered, again)) = difference.into_inner() else {
            for &race in races {
                confirmed.get(race)?.map_or(Ok(()), |finished| store.put(race, finished))?;
            }
            return outcome;
        };
        let (meeting, number) = self.run.season.locate(race);
        Err(SeasonError::Changed(Change {
            is_random: !self.repeats(race, &again, 1)?,
            drivers: if altered.is_empty() { self.with_files(race) } else { altered },
            track: self.run.season.tracks[meeting].name().to_owned(),
            race: number,
            file: store.path(race),
        }))
    }

    fn with_files(&self, race: usize) -> Vec<String> {
        self.monitor.with_files(&self.run.season.entrants_of(race))
    }

    /// Whether a race comes out like this so many `times` more. With a random driver it does not.
    fn repeats(&self, race: usize, first: &Finished, times: usize) -> Result<bool, SeasonError> {
        let has_varied = AtomicBool::new(false);
        for _ in 0..times {
            self.drive_again(&[race], &|_, again| {
                has_varied.store(!is_alike(first, &again), Ordering::Relaxed);
                Ok(())
            })?;
            if has_varied.load(Ordering::Relaxed) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Whether the cars were driven alike. Every control leaves its mark on the times and the fuel.
pub(in crate::meeting) fn is_alike(a: &Finished, b: &Finished) -> bool {
    let marks = |Finished { result, qualifying, .. }: &Finished| {
        let car = |car: &CarResult| {
            (car.entry, car.start, car.status, car.lap_times_s.clone(), car.fuel_lb, car.damage)
        };
        let speeds =
            qualifying.iter().flat_map(|ranking| &ranking.0).map(|car| (car.entry, car.mph));
        (result.ticks, result.cars.iter().map(car).collect::<Vec<_>>(), speeds.collect::<Vec<_>>())
    };
    marks(a) == marks(b)
}
