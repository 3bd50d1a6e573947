//! Reading a [`SignalProfile`] from a CSV file, as spreadsheets save it and people type it.

use std::path::{Path, PathBuf};

use super::{PlantSpec, SignalProfile};
use crate::delimited::{self, CsvRow, Splitter};
use crate::files::{self, FileError};
use crate::learn::actor_critic::Range;

/// An hour at 100 rows a second fits.
const MAX_BYTES: u64 = 16 << 20;

/// Why a profile's file cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ProfileError {
    #[error(transparent)]
    Unreadable(#[from] FileError),
    #[error("{}: {fault}", path.display())]
    Bad { path: PathBuf, fault: ParseError },
    #[error(
        "{} starts at {first_s} s, and the episode is over at {duration_s} s; count its times in seconds from 0",
        path.display()
    )]
    StartsLate { path: PathBuf, first_s: f64, duration_s: f64 },
}

/// What is wrong with a profile's text.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    /// It has no data.
    #[error("there is no row with a time and a value, parted by a comma, a semicolon or a tab")]
    Empty,
    /// The number of a line, and what is wrong there.
    #[error("line {0}: {1}")]
    Line(usize, String),
}

impl SignalProfile {
    /// Reads a CSV file, as [`parse`](Self::parse) does.
    pub fn read(path: &Path, spec: &PlantSpec) -> Result<Self, ProfileError> {
        let bytes = files::read_limited(path, MAX_BYTES)?;
        Self::parse(&bytes, spec).map_err(|fault| ProfileError::Bad { path: path.into(), fault })
    }

    /// Reads rows of seconds and value. Rows of text above them are skipped.
    pub fn parse(bytes: &[u8], spec: &PlantSpec) -> Result<Self, ParseError> {
        let rows = rows(&crate::text::decode(bytes));
        let (headings, rows) =
            rows.split_at(rows.iter().take_while(|row| row.is_heading()).count());
        let time_is_second = headings.last().is_some_and(CsvRow::names_time_second);
        let comma = Comma::of(rows);
        let mut knots: Vec<(f64, f64)> = Vec::new();
        for row in rows {
            let earliest = knots.last().map_or(0.0, |(time, _)| *time);
            let knot = row.pair(comma).and_then(|(first, second)| {
                let (time, value) = if time_is_second { (second, first) } else { (first, second) };
                check(time, earliest, value, spec).map(|()| (time, value))
            });
            knots.push(knot.map_err(|cause| ParseError::Line(row.line, cause))?);
        }
        if knots.is_empty() { Err(ParseError::Empty) } else { Ok(Self(knots)) }
    }
}

/// The rows without their empty cells. The last line, which cannot be a title, gives the delimiter.
fn rows(text: &str) -> Vec<CsvRow> {
    let lines = delimited::lines(text).filter(|(line, _)| !line.trim_start().starts_with('#'));
    let lines: Vec<_> = lines.map(|(line, number)| (line.trim(), number)).collect();
    let mut splitter = Splitter::sniff(&lines[lines.len().saturating_sub(1)..], b";\t,");
    let row = |line| {
        let CsvRow { line, cells } = splitter.row(line);
        let filled = cells.iter().filter(|cell| !cell.is_empty());
        CsvRow { line, cells: filled.map(|cell| cell.replace('−', "-")).collect() }
    };
    lines.into_iter().map(row).collect()
}

impl CsvRow {
    /// A row that starts with a digit is taken for data, so that a slip in it is not skipped.
    fn is_heading(&self) -> bool {
        let starts_with_letter = |cell: &String| {
            cell.chars().find(|c| c.is_alphanumeric()).is_none_or(|first| !first.is_numeric())
        };
        self.cells.iter().all(|cell| starts_with_letter(cell) && cell.parse::<f64>().is_err())
    }

    fn names_time_second(&self) -> bool {
        let is_time = |cell: &str| {
            let word = cell.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            ["t", "time", "seconds"].iter().any(|name| word.eq_ignore_ascii_case(name))
        };
        matches!(&self.cells[..], [first, second] if is_time(second) && !is_time(first))
    }

    fn pair(&self, comma: Comma) -> Result<(f64, f64), String> {
        match &self.cells[..] {
            [first, second] => Ok((comma.number(first)?, comma.number(second)?)),
            [only] => Err(format!(
                "expected a time and a value, but found only \"{}\"; part them by a comma, a \
                 semicolon or a tab, the same on every line",
                brief(only)
            )),
            cells => Err(format!(
                "expected a time and a value, but found {} cells; delete any other column, and \
                 write 1.5 for 1,5, since a comma is ambiguous where it is also the separator",
                cells.len()
            )),
        }
    }
}

/// What a comma inside a number means, judged by the whole file.
#[derive(Clone, Copy)]
enum Comma {
    Decimal,
    /// It might as well group thousands, or part two columns.
    Ambiguous,
}

impl Comma {
    fn of(rows: &[CsvRow]) -> Self {
        let cells = || rows.iter().flat_map(|row| &row.cells);
        let cannot_group_thousands = |(whole, rest): (&str, &str)| {
            rest.len() != 3 || whole.trim_start_matches('-').starts_with('0')
        };
        let has_proof = cells().filter_map(|cell| cell.split_once(',')).any(cannot_group_thousands);
        let has_points = cells().any(|cell| cell.contains('.'));
        if has_proof && !has_points { Self::Decimal } else { Self::Ambiguous }
    }

    fn number(self, cell: &str) -> Result<f64, String> {
        let number = cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
        match (number, self) {
            (None, _) => Err(format!("\"{}\" is not a number", brief(cell))),
            (Some(_), Self::Ambiguous) if cell.contains(',') => Err(format!(
                "the comma in \"{}\" is ambiguous; mark all decimals by a point, and leave \
                 thousands unmarked",
                brief(cell)
            )),
            (Some(number), _) => Ok(number),
        }
    }
}

fn check(time: f64, earliest: f64, value: f64, spec: &PlantSpec) -> Result<(), String> {
    let (Range(least, most), signal) = (spec.signal_range, spec.signal);
    if time < 0.0 {
        Err(format!("the time {time} is negative; times count from 0"))
    } else if time < earliest {
        Err(format!("times are out of order: {time} comes after {earliest}"))
    } else if !spec.signal_range.contains(value) {
        Err(format!(
            "the {} {value} is outside the task's range, {least:.2} to {most:.2} {}",
            signal.name, signal.unit
        ))
    } else {
        Ok(())
    }
}

fn brief(cell: &str) -> String {
    cell.chars().take(40).collect()
}
