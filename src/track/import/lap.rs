//! Turning a drawn or driven line into one closed lap. All lengths are in feet.

use std::f64::consts::SQRT_2;

use glam::DVec2;

use super::glitches::without_back_steps;
use super::polyline::{
    angle_between, extent, nearest_points, perimeter, quantile, resample, steps,
};

/// Two passes along one road are at most this far apart, unless the circuit is tiny.
const GATE: f64 = 60.0;
/// Laps whose lengths differ by more than this share did not go the same way.
const LAP_SPREAD: f64 = 0.04;
/// The places along a log that are tried as its finish line.
const GATES_TRIED: usize = 24;
/// Steps that are this many times the jitter show which way a line goes.
const CLEAR_STEP: f64 = 12.0;
/// Points that are closer together than this show their own rounding more than the road.
const MIN_STEP: f64 = 4.0;
const MAX_SAMPLES: f64 = 1e6;

/// One lap of a circuit.
#[derive(Clone)]
pub struct SourceLap {
    /// The lap's points. The last is joined to the first.
    pub points: Vec<DVec2>,
    /// How many laps of a log were averaged.
    pub laps: usize,
    /// The variance of the error in its points, times the distance over which that error lasts.
    pub noise: f64,
    /// The distance between the ends, if they are too far apart for a circuit.
    pub gap: Option<f64>,
}

impl SourceLap {
    /// The circuits in a line: one, unless several were written one after the other.
    pub fn all_in(line: &[DVec2], is_drawn: bool) -> Vec<Self> {
        let mut line = line.to_vec();
        line.dedup_by(|a, b| a.distance(*b) < 1e-3);
        let mut laps = Vec::new();
        let mut rest = &line[..];
        while let Some(end) = end_of_first_circuit(rest) {
            laps.push(Self::of(&rest[..end], is_drawn));
            rest = &rest[end..];
        }
        laps.push(Self::of(rest, is_drawn));
        let is_lap = |lap: &Self| lap.gap.is_none() && lap.laps == 1 && lap.noise == 0.0;
        let is_like_first = |lap: &Self| {
            let [first, other] = [&laps[0], lap].map(|lap| resample(&lap.points, 8));
            first.iter().zip(other).all(|(first, other)| first.distance(other) < 2.0 * GATE)
        };
        let are_circuits = laps.iter().all(is_lap) && !laps.iter().all(is_like_first);
        if laps.len() == 1 || are_circuits { laps } else { vec![Self::of(&line, is_drawn)] }
    }

    /// Starts the lap in its straightest stretch.
    pub fn start_on_a_straight(&mut self) {
        const STRETCH: usize = 24;
        let count = (perimeter(&self.points) / 50.0).clamp(100.0, MAX_SAMPLES) as usize;
        let samples = resample(&self.points, count);
        let at = |index: usize| samples[index % samples.len()];
        let reach = |from: &usize| at(*from).distance(at(from + STRETCH));
        if let Some(from) = (0..samples.len()).max_by(|a, b| reach(a).total_cmp(&reach(b))) {
            start_at(&mut self.points, at(from + STRETCH * 2 / 3));
        }
    }

    fn of(line: &[DVec2], is_drawn: bool) -> Self {
        let mut is_joined = line.len() > 1 && line[0].distance(line[line.len() - 1]) < 1e-3;
        let line = &line[..line.len() - usize::from(is_joined)];
        let (mut points, jitter) = denoised(line);
        let noise = jitter * jitter * steps(&points).sum::<f64>() / points.len().max(1) as f64;
        let gate = GATE.min(extent(&points) / 15.0);
        points = without_back_steps(&points, gate / 4.0);
        if is_joined {
            // A step back may lie across the join.
            let half = points.len() / 2;
            points.rotate_left(half);
            points = without_back_steps(&points, gate / 4.0);
            start_at(&mut points, line[0]);
        }
        if let Some(lap) = mean_lap(&points, gate) {
            return Self { noise: lap.noise.max(noise / lap.laps as f64), ..lap };
        }
        // A single lap may run on a little past its start.
        let open_length = points.len();
        while let [first, second, .., before, last] = points[..]
            && (first - last).dot(second - first).max((first - last).dot(last - before)) < 0.0
            && first.distance(last) < gate.max(first.distance(second))
            && !is_joined
        {
            points.pop();
        }
        is_joined |= points.len() < open_length;
        Self {
            gap: gap(&points, gate, is_drawn).filter(|_| !is_joined || points.len() < 3),
            points,
            laps: 1,
            noise,
        }
    }
}

