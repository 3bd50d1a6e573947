//! What a pilot is shown. Both kinds of view own their data, so a pilot may keep them.

use std::sync::{Arc, Mutex, MutexGuard};

use glam::DVec2;

use super::answer::CommandServo;
use super::{Circuit, Command, KitError, LineMethod, within};
use crate::driver::racecraft::{Forecaster, Route};
use crate::driver::{Params, tyres};
use crate::sim::{Car, Controls, Neighbour, Settings, Situation};
use crate::stop::StopToken;

/// The most ticks of a forecast or a rollout.
const MAX_TICKS: f64 = 10_000.0;

/// One car's practice, qualifying run or race.
pub struct KitSession {
    /// The track and its surface.
    pub circuit: Arc<Circuit>,
    /// What is fixed for the session.
    pub settings: Settings,
    /// The index of the pilot's car.
    pub entry: usize,
    /// Watches the rivals, from the first forecast on.
    forecaster: Mutex<Option<Forecaster>>,
}

impl KitSession {
    /// The session that a `situation` is part of.
    pub fn new(circuit: Arc<Circuit>, situation: &Situation) -> Arc<Self> {
        let (settings, entry) = (situation.settings.clone(), situation.me.index);
        Arc::new(Self { circuit, settings, entry, forecaster: Mutex::default() })
    }

    fn forecaster(&self) -> MutexGuard<'_, Option<Forecaster>> {
        self.forecaster.lock().expect("forecasts do not panic")
    }
}

/// One car's [`Situation`] on one tick.
pub struct CarView {
    /// The session.
    pub session: Arc<KitSession>,
    cars: Vec<Car>,
    nearby: Vec<Neighbour>,
    tick: u64,
    time: f64,
    pub(super) servo: CommandServo,
    /// The starting fuel that the crew will choose, if this is the first tick.
    pub(super) starting_fuel: f64,
}

impl CarView {
    pub(super) fn new(
        session: &Arc<KitSession>,
        situation: &Situation,
        servo: CommandServo,
        starting_fuel: f64,
    ) -> Self {
        session.forecaster().iter_mut().for_each(|forecaster| forecaster.observe(situation));
        let Situation { cars, nearby, tick, time, .. } = *situation;
        let (session, cars, nearby) = (Arc::clone(session), cars.to_vec(), nearby.to_vec());
        Self { session, cars, nearby, tick, time, servo, starting_fuel }
    }

    /// What every driver sees.
    pub fn situation(&self) -> Situation<'_> {
        let Self { session, cars, nearby, tick, time, .. } = self;
        let (me, track, settings) =
            (&cars[session.entry], &*session.circuit.track, &session.settings);
        Situation { me, nearby, cars, track, settings, tick: *tick, time: *time }
    }

    /// The tyre inverse: the controls that an answer of this acceleration would become.
    pub fn controls_for(&self, wanted: DVec2) -> Controls {
        self.servo.clone().obey(self.situation().me, Command::Acceleration(wanted))
    }

    /// The acceleration that the tyres give for some controls, on steady grip and within power.
    pub fn acceleration_of(&self, alpha: f64, vc: f64) -> DVec2 {
        tyres::acceleration(&self.situation(), Controls::new(alpha, vc))
    }

    /// The champion's forecast of the car with this `index`: its state now, and after each of `ticks`.
    pub fn forecast(&self, index: usize, ticks: usize) -> Result<Vec<Car>, KitError> {
        check_ticks(ticks)?;
        let (situation, mut slot) = (self.situation(), self.session.forecaster());
        let forecaster = match &mut *slot {
            Some(forecaster) => forecaster,
            None => {
                let (circuit, stop) = (&self.session.circuit, &StopToken::default());
                let usual = circuit.racing_line(LineMethod::K1999, 1.0, 1.0, stop)?;
                let route = Route::new(usual.line.clone(), &usual.envelope, &Params::DEFAULT);
                slot.insert(Forecaster::new(route, &situation))
            }
        };
        Ok(forecaster.forecast(&situation, &self.cars[index], ticks))
    }
}

pub(super) fn check_ticks(ticks: usize) -> Result<(), KitError> {
    within("ticks", ticks as f64, 1.0..=MAX_TICKS).map(drop)
}
