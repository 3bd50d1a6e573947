//! The laps in a replay.

use glam::DVec2;

use super::{Replay, Sample};
use crate::sim::model::TICK;

/// One lap of one car, from line to line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lap {
    /// The car.
    pub entry: usize,
    /// The lap's number, from 1.
    pub number: usize,
    /// When the lap began, on the session's clock.
    pub start: f64,
    /// When the lap ended.
    pub end: f64,
}

/// A car on its way round a lap.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LapPoint {
    /// The furthest that the car has come since the finish line, in feet along the centre line.
    pub distance: f64,
    /// Seconds since the finish line.
    pub time: f64,
    /// Feet a second.
    pub speed: f64,
    /// The car's centre.
    pub position: DVec2,
    /// The wheel's angle, left positive.
    pub alpha: f64,
    /// The share of the tyres' grip that is in use.
    pub grip: f64,
}

impl Lap {
    /// The lap time.
    pub fn seconds(&self) -> f64 {
        self.end - self.start
    }
}

impl Replay {
    /// The laps that a car completed, in order.
    pub fn laps(&self, entry: usize) -> impl Iterator<Item = Lap> + '_ {
        let pairs = self.crossings[entry].array_windows().zip(1..);
        pairs.map(move |(&[start, end], number)| Lap { entry, number, start, end })
    }

    /// The quickest lap that a car had completed by a `time`.
    pub fn best_lap(&self, entry: usize, time: f64) -> Option<Lap> {
        let done = self.laps(entry).take_while(|lap| lap.end <= time);
        done.min_by(|a, b| a.seconds().total_cmp(&b.seconds()))
    }

    /// A point for each end of the lap and for each tick between. Distance never falls, so the
    /// ticks on which the car stood or went backwards share one distance.
    pub fn trace(&self, lap: Lap) -> Vec<LapPoint> {
        let length = self.header.track.length();
        let [first, last] = [lap.start, lap.end].map(|time| self.sample_at(time, lap.entry));
        let point = |distance, time, Sample { speed, position, alpha, grip, .. }| LapPoint {
            distance,
            time,
            speed,
            position,
            alpha,
            grip: grip.length().min(1.0),
        };
        let mut points = vec![point(0.0, 0.0, first)];
        let last_frame = ((lap.end / TICK) as u64).min(self.ticks());
        for frame in (lap.start / TICK).ceil() as u64..=last_frame {
            let sample = self.sample(frame, lap.entry);
            let distance = sample.progress - (lap.number - 1) as f64 * length;
            let furthest = points[points.len() - 1].distance;
            let distance = if (furthest..length).contains(&distance) { distance } else { furthest };
            points.push(point(distance, frame as f64 * TICK - lap.start, sample));
        }
        points.push(point(length, lap.seconds(), last));
        points
    }
}
