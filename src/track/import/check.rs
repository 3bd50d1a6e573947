//! The last check of an import: whether the track is the circuit of its source.

use glam::DVec2;

use super::polyline::{crossings, nearest_points, perimeter, resample};
use super::{SPACING, rms_and_max};
use crate::track::{Track, Warning};

/// The share by which a track's length may differ from its source's.
const LENGTH_TOLERANCE: f64 = 0.02;

/// The root mean square and the largest distance between the two lines, and the fault that makes
/// the track another circuit, if it has one.
pub fn compare(track: &Track, source: &[DVec2]) -> ([f64; 2], Option<Warning>) {
    let length = perimeter(source);
    let source = resample(source, (2.0 * length / SPACING) as usize);
    let spacing = track.length() / source.len() as f64;
    let place = |index| track.pose_at(index as f64 * spacing, track.width() / 2.0).position;
    let mut centre: Vec<_> = (0..source.len()).map(place).collect();
    // Two points tell the roads at a crossing apart, as one cannot.
    let apart = |&from: &usize| -> f64 {
        [0, 40].map(|on| centre[(from + on) % centre.len()].distance(source[on])).iter().sum()
    };
    let start = (0..centre.len()).min_by(|a, b| apart(a).total_cmp(&apart(b))).unwrap_or(0);
    centre.rotate_left(start);
    let strays = |points: &[DVec2], other: &[DVec2]| {
        // Start a little early, as a corner at the start may have been cut.
        let other = [&other[other.len() - 50..], &other[..other.len() - 50]].concat();
        let feet = nearest_points(points, &other, 150);
        Vec::from_iter(points.iter().zip(feet).map(|(&point, foot)| (point.distance(foot), point)))
    };
    let (out, back) = (strays(&source, &centre), strays(&centre, &source));
    let [rms, _] = rms_and_max(out.iter().map(|(stray, _)| *stray));
    let (max, worst) =
        out.into_iter().chain(back).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();

    let meant = crossings(&source);
    let is_new =
        |place: &DVec2| meant.iter().all(|meant| meant.distance(*place) > 5.0 * track.width());
    let fault = if max > track.width() / 2.0 {
        Some((format!("strays {max:.0} ft from the source, over half the road's width,"), worst))
    } else if let Some(place) = crossings(&centre).into_iter().find(is_new) {
        Some(("crosses itself where the source does not,".into(), place))
    } else {
        let lengths = format!("is {:.0} ft long and the source {length:.0} ft", track.length());
        let differs = (track.length() / length - 1.0).abs() > LENGTH_TOLERANCE;
        differs.then(|| (format!("{lengths}; they differ most"), worst))
    };
    let locate = |(what, place): (String, DVec2)| {
        let from_place = |index: &usize| source[*index].distance(place);
        let nearest = (0..source.len()).min_by(|a, b| from_place(a).total_cmp(&from_place(b)));
        let along = nearest.unwrap_or(0) as f64 * length / source.len() as f64;
        Warning {
            text: format!("the track {what} at {along:.0} ft into the source's lap"),
            places: vec![place],
        }
    };
    ([rms, max], fault.map(locate))
}
