//! CSV, as data sets, loggers and spreadsheets write it.

use glam::{DVec2, dvec2};

use super::super::polyline::{edges, perimeter, quantile};
use super::header::{self, DEGREES, LATITUDE, LONGITUDE, has, words};
use super::{Coordinates, FORMATS, ImportError, ImportOptions, SourceLine, check_count};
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

/// Where the values are in a row.
struct Columns {
    position: [usize; 2],
    /// The columns that add up to the road's width.
    widths: Vec<usize>,
    /// The column that tells the circuits in one file apart.
    name: Option<usize>,
    /// The factors from the position's units and from the widths' to the unit of the result.
    position_units: DVec2,
    width_unit: f64,
}

pub fn read(
    text: &str,
    options: &ImportOptions,
) -> Result<(Vec<SourceLine>, Coordinates), ImportError> {
    let lines: Vec<_> = delimited::lines(text).collect();
    check_count(lines.len().saturating_sub(100))?;
    // Titles and totals lie at the ends, so the delimiter is judged by rows from the middle.
    let middle = &lines[lines.len() / 2..];
    let mut splitter = Splitter::sniff(&middle[..middle.len().min(9)], DELIMITERS);
    let rows: Vec<_> = lines.iter().map(|&line| splitter.row(line)).collect();
    // A spreadsheet's errors, such as `#REF!`, start as comments do.
    let is_comment = |row: usize| {
        let is_error = |cell: &String| {
            cell == "N/A" || (cell.ends_with(['!', '?']) && *cell == cell.to_uppercase())
        };
        lines[row].0.trim_start_matches([' ', '\t', '"']).starts_with('#')
            && !rows[row].cells.first().is_some_and(is_error)
    };
    let data: Vec<_> =
        (0..rows.len()).filter(|&row| !is_comment(row) && is_data(&rows[row].cells)).collect();
    let [_, _, ..] = data[..] else { return Err(no_rows()) };

    // A title may have numbers in it, or an x and a y, so the header is sought upwards from the data.
    let inside = data[MAX_TITLES.min(data.len() / 2)];
    let (usual, wanted) = (&rows[inside].cells, options.columns.as_ref());
    let position = |cells: &[String]| header::position(cells, wanted).filter(|_| !is_data(cells));
    let is_full = |row: usize| {
        rows[row].cells.len() == usual.len()
            && rows[row].cells.iter().zip(usual).all(|(a, b)| b.is_empty() || !a.is_empty())
    };
    let named = (0..inside)
        .filter(|&row| position(&rows[row].cells).is_some())
        .max_by_key(|&row| is_full(row));
    let top = named.and_then(|last| rows.iter().position(|row| row.cells == rows[last].cells));
    let names = top.map_or(&[][..], |row| &rows[row].cells);

    // A row that is laid out as a point is one, so that a slip in it is reported and not skipped.
    let is_point = |&row: &usize| {
        let cells = &rows[row].cells;
        let has_digits = || cells.iter().all(|cell| cell.contains(|c: char| c.is_ascii_digit()));
        let is_damaged = is_full(row) && (number(&cells[0]).is_some() || has_digits());
        !is_comment(row)
            && number_columns(cells).next().is_some()
            && (is_damaged || number_columns(cells).eq(number_columns(usual)))
    };
    let first = match top {
        Some(top) => (top + 1..=inside)
            .find(|&row| !is_comment(row) && number_columns(&rows[row].cells).next().is_some()),
        None => (0..=inside).find(|row| is_point(row) && !is_numbering(&rows[*row].cells)),
    };
    let (first, last) = first.zip((inside..rows.len()).rfind(is_point)).ok_or_else(no_rows)?;
    let body: Vec<_> = (first..=last)
        .filter(|&row| !is_comment(row) || rows[row].cells == names)
        .map(|row| &rows[row])
        .collect();
    let units = (top.map_or(0, |top| top + 1)..first).find(|&row| {
        top.is_some() && rows[row].cells.len() > 1 && (is_full(row) || !is_comment(row))
    });
    let units = units.map_or(&[][..], |row| &rows[row].cells);
    let is_cone =
        |row: &CsvRow| row.cells.iter().any(|cell| has(&words(cell), "blue yellow orange"));
    if header::find(names, "cone cones").is_some()
        || body.iter().take(100).filter(|row| is_cone(row)).count() > body.len().min(100) / 2
    {
        return Err(ImportError::NoCentreLine);
    }

    let mut columns = Columns::unnamed(&body);
    let mut third = number_columns(usual)
        .find(|&column| column > columns.position[1])
        .filter(|_| columns.widths.is_empty());
    if let Some(position) = position(names) {
        let is_name =
            |cell: &String| ["circuit", "track"].iter().any(|name| cell.eq_ignore_ascii_case(name));
        columns = Columns {
            position,
            widths: header::widths(names),
            name: names.iter().position(is_name),
            ..columns
        };
        third = header::find(names, "z").filter(|z| !position.contains(z));
    } else if wanted.is_some() {
        let cause = || Fault::new("it has no two columns of the names or numbers given");
        columns.position = header::position(usual, wanted).ok_or_else(cause)?;
        columns.widths.retain(|width| !columns.position.contains(width));
    }
    let cell = |cells: &[String], column: usize| cells.get(column).cloned().unwrap_or_default();
    let says =
        |column, what| has(&words(&(cell(names, column) + " " + &cell(units, column))), what);
    let is_degrees = columns
        .position
        .iter()
        .all(|&at| [LONGITUDE, LATITUDE, DEGREES].iter().any(|what| says(at, what)));
    if says(columns.position[0], LATITUDE) {
        columns.position.reverse();
    }
    let mut notes = Vec::new();
    if let Some(third) = third.filter(|_| wanted.is_none() && !is_degrees) {
        let label = |column: usize| {
            names.get(column).map_or_else(|| (column + 1).to_string(), |name| printable(name))
        };
        notes.extend(columns.leave_out_height(third, &body, label)?);
    }

    let given = options.coordinates;
    let unit = |column| header::unit(&cell(names, column), &cell(units, column));
    let is_known = given.is_some() || (is_degrees && !says(columns.position[0], "rad radians"));
    let [x, y] = if is_known { [Ok(None), Ok(None)] } else { columns.position.map(unit) };
    let (x, y) = (x?, y?);
    columns.position_units = dvec2(x.or(y).unwrap_or(1.0), y.or(x).unwrap_or(1.0));
    let per_metre = if given == Some(Coordinates::Feet) { super::FEET_PER_METRE } else { 1.0 };
    let width_unit = columns.widths.first().map(|&column| unit(column)).transpose()?.flatten();
    columns.width_unit = width_unit.map_or(columns.position_units.x, |metres| metres * per_metre);

    let mut lines = columns.lines(&body, |cells| {
        cells == units || (number_columns(cells).next().is_none() && position(cells).is_some())
    })?;
    lines.iter_mut().for_each(|line| line.notes.clone_from(&notes));
    // The median is not misled by a wild fix, or by the zeros of a receiver that has none.
    let could_be_degrees = |SourceLine { points, .. }: &SourceLine| {
        let spread =
            quantile(points.iter().map(|point| point.distance(points[points.len() / 2])), 0.75);
        spread < DEGREES_EXTENT / 2.0
            && points.iter().all(|point| point.abs().max_element() <= 360.0)
    };
    let coordinates = match given {
        // The header has put the columns in order.
        Some(Coordinates::LatLon) | None if is_degrees => Coordinates::LonLat,
        Some(given) => given,
        None if x.or(y).is_none() && body.len() > 2 && lines.iter().all(could_be_degrees) => {
            return Err(ImportError::MetresOrDegrees);
        }
        None => Coordinates::Metres,
    };
    Ok((lines, coordinates))
}