/// Starts a closed line at its nearest point to `place`.
fn start_at(points: &mut [DVec2], place: DVec2) {
    let away = |index: &usize| points[*index].distance(place);
    let start = (0..points.len()).min_by(|a, b| away(a).total_cmp(&away(b)));
    points.rotate_left(start.unwrap_or(0));
}

/// Where a line has come back to its start, and goes on with a jump or a kink.
fn end_of_first_circuit(line: &[DVec2]) -> Option<usize> {
    let [start, second, ..] = *line else { return None };
    let reach = 1.5 * start.distance(second);
    let away = line.iter().position(|point| point.distance(start) > 10.0 * reach)?;
    (away + 1..line.len().saturating_sub(10)).find(|&end| {
        let [before, last, next, after] = [end - 2, end - 1, end, end + 1].map(|index| line[index]);
        last.distance(start) < reach
            && angle_between(last - before, second - start).abs() < 0.5
            && (next.distance(last) > 3.0 * reach
                || angle_between(last - before, after - next).abs() > 0.2)
    })
}

/// The standard deviation of the points' own errors. These make a line zigzag, whereas a road
/// goes on bending the way it was.
pub fn jitter(line: &[DVec2]) -> f64 {
    let zigzag = |&[a, b, c, d]: &[DVec2; 4]| {
        let swerve = |from: DVec2, by: DVec2, to: DVec2| {
            (to - from).normalize_or_zero().perp_dot(from + to - 2.0 * by)
        };
        -swerve(a, b, c) * swerve(b, c, d) * (c - a).dot(d - b).signum()
    };
    let zigzag = quantile(line.array_windows().map(zigzag), 0.5);
    // For independent normal errors that median is 1.8 variances. Less than an inch is rounding.
    let jitter = (zigzag.max(0.0) / 1.8).sqrt();
    if line.len() > 50 && jitter > 0.08 && jitter < extent(line) / 50.0 { jitter } else { 0.0 }
}

/// The mean of each run of points that are close together, which rounding has made a staircase.
fn thinned(line: &[DVec2]) -> Vec<DVec2> {
    let reach = MIN_STEP.min(extent(line) / 300.0);
    let (mut rest, mut means) = (line, Vec::new());
    while let [first, others @ ..] = rest {
        let near = others.iter().take_while(|point| point.distance(*first) < reach);
        let run;
        (run, rest) = rest.split_at(1 + near.count());
        means.push(mean(run));
    }
    means
}

fn mean(points: &[DVec2]) -> DVec2 {
    points.iter().sum::<DVec2>() / points.len() as f64
}

/// The line with its jitter averaged away, and the jitter that remains. A standstill becomes one
/// point, and the points at which the line doubles back are dropped.
fn denoised(line: &[DVec2]) -> (Vec<DVec2>, f64) {
    let mut line = if jitter(line) == 0.0 { thinned(line) } else { line.to_vec() };
    let mut jitter = jitter(&line);
    if jitter == 0.0 {
        return (line, 0.0);
    }
    let reach = (4.0 * jitter).max(4.0);
    while line.len() > 200 && quantile(steps(&line), 0.9) < CLEAR_STEP * jitter {
        line = line.chunks(2).map(mean).collect();
        jitter /= SQRT_2;
    }
    let mut means: Vec<(DVec2, f64)> = Vec::new();
    for point in line {
        match means.last_mut() {
            // The longer a car has stood, the likelier that a stray point is only jitter.
            Some((mean, count))
                if mean.distance(point) < if *count < 4.0 { 6.0 * jitter } else { 2.0 * reach } =>
            {
                *count += 1.0;
                *mean += (point - *mean) / *count;
            }
            _ => means.push((point, 1.0)),
        }
    }
    let mut kept: Vec<DVec2> = Vec::new();
    for (point, _) in means {
        while let [.., before, last] = kept[..]
            && angle_between(last - before, point - last).abs() > 2.2
        {
            kept.pop();
        }
        kept.push(point);
    }
    (kept, jitter)
}

