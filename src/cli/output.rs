//! Results go to stdout; messages and progress go to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use comfy_table::{CellAlignment, Table, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::interrupt;
use crate::files::{FileError, PendingFile};
use crate::text::printable;

static STDOUT_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Leaves stdout to an output file. Results go to stderr instead.
pub fn give_up_stdout() {
    STDOUT_IS_TAKEN.store(true, Ordering::Relaxed);
}

/// Where results go.
pub fn results() -> Box<dyn Write> {
    match STDOUT_IS_TAKEN.load(Ordering::Relaxed) {
        true => Box::new(io::stderr().lock()),
        false => Box::new(io::stdout().lock()),
    }
}

/// Prints a result. Unlike `println!`, it reports a closed pipe instead of panicking.
pub fn print(result: impl Display) -> io::Result<()> {
    writeln!(results(), "{result}")
}

pub fn print_json(document: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(print(serde_json::to_string_pretty(document)?)?)
}

/// Prints a message, which may quote users' text.
pub fn note(message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(printable).collect();
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(io::stderr().lock(), "{}", lines.join("\n"));
}

/// Lays out rows under their headings. A heading that starts with `<` marks a column of text,
/// which is aligned left; the others hold numbers.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(headings.iter().map(|heading| heading.trim_start_matches('<')));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    for (column, heading) in table.column_iter_mut().zip(headings) {
        column.set_padding((0, 2));
        if !heading.starts_with('<') {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// A bar that counts `unit`s and clears itself. It is drawn only on a terminal.
pub fn progress(total: u64, unit: &str) -> ProgressBar {
    let template = format!("{{bar:30}} {{pos}}/{{len}} {unit}, {{eta}} left  {{wide_msg}}");
    let style = ProgressStyle::with_template(&template).expect("the template is well formed");
    ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// A table's cell for a value that may be missing.
pub fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".into())
}

/// Puts a file in its place. What Ctrl-C has cut short is kept only if it replaces nothing.
pub fn keep(file: PendingFile) -> Result<(), FileError> {
    let path = file.path().display().to_string();
    if !interrupt::requested() {
        return file.commit();
    } else if file.replaces_content() {
        note(format_args!("interrupted: {path} is as it was"));
        return Ok(());
    }
    file.commit().map(|()| note(format_args!("interrupted: {path} has what was done so far")))
}
