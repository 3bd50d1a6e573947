//! A season as text, JSON, CSV and HTML. Races are written as they are read, however many there are.

mod data;
mod html;
mod sheet;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use data::write_json;
pub use html::write_html;
pub use text::{overview, write_text};

use super::replays::{self, ReplayPageError};
use crate::files::{FileError, PendingFile};
use crate::meeting::season::{SeasonFolder, SeasonResults, Totals};
use crate::stop::StopToken;

/// Writes the files that sum a season up into `folder`, and gives the path of the HTML page.
/// Each kept replay gets a page too, unless `stop` is stopped first.
pub fn save_summaries(
    folder: &Path,
    results: &SeasonResults,
    totals: &Totals,
    stop: &StopToken,
) -> Result<PathBuf, ReplayPageError> {
    let kept = (0..results.season.races()).filter_map(|race| results.store.kept_replay(race));
    replays::save_pages(kept.collect(), stop)?;
    let [json, csv, plain, rows, page] = SeasonFolder::SUMMARIES.map(|name| folder.join(name));
    save(&json, |out| data::standings_json(out, results, totals))?;
    save(&csv, |out| data::standings_csv(out, totals))?;
    save(&plain, |out| writeln!(out, "{}", overview(results, totals).map_err(io::Error::other)?))?;
    let (rows, saved) = rayon::join(
        || save(&rows, |out| data::results_csv(out, results)),
        || save(&page, |out| write_html(out, results, totals)),
    );
    Ok(rows.and(saved).map(|()| page)?)
}

fn save(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    PendingFile::filled(path, write)?.commit()
}
