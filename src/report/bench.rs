//! The results of drivers who ran alone.

use super::{csv_cell, fixed, or_dash, retirement, write_csv};
use crate::meeting::bench::BenchResult;
use crate::text::clock;

/// A row for each run.
pub fn table(results: &[BenchResult]) -> String {
    let row = |result: &BenchResult| {
        vec![
            result.track.clone(),
            result.driver.clone(),
            result.laps.to_string(),
            or_dash(result.best_lap_s.map(clock)),
            fixed(result.best_mph, 3),
            result.damage.to_string(),
            format!("{:.3}", result.plan_s),
            retirement(result.reason.as_deref()),
        ]
    };
    let headings = ["<Track", "<Driver", "Laps", "Best lap", "Best mph", "Damage", "Plan s", "<"];
    super::table(&headings, results.iter().map(row))
}

/// A CSV row for each run, with no line break after the last.
pub fn csv(results: &[BenchResult]) -> String {
    let row = |result: &BenchResult| BenchResult {
        track: csv_cell(&result.track),
        driver: csv_cell(&result.driver),
        reason: result.reason.as_deref().map(csv_cell),
        ..result.clone()
    };
    let mut bytes = Vec::new();
    write_csv(&mut bytes, results.iter().map(row)).expect("a result is one flat row");
    String::from_utf8_lossy(&bytes).trim_end().to_owned()
}
