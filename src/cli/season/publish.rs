//! Writing the files that sum a season up.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{data, report, text};
use crate::files::{FileError, PendingFile};
use crate::meeting::season::{Folder, Results, Totals};

/// Writes them all into `folder`, and gives the report's path.
pub fn summaries(folder: &Path, results: &Results, totals: &Totals) -> anyhow::Result<PathBuf> {
    let [json, csv, plain, rows, html] = Folder::SUMMARIES.map(|name| folder.join(name));
    file(&json, |out| data::standings_json(out, results, totals))?.commit()?;
    file(&csv, |out| data::standings_csv(out, totals))?.commit()?;
    file(&plain, |out| Ok(writeln!(out, "{}", text::overview(results, totals)?)?))?.commit()?;
    let (rows, report) = rayon::join(
        || file(&rows, |out| data::results_csv(out, results)),
        || file(&html, |out| report::write(out, results, totals)),
    );
    rows?.commit()?;
    report?.commit()?;
    Ok(html)
}

/// The file for `path`, with what `write` streams to it.
pub fn file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> Result<PendingFile, FileError> {
    PendingFile::filled(path, |out| write(out).map_err(io::Error::other))
}
