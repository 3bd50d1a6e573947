//! A season's folder: its settings, which may grow, and its finished races.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Manifest, Season};
use crate::files::FileError;
use crate::meeting::records::Records;
use crate::meeting::series::archive::{
    self, Archive, FRONT_PAGE, LOCK, PAGES, RACES, REPLAYS, VERSION,
};
use crate::meeting::series::{
    FinishedRace, RaceLabel, Revision, RunOptions, SeriesError, Store, public,
};
use crate::outputs::Claims;

const RECORDS_BEFORE: &str = "records-before.json";
const CHECKS: &str = "checks";
const PARTS: [&str; 6] = [Manifest::FILE, LOCK, RECORDS_BEFORE, RACES, REPLAYS, CHECKS];
/// Format 2 kept the words that entered the drivers here, with the organiser's paths.
const FORMAT_2_DRIVERS: &str = "drivers.json";

/// A store on disk, from which a season can be resumed.
pub struct SeasonFolder {
    archive: Archive,
    manifest: Manifest,
    /// For each meeting, the digest that its races carry.
    digests: Vec<String>,
    recording: RecordedRaces,
}

/// Which races are to have a replay.
enum RecordedRaces {
    None,
    New,
    All,
}

/// What a later audit found out about a race. The race's own file never changes.
#[derive(Serialize, Deserialize)]
struct CheckFile {
    version: u32,
    /// The driving digest of the result that was checked.
    race: String,
    revision: Option<Revision>,
}

