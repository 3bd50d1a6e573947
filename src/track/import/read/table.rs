//! CSV, as data sets, loggers and spreadsheets write it.

use glam::dvec2;

use super::super::polyline::{edges, perimeter, quantile};
use super::header::{self, DEGREES, LATITUDE, LONGITUDE, has};
use super::{
    Coordinates, FEET_PER_METRE, FORMATS, ImportError, ImportOptions, Source, SourceLine,
    check_count, from_projection,
};
use crate::delimited::{self, CsvRow, Splitter, number, number_columns};
use crate::text::printable;
use crate::track::Fault;

const DELIMITERS: &[u8] = b"\t;,| ";
/// A circuit spans less than this many degrees, and more than this many metres.
const DEGREES_EXTENT: f64 = 1.0;
/// The most rows with numbers in them that are taken for titles, or for totals.
const MAX_TITLES: usize = 100;
/// A height varies by less than this share of either other coordinate.
const HEIGHT_RANGE: f64 = 1.0 / 3.0;
/// In metres or feet. A larger number is no road's width.
const MAX_WIDTH: f64 = 200.0;

/// A file's rows, sorted by what they are. Its `names` and `units` may be empty.
struct Table {
    titles: String,
    names: Vec<String>,
    units: Vec<String>,
    /// A typical row of the `body`.
    usual: Vec<String>,
    body: Vec<CsvRow>,
}

pub fn read(text: &str, options: &ImportOptions) -> Result<Source, ImportError> {
    let (wanted, given) = (options.columns.as_ref(), options.coordinates);
    let table = Table::parse(text, wanted)?;
    let Table { titles, names, units, usual, body } = &table;
    let is_cone = |row: &CsvRow| row.cells.iter().any(|cell| has(cell, "blue yellow orange"));
    let cones = body.iter().take(100).filter(|row| is_cone(row)).count();
    if header::find(names, "cone cones").is_some() || cones > body.len().min(100) / 2 {
        return Err(ImportError::NoCentreLine);
    }
    let named = header::position(names, wanted);
    let (mut position, mut widths, third) = match named {
        Some(position) => (position, header::widths(names), header::find(names, "z")),
        None => table.unnamed_columns(),
    };
    if wanted.is_some() && named.is_none() {
        let cause = || Fault::new("it has no two columns of the names or numbers given");
        position = header::position(usual, wanted).ok_or_else(cause)?;
        widths.retain(|width| !position.contains(width));
    }
    let says = |at, what| has(cell(names, at), what) || has(cell(units, at), what);
    let is_angle = |&at: &usize| [LONGITUDE, LATITUDE, DEGREES].iter().any(|what| says(at, what));
    let is_degrees = named.is_some() && position.iter().all(is_angle);
    if says(position[0], LATITUDE) {
        position.reverse();
    }
    let third = third.filter(|at| wanted.is_none() && !is_degrees && !position.contains(at));
    let note = third.map_or(Ok(None), |third| table.leave_out_height(&mut position, third))?;

    // A title, or a column such as `unit` or `crs`, speaks for the whole file.
    let labelled = names.iter().zip(usual).map(|(name, value)| format!(" {name} {value}"));
    let remarks = titles.clone() + &labelled.collect::<String>();
    let crs = header::projection(&remarks, cell(names, position[0])).filter(|_| !is_degrees);
    let unit = |at| header::unit(cell(names, at), cell(units, at));
    let is_known = given.is_some() || (is_degrees && !says(position[0], "rad radians"));
    let [x, y] = if is_known { [None, None] } else { [unit(position[0])?, unit(position[1])?] };
    let stated = match x.or(y) {
        None if !is_known && crs.is_none() => header::common_unit(&remarks)?,
        stated => stated,
    };
    let scale = dvec2(stated.unwrap_or(1.0), y.or(stated).unwrap_or(1.0));
    let per_metre = if given == Some(Coordinates::Feet) { FEET_PER_METRE } else { 1.0 };
    let width_unit = widths.first().map_or(Ok(None), |&at| unit(at))?;
    let width_unit = width_unit.map_or(scale.x, |metres| metres * per_metre);

    let mut lines = table.lines(position, &widths, wanted)?;
    for line in &mut lines {
        line.points.iter_mut().for_each(|point| *point *= scale);
        line.width = line.width.map(|width| width * width_unit);
        line.notes.extend(note.clone());
    }
    let is_unclear = stated.is_none() && body.len() > 2 && lines.iter().all(could_be_degrees);
    let coordinates = match (given, crs) {
        // The header has put the columns in order.
        (Some(Coordinates::LatLon) | None, _) if is_degrees => Coordinates::LonLat,
        (None, _) if is_unclear => return Err(ImportError::MetresOrDegrees),
        (_, Some(crs)) => from_projection(&crs, &mut lines, given)?,
        (_, None) => given.unwrap_or(Coordinates::Metres),
    };
    Ok((lines, coordinates))
}

