//! RARS's `recordsN.dat`: a count, then a line for each track with its file name, the record in
//! mph and the driver. N is the surface.

use std::path::Path;

use super::{Record, RecordsError};
use crate::files;
use crate::sim::Surface;
use crate::track::{Catalogue, Source};

/// Real files have a few kilobytes.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The content of one of RARS's files. The records know their tracks only by name.
#[derive(Debug, PartialEq)]
pub struct DatFile {
    /// The records, in the order of the file.
    pub records: Vec<Record>,
    /// How many records the first line promised. RARS also counts junk lines at the end.
    pub promised: usize,
}

/// The surface that a file's name gives.
pub fn surface_of(path: &Path) -> Option<Surface> {
    let stem = path.file_stem()?.to_str()?.to_lowercase();
    stem.strip_prefix("records")?.parse::<u8>().ok()?.try_into().ok()
}

/// Reads a file whose records are for this surface.
pub fn read(path: &Path, surface: Surface) -> Result<DatFile, RecordsError> {
    parse(&files::read_limited(path, MAX_FILE_BYTES)?, surface)
        .map_err(|cause| RecordsError::Bad { path: path.to_owned(), cause })
}

/// Reads the content of one of RARS's files.
pub fn parse(bytes: &[u8], surface: Surface) -> Result<DatFile, String> {
    let text = crate::text::decode(bytes);
    let mut lines = crate::text::numbered_lines(&text);
    let count = lines.next().and_then(|(line, _)| line.trim().parse().ok());
    let promised = count.ok_or("its first line should be the number of records")?;

    let (mut records, mut first_bad_line) = (Vec::new(), None);
    let complaint = |line| format!("line {line} should be a track, a speed in mph and a driver");
    for (line, number) in lines {
        match (record(line, surface), first_bad_line) {
            (Some(record), None) => records.push(record),
            (Some(_), Some(bad_line)) => return Err(complaint(bad_line)),
            (None, _) => first_bad_line = first_bad_line.or(Some(number)),
        }
    }
    match first_bad_line {
        Some(bad_line) if records.len() + 1 < promised => Err(complaint(bad_line)),
        _ => Ok(DatFile { records, promised }),
    }
}

/// Gives a record the content of its track, if the track lies beside the `source` or in a folder
/// of the `catalogue`. A built-in namesake is not the track on which the record was set.
pub(super) fn tie_to_track(record: Record, source: &Path, catalogue: &Catalogue) -> Record {
    let beside = [".", "tracks"].map(|folder| source.with_file_name(folder).join(&record.track));
    let mut names = beside.into_iter().chain([record.track.clone().into()]);
    let track = names.find_map(|name| match catalogue.find(&name) {
        Ok(file @ Source::File(_)) => file.load().ok(),
        _ => None,
    });
    Record { content: track.as_ref().map(Record::content_of), ..record }
}

/// Names may hold spaces, so the track runs up to the word that has its extension.
fn record(line: &str, surface: Surface) -> Option<Record> {
    let words: Vec<_> = line.split_whitespace().collect();
    let speed = |word: &str| word.parse().ok().filter(|mph: &f64| (0.0..10_000.0).contains(mph));
    let after_track = words.iter().position(|word| word.contains('.'))? + 1;
    let mph = speed(words.get(after_track)?)?;
    let (track, driver) = (words[..after_track].join(" "), words[after_track + 1..].join(" "));
    Some(Record { track, content: None, surface, mph, driver })
}
