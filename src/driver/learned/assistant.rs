//! What helps a policy to drive, in both training and racing: a base driver, and a crew.

use glam::DVec2;

use super::{ActionKind, Actuator, Pits};
use crate::driver::tyres::acceleration;
use crate::driver::{Crew, Driver, Failure};
use crate::sim::model::TANK;
use crate::sim::{Controls, PitOrder, Situation};

/// The crew's guess at a policy's average speed, in ft/s.
const GUESSED_SPEED: f64 = 80.0;

/// The highest `vc` in the space of raw actions.
const MAX_RAW_VC: f64 = 300.0;

/// Adds a base driver's acceleration, the starting fuel and pit orders to one car's actions.
pub struct Assistant {
    pits: Option<Pits>,
    fills_tank: bool,
    crew: Crew,
    base: Option<Box<dyn Driver>>,
    /// This tick's controls of the base, with the fuel and the pit order of the crew.
    advice: Controls,
}

impl Assistant {
    /// The car starts with the fuel that the crew chooses, unless the assistant `fills_tank`.
    pub fn new(pits: Option<Pits>, fills_tank: bool, base: Option<Box<dyn Driver>>) -> Self {
        Self { pits, fills_tank, crew: Crew::default(), base, advice: Controls::default() }
    }

    /// See [`Driver::duplicate`].
    pub fn duplicate(&self) -> Option<Self> {
        let base = match &self.base {
            Some(base) => Some(base.duplicate()?),
            None => None,
        };
        Some(Self { base, crew: self.crew.clone(), ..*self })
    }

    /// Asks the base and the crew. Call this once on every tick, before the other methods.
    pub fn consult(&mut self, situation: &Situation) -> Result<(), Failure> {
        let base = self.base.as_mut().map(|base| base.drive(situation)).transpose()?;
        self.advice = Controls { pit: None, ..base.unwrap_or_default() };
        self.crew.attend(situation, situation.track.length() / GUESSED_SPEED, &mut self.advice);
        let chosen = if self.fills_tank { TANK } else { self.advice.fuel };
        self.advice.fuel = situation.settings.fuel.unwrap_or(chosen);
        Ok(())
    }

    /// The pounds that the car starts with. Only the first tick knows them.
    pub fn starting_fuel(&self) -> f64 {
        self.advice.fuel
    }

    /// The controls for a whole `action`.
    pub fn controls(
        &self,
        actuator: &mut Actuator,
        situation: &Situation,
        action: &[f64],
    ) -> Controls {
        let (me, base) = (situation.me, self.base_acceleration(situation));
        actuator.set_action(me, [action[0], action[1]], base);
        actuator.aim_wheel(me);
        // The tyres' inverse is not exact, so a residual of nothing takes the base's own controls.
        let is_unchanged = base.is_some() && action[..2] == [0.0; 2];
        let controls = if is_unchanged { self.advice } else { actuator.controls(me) };
        let share = |value: f64| f64::from((value as f32).clamp(-1.0, 1.0) + 1.0) / 2.0;
        let pit = match *action {
            [_, _, stop, fuel, repair] => (stop > 0.0).then(|| PitOrder {
                fuel: share(fuel) * TANK,
                repair: (share(repair) * f64::from(me.damage)).round() as u32,
            }),
            _ => self.crew_order(),
        };
        Controls { pit, ..self.with_advice(controls) }
    }

    /// Adds the starting fuel and the crew's order to some steering and wheel speed.
    pub(super) fn with_advice(&self, Controls { alpha, vc, .. }: Controls) -> Controls {
        Controls { alpha, vc, pit: self.crew_order(), ..self.advice }
    }

    /// Writes the `action` that comes nearest to another driver's `controls`.
    pub fn imitate(
        &self,
        actuator: &Actuator,
        situation: &Situation,
        controls: Controls,
        action: &mut [f64],
    ) {
        let (driving, stopping) = action.split_at_mut(2);
        driving.copy_from_slice(&if actuator.action == ActionKind::Raw {
            [controls.alpha.clamp(-1.0, 1.0), controls.vc.clamp(0.0, MAX_RAW_VC)]
        } else {
            let base = self.base_acceleration(situation).unwrap_or_default();
            let shares = (acceleration(situation, controls) - base) / actuator.tyres.grip();
            [shares.y, shares.x].map(|share| share.clamp(-1.0, 1.0))
        });
        let damage = f64::from(situation.me.damage.max(1));
        let shares = (controls.pit)
            .map_or([0.0; 3], |order| [1.0, order.fuel / TANK, f64::from(order.repair) / damage]);
        for (value, share) in stopping.iter_mut().zip(shares) {
            *value = 2.0 * share.clamp(0.0, 1.0) - 1.0;
        }
    }

    fn crew_order(&self) -> Option<PitOrder> {
        self.advice.pit.filter(|_| self.pits == Some(Pits::Crew))
    }

    fn base_acceleration(&self, situation: &Situation) -> Option<DVec2> {
        self.base.is_some().then(|| acceleration(situation, self.advice))
    }
}
