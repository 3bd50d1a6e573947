//! Setting a driver's parameters for one race.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::anyhow;
use serde_json::Value;

use super::{Drivers, explain};
use crate::cli::{UsageError, output};
use crate::driver::{self, Entrant, built_in};
use crate::entry::{DriverSpec, ParamValues, Rejected};

#[derive(clap::Args)]
pub struct Params {
    /// Set a parameter of the first -d driver that has it; may be repeated
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = setting, requires = "driver")]
    settings: Vec<(String, Value)>,
}

impl Params {
    /// Enters again each of the `drivers` that is given a parameter. Their `entrants` come first.
    pub fn apply(
        &self,
        drivers: &Drivers,
        entrants: &mut [Arc<dyn Entrant>],
    ) -> anyhow::Result<()> {
        let mut given = BTreeMap::<usize, ParamValues>::new();
        for (name, value) in &self.settings {
            let index =
                owner(name, &drivers.names, entrants).ok_or_else(|| unknown(name, entrants))?;
            given.entry(index).or_default().insert(name.clone(), value.clone());
        }
        for (index, values) in given {
            let name = entrants[index].name().to_owned();
            let mut spec = DriverSpec::parse(&drivers.names[index])?.with_params(values.clone());
            spec.name = Some(name.clone());
            entrants[index] = (spec.load(entrants, &drivers.external.options()))
                .map_err(|error| anyhow!(explain(&Rejected { name: name.clone(), error })))?;
            for (parameter, value) in values {
                output::note(format_args!("{name}: {parameter} = {value}"));
            }
        }
        Ok(())
    }
}

/// The first driver that declares the `parameter`, or else the first that does not say what it takes.
fn owner(parameter: &str, typed: &[String], entrants: &[Arc<dyn Entrant>]) -> Option<usize> {
    let is_champion =
        |index: usize| DriverSpec::parse(&typed[index]).is_ok_and(|it| it.is_champion());
    let has_it = |&index: &usize| match entrants[index].params() {
        Some(declared) => declared.contains_key(parameter),
        None => is_champion(index) && driver::Params::default().get(parameter).is_some(),
    };
    let may_take = |&index: &usize| {
        entrants[index].params().is_none()
            && (is_champion(index) || built_in(&typed[index]).is_none())
    };
    (0..typed.len()).find(has_it).or_else(|| (0..typed.len()).find(may_take))
}

fn unknown(parameter: &str, entrants: &[Arc<dyn Entrant>]) -> UsageError {
    let declared = entrants.iter().flat_map(|entrant| entrant.params()).flatten();
    let known = Vec::from_iter(BTreeMap::from_iter(declared).into_keys()).join(", ");
    let hint = if known.is_empty() { known } else { format!(", only {known}") };
    UsageError(format!("no -d driver has a parameter '{parameter}'{hint}"))
}

/// Reads `NAME=VALUE`. A value that is neither JSON nor a number is text.
fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let parts = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()));
    let parts = parts.filter(|(name, value)| !name.is_empty() && !value.is_empty());
    let (name, value) = parts.ok_or("give NAME=VALUE, such as grip=0.9")?;
    let value = match (serde_json::from_str(value), value.parse::<f64>()) {
        (Ok(json), _) => json,
        (_, Ok(number)) if number.is_finite() => number.into(),
        (_, Ok(_)) => return Err("give a finite number"),
        _ => value.into(),
    };
    Ok((name.into(), value))
}
