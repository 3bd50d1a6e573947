//! How far round the track cars are, and how long ago the first of them was there.

use std::collections::VecDeque;

use glam::DVec2;

use crate::track::Track;

/// Follows one car from segment to segment, which stays right where a track crosses itself.
#[derive(Clone)]
pub(super) struct Odometer {
    segment: usize,
    /// The progress at the finish line on the current round of the segments.
    base: f64,
}

impl Odometer {
    /// For a car at `position` in `segment`, which has yet to cross the start line.
    pub fn new(track: &Track, segment: usize, position: DVec2) -> Self {
        let mut odometer = Self { segment, base: 0.0 };
        // Allows for rounding in a car that starts on the line.
        if odometer.read(track, position) > 2.0 {
            odometer.base -= track.length();
        }
        odometer
    }

    /// Feet since the start line.
    pub fn read(&mut self, track: &Track, position: DVec2) -> f64 {
        let (segment, measure) = track.follow(self.segment, position);
        if segment < self.segment {
            self.base += track.length();
        }
        self.segment = segment;
        self.base + track.segments()[segment].distance(&measure)
    }
}

/// When the leading car reached each place, over the last two laps.
#[derive(Clone, Default)]
pub(super) struct LeaderHistory {
    /// Progress and time, both rising.
    marks: VecDeque<(f64, f64)>,
}

impl LeaderHistory {
    pub fn advance(&mut self, progress: f64, time: f64, lap: f64) {
        if self.marks.back().is_none_or(|&(furthest, _)| progress > furthest) {
            self.marks.push_back((progress, time));
        }
        while self.marks.front().is_some_and(|&(oldest, _)| oldest < progress - 2.0 * lap) {
            self.marks.pop_front();
        }
    }

    /// Seconds from when the leader reached `progress` until `time`, or 0 if that is not known.
    pub fn gap(&self, progress: f64, time: f64) -> f64 {
        let next = self.marks.partition_point(|&(mark, _)| mark < progress);
        match (self.marks.get(next.wrapping_sub(1)), self.marks.get(next)) {
            (Some(&(from, start)), Some(&(to, end))) => {
                time - start - (end - start) * (progress - from) / (to - from)
            }
            _ => 0.0,
        }
    }
}
