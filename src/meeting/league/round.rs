//! A round of heats, as its file has it and as a store for the runner.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::members::{Member, MemberKey};
use super::review::KnownTrack;
use super::{Heat, League};
use crate::digest;
use crate::meeting::seed;
use crate::meeting::series::archive::{self, Archive, VERSION};
use crate::meeting::series::runner::Fixture;
use crate::meeting::series::{FinishedRace, RaceLabel, SeriesError, Store};
use crate::track::Track;

pub const ROUNDS: &str = "rounds";

/// Which heats have their replays kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Replays {
    /// No new replay is kept.
    None,
    /// The heats that are among the first three of any of their entries, or its first on a track.
    #[default]
    Featured,
    /// Every heat.
    All,
}

/// One layout of a track.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TrackId {
    pub name: String,
    pub digest: String,
}

impl TrackId {
    pub fn of(track: &Track) -> Self {
        Self { name: track.name().to_owned(), digest: digest::of_json(track) }
    }
}

/// A round's file is written before its first heat is run, and never changes.
#[derive(Serialize, Deserialize)]
pub struct RoundFile {
    version: u32,
    pub entries: Vec<MemberKey>,
    pub tracks: Vec<TrackId>,
    pub heats: Vec<StoredHeat>,
}

/// A heat, whose numbers are indices into its round's lists.
#[derive(Serialize, Deserialize)]
pub struct StoredHeat {
    pub track: usize,
    pub grid: Vec<usize>,
    /// Whether its replay is one of the few that are kept by default.
    is_featured: bool,
}

pub struct Round {
    /// From 0.
    pub number: usize,
    pub file: RoundFile,
    digest: String,
}

impl Round {
    /// Round `number`, if it has been drawn.
    pub fn read(
        archive: &Archive,
        league: &League,
        number: usize,
    ) -> Result<Option<Self>, SeriesError> {
        let path = path(archive, number);
        let Some(file) = archive::read::<RoundFile>(&path)? else { return Ok(None) };
        let is_sound = |heat: &StoredHeat| {
            heat.track < file.tracks.len() && archive::are_distinct(&heat.grid, file.entries.len())
        };
        if file.heats.is_empty() || !file.heats.iter().all(is_sound) {
            return Err(SeriesError::BadFile { path, cause: "its heats are damaged".into() });
        }
        let digest = digest::of_json(&(league.seed, &league.programme, number, &file));
        Ok(Some(Self { number, file, digest }))
    }

    /// Keeps round `number`, unless another shard has. Each heat comes with whether it is featured.
    pub fn write(
        archive: &Archive,
        number: usize,
        entries: Vec<MemberKey>,
        tracks: Vec<TrackId>,
        heats: impl Iterator<Item = (Heat, bool)>,
    ) -> Result<(), SeriesError> {
        let heats = heats.map(|(Heat { track, grid }, is_featured)| StoredHeat {
            track,
            grid,
            is_featured,
        });
        let file = RoundFile { version: VERSION, entries, tracks, heats: heats.collect() };
        Ok(archive::write_unless_there(&path(archive, number), &file)?)
    }

    /// Such as `0003-012-kidney`.
    pub fn stem(&self, heat: usize) -> String {
        let track = archive::file_word(&self.file.tracks[self.file.heats[heat].track].name);
        format!("{:04}-{:03}-{track}", self.number + 1, heat + 1)
    }

    /// The member in each grid slot of a heat.
    pub fn grid(&self, heat: usize) -> impl Iterator<Item = &MemberKey> {
        self.file.heats[heat].grid.iter().map(|&entry| &self.file.entries[entry])
    }

    /// The heats that are on one of these `tracks`, and between these `members` only.
    pub fn fixtures<'a>(
        &self,
        league: &'a League,
        members: &[Member],
        tracks: &'a [KnownTrack],
    ) -> Vec<Fixture<'a>> {
        let entry_of = |key: &MemberKey| members.iter().position(|member| member.key == *key);
        let entries: Vec<_> = self.file.entries.iter().map(entry_of).collect();
        let fixture = |(number, heat): (usize, &StoredHeat)| {
            let (_, track) = tracks.iter().find(|(id, _)| *id == self.file.tracks[heat.track])?;
            let grid = heat.grid.iter().map(|&entry| entries[entry]).collect::<Option<_>>()?;
            let seed = seed::derive(seed::derive(league.seed, self.number as u64), number as u64);
            Some(Fixture::single(&league.programme, track, grid, seed, number))
        };
        self.file.heats.iter().enumerate().filter_map(fixture).collect()
    }

    /// A heat's result, if the heat has finished.
    pub fn result(
        &self,
        archive: &Archive,
        heat: usize,
    ) -> Result<Option<FinishedRace>, SeriesError> {
        let cars = self.file.heats[heat].grid.len();
        FinishedRace::read(&archive.race_path(&self.stem(heat)), &[self.label(heat)], cars)
    }

    pub fn label(&self, heat: usize) -> RaceLabel {
        RaceLabel { digest: self.digest.clone(), number: heat }
    }
}

fn path(archive: &Archive, number: usize) -> PathBuf {
    archive.path.join(ROUNDS).join(format!("{:04}.json", number + 1))
}

pub struct RoundStore<'a> {
    pub archive: &'a Archive,
    pub round: &'a Round,
    pub replays: Replays,
}

impl Store for RoundStore<'_> {
    fn get(&self, heat: usize) -> Result<Option<FinishedRace>, SeriesError> {
        self.round.result(self.archive, heat)
    }

    fn put(&self, heat: usize, finished: FinishedRace) -> Result<(), SeriesError> {
        // The round says which version of each entry drove.
        let finished = FinishedRace { revision: None, ..finished.published() };
        finished.write(&self.archive.race_path(&self.round.stem(heat)), self.round.label(heat))
    }

    fn replay_path(&self, heat: usize) -> Option<PathBuf> {
        Some(self.archive.replay_path(&self.round.stem(heat)))
    }

    fn wants_replay(&self, heat: usize) -> bool {
        match self.replays {
            Replays::None => false,
            Replays::Featured => self.round.file.heats[heat].is_featured,
            Replays::All => true,
        }
    }
}
