//! Checking the races that a store has, and running those that it lacks.

use super::Season;
use crate::meeting::Session;
use crate::meeting::series::audit::{Audit, Mismatch};
use crate::meeting::series::runner::{Fixture, Runner};
use crate::meeting::series::{
    DriverChange, RunOptions, SeriesError, SeriesEvent, SessionInfo, Store,
};

/// A driver that rewrites its own code would otherwise keep a run going for ever.
const MAX_EDITS: usize = 100;

impl Season {
    /// Runs the races that the `store` lacks on rayon's threads. Each driver plans each track once.
    pub fn run(&self, store: &dyn Store, options: RunOptions) -> Result<(), SeriesError> {
        self.complete(store, options, |runner, fixtures| runner.run(fixtures, store))
    }

    /// Runs every session in turn on this thread as RARS does, each meeting with one set of
    /// drivers. `drive` takes a session to its end.
    pub fn run_in_order(
        &self,
        store: &dyn Store,
        options: RunOptions,
        mut drive: impl FnMut(&mut Session, SessionInfo) -> Result<(), SeriesError>,
    ) -> Result<(), SeriesError> {
        self.complete(store, options, |runner, fixtures| {
            runner.run_in_order(fixtures, store, &mut drive)
        })
    }

    /// After an edit the run starts again as a resumed one does, by checking what is stored.
    fn complete(
        &self,
        store: &dyn Store,
        options: RunOptions,
        mut race: impl FnMut(&Runner, &[Fixture]) -> Result<(), SeriesError>,
    ) -> Result<(), SeriesError> {
        self.check()?;
        let (mut runner, mut edits) = (Runner::new(&self.entrants, options), 0);
        loop {
            let outcome = self.check_stored(&runner, store).and_then(|to_do| {
                race(&runner, &to_do)?;
                self.check_added(&runner, store, &to_do)
            });
            match outcome {
                Err(SeriesError::Edited(_)) if edits < MAX_EDITS => edits += 1,
                outcome => return outcome,
            }
            runner.accept_edit();
        }
    }

    /// Audits the stored races, and gives the races of the run's share that are still to do.
    fn check_stored(
        &self,
        runner: &Runner,
        store: &dyn Store,
    ) -> Result<Vec<Fixture<'_>>, SeriesError> {
        let (mut audit, mut to_do) = (Audit::new(runner), Vec::new());
        let (mut done, mut is_first) = (0, true);
        for meeting in 0..self.tracks.len() {
            let mut fixture = self.fixture(meeting);
            let is_one_piece = fixture.keeps_drivers(&self.entrants);
            for race in fixture.first_race..fixture.first_race + self.programme.races {
                let is_own = runner.options.takes(if is_one_piece { meeting } else { race });
                let Some(stored) = store.get(race)? else {
                    fixture.races.extend(is_own.then_some(race));
                    continue;
                };
                // A shard answers for its own share, and for one race that tells of the others.
                if std::mem::take(&mut is_first) || is_own {
                    let revision = store.revision(race, &stored)?;
                    audit.consider(&fixture, race, revision.as_ref(), || stored.driving_digest());
                }
                match store.wants_replay(race) && store.kept_replay(race).is_none() {
                    true => fixture.races.extend(is_own.then_some(race)),
                    false => done += usize::from(is_own),
                }
                fixture.qualifying = stored.qualifying;
            }
            to_do.extend((!fixture.races.is_empty()).then_some(fixture));
        }
        self.conclude(audit, runner, store)?;
        if !to_do.is_empty() {
            self.check_starts()?;
        }
        let races = to_do.iter().map(|fixture| fixture.races.len()).sum();
        (runner.options.on_event)(SeriesEvent::Started { to_do: races, done });
        Ok(to_do)
    }

    /// Checks that no driver that reads beyond its bundle has changed since the first `added` race.
    fn check_added(
        &self,
        runner: &Runner,
        store: &dyn Store,
        added: &[Fixture],
    ) -> Result<(), SeriesError> {
        let Some(fixture) = added.first().filter(|_| self.races() > 1) else { return Ok(()) };
        let (mut audit, first) = (Audit::new(runner), fixture.races[0]);
        if let Some(stored) = store.get(first)? {
            let now = runner.revision(&fixture.entrants);
            audit.consider(fixture, first, Some(&now), || stored.driving_digest());
        }
        let outcome = self.conclude(audit, runner, store);
        if matches!(outcome, Err(SeriesError::Changed(_))) {
            // Nothing tells when the change came, so the next run must check each added race.
            for &race in added.iter().flat_map(|fixture| &fixture.races) {
                store.set_revision(race, None)?;
            }
        }
        outcome
    }

    /// Refuses the season if a race differs, and otherwise notes which races have been confirmed.
    fn conclude(
        &self,
        audit: Audit,
        runner: &Runner,
        store: &dyn Store,
    ) -> Result<(), SeriesError> {
        let (findings, outcome) = audit.run(true);
        if let Some(Mismatch { race, suspects, is_random }) = findings.mismatches.first() {
            let (meeting, number) = self.locate(*race);
            return Err(SeriesError::Changed(DriverChange {
                drivers: suspects.iter().map(|&entry| self.entrants[entry].name().into()).collect(),
                is_random: *is_random,
                track: self.tracks[meeting].name().to_owned(),
                race: number,
                file: store.path(*race),
            }));
        }
        let now = runner.revision(&self.fixture(0).entrants);
        findings
            .confirmed
            .iter()
            .try_for_each(|&race| store.set_revision(race, Some(now.clone())))?;
        outcome
    }
}
