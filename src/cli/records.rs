//! `chicane records`, and the `--records` flag of the commands that race.

use std::path::PathBuf;

use anyhow::{anyhow, ensure};

use super::claim::Force;
use super::options::Tracks;
use super::{UsageError, output};
use crate::meeting::records::{Record, Records, RecordsError, RecordsFile};
use crate::report;
use crate::sim::Surface;

/// Show a file of lap records, or import those of RARS into it
///
/// Races given `--records FILE` keep the fastest lap for each track and surface there. An imported
/// record is tied to its track's content if the track lies beside the imported file or in a folder
/// of tracks, and to the track's name if not.
#[derive(clap::Args)]
#[command(before_help = "Examples:
  chicane records laps.json
  chicane records laps.json --import ~/rars/records1.dat --tracks ~/rars/tracks")]
pub struct Args {
    /// The file of records
    file: PathBuf,
    /// Add the records of RARS that beat those in FILE; may be repeated
    #[arg(long, value_name = "recordsN.dat")]
    import: Vec<PathBuf>,
    /// The imported records' road: loose, hard or asphalt [default: the N in the file's name]
    #[arg(long, requires = "import")]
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
        let file = RecordsFile { path: &args.file, force: args.force.force };
        let (catalogue, claims) = (args.tracks.catalogue(), args.force.claims());
        (file.import(&args.import, args.surface, &catalogue, claims, |text| output::note(text)))
            .map_err(explain)?;
    }
    let records = Records::read(&args.file).map_err(explain)?;
    output::print_result(args.json, &records, report::records::table(&records))
}

/// Adds the flags and the exit status.
pub fn explain(error: RecordsError) -> anyhow::Error {
    match error {
        RecordsError::RarsFormat(_) => {
            anyhow!("{error}, which `chicane records FILE --import` takes")
        }
        RecordsError::Foreign(cause) => anyhow!("{}; --force replaces it", explain(*cause)),
        RecordsError::Stream(_) => UsageError(error.to_string()).into(),
        RecordsError::NoSurface(_) => UsageError(format!("{error}; give --surface")).into(),
        RecordsError::Claim(error) => error.into(),
        RecordsError::File(_) | RecordsError::Bad { .. } => error.into(),
    }
}

#[derive(clap::Args)]
pub struct RecordsFlag {
    /// Keep lap records in this file, and tell when one falls
    #[arg(id = "records", long = "records", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl RecordsFlag {
    pub fn file(&self, Force { force }: Force) -> Option<RecordsFile<'_>> {
        self.path.as_deref().map(|path| RecordsFile { path, force })
    }

    pub fn read(&self, force: Force) -> anyhow::Result<Option<Records>> {
        self.file(force).map(RecordsFile::read).transpose().map_err(explain)
    }

    pub fn submit(&self, force: Force, laps: impl Iterator<Item = Record>) -> anyhow::Result<()> {
        self.file(force).map(|file| file.submit(laps)).transpose().map(drop).map_err(explain)
    }
}
