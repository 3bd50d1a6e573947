//! A rival to train against. Like many robots, a pacer ignores cars alongside, and so costs a tenth
//! of the time of a driver that passes.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::servo::{self, BRAKE, BRAKE_HARD, HOLD, ON_LINE, PERIOD, Servo};
use crate::driver::racecraft::Route;
use crate::driver::{Conditions, Driver, Entrant, Failure, Plan};
use crate::learn::Rng;
use crate::learn::ppo::{ActionChoices, OPTIONS};
use crate::line::{Envelope, Margins, k1999};
use crate::sim::{Controls, Situation};
use crate::track::Track;

/// The share of pacers that wander from their line, and the most seconds between two such moves.
const WANDERING_SHARE: f64 = 0.4;
const MAX_CALM: f64 = 16.0;
/// The chances that such a move is a dab of the brakes, and that it is a near stop.
const DAB_SHARE: f64 = 0.12;
const STOP_SHARE: f64 = 0.03;
/// The most that is taken from a pacer's speed in corners.
const MAX_HANDICAP: f64 = 0.05;

/// A pacer drives `k1999`'s line, planned with a share of `grip` and these `margins`.
#[derive(Clone, Copy)]
pub struct Pacer {
    grip: f64,
    margins: Margins,
}

impl Pacer {
    /// From nearly the champion's pace to a tenth off it.
    pub const KINDS: [Self; 4] = [
        Self { grip: 0.998, margins: Margins { inside: 0.5, outside: 1.0 } },
        Self { grip: 0.99, margins: Margins { inside: 1.5, outside: 4.0 } },
        Self { grip: 0.97, margins: Margins { inside: 3.0, outside: 12.0 } },
        Self { grip: 0.92, margins: Margins { inside: 2.0, outside: 30.0 } },
    ];
}

impl Entrant for Pacer {
    fn name(&self) -> &str {
        "pacer"
    }

    fn fingerprint(&self) -> String {
        format!("pacer {} {:?}", self.grip, self.margins)
    }

    fn plan(&self, track: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        let envelope = Envelope::new(conditions.surface, self.grip);
        let line = k1999::plan(track, &envelope, self.margins);
        let route = Arc::new(Route::new(line, &envelope, &servo::PARAMS));
        Arc::new(PacerDriver { route, session: None })
    }
}

/// Drives a pacer for one session, with no pit stops.
#[derive(Clone)]
struct PacerDriver {
    route: Arc<Route>,
    session: Option<(Servo, RandomMoves)>,
}

impl Driver for PacerDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let Situation { me, settings, .. } = situation;
        let (servo, moves) = self.session.get_or_insert_with(|| {
            let seed = u64::from(settings.traction_seed.unwrap_or(0)) << 8 | me.index as u64;
            let mut rng = Rng::seed_from_u64(seed);
            let top_pace = 1.0 - MAX_HANDICAP * rng.random::<f64>().powi(6);
            (Servo::new(settings.surface, top_pace), RandomMoves::new(rng))
        });
        if situation.tick.is_multiple_of(PERIOD) {
            servo.observer.update(&self.route, situation);
            servo.apply_action(&self.route, situation, moves.action(situation.time));
        }
        Ok(servo.controls(&self.route, situation))
    }
}

/// Random moves, which stand for a real rival's dodges and mistakes.
#[derive(Clone)]
struct RandomMoves {
    rng: Rng,
    action: ActionChoices,
    /// The clock at which the action ends.
    until: f64,
}

impl RandomMoves {
    fn new(mut rng: Rng) -> Self {
        let calm = if rng.random_bool(WANDERING_SHARE) { MAX_CALM } else { f64::MAX };
        Self { action: ON_LINE, until: calm * rng.random::<f64>(), rng }
    }

    fn action(&mut self, time: f64) -> ActionChoices {
        if time >= self.until {
            let rng = &mut self.rng;
            let (action, longest) = match self.action {
                ON_LINE if rng.random_bool(STOP_SHARE) => ([HOLD, BRAKE_HARD], 8.0),
                ON_LINE if rng.random_bool(DAB_SHARE) => ([HOLD, BRAKE], 1.5),
                ON_LINE => ([rng.random_range(HOLD + 1..OPTIONS), 0], 1.5),
                [HOLD, _] => (ON_LINE, MAX_CALM),
                _ => ([HOLD, 0], 4.0),
            };
            (self.action, self.until) = (action, time + longest * rng.random::<f64>());
        }
        self.action
    }
}
