//! Lap records, for people.

use crate::meeting::records::{NewRecord, Record, Records};

/// A row for each record.
pub fn table(records: &Records) -> String {
    let row = |record: &Record| {
        vec![
            record.track.clone(),
            u8::from(record.surface).to_string(),
            format!("{:.3}", record.mph),
            record.driver.clone(),
            record.content.clone().unwrap_or_else(|| "any of this name".into()),
        ]
    };
    let headings = ["<Track", "Surface", "mph", "<Driver", "<Layout"];
    super::table(&headings, records.all().iter().map(row))
}

/// The line that tells of a new record.
pub fn announcement(NewRecord { record, previous }: &NewRecord) -> String {
    let Record { track, mph, driver, .. } = record;
    let before = match previous {
        Some(old) => format!("was {:.3} by {}", old.mph, old.driver),
        None => "the first".into(),
    };
    format!("Lap record on {track}: {mph:.3} mph by {driver} ({before})")
}
