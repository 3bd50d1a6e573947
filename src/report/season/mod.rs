//! A season as text, JSON, CSV and HTML. Races are written as they are read, however many there are.

mod data;
mod html;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use data::write_json;
pub use text::{overview, write_text};

use super::site::{SiteError, replays};
use crate::files::{FileError, PendingFile};
use crate::meeting::season::{SeasonFolder, SeasonResults};
use crate::meeting::series::public::PublishedStore;
use crate::stop::StopToken;

/// The standings, the charts and every race as one page that may be published.
pub fn write_html(out: &mut dyn Write, results: &SeasonResults) -> io::Result<()> {
    let store = &PublishedStore(results.store);
    let results = &SeasonResults { store, ..results.clone() };
    html::write(out, results, &results.totals().map_err(io::Error::other)?)
}

/// Writes the site and the files that sum a season up into its `folder`, and gives the path of the
/// front page. After a `stop`, replays that have no page yet are left without.
pub fn save_site(
    folder: &Path,
    results: &SeasonResults,
    stop: &StopToken,
) -> Result<PathBuf, SiteError> {
    let store = &PublishedStore(results.store);
    let results = &SeasonResults { store, ..results.clone() };
    let totals = &results.totals()?;
    let kept = (0..results.season.races()).filter_map(|race| results.store.kept_replay(race));
    replays::save_pages(kept.collect(), stop)?;
    let [json, csv, plain, rows, page] = SeasonFolder::SUMMARIES.map(|name| folder.join(name));
    save(&json, |out| data::standings_json(out, results, totals))?;
    save(&csv, |out| data::standings_csv(out, totals))?;
    save(&plain, |out| writeln!(out, "{}", overview(results, totals).map_err(io::Error::other)?))?;
    let (saved, front) = rayon::join(
        || {
            save(&rows, |out| data::results_csv(out, results))?;
            save(&page, |out| html::write(out, results, totals))
        },
        || html::save(folder, results, totals),
    );
    saved?;
    front
}

fn save(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    PendingFile::filled(path, write)?.commit()
}
