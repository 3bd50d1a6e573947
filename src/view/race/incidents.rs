//! How incidents are marked, named and jumped to.

use glam::dvec2;

use super::Moment;
use crate::replay::{Incident, IncidentKind};
use crate::view::{Area, Canvas, Colour, theme};

/// A jump lands so many seconds before an incident, and its caption stays so many after.
const LEAD_S: f64 = 2.0;
const LINGER_S: f64 = 3.0;

/// When an incident's caption comes and goes. A jump to it lands on the first.
pub(crate) fn on_show(incident: &Incident) -> [f64; 2] {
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
pub(super) fn draw_marks(moment: &Moment, bar: Area, canvas: &mut Canvas) {
    let mut incidents: Vec<_> = moment.replay.incidents().iter().collect();
    incidents.sort_by_key(|incident| incident.kind);
    for incident in incidents {
        let x = bar.at(incident.time_s / moment.replay.duration(), 0.0).x;
        let (top, height) = match incident.entries.contains(&moment.chosen) {
            true => (bar.min.y - 10.0 * moment.unit, 8.0),
            false => (bar.max.y + 2.0 * moment.unit, 4.0),
        };
        canvas.rectangle(Area::new(x - 1.0, top, 2.0, height * moment.unit), colour(incident));
    }
}

/// The chosen car's latest incident, while it is on show.
pub(super) fn caption(moment: &Moment) -> Option<(String, Colour)> {
    let incident = moment.replay.incidents().iter().rfind(|incident| {
        let [from, to] = on_show(incident);
        incident.entries.contains(&moment.chosen) && (from..to).contains(&moment.time)
    })?;
    Some((incident.describe(moment.labels), colour(incident)))
}

/// Writes lines of text at the top of the `stage`, each on a panel.
pub(super) fn draw_captions(
    moment: &Moment,
    captions: impl Iterator<Item = (String, Colour)>,
    stage: Area,
    canvas: &mut Canvas,
) {
    for ((text, colour), row) in captions.zip(0..) {
        let (style, unit) = (moment.text(13.0, colour).centred(), moment.unit);
        let text = style.fit(&text, stage.width() - 24.0 * unit);
        let half = dvec2(style.width(&text) / 2.0 + 12.0 * unit, 13.0 * unit);
        let centre = stage.at(0.5, 0.0) + dvec2(0.0, half.y + 30.0 * unit * f64::from(row));
        moment.draw_panel(Area { min: centre - half, max: centre + half }, canvas);
        canvas.text(&text, centre, style);
    }
}
