//! Laps compared, from one replay or several.

use std::collections::BTreeMap;

use serde::Serialize;

use super::bends::{Bend, bends};
use super::{Lap, LapChoice, LapError, LapPoint, Replay};
use crate::driver::DebugData;
use crate::sim::model::TICK;
use crate::track::{Track, mph};

/// Some laps of one track. The first is the reference, which the others are measured against.
pub struct LapAnalysis {
    track: Track,
    laps: Vec<LapTrace>,
}

/// One lap, with all that was recorded along it.
pub struct LapTrace {
    /// The driver's name, and the replay's if there are several.
    pub label: String,
    /// The car, the lap's number and its times.
    pub lap: Lap,
    /// Two or more points, in order of distance.
    pub points: Vec<LapPoint>,
    /// Whether steering and grip were recorded, as they are not in a movie.
    pub has_instruments: bool,
    /// The driver's debug values by name, with one for each point. A value that was not shown is NaN.
    pub debug: BTreeMap<String, Vec<f64>>,
}

/// A corner with half of the straight on either side, so that the corners make up the lap.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Corner {
    /// From 1, after the finish line.
    pub number: usize,
    /// "left" or "right".
    pub turn: &'static str,
    /// Where the corner's part of the lap starts, along the centre line.
    pub from_ft: f64,
    /// The middle of the turn.
    pub apex_ft: f64,
    /// Where the corner's part of the lap ends.
    pub to_ft: f64,
    /// The time that each lap took over the corner.
    pub times_s: Vec<f64>,
    /// How much longer each lap took than the reference.
    pub lost_s: Vec<f64>,
    /// Each lap's lowest speed in the corner.
    pub slowest_mph: Vec<f64>,
}

impl LapAnalysis {
    /// Compares the chosen laps of one or more replays, each given with its name. Where no laps are
    /// chosen, a lone replay gives every car's best lap, and one of several gives its quickest.
    pub fn of(replays: &[(String, &Replay, &[LapChoice])]) -> Result<Self, LapError> {
        let (track, is_alone) = (replays[0].1.header().track.clone(), replays.len() == 1);
        let mut laps = Vec::new();
        for (name, replay, choices) in replays {
            let (other, labels) = (&replay.header().track, replay.header().labels());
            if track.layout() != other.layout() {
                return Err(LapError::DifferentTracks(track.name().into(), other.name().into()));
            }
            let most = if choices.is_empty() && !is_alone { 1 } else { usize::MAX };
            let found = Vec::from_iter(replay.find_laps(name, choices)?.into_iter().take(most));
            for (&lap, points) in found.iter().zip(replay.traces(&found)) {
                let label = &labels[lap.entry];
                let label = if is_alone { label.clone() } else { format!("{label} in {name}") };
                let debug = debug_values(replay, lap, &points);
                laps.push(LapTrace {
                    label,
                    lap,
                    points,
                    has_instruments: !replay.is_movie(),
                    debug,
                });
            }
        }
        Ok(Self { track, laps })
    }

    /// Where the laps were driven.
    pub fn track(&self) -> &Track {
        &self.track
    }

    /// The laps, with the reference first.
    pub fn laps(&self) -> &[LapTrace] {
        &self.laps
    }

    /// How each lap did in each corner. A lap's losses add up to its whole difference.
    pub fn corners(&self) -> Vec<Corner> {
        let bends = bends(&self.track);
        let border = |index: usize| match index {
            0 => 0.0,
            _ if index == bends.len() => self.track.length(),
            _ => bends[index - 1].to.midpoint(bends[index].from),
        };
        let corner = |(index, turn): (usize, &Bend)| {
            let (from_ft, to_ft) = (border(index), border(index + 1));
            let time = |lap: &LapTrace| lap.at(to_ft).time - lap.at(from_ft).time;
            let slowest = |lap: &LapTrace| mph(lap.lowest_speed(from_ft, to_ft));
            Corner {
                number: index + 1,
                turn: if turn.angle > 0.0 { "left" } else { "right" },
                from_ft,
                apex_ft: turn.from.midpoint(turn.to),
                to_ft,
                times_s: self.laps.iter().map(time).collect(),
                lost_s: self.laps.iter().map(|lap| time(lap) - time(&self.laps[0])).collect(),
                slowest_mph: self.laps.iter().map(slowest).collect(),
            }
        };
        bends.iter().enumerate().map(corner).collect()
    }
}

/// The values that a lap's driver showed at its `points`, for as many names as one tick can have.
fn debug_values(replay: &Replay, lap: Lap, points: &[LapPoint]) -> BTreeMap<String, Vec<f64>> {
    let mut columns = BTreeMap::new();
    for (index, point) in points.iter().enumerate() {
        let tick = ((lap.start + point.time) / TICK).round() as u64;
        for (name, value) in replay.debug(tick, lap.entry).iter().flat_map(DebugData::values) {
            if columns.len() < DebugData::MAX_VALUES || columns.contains_key(name) {
                let column = columns.entry(name.clone());
                column.or_insert_with(|| vec![f64::NAN; points.len()])[index] = *value;
            }
        }
    }
    columns
}

impl LapTrace {
    /// The car's lowest speed between two distances from the finish line, in feet a second.
    pub fn lowest_speed(&self, from: f64, to: f64) -> f64 {
        let [start, end] = [from, to].map(|at| self.points.partition_point(|p| p.distance < at));
        self.points[start..end].iter().map(|point| point.speed).fold(self.at(to).speed, f64::min)
    }

    /// The debug value of this `name` on first reaching a `distance`, or NaN if none was shown.
    pub fn debug_at(&self, name: &str, distance: f64) -> f64 {
        let next = self.points.partition_point(|point| point.distance < distance);
        self.debug.get(name).map_or(f64::NAN, |values| values[next.min(values.len() - 1)])
    }

    /// The car on first reaching a `distance` from the finish line.
    pub fn at(&self, distance: f64) -> LapPoint {
        let next = self.points.partition_point(|point| point.distance < distance);
        if next == 0 {
            return self.points[0];
        }
        let next = next.min(self.points.len() - 1);
        let (from, to) = (self.points[next - 1], self.points[next]);
        let fraction = (distance - from.distance) / (to.distance - from.distance);
        let blend = |from: f64, to: f64| from + (to - from) * fraction;
        LapPoint {
            distance,
            time: blend(from.time, to.time),
            speed: blend(from.speed, to.speed),
            position: from.position.lerp(to.position, fraction),
            alpha: blend(from.alpha, to.alpha),
            grip: blend(from.grip, to.grip),
        }
    }
}
