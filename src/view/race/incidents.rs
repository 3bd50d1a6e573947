//! How incidents are marked, named and jumped to.

use std::ops::Range;

use glam::dvec2;

use super::{FrameState, Player};
use crate::replay::{Incident, IncidentKind};
use crate::sim::model::TICK;
use crate::view::{Area, Canvas, Colour, theme};

/// A jump lands `LEAD_S` before an incident, and a caption stays up to `LINGER_S` after its incident.
const LEAD_S: f64 = 2.0;
const LINGER_S: f64 = 3.0;
/// A caption appears this early, so that it is there at a time that was rounded to a tenth.
const ROUNDING_S: f64 = 0.05;
/// The damage of a full-size mark in a race that has no worse.
const FULL_MARK_DAMAGE: u64 = 200;

/// A jump to an incident lands at the start of this span. Within it, the next jump goes on from
/// that incident and not from the time, so that none is skipped where several begin together.
pub(crate) fn visit(incident: &Incident) -> Range<f64> {
    (incident.time_s - LEAD_S).max(incident.time_s / 2.0)..incident.time_s + LINGER_S
}

/// The indices of a car's incidents, latest first, and when each has a caption: for as long as it
/// lasts, and then until the car's next one begins.
pub(crate) fn caption_spans(incidents: &[Incident], entry: usize) -> Vec<(usize, Range<f64>)> {
    let own =
        Vec::from_iter((0..incidents.len()).filter(|&at| incidents[at].entries.contains(&entry)));
    let span = |(nth, &index): (usize, &usize)| {
        let Incident { time_s, duration_s, .. } = incidents[index];
        let next = own[nth..].iter().map(|&at| incidents[at].time_s).find(|&next| next > time_s);
        let end = time_s + duration_s.max(TICK);
        let replaced = next.map_or(f64::MAX, |next| next - ROUNDING_S);
        (index, time_s - ROUNDING_S..replaced.clamp(end, end + LINGER_S))
    };
    own.iter().enumerate().rev().map(span).collect()
}

/// The size of each incident's mark, from 0 to 1 for the worst damage or a retirement.
pub(crate) fn mark_sizes(incidents: &[Incident]) -> impl Iterator<Item = f64> {
    let worst = incidents.iter().map(Incident::total_damage).fold(FULL_MARK_DAMAGE, u64::max);
    incidents.iter().map(move |incident| match incident.kind {
        IncidentKind::Retirement => 1.0,
        _ => (incident.total_damage() as f64 / worst as f64).sqrt(),
    })
}

impl Player {
    /// The chosen car's captions, with their colours: the incident that a jump has announced, and
    /// then those that are happening or have just happened.
    pub fn captions(&self) -> Vec<(String, Colour)> {
        let (incidents, time) = (self.replay.incidents(), self.playback.time);
        let spans = caption_spans(incidents, self.chosen);
        let announced = (spans.iter())
            .find(|(index, span)| self.visiting() == Some(*index) && time < span.start)
            .map(|(index, _)| (*index, "Next: "));
        let due =
            spans.iter().filter(|(_, span)| span.contains(&time)).map(|(index, _)| (*index, ""));
        let caption = |(index, prefix): (usize, &str)| {
            let incident = &incidents[index];
            (format!("{prefix}{}", incident.describe(&self.labels)), colour(incident))
        };
        announced.into_iter().chain(due).map(caption).collect()
    }

    /// The index of the incident that was jumped to, while the time is near that incident.
    pub fn visiting(&self) -> Option<usize> {
        let is_near = |incident| visit(incident).contains(&self.playback.time);
        self.jumped_to.filter(|&index| self.replay.incidents().get(index).is_some_and(is_near))
    }

    /// Goes to the next incident or the one before, and chooses a car that is in it.
    pub(super) fn jump(&mut self, is_forward: bool, is_own: bool) {
        let (incidents, chosen) = (self.replay.incidents(), self.chosen);
        let begun = incidents.partition_point(|incident| incident.time_s <= self.playback.time);
        let (before, after) = self.visiting().map_or((begun, begun), |index| (index, index + 1));
        let is_wanted = |&index: &usize| !is_own || incidents[index].entries.contains(&chosen);
        let found = match is_forward {
            true => (after..incidents.len()).find(is_wanted),
            false => (0..before).rfind(is_wanted),
        };
        if let Some(incident) = found.map(|index| &incidents[index]) {
            (self.jumped_to, self.playback.time) = (found, visit(incident).start);
            if !incident.entries.contains(&chosen) {
                self.chosen = incident.entries[0];
            }
        }
    }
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
    let incidents = state.replay.incidents();
    let mut marks: Vec<_> = incidents.iter().zip(mark_sizes(incidents)).collect();
    marks.sort_by_key(|(incident, _)| incident.kind);
    for (incident, size) in marks {
        let x = bar.at(incident.time_s / state.replay.duration(), 0.0).x;
        let (width, height) = (2.0 + (2.0 * size).round(), (3.0 + 9.0 * size) * state.unit);
        let top = match incident.entries.contains(&state.chosen) {
            true => bar.min.y - 2.0 * state.unit - height,
            false => bar.max.y + 2.0 * state.unit,
        };
        canvas.rectangle(Area::new(x - width / 2.0, top, width, height), colour(incident));
    }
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
