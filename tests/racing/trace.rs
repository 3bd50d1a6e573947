//! Tick-by-tick measurements of RARS 0.91, on the tracks `kidney` and `hook`.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use chicane::track::{Catalogue, Track};
use flate2::read::GzDecoder;

/// One row of a trace, by column name.
pub struct Row {
    columns: Arc<HashMap<String, usize>>,
    record: csv::StringRecord,
}

impl Row {
    pub fn text(&self, column: &str) -> &str {
        &self.record[self.columns[column]]
    }

    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap()
    }

    pub fn track(&self) -> Arc<Track> {
        Catalogue::default().load(self.text("track")).unwrap().into()
    }
}

pub fn read(name: &str) -> Vec<Row> {
    let path = format!("{}/tests/racing/traces/{name}.csv.gz", env!("CARGO_MANIFEST_DIR"));
    let mut reader = csv::Reader::from_reader(GzDecoder::new(File::open(path).unwrap()));
    let columns = Arc::new(reader.headers().unwrap().iter().map(String::from).zip(0..).collect());
    let row =
        |record: csv::Result<_>| Row { columns: Arc::clone(&columns), record: record.unwrap() };
    reader.records().map(row).collect()
}
