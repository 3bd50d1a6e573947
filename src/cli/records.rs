//! `chicane records`, and the `--records` flag of the commands that race.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};

use super::claim::{Force, kind};
use super::options::{Tracks, surface};
use super::{UsageError, output};
use crate::files;
use crate::meeting::records::{NewRecord, Record, Records, RecordsError, dat};
use crate::report;
use crate::sim::Surface;
use crate::text::counted;
use crate::track::Source;

/// Show a file of lap records, or import those of RARS into it
///
/// Races given `--records FILE` keep the fastest lap for each track and surface there. An imported
/// record is tied to its track's content if the track lies beside the imported file or in a folder
/// of tracks, and to the track's name if not.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chicane records laps.json
  chicane records laps.json --import ~/rars/records1.dat --tracks ~/rars/tracks")]
pub struct Args {
    /// The file of records
    file: PathBuf,
    /// Add the records of RARS that beat those in FILE; may be repeated
    #[arg(long, value_name = "recordsN.dat")]
    import: Vec<PathBuf>,
    /// The surface of the imported records [default: the N in the file's name]
    #[arg(long, value_name = "0|1|2", requires = "import", value_parser = surface)]
    surface: Option<Surface>,
    /// Print the records as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    tracks: Tracks,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if args.import.is_empty() {
        let file = args.file.display();
        ensure!(args.file.exists(), "there is no {file}; --records or --import starts one");
    } else {
        let laps = args.import.iter().map(|path| import(path, &args));
        let laps = laps.collect::<anyhow::Result<Vec<_>>>()?.concat();
        let file = RecordsFlag { path: Some(args.file.clone()) };
        file.read(args.force)?;
        args.force
            .claims()
            .input(&args.import, "imported file")
            .tracks(&args.tracks.catalogue(), laps.iter().map(|lap| &lap.track))
            .output(&file.path, kind::RECORDS)
            .check()?;
        let (read, set) = (laps.len(), file.submit(args.force, laps)?.len());
        output::note(format_args!("read {}, of which {set} now stand", counted(read, "record")));
    }

    let records = read(&args.file)?;
    if args.json {
        return output::print_json(&records);
    }
    Ok(output::print(report::records::table(&records))?)
}

fn read(path: &Path) -> anyhow::Result<Records> {
    Records::read(path).map_err(|error| match error {
        RecordsError::RarsFormat(_) => {
            anyhow!("{error}, which `chicane records FILE --import` takes")
        }
        error => error.into(),
    })
}

fn import(path: &Path, args: &Args) -> anyhow::Result<Vec<Record>> {
    let surface = args.surface.or(dat::surface_of(path)).ok_or_else(|| {
        UsageError(format!("the name {} does not tell its surface; give --surface", path.display()))
    })?;
    let dat::Import { mut records, promised } = dat::read(path, surface)?;
    if records.len() != promised {
        let (path, found) = (path.display(), counted(records.len(), "record"));
        output::note(format_args!("{path} has {found}, where its first line says {promised}"));
    }
    records.retain(|record| record.mph > 0.0);

    let catalogue = args.tracks.catalogue();
    for record in &mut records {
        let places = [".", "tracks"].map(|folder| path.with_file_name(folder).join(&record.track));
        let mut found = places.iter().map(PathBuf::as_path).chain([record.track.as_ref()]);
        // A built-in namesake is not the track on which the record was set.
        let track = found.find_map(|name| match catalogue.find(name) {
            Ok(source @ Source::File(_)) => source.load().ok(),
            _ => None,
        });
        record.content = track.as_ref().map(Record::content_of);
    }
    Ok(records)
}

#[derive(clap::Args)]
pub struct RecordsFlag {
    /// Keep lap records in this file, and tell when one falls
    #[arg(id = "records", long = "records", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl RecordsFlag {
    /// The records so far. Call it before the claims, as it says more about a wrong file.
    pub fn read(&self, Force { force }: Force) -> anyhow::Result<Option<Records>> {
        let Some(path) = &self.path else { return Ok(None) };
        ensure!(
            !files::is_stream(path) || path == "/dev/null",
            UsageError(format!("records are read back, so {} cannot hold them", path.display()))
        );
        match (kind::RECORDS.would_destroy(path), force) {
            (true, true) => Ok(Some(Records::default())),
            (true, false) => {
                read(path).map(Some).map_err(|error| anyhow!("{error}; --force replaces it"))
            }
            (false, _) => Ok(Some(read(path)?)),
        }
    }

    /// Adds those of `laps` that are records to the file, and gives them.
    pub fn submit(
        &self,
        Force { force }: Force,
        laps: impl IntoIterator<Item = Record>,
    ) -> anyhow::Result<Vec<NewRecord>> {
        let Some(path) = &self.path else { return Ok(Vec::new()) };
        if force && kind::RECORDS.would_destroy(path) {
            Records::default().write(path)?;
        }
        Ok(Records::update(path, laps)?)
    }
}
