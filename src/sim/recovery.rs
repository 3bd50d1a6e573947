//! RARS's `stuck` helper, which brings a lost car back to the road.

use super::{Car, Controls, RoadPosition};

/// Controls for a car that is off the road, facing backward or nearly stopped; otherwise `None`.
#[inline]
pub fn recover(&Car { speed, road, .. }: &Car) -> Option<Controls> {
    let RoadPosition { cross_speed, to_left, to_right, backward, .. } = road;
    let reverse = || Controls::new(0.0, if speed > 10.0 { 0.0 } else { -15.0 });
    let creep = |side: f64| Controls::new(0.03 * side, 0.66667 * speed + 10.0);

    Some(if to_left < 0.0 || to_right < 0.0 {
        let side = if to_left < 0.0 { 1.0 } else { -1.0 };
        let outwards = side * cross_speed;
        if outwards > speed / 2.0 || (backward && outwards > -speed / 2.0) {
            reverse()
        } else {
            creep(if outwards < -speed / 2.0 { side } else { -side })
        }
    } else if backward {
        if cross_speed.abs() > 0.866 * speed { creep(-cross_speed.signum()) } else { reverse() }
    } else if speed < 15.0 {
        let side = if to_right > to_left { 1.0 } else { -1.0 };
        creep(if side * cross_speed < -0.7 * speed { -side } else { side })
    } else {
        return None;
    })
}
