//! What `season`, `league` and `classic` share: their tracks, their progress and their errors.

use std::path::PathBuf;

use anyhow::anyhow;
use indicatif::ProgressBar;

use crate::cli::options::{self, Tracks};
use crate::cli::{UsageError, output};
use crate::meeting::series::calendar::{TrackList, is_random};
use crate::meeting::series::{Calendar, SeriesError, SeriesEvent};
use crate::text::counted;

pub const KEPT: &str = "the finished races are kept, and the same command goes on from them";

/// The tracks, if any are named, or an error that names every track that cannot be had.
pub fn calendar(names: &[PathBuf], tracks: &Tracks) -> anyhow::Result<Option<Calendar>> {
    let mut meetings = Vec::new();
    for name in names {
        if let Some(list) = TrackList::find(name, &tracks.folders())? {
            let listed = list.load(&tracks.catalogue());
            meetings.extend(listed.into_iter().map(|track| track.map(Tracks::admit)));
        } else if is_random(name) {
            meetings.push(None);
        } else {
            meetings.extend(tracks.load_each(std::slice::from_ref(name)).into_iter().map(Some));
        }
    }
    let calendar = meetings.iter().map(|track| track.as_ref()?.as_ref().ok().cloned()).collect();
    Tracks::all_or_none(meetings.into_iter().flatten())?;
    Ok((!names.is_empty()).then_some(Calendar(calendar)))
}

/// Shows a run's event on stderr.
pub fn show(bar: &ProgressBar, event: SeriesEvent) {
    let advance = |done: usize, all: usize| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    };
    match event {
        SeriesEvent::Note(note) => bar.suspend(|| output::note(note)),
        SeriesEvent::Started { to_do, done } => {
            if done > 0 {
                let found = format!("found {} finished; {to_do} to go", counted(done, "race"));
                bar.suspend(|| output::note(found));
            }
            advance(0, to_do);
        }
        SeriesEvent::Rehearsed(done, all) => advance(done, all),
        SeriesEvent::Finished(_) => bar.inc(1),
    }
}

/// Adds the remedy and the exit status.
pub fn explain(error: SeriesError, has_folder: bool) -> anyhow::Error {
    use SeriesError::*;
    match error {
        Claim(error) => error.into(),
        Records(error) => crate::cli::records::explain(error),
        Driver(rejected) => anyhow!(options::explain(&rejected)),
        Races(_) | Entries(_) | Unraceable(_) | Published { .. } | AmongEntries { .. } => {
            UsageError(error.to_string()).into()
        }
        NeedsDrivers { .. } => anyhow!(
            "{error}; name them with -d or --entries, in the whole command that began the season"
        ),
        File(_) | Session(_) | Edited(_) if has_folder => anyhow!("{error}; {KEPT}"),
        Changed(_) if has_folder => anyhow!(
            "{error}. Go back to the version that drove the finished races, use another folder, \
             or remove the races that another version drove."
        ),
        error => error.into(),
    }
}
