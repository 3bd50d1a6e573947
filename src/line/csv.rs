//! A line's points, read from a table.

use glam::DVec2;

use crate::delimited::{self, CsvRow, Splitter, number, number_columns};

/// The points in the columns `x_ft` and `y_ft` (or `x` and `y`), or in a table of just two columns.
pub fn points_from_csv(text: &str) -> Result<Vec<DVec2>, String> {
    let lines: Vec<_> = delimited::lines(text).collect();
    let mut splitter = Splitter::sniff(&lines[lines.len().saturating_sub(20)..], b";\t, ");
    let rows: Vec<_> = lines.into_iter().map(|line| splitter.row(line)).collect();
    let titles = rows.iter().take_while(|row| number_columns(&row.cells).count() < 2).count();
    let (titles, data) = rows.split_at(titles);
    let column = |axis: &str| {
        let is_named = |cell: &String| cell.to_lowercase().trim_end_matches("_ft") == axis;
        titles.last()?.cells.iter().position(is_named)
    };
    let columns = match (column("x"), column("y")) {
        (Some(x), Some(y)) => [x, y],
        _ if titles.is_empty() && data.iter().all(|row| row.cells.len() == 2) => [0, 1],
        _ => return Err("the table needs columns called x_ft and y_ft".into()),
    };
    let point = |CsvRow { line, cells }: &CsvRow| {
        let [x, y] = columns.map(|column| number(cells.get(column)?));
        x.zip(y).map(DVec2::from).ok_or_else(|| format!("line {line} has no number for x or y"))
    };
    data.iter().map(point).collect()
}
