//! A league's folder, and the rounds that fill it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::round::{EntryId, ROUNDS, Round, RoundStore, TrackId};
use super::{Heat, League, Lineup, Race, Ratings, Rejection, Results};
use crate::driver::Entrant;
use crate::files;
use crate::meeting::revision::RevisionMonitor;
use crate::meeting::season::archive::{self, Archive, LOCK, RACES, REPLAYS, VERSION};
use crate::meeting::season::{
    Event, Plans, Run, Schedule, Season, SeasonError, Store, Turn, changed_settings,
};
use crate::meeting::{Programme, seed};
use crate::track::Track;

const SETTINGS: &str = "league.json";
/// By default each entry can be watched in so many of its races.
const FEATURED_RACES: usize = 3;
/// A shard gives up waiting for a round's end once it has found nobody at work so often in a row.
const MAX_IDLE_PAUSES: usize = 20;

/// Which heats have their replays kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replays {
    /// No new one.
    None,
    /// Those that are among the first three of any of their entries.
    Featured,
    /// Every one.
    All,
}

#[derive(Serialize, Deserialize)]
struct Settings {
    version: u32,
    league: League,
    entries: Vec<Member>,
    rejected: Vec<Rejection>,
}

/// One of today's entries.
#[derive(Serialize, Deserialize)]
pub(super) struct Member {
    name: String,
    pub id: EntryId,
}

/// A league on disk. Nothing in it quotes an entry's code or a path, so it can be published whole.
pub struct Folder {
    archive: Archive,
    turn: Turn,
    settings: Settings,
    rounds: Vec<Round>,
}

/// What lasts from round to round of one run.
struct Paddock<'a> {
    lineup: &'a Lineup,
    monitor: RevisionMonitor<'a>,
    plans: Plans,
    tracks: Vec<Arc<Track>>,
    track_ids: Vec<TrackId>,
    replays: Replays,
    on_event: &'a (dyn Fn(Event) + Sync),
}

