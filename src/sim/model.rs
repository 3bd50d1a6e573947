//! The car: its constants, its tyres and its engine.

use std::str::FromStr;

use glam::DVec2;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::math;

/// Seconds between two controls.
pub const TICK: f64 = 0.0549;
/// Feet a second squared.
pub const GRAVITY: f64 = 32.2;
/// Slugs, without fuel.
pub const EMPTY_MASS: f64 = 75.0;
/// Foot-pounds a second.
pub const MAX_POWER: f64 = 100_000.0;
/// The power that is given when more than full power is asked for.
pub const GOVERNED_POWER: f64 = 0.9975 * MAX_POWER;
/// Pounds of drag for each (ft/s)² of an undamaged car in still air.
pub const DRAG: f64 = 0.0065;
/// Pounds of fuel.
pub const TANK: f64 = 150.0;
/// Pounds of fuel burnt for each foot-pound of work.
pub const FUEL_PER_WORK: f64 = 0.45e-6;
/// Feet.
pub const CAR_LENGTH: f64 = 20.0;
/// Feet.
pub const CAR_WIDTH: f64 = 10.0;
/// A car with more damage than this retires.
pub const MAX_DAMAGE: u32 = 30_000;
/// The most that alpha changes in one tick, in radians.
pub const STEERING_STEP: f64 = 3.2 * TICK;
/// The share of its speed at which the wheel of a finished car is held, to slow it.
pub(crate) const COOL_DOWN_RATIO: f64 = 0.95;
/// The slip speed, in feet a second, that sets how soon grip builds up. Random traction varies it.
pub const SLIP_SCALE: f64 = 2.0;
/// Asphalt loses some grip above this slip speed.
const ASPHALT_BREAKAWAY: f64 = 20.0;

/// The mass in slugs of a car that carries `fuel` pounds.
#[inline]
pub fn mass(fuel: f64) -> f64 {
    EMPTY_MASS + fuel * (1.0 / GRAVITY)
}

/// The drag in pounds of a car in still air.
#[inline]
pub fn drag(speed: f64, damage: u32) -> f64 {
    DRAG * speed * speed * (1.0 + f64::from(damage) * (1.0 / 15_000.0))
}

/// What the road is made of. Files store RARS's number for the surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "u8")]
pub enum Surface {
    /// Surface 0, where grip builds up slowly.
    Loose,
    /// Surface 1.
    #[default]
    Hard,
    /// Surface 2, with the most grip.
    Asphalt,
}

impl Surface {
    /// The friction coefficient that the tyres approach as they slip faster.
    #[inline]
    pub fn peak_friction(self) -> f64 {
        match self {
            Self::Loose => 1.0,
            Self::Hard => 1.05,
            Self::Asphalt => 1.8,
        }
    }

    /// The friction coefficient μ at a `slip` speed, with the usual [`SLIP_SCALE`].
    #[inline]
    pub fn friction(self, slip: f64) -> f64 {
        self.frictions(slip, SLIP_SCALE).x
    }

    /// The friction coefficient with the usual scale, and with another, for the cost of one.
    #[inline(always)]
    fn frictions(self, slip: f64, other_scale: f64) -> DVec2 {
        let scaled = slip / DVec2::new(SLIP_SCALE, other_scale);
        if self == Self::Loose {
            return scaled / (1.0 + scaled);
        }
        let friction = self.peak_friction() * (1.0 - math::decay(scaled));
        if self == Self::Asphalt && slip > ASPHALT_BREAKAWAY { friction - 0.2 } else { friction }
    }

    /// The slip speed that gives a `friction` below the peak, to five decimals.
    #[inline]
    pub fn slip_for(self, friction: f64) -> f64 {
        match self {
            Self::Loose => SLIP_SCALE * friction / (1.0 - friction),
            _ => -SLIP_SCALE * math::rough_log(1.0 - friction / self.peak_friction()),
        }
    }

    /// How fast friction grows with slip, where it has reached `friction`.
    #[inline]
    pub(crate) fn friction_slope(self, friction: f64) -> f64 {
        let unused = self.peak_friction() - friction;
        if self == Self::Loose { unused * unused / SLIP_SCALE } else { unused / SLIP_SCALE }
    }
}

