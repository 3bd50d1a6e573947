//! The drivers that sit beside an agent: the base of its residual, its crew, and an expert.

use super::EnvError;
use crate::driver::learned::{Actuator, Assistant};
use crate::driver::{Driver, Failure};
use crate::sim::{Controls, Situation};

/// One agent's assistant, and the expert that labels its steps.
pub(super) struct Coach {
    pub assistant: Assistant,
    pub expert: Option<Box<dyn Driver>>,
    /// What the expert would do now, as an action. It is empty without an expert.
    pub expert_action: Vec<f64>,
}

impl Coach {
    /// Shows a tick to the base, the crew and the expert, before the agent acts on it.
    pub fn consult(&mut self, actuator: &Actuator, situation: &Situation) -> Result<(), EnvError> {
        let blame = |role, failure: Failure| {
            failure.unless_abort().map_or_else(EnvError::from, |why| EnvError::Coach(role, why))
        };
        self.assistant.consult(situation).map_err(|failure| blame("base", failure))?;
        if let Some(expert) = &mut self.expert {
            let controls = expert.drive(situation).map_err(|failure| blame("expert", failure))?;
            self.assistant.imitate(actuator, situation, controls, &mut self.expert_action);
        }
        Ok(())
    }

    /// The controls for the agent's `action`.
    pub fn controls(
        &self,
        actuator: &mut Actuator,
        situation: &Situation,
        action: &[f64],
    ) -> Controls {
        let controls = self.assistant.controls(actuator, situation, action);
        // Only drivers read the nearby list, and an expert needs the cars alongside in it.
        Controls { side_vision: controls.side_vision || self.expert.is_some(), ..controls }
    }

    pub fn duplicate(&self) -> Result<Self, EnvError> {
        let refusal = |role: &str| EnvError::NoSnapshot(format!("the {role}"));
        let copy = |expert: &dyn Driver| expert.duplicate().ok_or_else(|| refusal("expert"));
        Ok(Self {
            assistant: self.assistant.duplicate().ok_or_else(|| refusal("base"))?,
            expert: self.expert.as_deref().map(copy).transpose()?,
            expert_action: self.expert_action.clone(),
        })
    }
}
