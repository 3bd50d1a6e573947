//! How incidents are marked, named and jumped to.

use glam::dvec2;

use super::FrameState;
use crate::replay::{Incident, IncidentKind};
use crate::view::{Area, Canvas, Colour, theme};

/// A jump lands `LEAD_S` before an incident, and the caption stays `LINGER_S` after.
const LEAD_S: f64 = 2.0;
const LINGER_S: f64 = 3.0;

/// When an incident's caption appears and disappears. A jump to the incident lands on the first time.
pub(crate) fn caption_span(incident: &Incident) -> [f64; 2] {
    let time = incident.time_s;
    [(time - LEAD_S).max(time / 2.0), time + incident.duration_s + LINGER_S]
}

pub(crate) fn colour(incident: &Incident) -> Colour {
    match incident.kind {
        IncidentKind::Pass => theme::GOOD,
        IncidentKind::Stop => theme::series(1),
        IncidentKind::Off => theme::series(5),
        IncidentKind::Contact => theme::BAD,
        IncidentKind::Retirement => theme::TEXT,
    }
}

/// The chosen car's marks stand above the `bar`, and the others' hang below it.
pub(super) fn draw_marks(state: &FrameState, bar: Area, canvas: &mut Canvas) {
    let mut incidents: Vec<_> = state.replay.incidents().iter().collect();
    incidents.sort_by_key(|incident| incident.kind);
    for incident in incidents {
        let x = bar.at(incident.time_s / state.replay.duration(), 0.0).x;
        let (top, height) = match incident.entries.contains(&state.chosen) {
            true => (bar.min.y - 10.0 * state.unit, 8.0),
            false => (bar.max.y + 2.0 * state.unit, 4.0),
        };
        canvas.rectangle(Area::new(x - 1.0, top, 2.0, height * state.unit), colour(incident));
    }
}

/// The caption of the chosen car's latest incident, if one is due.
pub(super) fn caption(state: &FrameState) -> Option<(String, Colour)> {
    let incident = state.replay.incidents().iter().rfind(|incident| {
        let [from, to] = caption_span(incident);
        incident.entries.contains(&state.chosen) && (from..to).contains(&state.time)
    })?;
    Some((incident.describe(state.labels), colour(incident)))
}

/// Writes lines of text at the top of the `track_area`, each on a panel.
pub(super) fn draw_captions(
    state: &FrameState,
    captions: impl Iterator<Item = (String, Colour)>,
    track_area: Area,
    canvas: &mut Canvas,
) {
    for ((text, colour), row) in captions.zip(0..) {
        let (style, unit) = (state.text(13.0, colour).centred(), state.unit);
        let text = style.fit(&text, track_area.width() - 24.0 * unit);
        let half = dvec2(style.width(&text) / 2.0 + 12.0 * unit, 13.0 * unit);
        let centre = track_area.at(0.5, 0.0) + dvec2(0.0, half.y + 30.0 * unit * f64::from(row));
        state.draw_panel(Area { min: centre - half, max: centre + half }, canvas);
        canvas.text(&text, centre, style);
    }
}
