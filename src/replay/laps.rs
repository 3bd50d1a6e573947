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

impl LapPoint {
    fn of(Sample { speed, position, alpha, grip, .. }: Sample, distance: f64, time: f64) -> Self {
        Self { distance, time, speed, position, alpha, grip: grip.length().min(1.0) }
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

    /// For each lap, a point for each end and for each tick between. Distance never falls, so the
    /// ticks on which the car stood or went backwards share one distance.
    pub fn traces(&self, laps: &[Lap]) -> Vec<Vec<LapPoint>> {
        // A block holds every car, so the laps are read together and each block is unpacked once.
        let length = self.header.track.length();
        let frame_at = |time: f64| ((time / TICK) as u64).min(self.ticks());
        let mut traces = vec![Vec::<LapPoint>::new(); laps.len()];
        for frame in 0..=self.ticks() {
            for (lap, points) in laps.iter().zip(&mut traces) {
                let (first, last) = (frame_at(lap.start), frame_at(lap.end));
                if frame == first {
                    points.push(LapPoint::of(self.sample_at(lap.start, lap.entry), 0.0, 0.0));
                } else if (first..=last).contains(&frame) {
                    let sample = self.sample(frame, lap.entry);
                    let reached = sample.progress - (lap.number - 1) as f64 * length;
                    let furthest = points[points.len() - 1].distance;
                    let distance =
                        if (furthest..length).contains(&reached) { reached } else { furthest };
                    points.push(LapPoint::of(sample, distance, frame as f64 * TICK - lap.start));
                }
                if frame == last.max(first) {
                    points.push(LapPoint::of(
                        self.sample_at(lap.end, lap.entry),
                        length,
                        lap.seconds(),
                    ));
                }
            }
        }
        traces
    }
}
