//! A league's folder: its settings and members, its rounds, and its finished heats.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::members::{Member, MemberKey};
use super::review::KnownTrack;
use super::round::{ROUNDS, Round, TrackId};
use super::{HeatResult, League, LeagueResults, Ratings, Rejection};
use crate::files;
use crate::meeting::series::archive::{
    self, Archive, FRONT_PAGE, LOCK, PAGES, RACES, REPLAYS, VERSION,
};
use crate::meeting::series::{RunOptions, SeriesError, changed_settings, public};
use crate::outputs::Claims;
use crate::track::Track;

const SETTINGS: &str = "league.json";

#[derive(Serialize, Deserialize)]
pub(super) struct LeagueFile {
    version: u32,
    pub league: League,
    /// Today's members, in order of name.
    pub entries: Vec<Member>,
    pub rejected: Vec<Rejection>,
    /// The members that have left or changed, the most recent first.
    #[serde(default)]
    pub former_entries: Vec<Member>,
    /// Kept so that the races on them can be driven again.
    #[serde(default)]
    former_tracks: Vec<Track>,
}

/// A league on disk. Nothing in it quotes an entry's code or a path, so it can be published whole.
pub struct LeagueFolder {
    pub(super) archive: Archive,
    pub(super) settings: LeagueFile,
    pub(super) rounds: Vec<Round>,
    /// Today's tracks, and then the former ones.
    pub(super) tracks: Vec<KnownTrack>,
}

impl LeagueFolder {
    /// The files that sum a league up: the table as JSON and CSV.
    pub const SUMMARIES: [&'static str; 2] = ["ratings.json", "ratings.csv"];

    /// The settings of the league at `path`, if one has been started there.
    pub fn league_at(path: &Path) -> Result<Option<League>, SeriesError> {
        Ok(archive::read(&path.join(SETTINGS))?.map(|file: LeagueFile| file.league))
    }

    /// Refuses a folder that is a league's or lies in one, where it could take a part's place.
    pub(in crate::meeting) fn check_outside_any(path: &Path) -> Result<(), SeriesError> {
        let place = files::resolve(&std::path::absolute(path).unwrap_or_default());
        let mut leagues = place.ancestors().filter(|at| matches!(Self::league_at(at), Ok(Some(_))));
        leagues.try_for_each(|league| public::check_outside([path], league))
    }

    /// Starts a league at `path`, or takes up the one that is there, once no other run has it.
    pub fn open(path: &Path, league: League, options: &RunOptions) -> Result<Self, SeriesError> {
        let (archive, mut rounds) = (Archive::open(path, options)?, Vec::new());
        // The rounds are read first, as another shard saves its members before it draws a round.
        while let Some(round) = Round::read(&archive, &league, rounds.len())? {
            rounds.push(round);
        }
        let stored = archive::read(&path.join(SETTINGS))?.unwrap_or_else(|| {
            let (entries, rejected, former_entries, former_tracks) = Default::default();
            LeagueFile {
                version: VERSION,
                league: league.clone(),
                entries,
                rejected,
                former_entries,
                former_tracks,
            }
        });
        let differences = changed_settings(
            (stored.league.seed, &stored.league.programme),
            (league.seed, &league.programme),
        );
        if !differences.is_empty() {
            return Err(SeriesError::Different {
                folder: path.to_owned(),
                what: "league",
                differences,
            });
        }
        files::remove_abandoned(&path.join(ROUNDS));
        let mut former_tracks = [stored.league.tracks, stored.former_tracks].concat();
        former_tracks.retain(|track| !league.tracks.contains(track));
        let tracks = league.tracks.iter().chain(&former_tracks);
        let tracks = tracks.map(|track| (TrackId::of(track), Arc::new(track.clone()))).collect();
        let is_old = stored.version < VERSION;
        let mut settings = LeagueFile { version: VERSION, league, former_tracks, ..stored };
        // Format 2 named its former members only in its rounds.
        for key in rounds.iter().rev().flat_map(|round| &round.file.entries) {
            if !settings
                .entries
                .iter()
                .chain(&settings.former_entries)
                .any(|known| known.key == *key)
            {
                let member =
                    Member { name: key.name.clone(), key: key.clone(), ..Member::default() };
                settings.former_entries.push(member);
            }
        }
        // Format 2 could quote an entry file, or a driver's last word.
        for Rejection { reason, .. } in settings.rejected.iter_mut().filter(|_| is_old) {
            if reason != public::DOES_NOT_COMPILE {
                *reason = public::CANNOT_BE_RUN.into();
            }
        }
        let folder = Self { archive, settings, rounds, tracks };
        if is_old && folder.archive.is_writable() {
            folder.archive.publish_old_races()?;
            folder.archive.remove_replay_pages()?;
            let names = folder.known_members().into_iter().map(|member| &*member.key.name);
            public::warn_of_names(names, options);
            folder.save()?;
        }
        Ok(folder)
    }

    /// Reads every finished race, and fits the ratings.
    pub fn results(&self) -> Result<LeagueResults, SeriesError> {
        Ok(self.unrated_results()?.rated())
    }

    pub(super) fn unrated_results(&self) -> Result<LeagueResults, SeriesError> {
        Ok(LeagueResults {
            league: self.settings.league.clone(),
            names: self.settings.entries.iter().map(|member| member.name.clone()).collect(),
            rejected: self.settings.rejected.clone(),
            races: self.races_from(0)?,
            ratings: Ratings::unknown(0),
        })
    }

    /// Adds the files of a league at `path`, which may be `new` there.
    pub(super) fn claim(claims: Claims, path: &Path, is_new: bool) -> Claims {
        let parts = [SETTINGS, LOCK, ROUNDS, RACES, REPLAYS, PAGES];
        let summaries = [&[FRONT_PAGE][..], &Self::SUMMARIES].concat();
        archive::claim(claims, path, &parts, &summaries, is_new)
    }

    pub(super) fn save(&self) -> Result<(), SeriesError> {
        Ok(archive::write(&self.archive.path.join(SETTINGS), &self.settings)?)
    }

    pub(super) fn make_folders(&self) -> Result<(), SeriesError> {
        Ok([ROUNDS, RACES, REPLAYS].into_iter().try_for_each(|part| self.archive.make(part))?)
    }

    pub(super) fn todays_tracks(&self) -> &[KnownTrack] {
        &self.tracks[..self.settings.league.tracks.len()]
    }

    /// Today's members, and then the former ones.
    pub(super) fn known_members(&self) -> Vec<&Member> {
        self.settings.entries.iter().chain(&self.settings.former_entries).collect()
    }

    pub(super) fn has_drawn(&self, member: &MemberKey) -> bool {
        self.rounds.iter().any(|round| round.file.entries.contains(member))
    }

    /// How many finished heats a member drove in.
    pub(super) fn races_of(&self, member: &MemberKey) -> usize {
        let files_of = |round: &Round| -> Vec<PathBuf> {
            let heats = (0..round.file.heats.len())
                .filter(|&heat| round.grid(heat).any(|key| key == member));
            heats.map(|heat| self.archive.race_path(&round.stem(heat))).collect()
        };
        self.rounds.iter().flat_map(files_of).filter(|file| file.exists()).count()
    }

    pub(super) fn races_from(&self, round: usize) -> Result<Vec<HeatResult>, SeriesError> {
        HeatResult::read_all(self, &self.rounds[round..])
    }
}
