//! A replay's incidents, for people.

use super::table;
use crate::replay::Replay;
use crate::text::clock_to;

/// A row for each incident.
pub fn render(replay: &Replay) -> String {
    let labels = replay.header().labels();
    let rows = replay.incidents().iter().map(|incident| {
        let (time, lap) = (clock_to(incident.time_s, 1), incident.lap.to_string());
        vec![time, lap, incident.location(), incident.describe(&labels)]
    });
    match rows.len() {
        0 => "There were no incidents.".into(),
        _ => table(&["Time", "Lap", "<Where", "<Incident"], rows),
    }
}
