//! Systems that can neither confine a process nor watch it.

use std::io;
use std::process::Command;

use super::{Access, Bounds};

pub fn check() -> Result<(), &'static str> {
    Err("confinement needs Linux")
}

pub struct Jail;

pub struct Supervisor;

impl Jail {
    pub fn new(bounds: Bounds) -> io::Result<Self> {
        match bounds {
            Bounds { access: Some(Access { readable, private }), .. } => {
                unreachable!("{readable:?} and {private:?} follow a `check`")
            }
            Bounds { access: None, cpu_budget: None } => Ok(Self),
            _ => Err(io::Error::other("a budget of processor time needs Linux")),
        }
    }

    #[cfg(unix)]
    pub fn has_cpu_budget(&self) -> bool {
        false
    }

    pub fn apply(&self, _: &mut Command) -> io::Result<()> {
        Ok(())
    }

    pub fn watch(self, _: u32, _: impl Fn(&str) + Send + 'static) -> io::Result<Supervisor> {
        Ok(Supervisor)
    }
}

impl Supervisor {
    pub fn renew_budget(&self) {}

    pub fn verdict(&self) -> Option<&str> {
        None
    }
}
