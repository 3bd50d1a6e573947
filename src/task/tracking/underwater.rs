//! The speed of an underwater vehicle, whose propeller loses its grip when it is driven hard. The
//! teacher is a proportional controller.

use super::profile::{SignalProfile, interpolate};
use super::spec::{Plant, PlantSpec, Quantity};
use crate::learn::actor_critic::{ControlValues, Inputs, Range};

const SPEED: Range = Range::around(0.0, 5.0);
const ERROR: Range = Range::around(0.0, 10.0);

const STANDARD: [(f64, f64); 13] = [
    (0.0, 1.0),
    (1.0, 1.0),
    (4.0, 3.0),
    (5.0, 3.0),
    (5.01, 2.0),
    (8.0, 2.0),
    (8.01, -3.0),
    (9.0, -3.0),
    (12.0, -1.0),
    (14.0, -3.0),
    (14.01, 3.0),
    (22.0, 0.0),
    (25.0, 1.0),
];

/// The unseen profile is these steps, with a swell on top.
const UNSEEN: [(f64, f64); 8] = [
    (0.0, 0.5),
    (6.0, 0.5),
    (6.0, 2.5),
    (15.0, 2.5),
    (15.0, -1.5),
    (23.0, -1.5),
    (23.0, -2.5),
    (31.0, -2.5),
];

pub(super) static SPEC: PlantSpec = PlantSpec {
    name: "underwater",
    step_s: 0.03,
    duration_s: 200.0,
    tolerance: 0.1,
    input_ranges: &[ERROR],
    action_ranges: &[Range::around(0.0, 30.0)],
    actions: &[Quantity { name: "thrust", unit: "N" }],
    output: Quantity { name: "speed", unit: "m/s" },
    signal: Quantity { name: "set-point", unit: "m/s" },
    signal_range: SPEED,
    fixed_set_point: None,
    standard: |time| interpolate(&STANDARD, time),
    unseen: |time| interpolate(&UNSEEN, time) + 0.8 * libm::sin(0.9 * time),
    varied: |rng, seconds| SignalProfile::moves(rng, seconds, Range::around(0.0, 3.5), 1.5),
    start: |set_point| Box::new(Vehicle { speed: 0.0, error: set_point }),
    control_law: |&[error, ..]| [100.0 * error, 0.0],
};

struct Vehicle {
    speed: f64,
    error: f64,
}

impl Plant for Vehicle {
    fn integrate(&mut self, [thrust, _]: ControlValues, set_point: f64, seconds: f64) {
        let speed = self.speed;
        let ripple = libm::sin(speed.abs());
        let drag = (1.2 + 0.2 * ripple) * speed * speed.abs();
        let mass = 3.0 + 1.5 * ripple;
        // ½ − ½ tanh x is 1/(1 + exp 2x), which is quicker.
        let efficiency = 1.0 / (1.0 + libm::exp(0.2 * ((drag - thrust).abs() - 30.0)));
        self.speed = SPEED.clip(speed + seconds * (efficiency * thrust - drag) / mass);
        self.error = ERROR.clip(set_point - self.speed);
    }

    fn inputs(&self) -> Inputs {
        [self.error, 0.0, 0.0, 0.0]
    }

    fn error(&self) -> f64 {
        self.error
    }

    fn output(&self) -> f64 {
        self.speed
    }
}
