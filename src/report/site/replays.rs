//! Pages that play the replays in a season's or a league's folder.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::SiteError;
use crate::files;
use crate::replay::Replay;
use crate::report::page::{self, PageError};
use crate::stop::StopToken;
use crate::view::race::ViewOptions;

/// Writes a page beside each replay whose page is missing or older, until `stop` is stopped.
/// A race that is too long for a page is shown as far as it fits.
pub fn save_pages(replays: Vec<PathBuf>, stop: &StopToken) -> Result<(), SiteError> {
    let written = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    replays.par_iter().try_for_each(|path| {
        let target = path.with_extension("html");
        if stop.is_stopped() || written(&target) >= written(path) {
            return Ok(());
        }
        let unplayable = |cause: &dyn ToString| SiteError::Replay(path.clone(), cause.to_string());
        let replay = Replay::open(path).map_err(|cause| unplayable(&cause))?;
        let render = |to| {
            let view = ViewOptions { to, ..ViewOptions::default() };
            page::race(&replay, &view, page::MAX_BYTES, stop, |_| {})
        };
        let page = match render(None) {
            Err(PageError::TooLong { to, .. }) => render(Some(to)),
            page => page,
        };
        match page {
            Err(PageError::Stopped) => Ok(()),
            Err(cause) => Err(unplayable(&cause)),
            Ok(html) => Ok(files::write_atomically(&target, html.as_bytes())?),
        }
    })
}

/// The address of a replay's page from the top of its folder, if it has one.
pub(super) fn link(replay: &Path) -> Option<String> {
    let page = Some(replay.with_extension("html")).filter(|page| page.exists())?;
    Some(format!("{}/{}", page.parent()?.file_name()?.display(), page.file_name()?.display()))
}