fn no_rows() -> ImportError {
    Fault::new(format!("it has no rows of coordinates, so it is no centre line in {FORMATS}"))
        .into()
}

fn is_data(cells: &[String]) -> bool {
    number_columns(cells).nth(1).is_some() && !is_numbering(cells)
}

/// Pandas heads columns that have no names with 0, 1 and so on.
fn is_numbering(cells: &[String]) -> bool {
    cells.iter().zip(0..).all(|(cell, at)| cell.parse::<u32>() == Ok(at))
}

fn column(rows: &[&CsvRow], column: usize) -> impl Iterator<Item = f64> {
    rows.iter().filter_map(move |CsvRow { cells, .. }| number(cells.get(column)?))
}

impl Columns {
    /// Of the position and a `third` coordinate, keeps the two that vary most, and says so if that
    /// is a change.
    fn leave_out_height(
        &mut self,
        third: usize,
        rows: &[&CsvRow],
        label: impl Fn(usize) -> String,
    ) -> Result<Option<String>, ImportError> {
        let range = |at| quantile(column(rows, at), 0.97) - quantile(column(rows, at), 0.03);
        let axes = [self.position[0], self.position[1], third];
        let mut ranges = axes.map(|at| (range(at), at));
        // A clock is no height, and degrees cannot be compared with one.
        if column(rows, third).is_sorted() || ranges[0].0.max(ranges[1].0) < DEGREES_EXTENT {
            return Ok(None);
        }
        ranges.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [(least, height), (next, _), _] = ranges;
        if least > HEIGHT_RANGE * next {
            return Err(ImportError::UnclearHeight(axes.map(label)));
        }
        self.position = [
            if height == axes[0] { axes[1] } else { axes[0] },
            if height == third { axes[1] } else { third },
        ];
        let [east, north] = self.position.map(&label);
        Ok((height != third).then(|| {
            format!(
                "column {} is taken for the height, {east} for east and {north} for north",
                label(height)
            )
        }))
    }

