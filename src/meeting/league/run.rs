//! Running a league's rounds until each entry has had its races.

use std::sync::Arc;

use super::members::{self, Member, MemberKey};
use super::review::Review;
use super::round::{Round, RoundStore};
use super::{Admission, Heat, HeatResult, LeagueFolder, LeagueResults, Ratings, Replays};
use crate::entry;
use crate::meeting::seed;
use crate::meeting::series::runner::{Fixture, Runner};
use crate::meeting::series::{RunOptions, SeriesError, SeriesEvent};
use crate::sim::RULES_VERSION;
use crate::text::counted;

/// By default each entry can be watched in so many of its races, and on each track.
const FEATURED_RACES: usize = 3;
/// A shard gives up waiting for a round's end once it has found nobody at work so often in a row.
const MAX_IDLE_PAUSES: usize = 20;

impl LeagueFolder {
    /// Runs heats until each admitted entry has had its races. Any other entry is left out of the
    /// results until it comes back.
    ///
    /// A shard runs its share of each round, and goes on for as long as others run the rest.
    pub fn run(
        &mut self,
        admission: &Admission,
        replays: Replays,
        options: RunOptions,
    ) -> Result<LeagueResults, SeriesError> {
        self.settings.league.check(admission.admitted.len())?;
        let members = members::assign(&admission.admitted, &self.known_members());
        let mut field: Vec<_> = members.into_iter().zip(&admission.admitted).collect();
        field.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        let (mut members, mut entrants) = (Vec::new(), Vec::new());
        for (member, applicant) in field {
            let mut entrant = Arc::clone(&applicant.entrant);
            if entrant.name() != member.name {
                options.note(format!("{} races as {}", entrant.name(), member.name));
                entrant = entry::rename(entrant, member.name.clone());
            }
            entrants.push(entrant);
            members.push(member);
        }
        let runner = &Runner::new(&entrants, options).keeping_plans();
        self.settings.rejected.clone_from(&admission.published);
        self.make_folders()?;
        self.enrol(members, runner)?;

        let results = self.unrated_results()?;
        let done = results.races.len();
        (runner.options.on_event)(SeriesEvent::Started { to_do: results.heats_to_go(), done });
        let results = self.run_rounds(results, runner, replays)?;
        // A driver that reads beyond its bundle may have changed during the run.
        if runner.options.shard.is_none()
            && results.races.len() > done
            && let Some(name) = self.enrol(self.settings.entries.clone(), runner)?.pop()
        {
            return Err(SeriesError::Edited(name));
        }
        Ok(results.rated())
    }

    /// Makes these today's `members`, each with its stored races only if it still drives them.
    /// Gives the names of those that start afresh.
    fn enrol(
        &mut self,
        mut members: Vec<Member>,
        runner: &Runner,
    ) -> Result<Vec<String>, SeriesError> {
        let review = Review { runner, league: &self.settings.league, tracks: &self.tracks };
        let changed = review.changed(&members, &self.archive, &self.rounds)?;
        let (known, mut notes) = (self.known_members(), Vec::new());
        for (entry, member) in members.iter_mut().enumerate() {
            member.driver.clone_from(&runner.ids[entry].digest);
            member.rules = RULES_VERSION;
            let Some(reason) = changed.get(&entry) else { continue };
            if let races @ 1.. = self.races_of(&member.key) {
                notes.push(format!(
                    "dropped {} of {}, as {reason}",
                    counted(races, "race"),
                    member.name
                ));
            }
            member.key = MemberKey { name: member.name.clone(), digest: member.driver.clone() };
            // A driver that reads beyond its bundle has the same id in each of its versions.
            while known.iter().any(|other| other.key == member.key) {
                member.key.digest.push('+');
            }
            member.solo_runs.clear();
        }
        review.add_solo_runs(&mut members)?;

        let is_gone = |old: &&Member| members.iter().all(|member| member.key != old.key);
        for old in self.settings.entries.iter().filter(is_gone) {
            match members.iter().position(|member| member.name == old.name) {
                Some(entry) if changed.contains_key(&entry) => {}
                Some(_) => notes.push(format!(
                    "{} is another version again, and has that version's races",
                    old.name
                )),
                None => notes
                    .push(format!("no longer racing: {}; the folder keeps its races", old.name)),
            }
        }
        let former = known.into_iter().filter(is_gone).filter(|old| self.has_drawn(&old.key));
        self.settings.former_entries = former.cloned().collect();
        let afresh = changed.keys().map(|&entry| members[entry].name.clone()).collect();
        self.settings.entries = members;
        self.save()?;
        notes.iter().for_each(|note| runner.options.note(note));
        Ok(afresh)
    }