/// The distance between the ends, unless it is small, or a step like the others between samples.
fn gap(points: &[DVec2], gate: f64, is_drawn: bool) -> Option<f64> {
    let [first, second, .., last] = *points else { return Some(extent(points)) };
    let (closing, before_last) = (first - last, points[points.len() - 2]);
    let gap = closing.length();
    let is_in_line = [last - before_last, second - first]
        .iter()
        .all(|&side| angle_between(side, closing).abs() < 0.5);
    let usual = 3.0 * quantile(steps(points), 0.75);
    let longest = if is_in_line { 1.5 * steps(points).fold(0.0, f64::max) } else { 0.0 };
    let allowed = if is_drawn { gate } else { gate.max(usual).max(longest) };
    (gap > allowed || gap > 0.6 * steps(points).sum::<f64>()).then_some(gap)
}

/// The mean of the whole laps in a line that goes round more than once.
fn mean_lap(line: &[DVec2], gate: f64) -> Option<SourceLap> {
    if line.len() < 3 || gate <= 0.0 {
        return None;
    }
    let (round, open) = (perimeter(line), steps(line).sum::<f64>());
    let count = (round / (gate / 8.0)).min(MAX_SAMPLES);
    let (mut path, spacing) = (resample(line, count as usize), round / count);
    path.truncate((open / spacing) as usize + 1);

    // A log may start and end in the paddock, so its first point need not be on the circuit.
    let gates = (0..GATES_TRIED).rev().map(|index| index * path.len() / GATES_TRIED);
    let passes = gates.map(|from| passes(&path, from, gate)).max_by_key(Vec::len)?;
    let mut laps: Vec<_> = passes.array_windows().map(|&[from, to]| &path[from..to]).collect();
    laps.sort_by_key(|lap| lap.len());
    let base = *laps.get(laps.len().saturating_sub(1) / 2)?;
    laps.retain(|lap| (lap.len() as f64 / base.len() as f64 - 1.0).abs() < LAP_SPREAD);

    let beside: Vec<_> = laps.iter().map(|lap| nearest_points(base, lap, 16)).collect();
    let mut variance = 0.0;
    let mean = |(index, &point): (usize, &DVec2)| {
        let near = beside.iter().map(|lap| lap[index]).filter(|other| other.distance(point) < gate);
        let count = near.clone().count().max(1) as f64;
        let mean = point + near.clone().map(|other| other - point).sum::<DVec2>() / count;
        let squares: f64 = near.map(|other| other.distance_squared(mean)).sum();
        variance += squares / (count * (count - 1.0)).max(1.0) / base.len() as f64;
        mean
    };
    let mut points: Vec<_> = base.iter().enumerate().map(mean).collect();
    points.dedup();
    start_at(&mut points, line[0]);
    Some(SourceLap { points, laps: laps.len(), noise: variance * GATE, gap: None })
}

/// The samples at which the path crosses a gate that stands across it at `from`, and goes on the
/// same way as it did there.
fn passes(path: &[DVec2], from: usize, gate: f64) -> Vec<usize> {
    let Some(&onwards) = path.get(from + 8) else { return Vec::new() };
    let (post, ahead) = (path[from], onwards - path[from]);
    let (mut passes, mut has_left) = (vec![from], false);
    for (index, &[before, point]) in (1..).zip(path.array_windows()).skip(from) {
        let crosses = ahead.dot(before - post) < 0.0 && ahead.dot(point - post) >= 0.0;
        let mut following = path[from..].iter().zip(&path[index..]).take(100);
        has_left |= point.distance(post) > 5.0 * gate;
        if crosses && has_left && following.all(|(first, again)| first.distance(*again) < gate) {
            passes.push(index);
            has_left = false;
        }
    }
    passes
}
