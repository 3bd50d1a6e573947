//! Writing the files that sum a season up.

use std::io::{BufWriter, IntoInnerError, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{data, report, text};
use crate::files::PendingFile;
use crate::meeting::season::{Folder, Results, Totals};

/// Writes them all into `folder`, and gives the report's path.
pub fn summaries(folder: &Path, results: &Results, totals: &Totals) -> anyhow::Result<PathBuf> {
    let [json, csv, plain, rows, html] = Folder::SUMMARIES.map(|name| folder.join(name));
    file(&json, |out| data::standings_json(out, results, totals))?;
    file(&csv, |out| data::standings_csv(out, totals))?;
    file(&plain, |out| Ok(writeln!(out, "{}", text::overview(results, totals)?)?))?;
    let (rows, report) = rayon::join(
        || file(&rows, |out| data::results_csv(out, results)),
        || file(&html, |out| report::write(out, results, totals)),
    );
    rows.and(report).map(|()| html)
}

/// Replaces the file at `path` with what `write` streams to it, entirely or not at all.
pub fn file(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut out = BufWriter::new(PendingFile::create(path)?);
    let written =
        write(&mut out).and_then(|()| Ok(out.into_inner().map_err(IntoInnerError::into_error)?));
    Ok(written.with_context(|| format!("cannot write {}", path.display()))?.commit()?)
}
