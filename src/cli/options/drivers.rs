//! Who takes part.

use std::sync::Arc;

use crate::driver::{self, Entrant};

#[derive(clap::Args)]
pub struct Drivers {
    /// A driver to enter; repeat it for each one (see `chicane driver list`)
    #[arg(id = "driver", short = 'd', long = "driver", value_name = "DRIVER")]
    pub names: Vec<String>,
}

impl Drivers {
    /// The drivers that were named or, if none was, the `defaults`.
    pub fn entrants(&self, defaults: &[&str]) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        let named: Vec<_> = self.names.iter().map(String::as_str).collect();
        self.find_all(if named.is_empty() { defaults } else { &named })
    }

    /// An entrant for each name. Repeats of a name share one, and so can share its plans.
    pub fn find_all(&self, names: &[&str]) -> anyhow::Result<Vec<Arc<dyn Entrant>>> {
        let mut entrants: Vec<Arc<dyn Entrant>> = Vec::new();
        for (entry, name) in names.iter().enumerate() {
            entrants.push(match names[..entry].iter().position(|earlier| earlier == name) {
                Some(earlier) => Arc::clone(&entrants[earlier]),
                None => driver::find(name)?,
            });
        }
        Ok(entrants)
    }
}
