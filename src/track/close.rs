//! Closing a track by the least change to its lengths and angles.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};

use super::{Pose, Segment, Shape, Track};

/// A size is at most doubled or halved twice. More would make another track of it.
const MAX_FACTOR: f64 = 4.0;
/// The most that the logarithm of a size changes in one step.
const MAX_STEP: f64 = 0.1;
/// The gap in feet below which the ends have met.
const TOLERANCE: f64 = 1e-6;

/// A track that no small change closes.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{track} cannot be closed by changing its lengths and angles a little: {cause}")]
pub struct CloseError {
    /// The track's name.
    pub track: String,
    /// The likely mistake in the track's file.
    pub cause: String,
}

/// A length or an angle that differs between two tracks.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct SizeChange {
    /// The segment's number, from 1.
    pub segment: usize,
    /// "ft" or "degrees".
    pub unit: &'static str,
    /// The size before.
    pub from: f64,
    /// The size after.
    pub to: f64,
}

impl Track {
    /// The segments whose sizes are different in the [`closed`](Self::closed) track.
    pub fn changes_to(&self, closed: &Self) -> Vec<SizeChange> {
        let pairs = self.layout.shapes.iter().zip(&closed.layout.shapes).zip(1..);
        let change = |((from, to), segment): ((&Shape, &Shape), usize)| {
            let (unit, scale) =
                if from.is_straight() { ("ft", 1.0) } else { ("degrees", 1f64.to_degrees()) };
            SizeChange { segment, unit, from: from.size * scale, to: to.size * scale }
        };
        pairs.filter(|((from, to), _)| from != to).map(change).collect()
    }

    /// The track with its ends made to meet. The radii stay, and the sum of the squares of the
    /// relative changes to lengths and angles is least. A closed track is not changed.
    pub fn closed(&self) -> Result<Self, CloseError> {
        if self.describe_gap().is_none() {
            return Ok(self.clone());
        }
        let mend = || {
            // A mistake in the file needs correcting, not hiding behind other numbers.
            self.likely_mistake.is_none().then_some(())?;
            let mut layout = self.layout.clone();
            layout.shapes = closed(&layout.shapes, layout.width)?;
            // Pit places before the line are counted round the lap, and keep their distance from it.
            let (pit, growth) = (layout.pit, (layout.length() - self.length).round());
            let moved = |place: f64| if place > self.length / 2.0 { place + growth } else { place };
            [layout.pit.entry, layout.pit.start, layout.pit.end, layout.pit.exit] =
                [pit.entry, pit.start, pit.end, pit.exit].map(moved);
            Self::new(&self.name, layout).ok()
        };
        mend().ok_or_else(|| CloseError { track: self.name.clone(), cause: self.likely_cause() })
    }
}

/// Newton's method for the least-norm logarithms of the factors that close the shapes.
pub(super) fn closed(shapes: &[Shape], width: f64) -> Option<Vec<Shape>> {
    // Makes a radian of miss count about as much as what it does to the far side of the track.
    let lever = shapes.iter().map(|shape| shape.length(width)).sum::<f64>() / TAU;
    let mut logarithms = vec![0.0; shapes.len()];
    let (mut whole_turns, mut multipliers) = (None, DVec3::ZERO);
    for _ in 0..300 {
        let mut end = Pose::default();
        let lay = |(shape, &logarithm): (&Shape, &f64)| {
            let shape = Shape { size: shape.size * libm::exp(logarithm), ..*shape };
            let segment = Segment::new(shape, width, end, 0.0);
            end = segment.end;
            segment
        };
        let segments: Vec<_> = shapes.iter().zip(&logarithms).map(lay).collect();
        let turn = *whole_turns.get_or_insert((end.heading / TAU).round() * TAU);
        let miss = end.position.extend((end.heading - turn) * lever);
        if miss.length() < TOLERANCE {
            let is_small =
                logarithms.iter().all(|change: &f64| change.abs() < libm::log(MAX_FACTOR));
            return is_small
                .then(|| segments.iter().map(|segment| segment.shape.rounded()).collect());
        }

        // A longer straight pushes the end along it, and a longer arc swings the end round its centre.
        let slope = |segment: &Segment| match segment.is_straight() {
            true => (segment.end.position - segment.start.position).extend(0.0),
            false => {
                (end.position - segment.centre).perp().extend(lever)
                    * segment.turn
                    * segment.shape.size
            }
        };
        let slopes: Vec<_> = segments.iter().map(slope).collect();
        // A circle's end can move in one way only. The ridge holds the multipliers near their last
        // values, so it does not move the answer.
        let ridge = 1e-4 * lever * lever;
        let mut gram = DMat3::from_diagonal(DVec3::splat(ridge));
        let mut wanted = ridge * multipliers - miss;
        for (&slope, logarithm) in slopes.iter().zip(&logarithms) {
            gram += DMat3::from_cols(slope * slope.x, slope * slope.y, slope * slope.z);
            wanted += slope * *logarithm;
        }
        multipliers = gram.inverse() * wanted;
        let steps: Vec<_> = slopes
            .iter()
            .zip(&logarithms)
            .map(|(slope, now)| slope.dot(multipliers) - now)
            .collect();
        let share = MAX_STEP / steps.iter().fold(MAX_STEP, |most, step| step.abs().max(most));
        logarithms.iter_mut().zip(steps).for_each(|(logarithm, step)| *logarithm += share * step);
    }
    None
}