impl Folder {
    /// The files and folders in which the league itself is kept.
    pub const PARTS: [&'static str; 5] = [SETTINGS, LOCK, ROUNDS, RACES, REPLAYS];

    /// The settings of the league at `path`, if one has been started there.
    pub fn league_at(path: &Path) -> Result<Option<League>, SeasonError> {
        Ok(archive::read(&path.join(SETTINGS))?.map(|settings: Settings| settings.league))
    }

    /// Starts a league at `path`, or takes up the one that is there, once it is this run's `turn`.
    pub fn open(path: &Path, league: League, turn: Turn) -> Result<Self, SeasonError> {
        let archive = Archive::open(path, &turn)?;
        let (entries, rejected) = match archive::read::<Settings>(&path.join(SETTINGS))? {
            Some(Settings { league: before, entries, rejected, .. }) => {
                let differences = changed_settings(
                    (before.seed, &before.programme),
                    (league.seed, &league.programme),
                );
                if !differences.is_empty() {
                    return Err(SeasonError::Different {
                        folder: path.to_owned(),
                        what: "league",
                        differences,
                    });
                }
                (entries, rejected)
            }
            None => Default::default(),
        };
        files::remove_abandoned(&path.join(ROUNDS));
        let settings = Settings { version: VERSION, league, entries, rejected };
        let mut folder = Self { archive, turn, settings, rounds: Vec::new() };
        folder.read_rounds()?;
        Ok(folder)
    }

    /// The names of the entries that it was last run with.
    pub fn names(&self) -> Vec<String> {
        self.settings.entries.iter().map(|member| member.name.clone()).collect()
    }

    /// Keeps the settings that it was opened with.
    pub fn save(&self) -> Result<(), SeasonError> {
        Ok(archive::write(&self.archive.path.join(SETTINGS), &self.settings)?)
    }

    /// Reads every finished race, and fits the ratings.
    pub fn results(&self) -> Result<Results, SeasonError> {
        let Settings { league, rejected, .. } = &self.settings;
        let (league, names, rejected) = (league.clone(), self.names(), rejected.clone());
        let mut results =
            Results { league, names, rejected, races: Vec::new(), ratings: Ratings::fit(0, []) };
        results.extend(self.races_from(0)?);
        Ok(results)
    }

    /// Runs heats until each of the `lineup` has had its races. An entry that is not in it is left
    /// out of the results until it comes back.
    ///
    /// A shard runs its share of each round, and goes on for as long as others run the rest.
    pub fn run(
        &mut self,
        lineup: &Lineup,
        replays: Replays,
        on_event: &(dyn Fn(Event) + Sync),
    ) -> Result<Results, SeasonError> {
        let league = &self.settings.league;
        league.check(lineup.entrants.len())?;
        let paddock = Paddock {
            lineup,
            monitor: RevisionMonitor::new(&lineup.entrants),
            plans: Plans::default(),
            tracks: league.shared_tracks(),
            track_ids: league.tracks.iter().map(TrackId::of).collect(),
            replays,
            on_event,
        };
        (self.settings.entries, self.settings.rejected) =
            (self.members(&paddock), lineup.published.clone());
        self.save()?;
        [ROUNDS, RACES, REPLAYS].into_iter().try_for_each(|part| self.archive.make(part))?;

        let mut results = self.results()?;
        on_event(Event::Started { to_do: results.heats_to_go(), done: results.races.len() });
        if self.rounds.iter().any(|round| !self.pending(round, &paddock, replays).is_empty()) {
            let is_complete = self.complete_from(0, &paddock)?;
            results = self.results()?;
            if !is_complete {
                return Ok(results);
            }
        }
        loop {
            let first = self.rounds.len();
            if !self.draw_round(&results, &paddock)? {
                return Ok(results);
            }
            let is_complete = self.complete_from(first, &paddock)?;
            results.extend(self.races_from(first)?);
            if !is_complete {
                return Ok(results);
            }
        }
    }

    fn read_rounds(&mut self) -> Result<(), SeasonError> {
        while let Some(round) =
            Round::read(&self.archive, &self.settings.league, self.rounds.len())?
        {
            self.rounds.push(round);
        }
        Ok(())
    }

    fn races_from(&self, round: usize) -> Result<Vec<Race>, SeasonError> {
        let tracks: Vec<_> = self.settings.league.tracks.iter().map(TrackId::of).collect();
        Race::all_in(&self.archive, &self.rounds[round..], &self.settings.entries, &tracks)
    }

    /// An unchanged entry keeps its races when a namesake comes or goes, which changes its name.
    fn members(&self, Paddock { lineup, monitor, .. }: &Paddock) -> Vec<Member> {
        let id = |(entry, entrant): (usize, &Arc<dyn Entrant>)| EntryId {
            name: entrant.name().to_owned(),
            digest: monitor.digest(entry),
        };
        let own: Vec<_> = lineup.entrants.iter().enumerate().map(id).collect();
        let known: BTreeSet<_> = self.rounds.iter().flat_map(|round| &round.file.entries).collect();
        let last = self.settings.entries.iter().map(|member| &member.id);
        let mut unclaimed: Vec<_> = last.filter(|id| !own.contains(id)).collect();
        let member = |id: &EntryId| {
            let is_same = |old: &&EntryId| {
                old.digest == id.digest
                    && (old.name.contains(&id.name) || id.name.contains(&old.name))
            };
            let earlier = unclaimed.iter().position(is_same).filter(|_| !known.contains(id));
            Member {
                name: id.name.clone(),
                id: EntryId::clone(earlier.map_or(id, |index| unclaimed.remove(index))),
            }
        };
        own.iter().map(member).collect()
    }

    /// Draws and keeps the next round, and says whether one was needed.
    fn draw_round(&mut self, results: &Results, paddock: &Paddock) -> Result<bool, SeasonError> {
        let number = self.rounds.len();
        let heats = results
            .draw()
            .round(&results.ratings, seed::derive(!results.league.seed, number as u64));
        if heats.is_empty() {
            return Ok(false);
        }
        let mut races: Vec<_> = results.careers().iter().map(Vec::len).collect();
        let feature = |heat: Heat| {
            heat.grid.iter().for_each(|&entry| races[entry] += 1);
            let is_featured = heat.grid.iter().any(|&entry| races[entry] <= FEATURED_RACES);
            (heat, is_featured)
        };
        let entries = self.settings.entries.iter().map(|member| member.id.clone()).collect();
        Round::write(
            &self.archive,
            number,
            (entries, paddock.track_ids.clone()),
            heats.into_iter().map(feature),
        )?;
        self.rounds.extend(Round::read(&self.archive, &self.settings.league, number)?);
        Ok(true)
    }

    /// The heats of a round that lack their result, or their replay if all are wanted, and can
    /// still be held. Each has its number, and today's numbers for its track and entries.
    fn pending(&self, round: &Round, paddock: &Paddock, replays: Replays) -> Vec<(usize, Heat)> {
        let replays = if replays == Replays::All { replays } else { Replays::None };
        let store = RoundStore { archive: &self.archive, round, replays };
        let pending = |number: usize| {
            let files = [store.path(number), store.replay_path(number)];
            files.iter().flatten().find(|path| !path.exists())?;
            let (heat, members) = (&round.file.heats[number], &self.settings.entries);
            let track =
                paddock.track_ids.iter().position(|id| *id == round.file.tracks[heat.track])?;
            let entry = |&car: &usize| {
                members.iter().position(|member| member.id == round.file.entries[car])
            };
            Some((
                number,
                Heat { track, grid: heat.grid.iter().map(entry).collect::<Option<_>>()? },
            ))
        };
        (0..round.file.heats.len()).filter_map(pending).collect()
    }

    /// Runs this shard's heats in the rounds from the `first` on, waits for the others' while they
    /// are being run, and says whether all have been.
    fn complete_from(&self, first: usize, paddock: &Paddock) -> Result<bool, SeasonError> {
        let rounds = &self.rounds[first..];
        rounds.iter().try_for_each(|round| self.run_share(round, paddock))?;
        let mut idle_pauses = 0;
        while rounds.iter().any(|round| !self.pending(round, paddock, Replays::None).is_empty()) {
            idle_pauses = if self.archive.pause(&self.turn)? { 0 } else { idle_pauses + 1 };
            if idle_pauses == MAX_IDLE_PAUSES {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A round is run as a season with a meeting for each heat.
    fn run_share(&self, round: &Round, paddock: &Paddock) -> Result<(), SeasonError> {
        let mut share = self.pending(round, paddock, paddock.replays);
        share.retain(|(number, _)| self.turn.shard.takes(*number));
        let Some((_, any)) = share.first() else { return Ok(()) };
        // A heat's seed comes from its number, so those that are not run keep their places.
        let mut heats = vec![any; round.file.heats.len()];
        share.iter().for_each(|(number, heat)| heats[*number] = heat);
        let league = &self.settings.league;
        let season = Season {
            programme: Programme { races: 1, ..league.programme.clone() },
            tracks: heats.iter().map(|heat| Arc::clone(&paddock.tracks[heat.track])).collect(),
            entrants: paddock.lineup.entrants.clone(),
            seed: seed::derive(league.seed, round.number as u64),
        };
        let grids: Vec<_> = heats.iter().map(|heat| heat.grid.clone()).collect();
        let store = RoundStore { archive: &self.archive, round, replays: paddock.replays };
        let run = Run {
            stop: self.turn.stop.clone(),
            on_event: paddock.on_event,
            ..Run::new(Schedule::with_heats(&season, &grids), &store)
        };
        let numbers: Vec<_> = share.iter().map(|(number, _)| *number).collect();
        run.only(&numbers, &paddock.monitor, &paddock.plans)
    }
}
