//! A stand-in for a driver of which only the name is known, in a season that is only shown.

use std::sync::Arc;

use crate::driver::{Abort, Conditions, Driver, Entrant, Failure, Plan};
use crate::sim::{Controls, Situation};
use crate::track::Track;

/// Aborts any session that it is entered in.
#[derive(Clone)]
pub struct NameOnly(pub String);

const CAUSE: &str = "only its name is known";

impl Entrant for NameOnly {
    fn name(&self) -> &str {
        &self.0
    }

    fn fingerprint(&self) -> String {
        String::new()
    }

    fn plan(&self, _: &Arc<Track>, _: Conditions) -> Arc<dyn Plan> {
        Arc::new(self.clone())
    }
}

impl Driver for NameOnly {
    fn drive(&mut self, _: &Situation) -> Result<Controls, Failure> {
        Err(Abort::Fault { driver: self.0.clone(), cause: CAUSE.into() }.into())
    }
}
