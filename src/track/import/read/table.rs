//! CSV, as data sets, loggers and spreadsheets write it.

use glam::{DVec2, dvec2};

use super::super::polyline::{edges, extent, perimeter};
use super::{Coordinates, ImportError, SourceLine, check_count};
use crate::delimited::{self, CsvRow, Splitter, number, number_columns};
use crate::track::Fault;

const DELIMITERS: &[u8] = b"\t;,| ";
/// A circuit spans less than this many degrees, and more than this many metres.
const DEGREES_EXTENT: f64 = 1.0;

/// The most rows with numbers in them that are taken for titles, or for totals.
const MAX_TITLES: usize = 20;

/// Where the values are in a row.
struct Columns {
    position: [usize; 2],
    /// The columns that add up to the road's width.
    widths: Vec<usize>,
    /// The column that tells the circuits in one file apart.
    name: Option<usize>,
    /// What the header says that the position is.
    coordinates: Option<Coordinates>,
    /// The factor from the widths' unit to the position's.
    width_unit: f64,
}

pub fn read(
    text: &str,
    given: Option<Coordinates>,
) -> Result<(Vec<SourceLine>, Coordinates), ImportError> {
    let lines: Vec<_> = delimited::lines(text).collect();
    check_count(lines.len().saturating_sub(100))?;
    // Titles and totals lie at the ends, so the delimiter is judged by rows from the middle.
    let middle = &lines[lines.len() / 2..];
    let mut splitter = Splitter::sniff(&middle[..middle.len().min(9)], DELIMITERS);
    let is_comment =
        |row: usize| lines[row].0.trim_start_matches([' ', '\t', '"']).starts_with('#');
    let rows: Vec<_> = lines.iter().map(|&line| splitter.row(line)).collect();

    let data: Vec<_> =
        (0..rows.len()).filter(|&row| !is_comment(row) && is_data(&rows[row].cells)).collect();
    let [_, _, ..] = data[..] else { return Err(no_rows()) };

    // A title may have numbers in it, or an x and a y, but is not laid out as the table is.
    let usual = &rows[data[MAX_TITLES.min(data.len() / 2)]].cells;
    let is_usual = |row: &usize| number_columns(&rows[*row].cells).eq(number_columns(usual));
    let top = data.iter().copied().find(is_usual).unwrap_or(0);
    let headers = (0..top).filter_map(|row| Some((row, Columns::named(&rows[row].cells)?)));
    let header = headers.max_by_key(|(row, _)| rows[*row].cells.len() == usual.len());
    let mut data = data.iter().copied().filter(|row| match header {
        Some((above, _)) => *row > above,
        None => is_usual(row) || (top..rows.len().saturating_sub(MAX_TITLES)).contains(row),
    });
    let (first, last) = data.next().zip(data.next_back()).ok_or_else(no_rows)?;
    let body = (first..=last).filter(|&row| !is_comment(row) || is_header(&rows[row].cells));
    let body: Vec<_> = body.map(|row| &rows[row]).collect();
    let columns = header.map_or_else(|| Columns::unnamed(&body), |(_, columns)| columns);

    let lines = columns.lines(&body)?;
    let could_be_degrees = |line: &SourceLine| {
        extent(&line.points) < DEGREES_EXTENT
            && line.points.iter().all(|point| point.abs().max_element() <= 360.0)
    };
    let coordinates = match (given, columns.coordinates) {
        // The header has put the columns in order.
        (Some(Coordinates::LatLon), Some(Coordinates::LonLat)) => Coordinates::LonLat,
        (Some(known), _) | (None, Some(known)) => known,
        (None, None) if body.len() > 2 && lines.iter().all(could_be_degrees) => {
            return Err(ImportError::MetresOrDegrees);
        }
        (None, None) => Coordinates::Metres,
    };
    Ok((lines, coordinates))
}

fn no_rows() -> ImportError {
    Fault::new("it has no rows of coordinates, and is not GeoJSON, GPX or SVG either").into()
}

