//! K1999's path optimisation (Coulom 2002, Appendix C).

use super::smoothing::Smoother;
use super::{Envelope, Gates, Line, Margins, descent};
use crate::track::Track;

/// Plans a line by smoothing its curvature.
pub fn plan(track: &Track, envelope: &Envelope, margins: Margins) -> Line {
    plan_lane(track, envelope, margins, 0.0, track.width())
}

/// Plans a line that stays between two distances from the right wall.
pub fn plan_lane(
    track: &Track,
    envelope: &Envelope,
    margins: Margins,
    low: f64,
    high: f64,
) -> Line {
    let gates = gates(track).narrowed(low, high);
    let path = Smoother { envelope, margins }.solve(&gates);
    Line::new(gates, &path, envelope)
}

/// Plans a line, then improves its lap time by gradient descent.
pub fn plan_tuned(track: &Track, envelope: &Envelope, margins: Margins) -> Line {
    let gates = gates(track);
    let path = Smoother { envelope, margins }.solve(&gates);
    Line::new(gates, &descent::improve(path, envelope, margins), envelope)
}

fn gates(track: &Track) -> Gates {
    Gates::new(track, 12.0, 0.2)
}
