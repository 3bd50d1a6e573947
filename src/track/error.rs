//! Why a track could not be loaded.

use std::fmt;
use std::path::PathBuf;

use super::OpenTrack;
use crate::files::FileError;

/// A track that cannot be found, read or understood.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum TrackError {
    #[error(transparent)]
    File(#[from] FileError),
    /// The track is to be driven, and does not close.
    #[error(transparent)]
    Open(#[from] OpenTrack),
    #[error("{path}: {fault}")]
    Bad { path: PathBuf, fault: Fault },
    #[error("no track is called '{name}'{}", match nearest {
        Some(nearest) => format!("; did you mean '{nearest}'?"),
        None => String::new(),
    })]
    Unknown { name: String, nearest: Option<String> },
    #[error("{0} holds no .trk or .trx file")]
    EmptyFolder(PathBuf),
}

/// What is wrong with a track's content, and on which line of its file.
#[derive(Debug, PartialEq, thiserror::Error)]
pub struct Fault {
    /// The line's number, from 1, if one line is to blame.
    pub line: Option<usize>,
    /// What is wrong, in words.
    pub cause: String,
}

impl Fault {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    pub(super) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(line) = self.line {
            write!(formatter, "line {line}: ")?;
        }
        formatter.write_str(&self.cause)
    }
}