    /// Finishes the rounds that have been drawn, then draws and runs more while any is needed.
    fn run_rounds(
        &mut self,
        mut results: LeagueResults,
        runner: &Runner,
        replays: Replays,
    ) -> Result<LeagueResults, SeriesError> {
        let mut is_complete = true;
        if self.rounds.iter().any(|round| !self.pending(round, replays).is_empty()) {
            is_complete = self.complete_from(0, runner, replays)?;
            results = self.unrated_results()?;
        }
        let (mut ratings, mut seen) = (Ratings::unknown(results.names.len()), 0);
        while is_complete && results.heats_to_go() > 0 {
            (ratings, seen) = (results.catch_up(ratings, seen), results.races.len());
            self.draw_round(&results, &ratings)?;
            let latest = self.rounds.len() - 1;
            is_complete = self.complete_from(latest, runner, replays)?;
            results.races.extend(self.races_from(latest)?);
        }
        Ok(results)
    }

    /// Draws and keeps the next round.
    fn draw_round(
        &mut self,
        results: &LeagueResults,
        ratings: &Ratings,
    ) -> Result<(), SeriesError> {
        let (league, number) = (&self.settings.league, self.rounds.len());
        let heats = results.draw().round(ratings, seed::derive(!league.seed, number as u64));
        let replayed = |career: &Vec<(&HeatResult, _)>| {
            let kept = career.iter().filter(|(race, _)| race.replay.is_some());
            kept.map(|(race, _)| race.visited).collect()
        };
        // For each entry, the track of each of its replays.
        let mut replays: Vec<Vec<_>> = results.careers().iter().map(replayed).collect();
        let feature = |heat: Heat| {
            let track = Some(heat.track);
            let lacks_one = |own: &Vec<_>| own.len() < FEATURED_RACES || !own.contains(&track);
            let is_featured = heat.grid.iter().any(|&entry| lacks_one(&replays[entry]));
            heat.grid.iter().filter(|_| is_featured).for_each(|&entry| replays[entry].push(track));
            (heat, is_featured)
        };
        let entries = self.settings.entries.iter().map(|member| member.key.clone()).collect();
        let tracks = self.todays_tracks().iter().map(|(id, _)| id.clone()).collect();
        Round::write(&self.archive, number, entries, tracks, heats.into_iter().map(feature))?;
        self.rounds.extend(Round::read(&self.archive, league, number)?);
        Ok(())
    }

    /// The heats of a round that can still be held, and lack their result, or their replay if all
    /// `replays` are wanted.
    fn pending(&self, round: &Round, replays: Replays) -> Vec<Fixture<'_>> {
        let mut fixtures =
            round.fixtures(&self.settings.league, &self.settings.entries, self.todays_tracks());
        fixtures.retain(|fixture| {
            let stem = round.stem(fixture.first_race);
            !self.archive.race_path(&stem).exists()
                || (replays == Replays::All && !self.archive.replay_path(&stem).exists())
        });
        fixtures
    }

    /// Runs this shard's heats in the rounds from the `first` on, waits for the other shards' heats
    /// while they are being run, and says whether all have been.
    fn complete_from(
        &self,
        first: usize,
        runner: &Runner,
        replays: Replays,
    ) -> Result<bool, SeriesError> {
        let rounds = &self.rounds[first..];
        for round in rounds {
            let mut share = self.pending(round, replays);
            share.retain(|fixture| runner.options.takes(fixture.first_race));
            runner.run(&share, &RoundStore { archive: &self.archive, round, replays })?;
        }
        let mut idle_pauses = 0;
        while rounds.iter().any(|round| !self.pending(round, Replays::None).is_empty()) {
            idle_pauses = if self.archive.pause(&runner.options)? { 0 } else { idle_pauses + 1 };
            if idle_pauses == MAX_IDLE_PAUSES {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
