//! CSV as spreadsheets, loggers and people write it, with whichever delimiter fits.

use std::io::{Cursor, SeekFrom};

use crate::text;

/// The cost of a row that a delimiter does not cut into two or more numbers.
const NO_DATA_COST: usize = 1000;

/// The cells of one line.
#[derive(Clone)]
pub struct CsvRow {
    /// The line's number in the file, from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

/// The lines that hold more than empty cells, with their numbers.
pub fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let has_content = |c: char| !c.is_whitespace() && !",;\"".contains(c);
    text::numbered_lines(text).filter(move |(line, _)| line.contains(has_content))
}

/// Cuts lines into cells. Each line is read alone, so that a quote in a title cannot swallow the rest.
pub struct Splitter {
    delimiter: u8,
    reader: csv::Reader<Cursor<Vec<u8>>>,
}

impl Splitter {
    /// Uses the first of the `delimiters` that leaves the fewest cells of text in a `sample` of data.
    pub fn sniff(sample: &[(&str, usize)], delimiters: &[u8]) -> Self {
        let occurs = |mark: &u8| sample.iter().any(|(line, _)| line.as_bytes().contains(mark));
        let cost = |&delimiter: &u8| {
            let mut splitter = Self::new(delimiter);
            let cost = |CsvRow { cells, .. }| match number_columns(&cells).count() {
                0 | 1 => NO_DATA_COST,
                numbers => cells.iter().filter(|cell| !cell.is_empty()).count() - numbers,
            };
            sample.iter().map(|&line| cost(splitter.row(line))).sum::<usize>()
        };
        Self::new(delimiters.iter().copied().filter(occurs).min_by_key(cost).unwrap_or(b','))
    }

    fn new(delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        Self { delimiter, reader: builder.from_reader(Cursor::default()) }
    }

    /// Splits one of the [`lines`]. A `#` before the first cell is dropped, as a header may have one.
    pub fn row(&mut self, (text, line): (&str, usize)) -> CsvRow {
        let text = text.trim_start_matches([' ', '#']);
        if self.delimiter == b' ' {
            let cells = text.split_whitespace().map(|cell| cell.trim_matches([',', '"']).into());
            return CsvRow { line, cells: cells.collect() };
        }
        *self.reader.get_mut().get_mut() = text.into();
        let mut record = csv::StringRecord::new();
        let read = (self.reader.seek_raw(SeekFrom::Start(0), csv::Position::new()))
            .and_then(|()| self.reader.read_record(&mut record));
        read.expect("text in memory can be read");
        CsvRow { line, cells: record.iter().map(|cell| cell.trim_matches('"').into()).collect() }
    }
}

/// The number in a cell. Its last point or comma is the decimal mark; other marks group thousands.
pub fn number(cell: &str) -> Option<f64> {
    let as_written = || {
        let text = cell.trim_end_matches('°').replace('−', "-");
        let (whole, fraction) = text.split_at(text.rfind(['.', ',']).unwrap_or(text.len()));
        let groups = whole
            .split(|c: char| (".,'".contains(c) || c.is_whitespace()) && !fraction.starts_with(c));
        groups.clone().skip(1).all(|group| group.len() == 3).then_some(())?;
        (groups.collect::<String>() + &fraction.replace(',', ".")).parse().ok()
    };
    cell.parse().ok().or_else(as_written).filter(|value: &f64| value.is_finite())
}

/// The columns that hold a [`number`].
pub fn number_columns(cells: &[String]) -> impl Iterator<Item = usize> {
    (0..cells.len()).filter(|&column| number(&cells[column]).is_some())
}
