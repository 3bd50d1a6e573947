//! RARS's `stuck` helper, which brings a lost car back to the road.

use super::{Car, Controls};

/// What [`recover`] needs to know of a car.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bearings {
    /// Feet a second.
    pub speed: f64,
    /// The velocity's part towards the left wall.
    pub cross_speed: f64,
    /// Feet from the left wall, negative beyond it.
    pub to_left: f64,
    /// The same from the right wall.
    pub to_right: f64,
    /// Whether the car is moving against the track.
    pub backward: bool,
}

impl From<&Car> for Bearings {
    #[inline]
    fn from(car: &Car) -> Self {
        let road = &car.road;
        let (to_left, to_right) = (road.to_left, road.to_right);
        Self {
            speed: car.speed,
            cross_speed: road.cross_speed,
            to_left,
            to_right,
            backward: road.backward,
        }
    }
}

/// Controls for a car that is off the road, facing backward or nearly stopped; otherwise `None`.
#[inline]
pub fn recover(car: impl Into<Bearings>) -> Option<Controls> {
    let Bearings { speed, cross_speed, to_left, to_right, backward } = car.into();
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
