//! One car's move: who has the controls, the forces, and the integration.

use glam::DVec2;

use super::math::greater;
use super::model::{
    self, CAR_LENGTH, CAR_WIDTH, FUEL_PER_WORK, GRAVITY, MAX_POWER, SLIP_SCALE, TICK, Wheel,
};
use super::{Car, PitPhase, RandomStream, Retirement, Settings, Stage, Status, control, pit};
use crate::track::Track;

/// Below this speed a car has no direction for forces to act in.
const STANDSTILL: f64 = 1e-4;

/// What a car's move depends on besides the car.
pub(super) struct MoveContext<'a> {
    pub track: &'a Track,
    pub settings: &'a Settings,
    pub time: f64,
    /// The share of drag that slipstreams leave.
    pub drag_factor: f64,
}

/// The share of drag that acts on `car` in the slipstreams of the cars ahead.
#[inline(always)]
pub(super) fn slipstream(car: &Car, cars: &[Car]) -> f64 {
    let mut factor = 1.0;
    for other in cars {
        let ahead = other.road.distance - car.road.distance;
        if ahead >= CAR_LENGTH && ahead <= other.speed && other.is_running() {
            let aside = (other.road.to_right - car.road.to_right).abs();
            if aside <= CAR_WIDTH {
                factor *= 1.0 - (1.0 - ahead / other.speed) * (1.0 - aside / CAR_WIDTH);
            }
        }
    }
    factor
}

#[inline(always)]
pub(super) fn advance(car: &mut Car, context: &MoveContext, traction: Option<&mut RandomStream>) {
    if !car.is_running() {
        control::release(car);
        if car.status != Status::InPitBox {
            return;
        }
    }
    let mass = car.mass();
    if car.vc < 0.0 && car.speed > 20.0 {
        car.vc = 0.0;
    }
    let has_qualified = context.settings.stage == Stage::Qualifying && car.timing.has_finished;
    if let Some(reason) = car.breakdown().or(has_qualified.then_some(Retirement::QualifyingDone)) {
        if car.road.is_off_road() {
            car.position += car.velocity.normalize_or_zero() * 16.0;
            return car.retire(reason);
        }
        pull_over(car, context.track.width());
    }
    if car.pit.phase != PitPhase::None {
        pit::drive(car, context.track, context.settings.entries, context.time);
        if !car.is_running() {
            return;
        }
    }
    apply_forces(car, mass, context, traction);
    integrate(car);
}

/// Steers a retiring car off the right of the road.
#[cold]
fn pull_over(car: &mut Car, width: f64) {
    let (gain, target, vc) =
        if car.speed > 36.0 { (0.2, 10.0, car.speed - 2.0) } else { (0.8, -30.0, 35.0) };
    car.alpha = gain * (target - car.road.to_right) / width - car.drift();
    car.vc = vc;
}

#[inline(always)]
fn apply_forces(
    car: &mut Car,
    mass: f64,
    context: &MoveContext,
    traction: Option<&mut RandomStream>,
) {
    let MoveContext { track, settings, .. } = context;
    let (load, speed) = (mass * GRAVITY, car.speed);
    // Peek at the next random value. The stream advances only if the value affects the force.
    let mut drawn = traction.as_deref().cloned();
    let slip_scale = drawn.as_mut().map_or(SLIP_SCALE, RandomStream::slip_scale);
    let wheel = Wheel {
        surface: settings.surface,
        load,
        speed,
        direction: car.wheel_direction(),
        slip_scale,
    };
    let mut grip = wheel.grip(car.vc);
    car.power_requested = grip.power * (1.0 / MAX_POWER);
    if grip.power > MAX_POWER {
        grip = wheel.govern(car.vc);
        car.vc = grip.vc;
    }
    car.power = grip.power * (1.0 / MAX_POWER);
    let burnt = greater(grip.power, 0.0) * (FUEL_PER_WORK * TICK);
    car.fuel -= burnt;
    car.fuel_burnt += burnt;
    if let (Some(stream), Some(drawn)) = (traction, drawn)
        && grip.slip.x.abs() > 1e-8
        && grip.force.x != 0.0
    {
        (*stream, grip.force) = (drawn, grip.varied_force);
    }

    let mut drag = model::drag(speed, car.damage) * context.drag_factor;
    let is_on_grass = car.road.is_off_road() && car.pit.phase == PitPhase::None;
    if is_on_grass {
        let far_off = if car.road.clearance() < -track.width() { 1.7 } else { 0.0 };
        drag += (0.6 + 0.008 * speed + far_off) * load;
    }
    car.acceleration = (grip.force - DVec2::new(drag, 0.0)) / mass;
    if is_on_grass && settings.stage != Stage::Practice {
        car.damage = car.damage.saturating_add((car.acceleration.length_squared() / 50.0) as u32);
    }
}

/// The two-step Adams–Bashforth rule.
#[inline(always)]
fn integrate(car: &mut Car) {
    let acceleration = if car.speed < STANDSTILL {
        DVec2::ZERO
    } else {
        (car.velocity / car.speed).rotate(car.acceleration)
    };
    car.position += (1.5 * car.velocity - 0.5 * car.previous_velocity) * TICK;
    car.previous_velocity = car.velocity;
    car.velocity += (1.5 * acceleration - 0.5 * car.previous_acceleration) * TICK;
    car.previous_acceleration = acceleration;
    if car.speed >= STANDSTILL {
        car.body_velocity = car.velocity;
    }
}
