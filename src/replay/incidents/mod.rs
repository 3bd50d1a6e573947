//! The moments of a race that someone would want to look at.

mod detector;
mod passes;

use serde::Serialize;

pub(super) use detector::IncidentDetector;

/// A contact, a trip off the road, a pass, a pit stop or a retirement.
///
/// Every point of damage that a car takes belongs to one incident.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Incident {
    /// When the incident began, on the session's clock.
    pub time_s: f64,
    /// What happened.
    pub kind: IncidentKind,
    /// The cars: the faster first in a contact, and the one that passes first in a pass.
    pub entries: Vec<usize>,
    /// The damage that each car took.
    pub damage: Vec<u32>,
    /// The speed of each car just before the incident.
    pub speeds_mph: Vec<f64>,
    /// The lap that the first car was on, from 1.
    pub lap: u32,
    /// Where the first car was, along the centre line from the finish line.
    pub distance_ft: f64,
    /// The number of the [corner](super::Corner) that the first car was in, unless it was on a straight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub corner: Option<usize>,
    /// How long the incident lasted.
    pub duration_s: f64,
    /// How fast the cars of a contact came together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closing_mph: Option<f64>,
    /// The place that a pass gained, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<u32>,
    /// Why the car retired, or why it was damaged while on the road.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The kinds of incident, from the least severe to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IncidentKind {
    /// One running car got ahead of another, and stayed there.
    Pass,
    /// A car stood in its pit box.
    Stop,
    /// A car left the road.
    Off,
    /// Two cars touched.
    Contact,
    /// A car left the session before its finish.
    Retirement,
}

impl Incident {
    /// The damage of all the cars together.
    pub fn total_damage(&self) -> u64 {
        self.damage.iter().copied().map(u64::from).sum()
    }

    /// Where on the track the incident began, for people.
    pub fn location(&self) -> String {
        let corner = self.corner.map(|number| format!(", corner {number}"));
        format!("{:.0} ft{}", self.distance_ft, corner.unwrap_or_default())
    }

    /// One line for people. `labels` has one for each entry.
    pub fn describe(&self, labels: &[String]) -> String {
        let [first, last] = [0, self.entries.len() - 1].map(|at| &labels[self.entries[at]]);
        let (speed, seconds) = (self.speeds_mph[0], self.duration_s);
        let what = match (self.kind, &self.reason) {
            (IncidentKind::Retirement, Some(reason)) => format!("retires: {reason}"),
            (_, Some(reason)) => format!("is damaged: {reason}"),
            (IncidentKind::Pass, _) => format!("passes {last} for P{}", self.place.unwrap_or(0)),
            (IncidentKind::Stop, _) => format!("stands in its pit box for {seconds:.1} s"),
            (IncidentKind::Contact, _) => format!(
                "hits {last} at {speed:.0} mph, closing at {:.0}",
                self.closing_mph.unwrap_or(0.0)
            ),
            _ => format!("leaves the road at {speed:.0} mph, for {seconds:.1} s"),
        };
        match self.damage[..] {
            [0] | [0, 0] => format!("{first} {what}"),
            [own, other] => format!("{first} {what}; damage {own} and {other}"),
            _ => format!("{first} {what}; damage {}", self.damage[0]),
        }
    }
}
