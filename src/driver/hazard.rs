//! Scripted rivals that do, on purpose, what has been seen to cause heavy blows in long races.

use std::sync::Arc;

use glam::DVec2;
use rand::{RngExt, SeedableRng};

use super::{Conditions, Driver, Entrant, Failure, Novice, Plan, Tyres};
use crate::learn::Rng;
use crate::sim::model::CAR_LENGTH;
use crate::sim::{self, Car, Controls, PitOrder, Situation};
use crate::track::Track;

/// The seconds before a faster car arrives at which a hazard acts.
const WARNING: std::ops::Range<f64> = 0.5..4.0;
/// Seconds after one act before the next can begin.
const REST: f64 = 8.0;

/// A slow rival that drives as `novice` does, until a faster car is about to arrive.
///
/// What it then does is drawn from the session's seed, so that a scene can be run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// Brakes hard, far from any corner.
    Brakes,
    /// Crosses the road.
    Crosses,
    /// Runs on to the grass, and comes straight back.
    Grass,
    /// Turns in to the pits on every lap, and comes out again.
    Pits,
    /// Turns as hard as it can while it slides to a stop.
    Spins,
    /// Stops on the road, and stands there.
    Stands,
}

impl Hazard {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Brakes, Self::Crosses, Self::Grass, Self::Pits, Self::Spins, Self::Stands];

    /// A driver for one session.
    pub fn driver(self) -> Box<dyn Driver> {
        Box::new(HazardDriver { kind: self, novice: Novice::default(), script: None })
    }
}

impl Entrant for Hazard {
    fn name(&self) -> &str {
        "hazard"
    }

    fn fingerprint(&self) -> String {
        format!("hazard {self:?}")
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        Arc::new(HazardDriver { kind: *self, novice: Novice::default(), script: None })
    }
}

#[derive(Clone)]
struct HazardDriver {
    kind: Hazard,
    novice: Novice,
    script: Option<Script>,
}

#[derive(Clone)]
struct Script {
    rng: Rng,
    tyres: Tyres,
    warning: f64,
    /// The clock at which the present or the last act ends.
    until: f64,
    /// 1 if the act goes to the left, or else −1; and how fast it crosses the road, in ft/s.
    side: f64,
    crossing: f64,
}

impl Driver for HazardDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let Situation { me, settings, time, .. } = *situation;
        if situation.is_starting() {
            self.script = None;
        }
        let script = self.script.get_or_insert_with(|| {
            let seed = u64::from(settings.traction_seed.unwrap_or(0)) << 8 | me.index as u64;
            let (mut rng, tyres) = (Rng::seed_from_u64(seed), Tyres::new(settings.surface));
            let warning = rng.random_range(WARNING);
            Script { rng, tyres, warning, until: -REST, side: 1.0, crossing: 0.0 }
        });
        if time > script.until + REST && is_caught_within(script.warning, situation) {
            script.begin(self.kind, time);
        }
        let mut controls = self.novice.drive(situation)?;
        if self.kind == Hazard::Pits {
            controls.pit = Some(PitOrder { fuel: 10.0, repair: 0 });
        } else if time < script.until && !me.road.is_off_road() {
            let wanted = script.acceleration(self.kind, situation);
            controls = script.tyres.controls(me, wanted);
        } else if me.road.is_off_road() {
            script.until = script.until.min(time);
            controls = sim::recover(me).unwrap_or(controls);
        }
        Ok(controls)
    }

    fn duplicate(&self) -> Option<Box<dyn Driver>> {
        Some(Box::new(self.clone()))
    }
}

impl Script {
    fn begin(&mut self, kind: Hazard, time: f64) {
        let longest = match kind {
            Hazard::Brakes => 2.5,
            Hazard::Stands => 12.0,
            _ => 5.0,
        };
        self.until = time + longest * self.rng.random_range(0.4..1.0);
        self.side = if self.rng.random() { 1.0 } else { -1.0 };
        self.crossing = self.rng.random_range(12.0..28.0);
        self.warning = self.rng.random_range(WARNING);
    }

    fn acceleration(&self, kind: Hazard, situation: &Situation) -> DVec2 {
        let (me, grip) = (situation.me, self.tyres.grip());
        let bend = me.speed.powi(2) * situation.segment(0).curvature(me.road.to_right);
        let steer = |cross_speed: f64| bend + 3.0 * (cross_speed - me.road.cross_speed);
        let room = if self.side > 0.0 { me.road.to_left } else { me.road.to_right };
        let (crossing, stop) = (self.crossing.min(0.4 * me.speed), -(4.0 * me.speed).min(grip));
        match kind {
            Hazard::Brakes | Hazard::Stands | Hazard::Pits => DVec2::new(stop, steer(0.0)),
            Hazard::Crosses => DVec2::new(0.0, steer(self.side * crossing.min(1.5 * room - 5.0))),
            Hazard::Grass => DVec2::new(0.0, steer(self.side * crossing)),
            Hazard::Spins => DVec2::new(stop, self.side * stop),
        }
    }
}

/// Whether a car behind will arrive within so many `seconds`, at the present speeds.
fn is_caught_within(seconds: f64, &Situation { me, cars, track, .. }: &Situation) -> bool {
    cars.iter().any(|car: &Car| {
        let behind = (me.road.distance - car.road.distance).rem_euclid(track.length());
        let gap = behind - CAR_LENGTH;
        car.is_running() && gap > 0.0 && gap < seconds * (car.speed - me.speed)
    })
}