impl SeasonFolder {
    /// The files that sum a season up: standings as JSON, CSV and text, results, and the report.
    pub const SUMMARIES: [&'static str; 5] =
        ["standings.json", "standings.csv", "standings.txt", "results.csv", "report.html"];

    /// Starts the season at `path`, or goes on with the one that is there, once no other run has
    /// it. A stored season may gain races and last meetings, lose some that have not been run, and
    /// take another scoring.
    pub fn open(path: &Path, season: &Season, options: &RunOptions) -> Result<Self, SeriesError> {
        let settings = path.join(Manifest::FILE);
        if !settings.exists() {
            season.check_starts()?;
        }
        let archive = Archive::open(path, options)?;
        if !settings.exists() {
            archive::write_unless_there(&settings, &Manifest::of(season))?;
        }
        let before = Manifest::at(path)?.unwrap_or_else(|| Manifest::of(season));
        let run = archive.list(RACES).filter_map(|name| Some(archive::parse_name(&name)?.0));
        let differences = before.obstacles(season, &Vec::from_iter(run));
        if !differences.is_empty() {
            return Err(SeriesError::Different {
                folder: path.to_owned(),
                what: "season",
                differences,
            });
        }
        let manifest = before.grown_to(season);
        let is_upgraded = before.is_old() && archive.is_writable();
        if is_upgraded {
            Self::upgrade(&archive, &before, options)?;
        }
        if is_upgraded
            || manifest.title != before.title
            || (&manifest.programme, &manifest.tracks) != (&before.programme, &before.tracks)
        {
            archive::write(&settings, &manifest)?;
        }
        let digests = manifest.digests();
        let folder = Self { archive, manifest, digests, recording: RecordedRaces::None };
        if folder.is_writable() {
            folder.archive.make(RACES)?;
            folder.renumber()?;
        }
        Ok(folder)
    }

    /// Makes an `old` season fit to publish, and tells of what is left to the organiser. The
    /// summaries go now, as the run may stop before it writes them anew.
    fn upgrade(archive: &Archive, old: &Manifest, options: &RunOptions) -> Result<(), SeriesError> {
        archive.publish_old_races()?;
        archive.remove_replay_pages()?;
        Self::SUMMARIES.into_iter().try_for_each(|summary| archive.remove(summary))?;
        public::warn_of_names(old.names(), options);
        let own = [&PARTS[..], &[FORMAT_2_DRIVERS, FRONT_PAGE]].concat();
        let mut others =
            Vec::from_iter(archive.list("").filter(|name| !own.contains(&name.as_str())));
        others.sort();
        if !others.is_empty() {
            let (path, others) = (archive.path.display(), others.join(", "));
            options.note(format!(
                "warning: before you publish {path}, move out what is not the season's own: {others}"
            ));
        }
        Ok(())
    }

    /// Adds the files of a season at `path`, where one may be `stored`.
    pub(super) fn claim(claims: Claims, path: &Path, stored: Option<&Manifest>) -> Claims {
        let claims = archive::claim(claims, path, &PARTS, &Self::SUMMARIES, stored.is_none());
        archive::claim(claims, path, &[PAGES], &[FRONT_PAGE], stored.is_none_or(Manifest::is_old))
    }

    /// Has new races recorded from now on, and perhaps the finished ones that lack a replay too.
    pub(super) fn keep_replays(
        &mut self,
        of_finished_races: bool,
        claims: Claims,
    ) -> Result<(), SeriesError> {
        self.recording = if of_finished_races { RecordedRaces::All } else { RecordedRaces::New };
        if self.is_writable() {
            self.archive.check_replays(claims)?;
            self.archive.make(REPLAYS)?;
        }
        Ok(())
    }

    /// Removes the file in which format 2 kept the organiser's paths. None ever runs its words.
    pub(super) fn forget_paths(&self, options: &RunOptions) {
        #[derive(Deserialize)]
        struct Format2Drivers {
            flags: Vec<String>,
        }

        let path = self.archive.path.join(FORMAT_2_DRIVERS);
        if let Ok(Some(Format2Drivers { flags })) = archive::read(&path)
            && self.is_writable()
            && fs::remove_file(&path).is_ok()
        {
            let (path, flags) = (path.display(), shell_words::join(flags));
            options.note(format!("removed {path}, which is not fit to publish; it had {flags}"));
        }
    }

    /// The lap records as they stood when this folder first saw them. The season's own laps are
    /// soon among the `current` ones, and a resumed run must still find that they were records.
    pub(super) fn records_before(&self, current: Records) -> Result<Records, SeriesError> {
        let path = self.archive.path.join(RECORDS_BEFORE);
        if path.exists() {
            return Ok(Records::read(&path)?);
        }
        current.write(&path)?;
        Ok(current)
    }

    pub(super) fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub(super) fn is_writable(&self) -> bool {
        self.archive.is_writable()
    }

    pub(super) fn has_replays(&self) -> bool {
        self.archive.path.join(REPLAYS).is_dir()
    }

    pub(super) fn is_finished(&self) -> bool {
        self.races().all(|race| self.race_path(race).exists())
    }

    /// Whether every race has finished, and has its replay if that is wanted.
    pub(super) fn lacks_nothing(&self) -> bool {
        let has_replay = |race| !self.wants_replay(race) || self.kept_replay(race).is_some();
        self.is_finished() && self.races().all(has_replay)
    }

    /// Gives the files the numbers' new widths, after a ninth race has been joined by a tenth.
    fn renumber(&self) -> Result<(), FileError> {
        let Manifest { tracks, programme, .. } = &self.manifest;
        for part in [RACES, REPLAYS] {
            for name in self.archive.list(part) {
                let Some(((meeting, race), extension)) = archive::parse_name(&name) else {
                    continue;
                };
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

    fn races(&self) -> impl Iterator<Item = usize> {
        0..self.manifest.tracks.len() * self.manifest.programme.races
    }

    fn locate(&self, race: usize) -> (usize, usize) {
        (race / self.manifest.programme.races, race % self.manifest.programme.races)
    }

    /// Such as `03-kidney-12`, with numbers as wide as it takes to sort in order.
    fn stem(&self, race: usize) -> String {
        let Manifest { tracks, programme, .. } = &self.manifest;
        let (meeting, race) = self.locate(race);
        let padded =
            |index: usize, count: usize| format!("{:01$}", index + 1, count.to_string().len());
        let track = archive::file_word(tracks[meeting].name());
        format!("{}-{track}-{}", padded(meeting, tracks.len()), padded(race, programme.races))
    }

    fn label(&self, race: usize) -> RaceLabel {
        let (meeting, number) = self.locate(race);
        RaceLabel { digest: self.digests[meeting].clone(), number }
    }

    fn race_path(&self, race: usize) -> PathBuf {
        self.archive.race_path(&self.stem(race))
    }

    fn check_path(&self, race: usize) -> PathBuf {
        let (meeting, number) = self.locate(race);
        self.archive.path.join(CHECKS).join(format!("{}-{}.json", meeting + 1, number + 1))
    }
}

impl Store for SeasonFolder {
    fn get(&self, race: usize) -> Result<Option<FinishedRace>, SeriesError> {
        let (meeting, number) = self.locate(race);
        let labels =
            [self.label(race)].into_iter().chain(self.manifest.format_1_label(meeting, number));
        let (path, entries) = (self.race_path(race), self.manifest.names().len());
        let stored = FinishedRace::read(&path, &Vec::from_iter(labels), entries)?;
        Ok(stored.map(FinishedRace::with_words))
    }

    fn put(&self, race: usize, finished: FinishedRace) -> Result<(), SeriesError> {
        // A check of an earlier result, which the user has removed, says nothing of this one.
        let _ = fs::remove_file(self.check_path(race));
        finished.write(&self.race_path(race), self.label(race))
    }

    fn revision(
        &self,
        race: usize,
        stored: &FinishedRace,
    ) -> Result<Option<Revision>, SeriesError> {
        Ok(match archive::read::<CheckFile>(&self.check_path(race))? {
            Some(check) if check.race == stored.driving_digest() => check.revision,
            _ => stored.revision.clone(),
        })
    }

    fn set_revision(&self, race: usize, revision: Option<Revision>) -> Result<(), SeriesError> {
        let Some(stored) = self.get(race)?.filter(|_| self.is_writable()) else { return Ok(()) };
        self.archive.make(CHECKS)?;
        let check = CheckFile { version: VERSION, race: stored.driving_digest(), revision };
        Ok(archive::write(&self.check_path(race), &check)?)
    }

    fn path(&self, race: usize) -> Option<PathBuf> {
        Some(self.race_path(race))
    }

    fn replay_path(&self, race: usize) -> Option<PathBuf> {
        Some(self.archive.replay_path(&self.stem(race)))
    }

    fn wants_replay(&self, race: usize) -> bool {
        match self.recording {
            RecordedRaces::None => false,
            RecordedRaces::New => !self.race_path(race).exists(),
            RecordedRaces::All => true,
        }
    }
}