    /// The first two columns of numbers that are not a count or a clock, and two widths if the
    /// row ends with two more.
    fn unnamed(rows: &[&CsvRow]) -> Self {
        let values = |at| column(rows, at);
        let mut columns: Vec<_> = number_columns(&rows[rows.len() / 2].cells).collect();
        while columns.len() > 2 && values(columns[0]).is_sorted() {
            columns.remove(0);
        }
        let widths = match columns.get(2..).unwrap_or_default()[..] {
            [right, left] if values(right).chain(values(left)).all(|width| width > 0.0) => {
                vec![right, left]
            }
            _ => Vec::new(),
        };
        Self {
            position: [0, 1].map(|at| columns.get(at).copied().unwrap_or(at)),
            widths,
            name: None,
            position_units: DVec2::ONE,
            width_unit: 1.0,
        }
    }

    /// A new line starts where the header is repeated, or the name changes.
    fn lines(
        &self,
        rows: &[&CsvRow],
        is_header: impl Fn(&[String]) -> bool,
    ) -> Result<Vec<SourceLine>, Fault> {
        let name = |CsvRow { cells, .. }: &CsvRow| {
            self.name
                .and_then(|column| cells.get(column).filter(|cell| number(cell).is_none()).cloned())
        };
        let line = |rows: &[&CsvRow]| {
            let values: Vec<_> =
                rows.iter().map(|row| self.values(row)).collect::<Result<_, _>>()?;
            let points: Vec<_> = values.iter().map(|(point, _)| *point).collect();
            // The mean is weighted by distance, so that doubled points change nothing.
            let area = edges(&points)
                .zip(&values)
                .map(|([from, to], (_, width))| from.distance(to) * width);
            let width = area.sum::<f64>() / perimeter(&points);
            Ok(SourceLine {
                name: name(rows[0]).unwrap_or_default(),
                points,
                width: (!self.widths.is_empty()).then_some(width * self.width_unit),
                ..SourceLine::default()
            })
        };
        // A logger leaves the position out while it has no fix.
        let has_position = |CsvRow { cells, .. }: &&CsvRow| {
            self.position
                .iter()
                .any(|&column| cells.get(column).is_none_or(|cell| !cell.is_empty()))
        };
        let rows: Vec<_> = rows.iter().copied().filter(has_position).collect();
        let tables = rows.split(|CsvRow { cells, .. }| is_header(cells));
        tables.flat_map(|rows| rows.chunk_by(|a, b| name(a) == name(b))).map(line).collect()
    }

    fn values(&self, CsvRow { cells, line }: &CsvRow) -> Result<(DVec2, f64), Fault> {
        let value = |&column: &usize| {
            let cell = cells.get(column).map_or("", String::as_str);
            let fault = || {
                Fault::new(format!("column {} should be a number, not '{cell:.40}'", column + 1))
            };
            number(cell).ok_or_else(|| fault().on_line(*line))
        };
        let position = dvec2(value(&self.position[0])?, value(&self.position[1])?);
        Ok((position * self.position_units, self.widths.iter().map(value).sum::<Result<_, _>>()?))
    }
}