/// Whether a row could be a point. Pandas heads columns that have no names with 0, 1 and so on.
fn is_data(cells: &[String]) -> bool {
    number_columns(cells).nth(1).is_some()
        && !cells.iter().zip(0..).all(|(cell, at)| cell.parse::<u32>() == Ok(at))
}

fn is_header(cells: &[String]) -> bool {
    number_columns(cells).next().is_none() && Columns::named(cells).is_some()
}

/// The words of a name such as `x_m`, `PosX` or `GPSLatitude (deg)`.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = format!(" {name} ").chars().collect();
    let mut spaced = String::new();
    for [before, letter, after] in letters.array_windows() {
        if letter.is_uppercase() && (before.is_lowercase() || after.is_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).map(String::from).collect()
}

impl Columns {
    /// The columns that a header names, if this row is a header.
    fn named(cells: &[String]) -> Option<Self> {
        let words: Vec<_> = cells.iter().map(|cell| words(cell)).collect();
        let has = |column: usize, names: &[&str]| {
            words[column].iter().any(|word| names.contains(&word.as_str()))
        };
        let is_motion =
            |column| has(column, &["acc", "accel", "acceleration", "g", "vel", "velocity"]);
        let find = |names: &[&str]| {
            (0..cells.len()).find(|&column| has(column, names) && !is_motion(column))
        };
        let pair = |x, y| Some([find(x)?, find(y)?]).filter(|[x, y]| x != y);
        let is_feet = |column| has(column, &["ft", "feet"]);
        let is_metres = |column| has(column, &["m", "metres", "meters"]);

        let degrees = pair(&["lon", "long", "lng", "longitude"], &["lat", "latitude"]);
        let position =
            degrees.or_else(|| pair(&["x", "east", "easting"], &["y", "north", "northing"]))?;
        let coordinates = match position[0] {
            _ if degrees.is_some() => Some(Coordinates::LonLat),
            x if is_feet(x) => Some(Coordinates::Feet),
            x => is_metres(x).then_some(Coordinates::Metres),
        };
        let side = |side| {
            (0..cells.len()).find(|&column| has(column, &[side]) && !has(column, &["x", "y", "to"]))
        };
        let widths = match (side("right"), side("left")) {
            (Some(right), Some(left)) => vec![right, left],
            (None, None) => Vec::from_iter(find(&["width", "w"])),
            _ => Vec::new(),
        };
        let width_unit = match widths.first() {
            Some(&width) if is_feet(width) && !is_feet(position[0]) => 1.0 / super::FEET_PER_METRE,
            Some(&width) if is_metres(width) && is_feet(position[0]) => super::FEET_PER_METRE,
            _ => 1.0,
        };
        let is_name =
            |cell: &String| ["circuit", "track"].iter().any(|name| cell.eq_ignore_ascii_case(name));
        Some(Self {
            position,
            widths,
            name: cells.iter().position(is_name),
            coordinates,
            width_unit,
        })
    }

    /// The first two columns of numbers that are not a count or a clock, and two widths if the
    /// row ends with two more.
    fn unnamed(rows: &[&CsvRow]) -> Self {
        let values = |column: usize| {
            rows.iter().filter_map(move |CsvRow { cells, .. }| number(cells.get(column)?))
        };
        let mut columns: Vec<_> = number_columns(&rows[0].cells).collect();
        while columns.len() > 2 && values(columns[0]).is_sorted() {
            columns.remove(0);
        }
        let widths = match columns[2..] {
            [right, left] if values(right).chain(values(left)).all(|width| width > 0.0) => {
                vec![right, left]
            }
            _ => Vec::new(),
        };
        Self {
            position: [columns[0], columns[1]],
            widths,
            name: None,
            coordinates: None,
            width_unit: 1.0,
        }
    }

    /// A new line starts where the header is repeated, or the name changes.
    fn lines(&self, rows: &[&CsvRow]) -> Result<Vec<SourceLine>, Fault> {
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
                is_drawn: false,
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
        Ok((position, self.widths.iter().map(value).sum::<Result<_, _>>()?))
    }
}
