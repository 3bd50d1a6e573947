//! A season's folder: its settings, which may grow, and its finished races.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::archive::{self, Archive, LOCK, Label, RACES, REPLAYS, Turn};
use super::{Finished, Manifest, Schedule, Season, SeasonError, Store};
use crate::files::FileError;
use crate::meeting::records::Records;

const RECORDS_BEFORE: &str = "records-before.json";

/// A store on disk, from which a season can be resumed.
pub struct Folder<'a> {
    archive: Archive,
    season: &'a Season,
    manifest: Manifest,
    /// For each meeting, the digest that its races carry.
    digests: Vec<String>,
    keeps_replays: bool,
}

impl<'a> Folder<'a> {
    /// The files that sum a season up: standings as JSON, CSV and text, results, and the report.
    pub const SUMMARIES: [&'static str; 5] =
        ["standings.json", "standings.csv", "standings.txt", "results.csv", "report.html"];

    /// The files and folders in which the season itself is kept.
    pub const PARTS: [&'static str; 5] = [Manifest::FILE, LOCK, RECORDS_BEFORE, RACES, REPLAYS];

    /// Starts the season at `path`, or goes on with the one that is there, once it is this run's
    /// `turn`. That one may gain races and last meetings, lose some that have not been run, and
    /// take another scoring.
    pub fn open(
        path: &Path,
        season: &'a Season,
        keeps_replays: bool,
        turn: &Turn,
    ) -> Result<Self, SeasonError> {
        let settings = path.join(Manifest::FILE);
        if !settings.exists() {
            Schedule::from(season).check_drivers()?;
        }
        let archive = Archive::open(path, turn)?;
        if !settings.exists() {
            archive::write_unless_there(&settings, &Manifest::of(season))?;
        }
        let before = Manifest::at(path)?.unwrap_or_else(|| Manifest::of(season));
        let run: Vec<_> = archive.list(RACES).filter_map(|name| Some(parse(&name)?.0)).collect();
        let differences = before.obstacles(season, &run);
        if !differences.is_empty() {
            return Err(SeasonError::Different {
                folder: path.to_owned(),
                what: "season",
                differences,
            });
        }
        for part in [RACES].into_iter().chain(keeps_replays.then_some(REPLAYS)) {
            archive.make(part)?;
        }
        let manifest = before.grown_to(season);
        if (&manifest.programme, &manifest.tracks) != (&before.programme, &before.tracks) {
            archive::write(&settings, &manifest)?;
        }
        let folder = Self { archive, season, digests: manifest.digests(), manifest, keeps_replays };
        folder.renumber()?;
        Ok(folder)
    }

    /// The lap records as they stood when this folder first saw them. The season's own laps are
    /// soon among the `current` ones, and a resumed run must still find that they were records.
    pub fn records_before(&self, current: Records) -> Result<Records, SeasonError> {
        let path = self.archive.path.join(RECORDS_BEFORE);
        if path.exists() {
            return Ok(Records::read(&path)?);
        }
        current.write(&path)?;
        Ok(current)
    }

    /// Whether the season at `path` has been keeping replays.
    pub fn has_replays(path: &Path) -> bool {
        path.join(REPLAYS).is_dir()
    }

    /// Gives the files the numbers' new widths, after a ninth race has been joined by a tenth.
    fn renumber(&self) -> Result<(), FileError> {
        let Season { tracks, programme, .. } = self.season;
        for part in [RACES, REPLAYS] {
            for name in self.archive.list(part) {
                let Some(((meeting, race), extension)) = parse(&name) else { continue };
                if meeting >= tracks.len() || race >= programme.races {
                    continue;
                }
                let wanted = format!("{}.{extension}", self.stem(meeting * programme.races + race));
                let [from, to] =
                    [&name, &wanted].map(|name| self.archive.path.join(part).join(name));
                let is_same_track = name.split('-').nth(1) == wanted.split('-').nth(1);
                if from != to && is_same_track && !to.exists() {
                    match fs::rename(from, &to) {
                        // Another shard may have been quicker.
                        Err(cause) if cause.kind() != ErrorKind::NotFound => {
                            return Err(FileError::writing(&to, cause));
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    /// Such as `03-kidney-12`, with numbers as wide as it takes to sort in order.
    fn stem(&self, race: usize) -> String {
        let Season { tracks, programme, .. } = self.season;
        let (meeting, race) = self.season.locate(race);
        let padded =
            |index: usize, count: usize| format!("{:01$}", index + 1, count.to_string().len());
        let track = archive::file_word(tracks[meeting].name());
        format!("{}-{track}-{}", padded(meeting, tracks.len()), padded(race, programme.races))
    }

    fn label(&self, race: usize) -> Label {
        let (meeting, number) = self.season.locate(race);
        Label { digest: self.digests[meeting].clone(), number }
    }
}

/// The meeting and the race, from 0, and the extension, in the name of a race's file.
fn parse(name: &str) -> Option<((usize, usize), &str)> {
    let (stem, extension) = name.split_once('.').filter(|(_, rest)| !rest.contains('.'))?;
    let index = |text: &str| text.parse::<usize>().ok()?.checked_sub(1);
    Some(((index(stem.split_once('-')?.0)?, index(stem.rsplit_once('-')?.1)?), extension))
}

impl Store for Folder<'_> {
    fn get(&self, race: usize) -> Result<Option<Finished>, SeasonError> {
        let (meeting, number) = self.season.locate(race);
        let old = self.manifest.format_1.as_ref();
        let old_label = old
            .map(|old| Label { digest: old.digest.clone(), number: meeting * old.races + number });
        let labels: Vec<_> = [self.label(race)].into_iter().chain(old_label).collect();
        let file = self.archive.get(&self.stem(race), &labels, self.season.entrants.len())?;
        Ok(file.map(|(label, finished)| match old {
            Some(old) if label != labels[0] => {
                Finished { revision: old.revision.clone(), ..finished }
            }
            _ => finished,
        }))
    }

    fn put(&self, race: usize, finished: Finished) -> Result<(), SeasonError> {
        self.archive.put(&self.stem(race), self.label(race), finished)
    }

    fn path(&self, race: usize) -> Option<PathBuf> {
        Some(self.archive.race_path(&self.stem(race)))
    }

    fn replay_path(&self, race: usize) -> Option<PathBuf> {
        self.keeps_replays.then(|| self.archive.replay_path(&self.stem(race)))
    }

    fn kept_replay(&self, race: usize) -> Option<PathBuf> {
        Some(self.archive.replay_path(&self.stem(race))).filter(|path| path.exists())
    }
}
