//! Turning a movie into a replay, with a frame for every tick.

use glam::{DVec2, dvec2};

use super::{Movie, SAMPLES_PER_KEY, STEPS_PER_RADIAN, TICKS_PER_SAMPLE};
use crate::replay::progress::{LeaderHistory, Odometer};
use crate::replay::sample::heading_change;
use crate::replay::{CarState, Completeness, Replay, ReplayHeader, Sample};
use crate::sim::model::TICK;
use crate::sim::{Edition, Settings};
use crate::track::Track;

impl Movie {
    /// Whether the cars start on `track`, as they do if it is the one that the movie was made on.
    pub fn fits(&self, track: &Track) -> bool {
        let pole = &self.positions[4 * self.grid[0]..];
        start_segment(track, key_position(pole)).is_some()
    }

    /// Speeds, places, gaps and laps are worked out from the positions.
    pub fn to_replay(&self, track: Track) -> Replay {
        let (paths, is_whole) = self.decode();
        let settings = Settings {
            stage: self.stage,
            grid: self.grid.clone(),
            ..Settings::race(paths.len(), 1)
        };
        let names = self.cars.iter().map(|car| car.name.clone()).collect();
        let header = ReplayHeader {
            track: track.clone(),
            settings,
            seed: None,
            names,
            liveries: Vec::new(),
            rules: Edition::Current,
        };
        let completeness = if is_whole { Completeness::Whole } else { Completeness::CutShort };
        let mut replay = Replay::new(header, completeness);

        // A car that is not on the road at the start is not in the session.
        let odometer = |path: &Vec<DVec2>| {
            start_segment(&track, path[0]).map(|segment| Odometer::new(&track, segment, path[0]))
        };
        let mut odometers: Vec<_> = paths.iter().map(odometer).collect();
        let mut samples = vec![Sample::default(); paths.len()];
        let mut order: Vec<_> =
            (0..paths.len()).filter(|&entry| odometers[entry].is_some()).collect();
        let mut leader = LeaderHistory::default();
        for frame in 0..=(paths[0].len() as u64 - 1) * TICKS_PER_SAMPLE {
            let time = frame as f64 * TICK;
            for (entry, odometer) in odometers.iter_mut().enumerate() {
                let Some(odometer) = odometer else { continue };
                let (sample, crossings) = (&mut samples[entry], &mut replay.crossings[entry]);
                let (position, velocity) = spline(&paths[entry], frame);
                let progress = odometer.read(&track, position);
                let past_line = progress - crossings.len() as f64 * track.length();
                if past_line > 0.0 {
                    crossings
                        .push(time - TICK * (past_line / (progress - sample.progress)).min(1.0));
                }
                let course = velocity.try_normalize().map_or(sample.heading, DVec2::to_angle);
                *sample = Sample {
                    position,
                    heading: self.heading_at(frame, entry).unwrap_or(course),
                    speed: velocity.length(),
                    progress,
                    laps: crossings.len().saturating_sub(1) as u32,
                    state: CarState::Running,
                    ..Sample::default()
                };
            }
            order.sort_by(|&a, &b| samples[b].progress.total_cmp(&samples[a].progress));
            for (place, &entry) in (0..).zip(&order) {
                let sample = &mut samples[entry];
                leader.advance(sample.progress, time, track.length());
                (sample.place, sample.gap) = (place, leader.gap(sample.progress, time));
            }
            replay.push(&samples);
        }
        replay
    }

    /// Each car's position at each sample, and whether the last sample is complete.
    fn decode(&self) -> (Vec<Vec<DVec2>>, bool) {
        let mut paths = vec![Vec::<DVec2>::new(); self.cars.len()];
        let mut rest = &self.positions[..];
        loop {
            let is_key = paths[0].len().is_multiple_of(SAMPLES_PER_KEY);
            let size = if is_key { 4 } else { 2 };
            let Some(sample) = rest.split_off(..size * paths.len()) else {
                return (paths, rest.is_empty());
            };
            for (path, bytes) in paths.iter_mut().zip(sample.chunks(size)) {
                let change = dvec2((bytes[0] as i8).into(), (bytes[1] as i8).into());
                path.push(if is_key { key_position(bytes) } else { path[path.len() - 1] + change });
            }
        }
    }

    /// Headings are sampled a tick later than positions.
    fn heading_at(&self, frame: u64, entry: usize) -> Option<f64> {
        let samples = frame.saturating_sub(1) as f64 / TICKS_PER_SAMPLE as f64;
        let angle = |sample: usize| {
            Some(f64::from(*self.angles.get(sample * self.cars.len() + entry)?) / STEPS_PER_RADIAN)
        };
        let from = angle(samples as usize)?;
        let to = angle(samples as usize + 1).unwrap_or(from);
        Some(from + heading_change(from, to) * samples.fract())
    }
}

fn key_position(bytes: &[u8]) -> DVec2 {
    DVec2::from([0, 2].map(|at| f64::from(i16::from_be_bytes([bytes[at], bytes[at + 1]]))))
}

/// The segment under a car on the grid, which stretches back from the finish line.
fn start_segment(track: &Track, position: DVec2) -> Option<usize> {
    const SLACK: f64 = 4.0;
    let holds = |&index: &usize| {
        let segment = &track.segments()[index];
        let measure = segment.measure(position);
        (-SLACK..=segment.length + SLACK).contains(&(measure.to_end * segment.scale))
            && (-SLACK..=track.width() + SLACK).contains(&measure.to_right)
    };
    [0].into_iter().chain((1..track.segments().len()).rev()).find(holds)
}

/// The position and velocity on a Catmull–Rom spline through a car's samples.
fn spline(path: &[DVec2], frame: u64) -> (DVec2, DVec2) {
    let (sample, last) = ((frame / TICKS_PER_SAMPLE) as usize, path.len() - 1);
    let t = (frame % TICKS_PER_SAMPLE) as f64 / TICKS_PER_SAMPLE as f64;
    let tangent = |at: usize| {
        let (before, after) = (at.saturating_sub(1), (at + 1).min(last));
        (path[after] - path[before]) / (after - before).max(1) as f64
    };
    let next = (sample + 1).min(last);
    let (chord, start, end) = (path[next] - path[sample], tangent(sample), tangent(next));
    let (square, cube) = (3.0 * chord - 2.0 * start - end, start + end - 2.0 * chord);
    // The spline's own slope would make the most of the rounding to whole feet.
    let velocity = start.lerp(end, t) / (TICKS_PER_SAMPLE as f64 * TICK);
    (path[sample] + t * (start + t * (square + t * cube)), velocity)
}