impl From<Surface> for u8 {
    fn from(surface: Surface) -> Self {
        surface as Self
    }
}

impl TryFrom<u8> for Surface {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        let surface = [Self::Loose, Self::Hard, Self::Asphalt].get(usize::from(number)).copied();
        surface.ok_or("the surfaces are loose (0), hard (1) and asphalt (2)")
    }
}

/// Reads a surface's name, or RARS's number for it.
impl FromStr for Surface {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |name: &&str| name.eq_ignore_ascii_case(text);
        let named = ["loose", "hard", "asphalt"].iter().position(is_named);
        Self::try_from(named.map_or_else(|| text.parse().unwrap_or(u8::MAX), |index| index as u8))
    }
}

/// JSON may give the name in place of the number.
impl<'de> Deserialize<'de> for Surface {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if !from.is_human_readable() {
            return Self::try_from(u8::deserialize(from)?).map_err(de::Error::custom);
        }
        let value = serde_json::Value::deserialize(from)?;
        value.as_str().unwrap_or(&value.to_string()).parse().map_err(de::Error::custom)
    }
}

/// The car's one wheel during a tick. Vectors have x along the velocity and y to its left.
#[derive(Clone, Copy, Debug)]
pub struct Wheel {
    /// The road's surface.
    pub surface: Surface,
    /// The car's weight in pounds.
    pub load: f64,
    /// The car's speed.
    pub speed: f64,
    /// The cosine and sine of alpha.
    pub direction: DVec2,
    /// The [`SLIP_SCALE`], as varied by random traction.
    pub slip_scale: f64,
}

/// The slip, force and power of a [`Wheel`] at one surface speed.
#[derive(Clone, Copy, Debug)]
pub struct Grip {
    /// The wheel's surface speed.
    pub vc: f64,
    /// The tyre's velocity over the road, reversed.
    pub slip: DVec2,
    /// The road's push on the car, in pounds.
    pub force: DVec2,
    /// The force at the wheel's own slip scale. Power and fuel do not depend on that scale.
    pub varied_force: DVec2,
    /// What the engine supplies; negative when braking.
    pub power: f64,
}

impl Wheel {
    /// The grip at a surface speed of `vc`, with no limit on power.
    #[inline(always)]
    pub fn grip(&self, vc: f64) -> Grip {
        let slip = self.direction * vc - DVec2::new(self.speed, 0.0);
        let slip_speed = slip.length();
        let stiffness = if slip_speed < 1e-4 {
            DVec2::ZERO
        } else {
            self.surface.frictions(slip_speed, self.slip_scale) * (self.load / slip_speed)
        };
        let power = vc.abs() * stiffness.x * slip.dot(self.direction);
        Grip { vc, slip, force: slip * stiffness.x, varied_force: slip * stiffness.y, power }
    }

    /// Slows a wheel that asks for too much until it takes [`GOVERNED_POWER`].
    ///
    /// This is Newton's method, kept inside a bracket by bisection.
    #[inline(never)]
    pub fn govern(&self, requested_vc: f64) -> Grip {
        let rolling = self.speed * self.direction.x;
        let (mut low, mut high) = (rolling, requested_vc);
        // The first guess: the solution is usually near this much wheelspin.
        let mut grip = self.grip((rolling + 30.0 * 30.0 / rolling.max(30.0)).min(high));
        for _ in 0..100 {
            let excess = grip.power - GOVERNED_POWER;
            if excess.abs() < 1e-6 {
                break;
            }
            *(if excess > 0.0 { &mut high } else { &mut low }) = grip.vc;
            let newton = grip.vc - excess / self.power_slope(&grip, grip.vc - rolling);
            grip =
                self.grip(if low < newton && newton < high { newton } else { low.midpoint(high) });
        }
        grip
    }

    /// The derivative of power = vc · spin · force / slip with respect to vc.
    fn power_slope(&self, grip: &Grip, spin: f64) -> f64 {
        let (slip, force) = (grip.slip.length(), grip.force.length());
        let force_slope = self.load * self.surface.friction_slope(force / self.load);
        let stiffness = force / slip;
        let stiffness_slope = (force_slope - stiffness) * spin / (slip * slip);
        (spin + grip.vc) * stiffness + grip.vc * spin * stiffness_slope
    }
}
