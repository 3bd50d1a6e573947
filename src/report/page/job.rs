//! A race that is run for its page.

use std::error::Error;
use std::io;
use std::path::Path;

use super::{MAX_BYTES, PageError};
use crate::files::{FileError, PendingFile};
use crate::meeting::{RaceError, RaceJob, RaceReport};
use crate::outputs::kind;
use crate::replay::{Recorder, Replay};
use crate::session::{Observer, SessionError};
use crate::stop::StopToken;
use crate::text::clock_to;
use crate::view::race::ViewOptions;

/// Does what [`RaceJob::run`] does, and also writes a page that plays the race to `path`.
pub fn run_race(
    mut job: RaceJob,
    path: &Path,
    observers: Vec<&mut dyn Observer>,
    stop: &StopToken,
    mut on_note: impl FnMut(&str),
) -> Result<RaceReport, RaceError> {
    job.claims = job.claims.output([path], kind::PAGE);
    let setup = job.race.setup();
    let sim = setup.on_grid().map_err(SessionError::from)?;
    let folder =
        tempfile::tempdir().map_err(|cause| FileError::writing(&std::env::temp_dir(), cause))?;
    let mut recorder =
        Recorder::create(&folder.path().join("race.replay"), &sim, setup.names(), setup.seed)?
            .with_debug(job.keeps_debug);
    let mut all: Vec<&mut dyn Observer> = vec![&mut recorder];
    all.extend(observers.into_iter().map(|observer| observer as &mut dyn Observer));
    let mut report = job.run(all, stop, &mut on_note)?;

    let saved = render(recorder, &mut on_note)
        .map_err(|cause| FileError::writing(path, io::Error::other(cause)))
        .and_then(|html| PendingFile::filled(path, |out| out.write_all(html.as_bytes())))
        .and_then(|file| if report.is_over { file.commit() } else { file.keep(stop, on_note) });
    report.saved = report.saved.and(saved.map_err(RaceError::from));
    Ok(report)
}

/// The page of as much of the recording as fits. Nothing stops it, so that a stopped race has a page too.
fn render(
    recorder: Recorder,
    mut on_note: impl FnMut(&str),
) -> Result<String, Box<dyn Error + Send + Sync>> {
    let replay = Replay::open(&recorder.finish()?)?;
    let page = |to| {
        let view = ViewOptions { to, ..ViewOptions::default() };
        super::race(&replay, &view, MAX_BYTES, &StopToken::default(), |_| {})
    };
    match page(None) {
        Err(PageError::TooLong { to, .. }) => {
            on_note(&format!(
                "the race is too long for a page, so the page ends at {}",
                clock_to(to, 0)
            ));
            Ok(page(Some(to))?)
        }
        whole => Ok(whole?),
    }
}
