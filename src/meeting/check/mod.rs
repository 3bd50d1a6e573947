//! Putting one driver through some trials, each of which comes to a [`Finding`].

mod finding;
mod trials;

pub use finding::{Finding, Grade};
pub use trials::{CheckError, run};
