//! Results as tables, JSON, CSV and HTML.
//!
//! Nothing here prints: each function returns its text, or writes to the sink that it is given.

pub mod bench;
pub mod compare;
pub mod export;
pub mod incidents;
pub mod laps;
pub mod league;
pub mod line;
pub mod page;
pub mod race;
pub mod records;
pub mod rerun;
pub mod score;
pub mod season;
mod sheet;
mod site;
pub mod track;
pub mod tune;

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};

pub use site::SiteError;

use crate::text::{printable, spreadsheet_cell};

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

/// A table's cell for a value that may be missing.
pub fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".into())
}

fn fixed(value: Option<f64>, decimals: usize) -> String {
    or_dash(value.map(|value| format!("{value:.decimals$}")))
}

/// A remark such as "retired: out of fuel", or nothing.
fn retirement(reason: Option<&str>) -> String {
    reason.map(|reason| format!("retired: {reason}")).unwrap_or_default()
}

fn csv_cell(text: &str) -> String {
    spreadsheet_cell(text).into_owned()
}

/// Writes the rows under their fields' names.
fn write_csv(
    out: &mut dyn Write,
    rows: impl IntoIterator<Item = impl serde::Serialize>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    rows.into_iter().try_for_each(|row| writer.serialize(row))?;
    writer.flush()
}
