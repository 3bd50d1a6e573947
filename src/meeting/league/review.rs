//! Finding out which of a league's members still drive as they did.
//!
//! Each member's solo runs are audited first, and then the heats whose drivers are all at hand.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::League;
use super::members::Member;
use super::round::{Round, TrackId};
use crate::meeting::series::archive::Archive;
use crate::meeting::series::audit::Audit;
use crate::meeting::series::runner::{Fixture, Runner, lock};
use crate::meeting::series::{Revision, SeriesError};
use crate::meeting::{Length, Programme};
use crate::sim::RULES_VERSION;
use crate::track::Track;

/// A track with its id.
pub type KnownTrack = (TrackId, Arc<Track>);

/// What is needed to drive a league's races again. Members are numbered as the runner's entrants.
pub struct Review<'a> {
    pub runner: &'a Runner<'a>,
    pub league: &'a League,
    /// Today's tracks, and then the earlier ones.
    pub tracks: &'a [KnownTrack],
}

/// What is known of the members so far, by entry.
#[derive(Default)]
struct Verdicts {
    /// The members that have driven a stale race again as it was stored.
    confirmed: BTreeSet<usize>,
    /// The members that have changed, each with the evidence.
    changed: BTreeMap<usize, String>,
}

impl Verdicts {
    /// Whether a changed member accounts for any difference in a heat. New rules may add their own.
    fn explain(&self, grid: &[usize], members: &[Member]) -> bool {
        grid.iter().any(|entry| self.changed.contains_key(entry))
            && grid.iter().all(|&entry| matches!(members[entry].rules, 0 | RULES_VERSION))
    }
}

