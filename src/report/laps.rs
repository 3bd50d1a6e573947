//! The time that laps lose in each corner.

use serde_json::{Value, json};

use super::table;
use crate::replay::{LapAnalysis, LapTrace};
use crate::text::{clock, printable};
use crate::view::sheet::corner_table;

/// The laps, then a row for each corner.
pub fn render(analysis: &LapAnalysis) -> String {
    let lap = |(lap, number): (&LapTrace, usize)| {
        printable(&format!(
            "({number}) {}, lap {}: {}",
            lap.label,
            lap.lap.number,
            clock(lap.lap.seconds())
        ))
    };
    let laps: Vec<_> = analysis.laps().iter().zip(1..).map(lap).collect();
    let mut rows = corner_table(analysis);
    let headings = rows.remove(0);
    let headings: Vec<_> = headings.iter().map(String::as_str).collect();
    format!("{}\n\n{}", laps.join("\n"), table(&headings, rows))
}

/// The laps and the corners as a document.
pub fn json(analysis: &LapAnalysis) -> Value {
    let lap = |LapTrace { label, lap, .. }: &LapTrace| json!({"label": label, "entry": lap.entry, "lap": lap.number, "time_s": lap.seconds()});
    json!({"laps": Vec::from_iter(analysis.laps().iter().map(lap)), "corners": analysis.corners()})
}
