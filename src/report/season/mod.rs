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

use crate::files::{FileError, PendingFile};
use crate::meeting::season::{Folder, Results, Totals};

/// Writes the files that sum a season up into `folder`, and gives the path of the HTML page.
pub fn save_summaries(
    folder: &Path,
    results: &Results,
    totals: &Totals,
) -> Result<PathBuf, FileError> {
    let [json, csv, plain, rows, page] = Folder::SUMMARIES.map(|name| folder.join(name));
    save(&json, |out| data::standings_json(out, results, totals))?;
    save(&csv, |out| data::standings_csv(out, totals))?;
    save(&plain, |out| writeln!(out, "{}", overview(results, totals).map_err(io::Error::other)?))?;
    let (rows, saved) = rayon::join(
        || save(&rows, |out| data::results_csv(out, results)),
        || save(&page, |out| write_html(out, results, totals)),
    );
    rows.and(saved).map(|()| page)
}

fn save(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    PendingFile::filled(path, write)?.commit()
}