/// The median is not misled by a wild fix, or by the zeros of a receiver that has none.
fn could_be_degrees(SourceLine { points, .. }: &SourceLine) -> bool {
    let spread = points.iter().map(|point| point.distance(points[points.len() / 2]));
    quantile(spread, 0.75) < DEGREES_EXTENT / 2.0
        && points.iter().all(|point| point.abs().max_element() <= 360.0)
}

fn is_data(cells: &[String]) -> bool {
    number_columns(cells).nth(1).is_some() && !is_numbering(cells)
}

/// Pandas heads columns that have no names with 0, 1 and so on.
fn is_numbering(cells: &[String]) -> bool {
    cells.iter().zip(0..).all(|(cell, at)| cell.parse::<u32>() == Ok(at))
}

fn cell(cells: &[String], column: usize) -> &str {
    cells.get(column).map_or("", String::as_str)
}

impl Table {
    fn parse(text: &str, wanted: Option<&[String; 2]>) -> Result<Self, ImportError> {
        let lines: Vec<_> = delimited::lines(text).collect();
        check_count(lines.len().saturating_sub(MAX_TITLES))?;
        // Titles and totals lie at the ends, so the delimiter is judged by rows from the middle.
        let middle = &lines[lines.len() / 2..];
        let mut splitter = Splitter::sniff(&middle[..middle.len().min(9)], DELIMITERS);
        let rows: Vec<_> = lines.iter().map(|&line| splitter.row(line)).collect();
        let cells = |row: usize| &rows[row].cells[..];
        // A spreadsheet's errors, such as `#REF!`, start as comments do.
        let is_comment = |row: usize| {
            let first = cell(cells(row), 0);
            let is_error = first.ends_with(['!', '?']) && first == first.to_uppercase();
            lines[row].0.trim_start_matches([' ', '\t', '"']).starts_with('#')
                && !(is_error || first == "N/A")
        };
        let has_number = |row| !is_comment(row) && number_columns(cells(row)).next().is_some();
        let data = (0..rows.len()).filter(|&row| !is_comment(row) && is_data(cells(row)));
        let data: Vec<_> = data.collect();
        let cause = format!("it has no rows of coordinates, so it is no centre line in {FORMATS}");
        let [_, _, ..] = data[..] else { return Err(Fault::new(cause).into()) };

        // A title may have numbers in it, or an x and a y, so the header is sought upwards from the data.
        let inside = data[MAX_TITLES.min(data.len() / 2)];
        let usual = cells(inside);
        let is_full = |row: usize| {
            cells(row).len() == usual.len()
                && cells(row).iter().zip(usual).all(|(a, b)| b.is_empty() || !a.is_empty())
        };
        let named = (0..inside).filter(|&row| is_header(cells(row), wanted));
        let named = named.max_by_key(|&row| is_full(row));
        let top = named.and_then(|last| (0..=last).find(|&row| cells(row) == cells(last)));
        // A row that is laid out as a point is one, so that a slip in it is reported and not skipped.
        let is_point = |&row: &usize| {
            let has_digits = cells(row).iter().all(|cell| cell.contains(char::is_numeric));
            let is_damaged = is_full(row) && (number(&cells(row)[0]).is_some() || has_digits);
            has_number(row) && (is_damaged || number_columns(cells(row)).eq(number_columns(usual)))
        };
        let first = match top {
            Some(top) => (top + 1..inside).find(|&row| has_number(row)),
            None => (0..inside).find(|row| is_point(row) && !is_numbering(cells(*row))),
        };
        let first = first.unwrap_or(inside);
        let last = (inside..rows.len()).rfind(is_point).unwrap_or(inside);
        let is_units = |&row: &usize| cells(row).len() > 1 && (is_full(row) || !is_comment(row));
        let units = top.and_then(|top| (top + 1..first).find(is_units));
        // Names that are not understood may still give a unit.
        let top = top.or(first.checked_sub(1).filter(|&row| is_full(row) && !has_number(row)));
        let [names, units] = [top, units].map(|row| row.map_or(&[][..], cells).to_vec());
        let titles = (0..first).filter(|&row| named.is_none() || Some(row) != top);
        let titles = titles.map(|row| format!("{} ", lines[row].0)).collect();
        let body = (first..=last).filter(|&row| !is_comment(row) || cells(row) == names);
        let body = body.map(|row| rows[row].clone()).collect();
        Ok(Self { titles, names, units, usual: usual.to_vec(), body })
    }

