//! Faults that a line's maker did not mean: wild fixes, and small steps backwards. Lengths are in feet.

use glam::DVec2;

use super::lap::jitter;
use super::polyline::{angle_between, distance_to, extent, quantile, steps};

/// The most fixes in a row that are taken for wild.
const MAX_RUN: usize = 8;
/// A fix that is nearer than this to its neighbours' line is left to the smoothing.
const MIN_STRAY: f64 = 30.0;
/// With fewer points than this, a line is a sketch, and each corner is meant.
const MIN_FIXES: usize = 30;

/// Drops the points that leap away from a line which then goes on as before, and gives their indices.
pub fn drop_wild_fixes(line: &mut Vec<DVec2>) -> Vec<usize> {
    let wild = wild_fixes(line);
    *line =
        (0..line.len()).filter(|at| wild.binary_search(at).is_err()).map(|at| line[at]).collect();
    wild
}

fn wild_fixes(line: &[DVec2]) -> Vec<usize> {
    let mut distinct = Vec::from_iter(0..line.len());
    distinct.dedup_by_key(|index| line[*index]);
    let mut points: Vec<_> = distinct.iter().map(|&index| line[index]).collect();
    points.pop_if(|last| *last == line[0]);
    let count = points.len();
    if count < MIN_FIXES {
        return Vec::new();
    }
    let least = MIN_STRAY.max(6.0 * jitter(&points));
    let at = |index: usize| points[index % count];
    let usual_step =
        |from: usize| quantile(steps(&[0, 1, 2, 3, 4, 5].map(|on| at(from + on))), 0.5);
    let is_wild = |first: usize, run: usize| {
        let [earlier, before, after, later] =
            [first - 2, first - 1, first + run, first + run + 1].map(at);
        let (into, chord, onwards) = (before - earlier, after - before, later - after);
        let (out, back) = (at(first) - before, after - at(first + run - 1));
        let strays = (first..first + run).map(|index| distance_to([before, after], at(index)));
        let stray = strays.fold(f64::MAX, f64::min);
        let bend = |a, b, c, d| angle_between(a, b).abs().max(angle_between(c, d).abs());
        if stray < least || bend(into, out, back, onwards) < 0.5 {
            return false;
        }
        let step = usual_step(first - 6).max(usual_step(first + run));
        let goes_straight_on = run == 1 && bend(into, chord, chord, onwards) < 0.8;
        chord.length() < 1.5 * (run + 1) as f64 * step + least
            && stray > step * if goes_straight_on { 0.75 } else { 2.5 }
    };
    // A log's ends need not meet, so a fix there is wild if it is further off than the rest is wide.
    let size = extent(&points[MAX_RUN..count - MAX_RUN]);
    let is_far = |index: usize| at(index).distance(points[count / 2]) > 3.0 * size;
    let mut wild: Vec<_> =
        (0..MAX_RUN).chain(count - MAX_RUN..count).filter(|&at| is_far(at)).collect();
    let mut first = count;
    while first < 2 * count {
        let run = (1..=MAX_RUN).find(|&run| is_wild(first, run)).unwrap_or(0);
        wild.extend((first..first + run).map(|index| index % count));
        first += run + 1;
    }
    wild.sort_unstable();
    wild.dedup();
    if wild.len() > count / 4 {
        return Vec::new();
    }
    let with_repeats =
        |first: usize| (first..line.len()).take_while(move |&at| line[at] == line[first]);
    wild.into_iter().flat_map(|index| with_repeats(distinct[index])).collect()
}

/// A line without the short stretches that go back along it and then on again, less than `reach`
/// to its side. A handle that points the wrong way draws one.
pub fn without_back_steps(line: &[DVec2], reach: f64) -> Vec<DVec2> {
    let (mut kept, mut rest) = (Vec::<DVec2>::new(), line);
    while let [point, later @ ..] = rest {
        rest = later;
        if let Some(&before) =
            kept.iter().rev().take(50).find(|other| other.distance(*point) > reach)
        {
            let ahead = (*point - before).normalize();
            let is_behind = |other: &DVec2| ahead.dot(*other - *point) <= 0.0;
            let is_on_road = |other: &&DVec2| {
                is_behind(other)
                    && distance_to([*point, *point - 12.0 * reach * ahead], **other) < reach
            };
            let behind = later.iter().take(200).take_while(is_on_road).count();
            if let Some(next) = later.get(behind).filter(|next| behind > 0 && !is_behind(next)) {
                // The line comes back a little to one side, and is rejoined gently, not by a kink.
                let aside = ahead.perp_dot(*next - *point).abs().min(reach);
                let ramp = [*point, *point + 25.0 * aside * ahead];
                let on_ramp = later[behind..]
                    .iter()
                    .take_while(|other| distance_to(ramp, **other) < aside + 1.0);
                rest = &later[behind + on_ramp.count().saturating_sub(1)..];
            }
        }
        kept.push(*point);
    }
    kept
}
