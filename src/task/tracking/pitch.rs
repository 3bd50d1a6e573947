//! An airliner's pitch, steered by its elevator. The teacher is a linear-quadratic regulator.

use std::f64::consts::PI;

use super::profile::{SignalProfile, interpolate};
use super::spec::{Plant, PlantSpec, Quantity};
use crate::learn::actor_critic::{ControlValues, Inputs, Range};

const ANGLE: Range = Range::around(0.0, PI);
const RATE: Range = Range::around(0.0, 0.1);
const ERROR: Range = Range::around(0.0, 6.5);

const STANDARD: [(f64, f64); 6] =
    [(0.0, 0.0), (1.0, 0.0), (1.0, -0.2), (7.0, -0.2), (20.0, 0.2), (50.0, 0.2)];

/// The unseen profile is these steps, with a swell on top.
const UNSEEN: [(f64, f64); 8] = [
    (0.0, 0.0),
    (4.0, 0.0),
    (4.0, 0.3),
    (18.0, 0.3),
    (18.0, 0.2),
    (33.0, 0.2),
    (33.0, -0.05),
    (50.0, -0.05),
];

pub(super) static SPEC: PlantSpec = PlantSpec {
    name: "pitch",
    step_s: 0.05,
    duration_s: 50.0,
    tolerance: 0.02,
    input_ranges: &[ANGLE, RATE, ERROR],
    action_ranges: &[Range::around(0.0, 1.4)],
    actions: &[Quantity { name: "elevator", unit: "rad" }],
    output: Quantity { name: "pitch", unit: "rad" },
    signal: Quantity { name: "set-point", unit: "rad" },
    signal_range: ANGLE,
    fixed_set_point: None,
    standard: |time| interpolate(&STANDARD, time),
    unseen: |time| interpolate(&UNSEEN, time) + 0.06 * libm::sin(0.7 * time),
    varied: |rng, seconds| SignalProfile::moves(rng, seconds, Range::around(0.0, 0.3), 4.0),
    start: |set_point| Box::new(Airplane { error: set_point, ..Airplane::default() }),
    control_law: |&[attack, rate, error, _]| {
        [0.6435 * attack - 169.695 * rate + 7.0711 * error, 0.0]
    },
};

#[derive(Default)]
struct Airplane {
    attack: f64,
    rate: f64,
    pitch: f64,
    error: f64,
}

impl Plant for Airplane {
    fn integrate(&mut self, [elevator, _]: ControlValues, set_point: f64, seconds: f64) {
        let Self { attack, rate, pitch, .. } = *self;
        let attack_change = -0.313 * attack + 56.7 * rate + 0.232 * elevator;
        let rate_change = -0.0139 * attack - 0.426 * rate + 0.0203 * elevator;
        self.attack = ANGLE.clip(attack + seconds * attack_change);
        self.rate = RATE.clip(rate + seconds * rate_change);
        self.pitch = ANGLE.clip(pitch + seconds * 56.7 * rate);
        self.error = ERROR.clip(set_point - self.pitch);
    }

    fn inputs(&self) -> Inputs {
        [self.attack, self.rate, self.error, 0.0]
    }

    fn error(&self) -> f64 {
        self.error
    }

    fn output(&self) -> f64 {
        self.pitch
    }
}