impl Review<'_> {
    /// The members whose stored races no longer count, by entry, each with the reason.
    pub fn changed(
        &self,
        members: &[Member],
        archive: &Archive,
        rounds: &[Round],
    ) -> Result<BTreeMap<usize, String>, SeriesError> {
        let mut verdicts = Verdicts::default();
        self.audit_solo_runs(members, &mut verdicts)?;
        self.audit_heats(members, archive, rounds, &mut verdicts)?;
        for entry in (0..members.len()).filter(|&entry| self.is_stale(members, entry)) {
            if !verdicts.confirmed.contains(&entry) {
                let reason = "it may have changed, and none of its races can be repeated";
                verdicts.changed.entry(entry).or_insert(reason.into());
            }
        }
        Ok(verdicts.changed)
    }

    /// Drives and notes the solo runs that the members lack on today's tracks.
    pub fn add_solo_runs(&self, members: &mut [Member]) -> Result<(), SeriesError> {
        let (lap, mut runs, mut fixtures) = (self.one_lap(), Vec::new(), Vec::new());
        for (entry, member) in members.iter_mut().enumerate() {
            if member.solo_runs.is_empty() {
                member.twin_track.clone_from(&self.tracks[0].0.digest);
            }
            for track in &self.tracks[..self.league.tracks.len()] {
                if !member.solo_runs.contains_key(&track.0.digest) {
                    fixtures.push(self.solo_run(&lap, track, member, entry, runs.len()));
                    runs.push((entry, &track.0.digest));
                }
            }
        }
        let members = Mutex::new(members);
        self.runner.rehearse(&fixtures, |run, finished| {
            let (entry, track) = runs[run];
            lock(&members)[entry].solo_runs.insert(track.clone(), finished.driving_digest());
            Ok(())
        })
    }

    fn audit_solo_runs(
        &self,
        members: &[Member],
        verdicts: &mut Verdicts,
    ) -> Result<(), SeriesError> {
        let lap = self.one_lap();
        let (mut audit, mut runs) = (Audit::new(self.runner), Vec::new());
        for (entry, member) in members.iter().enumerate() {
            for track in self.tracks {
                let Some(digest) = member.solo_runs.get(&track.0.digest) else { continue };
                let fixture = self.solo_run(&lap, track, member, entry, runs.len());
                let stored_under = revision(members, &fixture.entrants);
                audit.consider(&fixture, runs.len(), Some(&stored_under), || digest.clone());
                runs.push((entry, &track.0.name));
            }
        }
        let (findings, outcome) = audit.run(false);
        verdicts.confirmed.extend(findings.confirmed.iter().map(|&run| runs[run].0));
        for mismatch in findings.mismatches {
            let (entry, track) = runs[mismatch.race];
            let reason = reason(&members[entry], 1, &format!("its solo run at {track}"));
            verdicts.changed.entry(entry).or_insert(reason);
        }
        outcome
    }

    fn audit_heats(
        &self,
        members: &[Member],
        archive: &Archive,
        rounds: &[Round],
        verdicts: &mut Verdicts,
    ) -> Result<(), SeriesError> {
        let is_in_doubt = |&entry: &usize| {
            self.is_stale(members, entry) || self.runner.ids[entry].reads_beyond_bundle
        };
        let (mut audit, mut heats) = (Audit::new(self.runner), Vec::new());
        for round in rounds {
            for fixture in round.fixtures(self.league, members, self.tracks) {
                let (heat, grid) = (fixture.first_race, &fixture.entrants);
                if grid.iter().any(is_in_doubt)
                    && !verdicts.explain(grid, members)
                    && let Some(stored) = round.result(archive, heat)?
                {
                    let (number, stored_under) = (heats.len(), revision(members, grid));
                    let renumbered = Fixture { first_race: number, ..fixture };
                    audit.consider(&renumbered, number, Some(&stored_under), || {
                        stored.driving_digest()
                    });
                    heats.push((
                        format!("heat {}.{}", round.number + 1, heat + 1),
                        renumbered.entrants,
                    ));
                }
            }
        }
        let (mut findings, outcome) = audit.run(false);
        verdicts.confirmed.extend(findings.confirmed.iter().flat_map(|&heat| &heats[heat].1));
        findings.mismatches.retain(|mismatch| !mismatch.is_random);
        // A suspect that has repeated some race is blamed only if no other suspect can be.
        for mismatch in &mut findings.mismatches {
            if !mismatch.suspects.iter().all(|entry| verdicts.confirmed.contains(entry)) {
                mismatch.suspects.retain(|entry| !verdicts.confirmed.contains(entry));
            }
        }
        findings.mismatches.sort_by_key(|mismatch| mismatch.suspects.len());
        for mismatch in findings.mismatches {
            let (heat, grid) = &heats[mismatch.race];
            if verdicts.explain(grid, members) {
                continue;
            }
            for &entry in &mismatch.suspects {
                let reason = reason(&members[entry], mismatch.suspects.len(), heat);
                verdicts.changed.entry(entry).or_insert(reason);
            }
        }
        outcome
    }

    fn is_stale(&self, members: &[Member], entry: usize) -> bool {
        revision(members, &[entry]) != self.runner.revision(&[entry])
    }

    /// A `lap` alone or, on the member's twin track, a whole heat between two of its cars.
    fn solo_run<'a>(
        &'a self,
        lap: &'a Programme,
        (id, track): &'a KnownTrack,
        member: &Member,
        entry: usize,
        number: usize,
    ) -> Fixture<'a> {
        let (programme, cars) =
            if id.digest == member.twin_track { (&self.league.programme, 2) } else { (lap, 1) };
        Fixture::single(programme, track, vec![entry; cars], self.league.seed, number)
    }

    fn one_lap(&self) -> Programme {
        let mut regulations = self.league.programme.regulations.clone();
        regulations.length = Length::Laps(1);
        Programme::new(regulations)
    }
}

/// What a stored race between these `entries` is known to stand under. Members were last checked at
/// different times, so one that was checked under other rules counts as another driver.
fn revision(members: &[Member], entries: &[usize]) -> Revision {
    let driver = |&entry: &usize| match &members[entry] {
        Member { rules: RULES_VERSION, driver, .. } => driver.clone(),
        _ => String::new(),
    };
    Revision { rules: RULES_VERSION, drivers: entries.iter().map(driver).collect() }
}

/// Why a member starts afresh, when it is one of so many `suspects` for a `race` that differs.
fn reason(member: &Member, suspects: usize, race: &str) -> String {
    let rival = if suspects > 1 { " or a rival" } else { "" };
    let rules = if member.rules == RULES_VERSION { "" } else { " or a rule" };
    format!("it{rival}{rules} has changed: {race} does not come out as it did")
}
