//! Lines of points.

use glam::DVec2;

/// A chord is bowed by at most this many feet. A longer one may really be straight.
const MAX_BOW: f64 = 1.5;
/// In radians. A sharper turn at one point is a corner, not a piece of a curve.
const CORNER: f64 = 1.0;

/// The sides of a closed line.
pub fn edges(points: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// The lengths of the sides of an open line.
pub fn steps(points: &[DVec2]) -> impl Iterator<Item = f64> {
    points.array_windows().map(|[from, to]| from.distance(*to))
}

pub fn perimeter(points: &[DVec2]) -> f64 {
    edges(points).map(|[from, to]| from.distance(to)).sum()
}

/// The diagonal of the box round the points.
pub fn extent(points: &[DVec2]) -> f64 {
    let corner = |pick: fn(DVec2, DVec2) -> DVec2| points.iter().copied().reduce(pick);
    corner(DVec2::max).unwrap_or_default().distance(corner(DVec2::min).unwrap_or_default())
}

/// Anticlockwise, from −π to π.
pub fn angle_between(from: DVec2, to: DVec2) -> f64 {
    libm::atan2(from.perp_dot(to), from.dot(to))
}

fn nearest_on([from, to]: [DVec2; 2], point: DVec2) -> DVec2 {
    let fraction = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
    from.lerp(to, fraction.clamp(0.0, 1.0))
}

pub fn distance_to(side: [DVec2; 2], point: DVec2) -> f64 {
    nearest_on(side, point).distance(point)
}

/// About where a closed line with short sides crosses itself.
pub fn crossings(points: &[DVec2]) -> Vec<DVec2> {
    let left = |[from, to]: &[DVec2; 2]| from.x.min(to.x);
    let straddles = |[a, b]: [DVec2; 2], ends: [DVec2; 2]| {
        let [first, second] = ends.map(|end| (b - a).perp_dot(end - a));
        first.min(second) < -1e-9 && first.max(second) > 1e-9
    };
    let mut sides: Vec<_> = edges(points).collect();
    sides.sort_by(|a, b| left(a).total_cmp(&left(b)));
    let is_crossed = |&index: &usize| {
        let side @ [from, to] = sides[index];
        let mut near =
            sides[index + 1..].iter().take_while(|other| left(other) <= from.x.max(to.x));
        near.any(|&other| straddles(side, other) && straddles(other, side))
    };
    (0..sides.len()).filter(is_crossed).map(|index| sides[index][0]).collect()
}

/// The value that this `share` of the values are below, or 0 if there are none.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    let index = (values.len() as f64 * share) as usize;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(index, f64::total_cmp).1 }
}

/// `count` points at equal distances round a closed line, from its first. Where the line bends
/// steadily they lie on the curve that its points were taken from, not on the chords.
pub fn resample(points: &[DVec2], count: usize) -> Vec<DVec2> {
    let side = |index: usize| points[(index + 1) % points.len()] - points[index % points.len()];
    let curvature_after = |index: usize| {
        let (into, out) = (side(index), side(index + 1));
        angle_between(into, out) / into.length().max(out.length())
    };
    let spacing = perimeter(points) / count as f64;
    let (mut samples, mut passed) = (Vec::with_capacity(count), 0.0);
    for (index, [from, to]) in edges(points).enumerate() {
        let length = from.distance(to);
        while samples.len() < count && samples.len() as f64 * spacing < passed + length {
            let [first, second] = [index + points.len() - 1, index].map(curvature_after);
            let gentler = first.clamp(second.min(0.0), second.max(0.0));
            let bow = gentler * length * length / 8.0;
            let bow = if bow.abs() < MAX_BOW { bow } else { 0.0 };
            let part = (samples.len() as f64 * spacing - passed) / length;
            let outwards = (from - to).perp() / length;
            samples.push(from.lerp(to, part) + outwards * 4.0 * bow * part * (1.0 - part));
        }
        passed += length;
    }
    samples
}

/// The point of the closed line `other` that is beside each of `points`. Both lines go the same way.
/// Each point is looked for within `reach` sides of the last, so that a crossing does not mislead.
pub fn nearest_points(points: &[DVec2], other: &[DVec2], reach: usize) -> Vec<DVec2> {
    let sides: Vec<_> = edges(other).collect();
    let mut at = 0;
    let nearest = |&point: &DVec2| {
        let feet =
            (at..at + reach).map(|index| (index, nearest_on(sides[index % sides.len()], point)));
        let distance = |(_, foot): &(usize, DVec2)| foot.distance_squared(point);
        let foot;
        (at, foot) = feet.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or((at, point));
        foot
    };
    points.iter().map(nearest).collect()
}

/// A closed line with an arc of this `radius` in each corner that has room for one.
pub fn round_corners(points: &[DVec2], radius: f64) -> Vec<DVec2> {
    let (count, mut rounded) = (points.len(), Vec::new());
    for (index, &point) in points.iter().enumerate() {
        let (into, out) =
            (point - points[(index + count - 1) % count], points[(index + 1) % count] - point);
        let angle = angle_between(into, out);
        let cut = radius * libm::tan(angle.abs() / 2.0);
        if angle.abs() < CORNER || cut > 0.45 * into.length().min(out.length()) {
            rounded.push(point);
            continue;
        }
        let ahead = into.normalize();
        let spoke = -ahead.perp() * radius.copysign(angle);
        rounded.extend((0..=16).map(|step| {
            let (sin, cos) = libm::sincos(angle * f64::from(step) / 16.0);
            point - ahead * cut - spoke + DVec2::new(cos, sin).rotate(spoke)
        }));
    }
    rounded
}
