//! The `--force` flag, and the flags that answer a refused output.

use anyhow::anyhow;

use super::{UsageError, output};
use crate::outputs::ClaimError;
pub use crate::outputs::{Claims, kind};

/// The `--force` flag.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Force {
    /// Let an output replace a file of another kind, though never an input
    #[arg(long)]
    pub force: bool,
}

impl Force {
    /// No files yet. If an output turns out to be stdout, results are printed on stderr.
    pub fn claims(self) -> Claims {
        Claims::new(self.force).on_stdout(output::give_up_stdout)
    }
}

/// Adds the flags and the exit status. [`run`](super::run) does so for a bare `ClaimError`.
pub fn explain(error: ClaimError) -> anyhow::Error {
    match &error {
        ClaimError::IsInput(..) | ClaimError::Repeated(_) => UsageError(error.to_string()).into(),
        ClaimError::IsStdout(path) => {
            let path = path.display();
            UsageError(format!("{path} is where --json prints; write to another name")).into()
        }
        ClaimError::Exists(_, kind) if *kind == kind::TRAINED => {
            anyhow!("{error}; --resume trains it further, and --force replaces it")
        }
        ClaimError::Exists(..) => anyhow!("{error}, and --force replaces it"),
        ClaimError::Held(_) | ClaimError::File(_) => error.into(),
    }
}
