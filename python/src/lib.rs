//! `chicane._native`: the library's types and calls, as the Python package needs them.

mod actions;
mod arrays;
mod batch;
mod calls;
mod kit;
mod meeting;
mod notices;
mod policy;
mod replay;
mod series;
mod settings;
mod setup;
mod track;
mod tune;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::batch::{Batch, BatchSnapshot};
    #[pymodule_export]
    use crate::kit::answer::{Acceleration, Answer, Controls, PitOrder};
    #[pymodule_export]
    use crate::kit::car::{Car, CarState, Neighbour, Session};
    #[pymodule_export]
    use crate::kit::line::Line;
    #[pymodule_export]
    use crate::kit::pilot::BuiltInPilot;
    #[pymodule_export]
    use crate::meeting::{bench, compare_drivers, race, score};
    #[pymodule_export]
    use crate::policy::{save_network, serve};
    #[pymodule_export]
    use crate::replay::Replay;
    #[pymodule_export]
    use crate::series::{league, season};
    #[pymodule_export]
    use crate::track::{Track, built_in_tracks, suite_tracks};
    #[pymodule_export]
    use crate::tune::tune;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `chicane` command, and gives its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| chicane::cli::run(arguments))
    }
}
