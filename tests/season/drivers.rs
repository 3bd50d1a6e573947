//! Drivers whose pace is known, and a track on which their races are over quickly.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use chicane::driver::{Conditions, Driver, Entrant, Failure, Novice, Plan};
use chicane::meeting::seed;
use chicane::sim::{Controls, Situation};
use chicane::track::{Layout, PitLane, Pose, Shape, Track};

/// An oval of 1,028 ft, which a car can take at 50 ft/s.
pub fn oval(name: &str) -> Arc<Track> {
    let half =
        [Shape { radius: 0.0, size: 200.0 }, Shape { radius: 130.0, size: 180_f64.to_radians() }];
    let layout = Layout {
        width: 60.0,
        start: Pose::default(),
        finish_fraction: 0.25,
        cars_per_row: 2,
        pit: PitLane::default(),
        shapes: half.repeat(2),
    };
    Arc::new(Track::new(name, layout).unwrap())
}

/// Enters drivers that keep their wheels below a speed.
#[derive(Clone, Default)]
pub struct Cruiser {
    pub name: &'static str,
    pub speed: f64,
    /// Each driver's speed is off by up to this share, by a draw of its own that no seed decides.
    pub whim: f64,
    /// The share by which a driver speeds up with each session that it has driven.
    pub learning: f64,
    pub fails_at_tick: Option<u64>,
    /// How many plans and drivers have been made.
    pub plans: Arc<AtomicU64>,
    pub drivers: Arc<AtomicU64>,
}

impl Cruiser {
    pub fn at(speed: f64) -> Self {
        Self { name: "cruiser", speed, ..Self::default() }
    }

    pub fn enter(&self) -> Arc<dyn Entrant> {
        Arc::new(self.clone())
    }
}

impl Entrant for Cruiser {
    fn name(&self) -> &str {
        self.name
    }

    fn fingerprint(&self) -> String {
        self.speed.to_string()
    }

    fn has_memory(&self) -> bool {
        self.learning != 0.0
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        self.plans.fetch_add(1, Ordering::Relaxed);
        Arc::new(self.clone())
    }
}

impl Plan for Cruiser {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        let draw = seed::derive(0, self.drivers.fetch_add(1, Ordering::Relaxed));
        let speed = self.speed * (1.0 + self.whim * (draw as f64 / (1_u64 << 47) as f64 - 1.0));
        Box::new(AtTheWheel { kind: self, speed, steering: Novice::default() })
    }
}

struct AtTheWheel {
    kind: Arc<Cruiser>,
    speed: f64,
    steering: Novice,
}

impl Driver for AtTheWheel {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if self.kind.fails_at_tick == Some(situation.tick) {
            return Err(Failure(format!("{} gave up", self.kind.name)));
        }
        if situation.tick == 0 {
            self.speed *= 1.0 + self.kind.learning;
        }
        let controls = self.steering.drive(situation)?;
        Ok(Controls::new(controls.alpha, controls.vc.min(self.speed)))
    }
}
