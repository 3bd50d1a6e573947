//! A 600 kW wind turbine as one turning mass, which must deliver its rated power whatever the wind
//! does. The teacher is Vidal's sliding-mode controller.

use std::f64::consts::PI;

use super::profile::SignalProfile;
use super::spec::{Plant, PlantSpec, Quantity};
use crate::learn::actor_critic::{ControlValues, Inputs, Range};

const RADIUS_M: f64 = 21.65;
/// In kg/m³, kg m² and N m s/rad.
const AIR_DENSITY: f64 = 1.29;
const INERTIA: f64 = 3.92e5;
const DAMPING: f64 = 400.0;
/// In rad/s.
const RATED_SPEED: f64 = 4.39823;
const RATED_POWER_W: f64 = 6e5;
const MIN_POWER_COEFFICIENT: f64 = 1e-5;

const SPEED: Range = Range::around(RATED_SPEED, 2.0);
const ACCELERATION: Range = Range::around(0.0, 2.0);
const BLADE_ANGLE: Range = Range(-PI / 9.0, PI / 6.0);
const TORQUE: Range = Range(1e5, 1.62e5);
const ERROR: Range = Range::around(0.0, 1e5);

pub(super) static SPEC: PlantSpec = PlantSpec {
    name: "turbine",
    step_s: 0.01,
    duration_s: 200.0,
    tolerance: 10.0,
    input_ranges: &[SPEED, ACCELERATION, TORQUE, ERROR],
    action_ranges: &[Range::around(0.0, PI / 18.0), Range::around(0.0, 1e5)],
    actions: &[
        Quantity { name: "blade rate", unit: "rad/s" },
        Quantity { name: "torque rate", unit: "N m/s" },
    ],
    output: Quantity { name: "power", unit: "W" },
    signal: Quantity { name: "wind", unit: "m/s" },
    signal_range: Range(0.0, 100.0),
    fixed_set_point: Some(RATED_POWER_W),
    standard: |time| 20.0 + gusts(time / 100.0, 0.0),
    unseen: |time| 21.5 + 1.1 * gusts(time / 73.0, 2.0),
    varied: |rng, seconds| SignalProfile::turbulence(rng, seconds, Range(18.0, 23.0), 2.3),
    start: |wind| Box::new(Turbine::balanced(wind)),
    control_law: vidal,
};

/// Twelve waves, each quicker and weaker than the last. The slowest has gone through `cycles`.
fn gusts(cycles: f64, phase: f64) -> f64 {
    let (mut sum, mut height, mut angle) = (0.0, 2.0, 2.0 * PI * cycles);
    for wave in 0..12 {
        sum += height * libm::sin(angle + f64::from(wave * wave) + phase);
        (height, angle) = (0.8 * height, 1.9 * angle);
    }
    sum
}

/// With a = 1 per second, K_α = 6000 W/s, K_P = 1 and K_I = 0.
fn vidal(&[speed, acceleration, torque, error]: &Inputs) -> ControlValues {
    let sliding = if error == 0.0 { 0.0 } else { 6000_f64.copysign(error) };
    let power_change = torque * (speed + acceleration) - RATED_POWER_W + sliding;
    [speed - RATED_SPEED, -power_change / speed]
}

/// The wind's torque on the turbine's rotor, which turns at `speed`.
pub fn aerodynamic_torque(speed: f64, blade_angle: f64, wind: f64) -> f64 {
    let tip_speed_ratio = speed * RADIUS_M / wind;
    let degrees = blade_angle.to_degrees();
    let y = 1.0 / (tip_speed_ratio + 0.08 * degrees) - 0.035 / (degrees.powi(3) + 1.0);
    let fit = 0.5 * (116.0 * y - 0.4 * degrees - 5.0) * libm::exp(-16.5 * y);
    // The fit has a pole at −1°.
    let coefficient = if fit.is_finite() { fit } else { 0.0 }.max(MIN_POWER_COEFFICIENT);
    0.5 * AIR_DENSITY * PI * RADIUS_M.powi(2) * coefficient * wind.powi(3) / speed
}

struct Turbine {
    speed: f64,
    acceleration: f64,
    blade_angle: f64,
    /// The generator's torque.
    torque: f64,
    error: f64,
}

impl Turbine {
    /// At rated speed and power, with the blades at the angle that comes nearest to holding them.
    fn balanced(wind: f64) -> Self {
        let torque = RATED_POWER_W / RATED_SPEED;
        let angles = (0..10_000).map(|j| (30.0 - 35.0 * f64::from(j) / 1e4).to_radians());
        let surplus =
            |angle| aerodynamic_torque(RATED_SPEED, angle, wind) - torque - DAMPING * RATED_SPEED;
        let (blade_angle, _) = angles
            .map(|angle| (angle, surplus(angle).abs()))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .expect("there are angles to try");
        Self { speed: RATED_SPEED, acceleration: 0.0, blade_angle, torque, error: 0.0 }
    }
}

impl Plant for Turbine {
    fn integrate(&mut self, [blade_rate, torque_rate]: ControlValues, wind: f64, seconds: f64) {
        let Self { speed, blade_angle, torque, .. } = *self;
        self.error = ERROR.clip(torque * speed - RATED_POWER_W);
        let net_torque = aerodynamic_torque(speed, blade_angle, wind) - DAMPING * speed - torque;
        self.acceleration = ACCELERATION.clip(net_torque / INERTIA);
        self.speed = SPEED.clip(speed + seconds * self.acceleration);
        self.torque = TORQUE.clip(torque + seconds * torque_rate);
        self.blade_angle = BLADE_ANGLE.clip(blade_angle + seconds * blade_rate);
    }

    fn inputs(&self) -> Inputs {
        [self.speed, self.acceleration, self.torque, self.error]
    }

    fn error(&self) -> f64 {
        self.error
    }

    fn output(&self) -> f64 {
        self.torque * self.speed
    }
}
