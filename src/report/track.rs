//! Tracks listed, checked, closed and imported.

use serde_json::{Value, json};

use super::table;
use crate::text::printable;
use crate::track::import::Import;
use crate::track::{FEET_PER_MILE, Report, SizeChange, Source, Track};

/// A row for each track.
pub fn list(tracks: impl IntoIterator<Item = (Track, Source)>) -> String {
    let row = |(track, source): (Track, Source)| {
        vec![
            track.name().to_owned(),
            format!("{:.2}", track.length() / FEET_PER_MILE),
            format!("{:.0}", track.width()),
            track.segments().len().to_string(),
            match source {
                Source::BuiltIn { .. } => "built in".into(),
                Source::File(path) => path.display().to_string(),
            },
        ]
    };
    table(&["<Track", "Miles", "Width ft", "Segments", "<From"], tracks.into_iter().map(row))
}

/// A line of measurements, and a line for each warning.
pub fn describe(Report { track, segments, width_ft, length_ft, warnings, .. }: &Report) -> String {
    let mut verdict: String = warnings.iter().map(|text| format!("\n  warning: {text}")).collect();
    if verdict.is_empty() {
        verdict = ": no warnings".into();
    }
    let name = printable(track);
    format!("{name}: {segments} segments, {width_ft} ft wide, {length_ft:.1} ft long{verdict}")
}

/// The `changes` that closed the track of the report `open`.
pub fn closing(open: &Report, changes: &[SizeChange]) -> String {
    let (name, gap_ft) = (printable(&open.track), open.gap_ft);
    if changes.is_empty() {
        return format!("{name} closes already, and nothing was changed");
    }
    let row = |&SizeChange { segment, unit, from, to }: &SizeChange| {
        let change = format!("{:+.2}%", 100.0 * (to / from - 1.0));
        vec![segment.to_string(), format!("{from:.2}"), format!("{to:.2}"), unit.into(), change]
    };
    let table = table(&["Segment", "From", "To", "<Unit", "Change"], changes.iter().map(row));
    format!("{name} ended {gap_ft:.1} ft from its start. These changes close it:\n{table}")
}

/// An imported track, and how far it strays from its source.
pub fn import(Import { track, laps, rms_error_ft, max_error_ft, .. }: &Import) -> String {
    let source = if *laps == 1 { "the source".into() } else { format!("the mean of {laps} laps") };
    format!(
        "{}\nIt strays from {source} by {rms_error_ft:.2} ft RMS, and by {max_error_ft:.2} ft at most.",
        describe(&Report::of(track))
    )
}

/// The facts of [`import`] as a document.
pub fn import_json(import: &Import) -> Value {
    let report = Report::of(&import.track);
    json!({
        "segments": report.segments,
        "length_ft": report.length_ft,
        "width_ft": report.width_ft,
        "rms_error_ft": import.rms_error_ft,
        "max_error_ft": import.max_error_ft,
        "laps": import.laps,
        "notes": import.notes,
        "warnings": report.warnings,
    })
}
