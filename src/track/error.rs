//! Why a track could not be had.

use std::fmt;
use std::path::PathBuf;

use super::OpenTrack;
use crate::files::FileError;

/// A track that cannot be found, read or understood.
#[derive(Debug, thiserror::Error)]
pub enum TrackError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Open(#[from] OpenTrack),
    #[error("{}: {fault}", path.display())]
    Bad { path: PathBuf, fault: Fault },
    #[error("no track is called '{name}'; {}", match nearest {
        Some(nearest) => format!("did you mean '{nearest}'?"),
        None => "`chicane track list` shows the tracks, and --tracks DIR adds a folder".into(),
    })]
    Unknown { name: String, nearest: Option<String> },
    #[error("{} holds no .trk or .trx file", .0.display())]
    EmptyFolder(PathBuf),
}

/// What is wrong with a track's content, and on which line of its file.
#[derive(Debug, PartialEq, thiserror::Error)]
pub struct Fault {
    pub line: Option<usize>,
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
