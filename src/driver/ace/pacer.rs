//! A rival to train against. It keeps to its own line whoever is alongside, as many robots do, and
//! costs a tenth of what a driver that passes does.

use std::sync::Arc;

use super::servo::{self, PERIOD, Servo};
use crate::driver::racecraft::Route;
use crate::driver::{Conditions, Driver, Entrant, Failure, Plan, built_in};
use crate::line::{Envelope, Margins, k1999};
use crate::sim::{Controls, Situation};
use crate::track::Track;

/// It drives `k1999`'s line, planned with a share of `grip` and these `margins`.
#[derive(Clone, Copy)]
pub struct Pacer {
    grip: f64,
    margins: Margins,
}

impl Pacer {
    /// From nearly the champion's pace to a few percent off it.
    pub const KINDS: [Self; 3] = [
        Self { grip: 0.997, margins: Margins { inside: 0.6, outside: 1.2 } },
        Self { grip: 0.985, margins: Margins { inside: 1.5, outside: 4.0 } },
        Self { grip: 0.94, margins: Margins { inside: 3.0, outside: 12.0 } },
    ];
}

impl Entrant for Pacer {
    fn name(&self) -> &str {
        "pacer"
    }

    fn fingerprint(&self) -> String {
        built_in::fingerprint()
    }

    fn plan(&self, track: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        let envelope = Envelope::new(conditions.surface, self.grip);
        let line = k1999::plan(track, &envelope, self.margins);
        let route = Arc::new(Route::new(line, &envelope, &servo::PARAMS));
        Arc::new(PacerDriver { route, servo: Servo::new(conditions.surface, 1.0) })
    }
}

/// It serves for one session, and has no crew.
#[derive(Clone)]
struct PacerDriver {
    route: Arc<Route>,
    servo: Servo,
}

impl Driver for PacerDriver {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let Self { route, servo } = self;
        if situation.tick.is_multiple_of(PERIOD) {
            servo.lookout.look(route, situation);
            servo.obey(route, situation.me, servo::ON_LINE);
        }
        Ok(servo.controls(route, situation))
    }
}
