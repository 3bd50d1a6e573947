//! A file of lap records as an output of a command.

use std::path::{Path, PathBuf};

use super::{NewRecord, Record, Records, RecordsError, dat};
use crate::files;
use crate::outputs::{Claims, kind};
use crate::sim::Surface;
use crate::text::counted;
use crate::track::Catalogue;

/// A file that laps are added to.
#[derive(Clone, Copy)]
pub struct RecordsFile<'a> {
    /// Where the file is, or is to be.
    pub path: &'a Path,
    /// Whether a file of another kind in that place is replaced.
    pub force: bool,
}

impl RecordsFile<'_> {
    /// The records so far. Read them before the claims, which say less about a wrong file.
    pub fn read(self) -> Result<Records, RecordsError> {
        if files::is_stream(self.path) && self.path != files::NULL_DEVICE {
            return Err(RecordsError::Stream(self.path.to_owned()));
        }
        match (kind::RECORDS.would_destroy(self.path), self.force) {
            (true, true) => Ok(Records::default()),
            (true, false) => {
                Records::read(self.path).map_err(|why| RecordsError::Foreign(why.into()))
            }
            (false, _) => Records::read(self.path),
        }
    }

    /// Adds the `laps` that are records to the file, and gives them.
    pub fn submit(
        self,
        laps: impl IntoIterator<Item = Record>,
    ) -> Result<Vec<NewRecord>, RecordsError> {
        if self.force && kind::RECORDS.would_destroy(self.path) {
            Records::default().write(self.path)?;
        }
        Records::update(self.path, laps)
    }

    /// Submits the records in RARS's `sources`, and tells `on_note` how many there were. Without a
    /// `surface`, each source's name must give the surface.
    pub fn import(
        self,
        sources: &[PathBuf],
        surface: Option<Surface>,
        catalogue: &Catalogue,
        claims: Claims,
        mut on_note: impl FnMut(&str),
    ) -> Result<(), RecordsError> {
        let mut laps = Vec::new();
        for path in sources {
            let surface = surface.or(dat::surface_of(path));
            let surface = surface.ok_or_else(|| RecordsError::NoSurface(path.clone()))?;
            let dat::DatFile { records, promised } = dat::read(path, surface)?;
            if records.len() != promised {
                let (path, found) = (path.display(), counted(records.len(), "record"));
                on_note(&format!("{path} has {found}, where its first line says {promised}"));
            }
            let records = records.into_iter().filter(|record| record.mph > 0.0);
            laps.extend(records.map(|record| dat::tie_to_track(record, path, catalogue)));
        }
        self.read()?;
        (claims.input(sources, "imported file"))
            .tracks(catalogue, laps.iter().map(|lap| &lap.track))
            .output([self.path], kind::RECORDS)
            .check()?;
        let (read, set) = (counted(laps.len(), "record"), self.submit(laps)?.len());
        on_note(&format!("read {read}, of which {set} now stand"));
        Ok(())
    }
}