    fn column(&self, at: usize) -> impl Iterator<Item = f64> {
        self.body.iter().filter_map(move |row| number(cell(&row.cells, at)))
    }

    /// The first two columns of numbers that are not a count or a clock, then two widths if the
    /// row ends with two more, or else a third coordinate.
    fn unnamed_columns(&self) -> ([usize; 2], Vec<usize>, Option<usize>) {
        let mut columns: Vec<_> = number_columns(&self.usual).collect();
        while columns.len() > 2 && self.column(columns[0]).is_sorted() {
            columns.remove(0);
        }
        let is_width = |at| self.column(at).all(|width| width > 0.0 && width < MAX_WIDTH);
        match columns[..] {
            [x, y, a, b] if is_width(a) && is_width(b) => ([x, y], vec![a, b], None),
            _ => ([columns[0], columns[1]], Vec::new(), columns.get(2).copied()),
        }
    }

    /// Of the `position` and a third coordinate `z`, keeps the two that vary most, and says so if
    /// that is a change.
    fn leave_out_height(
        &self,
        position: &mut [usize; 2],
        z: usize,
    ) -> Result<Option<String>, ImportError> {
        let [x, y] = *position;
        let range = |at| quantile(self.column(at), 0.97) - quantile(self.column(at), 0.03);
        // A clock is no height, and degrees cannot be compared with one.
        if self.column(z).is_sorted() || range(x).max(range(y)) < DEGREES_EXTENT {
            return Ok(None);
        }
        let label = |at: usize| self.names.get(at).map_or((at + 1).to_string(), |s| printable(s));
        let is_flat = |&[a, b, up]: &[usize; 3]| range(up) <= HEIGHT_RANGE * range(a).min(range(b));
        let axes = [[x, y, z], [x, z, y], [y, z, x]].into_iter().find(is_flat);
        let axes = axes.ok_or_else(|| ImportError::UnclearHeight([x, y, z].map(label)))?;
        *position = [axes[0], axes[1]];
        let [east, north, up] = axes.map(label);
        let note =
            format!("column {up} is taken for the height, {east} for east and {north} for north");
        Ok((axes[2] != z).then_some(note))
    }

    /// A new line starts where the header is repeated, or the circuit's name changes.
    fn lines(
        &self,
        [x, y]: [usize; 2],
        widths: &[usize],
        wanted: Option<&[String; 2]>,
    ) -> Result<Vec<SourceLine>, Fault> {
        let is_name = |name: &String| matches!(&*name.to_lowercase(), "circuit" | "track");
        let named = self.names.iter().position(is_name);
        let name = |row: &CsvRow| row.cells.get(named?).filter(|at| number(at).is_none()).cloned();
        let line = |rows: &[&CsvRow]| {
            let (mut points, mut across) = (Vec::new(), Vec::new());
            for row in rows {
                points.push(dvec2(value(row, x)?, value(row, y)?));
                across.push(widths.iter().map(|&at| value(row, at)).sum::<Result<f64, _>>()?);
            }
            // The mean is weighted by distance, so that doubled points change nothing.
            let areas = edges(&points).zip(across).map(|([a, b], width)| a.distance(b) * width);
            let width = (!widths.is_empty()).then_some(areas.sum::<f64>() / perimeter(&points));
            let name = name(rows[0]).unwrap_or_default();
            Ok(SourceLine { name, points, width, ..SourceLine::default() })
        };
        // A logger leaves the position out while it has no fix.
        let is_blank = |row: &CsvRow, at: usize| row.cells.get(at).is_some_and(String::is_empty);
        let rows = self.body.iter().filter(|row| !(is_blank(row, x) && is_blank(row, y)));
        let rows: Vec<_> = rows.collect();
        let tables = rows.split(|CsvRow { cells, .. }| {
            *cells == self.units || (number_columns(cells).count() == 0 && is_header(cells, wanted))
        });
        tables.flat_map(|rows| rows.chunk_by(|a, b| name(a) == name(b))).map(line).collect()
    }
}

fn is_header(cells: &[String], wanted: Option<&[String; 2]>) -> bool {
    !is_data(cells) && header::position(cells, wanted).is_some()
}

fn value(row: &CsvRow, column: usize) -> Result<f64, Fault> {
    let text = cell(&row.cells, column);
    let cause = || format!("column {} should be a number, not '{text:.40}'", column + 1);
    number(text).ok_or_else(|| Fault::new(cause()).on_line(row.line))
}
