//! How the user entered a season's drivers. That is kept in the user's own state folder, because a
//! season's folder may come from anybody, and may be published.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Season;
use crate::files::{self, FileError};
use crate::meeting::series::SeriesError;
use crate::meeting::series::archive::{self, VERSION};

/// The words that entered a season's drivers. The library keeps the words, and never reads them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DriverArguments {
    /// The folder that their paths start from.
    pub folder: String,
    /// The words, as the caller gave them.
    pub words: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct StateFile {
    version: u32,
    arguments: DriverArguments,
}

impl DriverArguments {
    /// The arguments with which this user last ran the `season` in `folder`.
    pub(super) fn recall(folder: &Path, season: &Season) -> Result<Option<Self>, SeriesError> {
        let Some(path) = state_path(folder, season) else { return Ok(None) };
        Ok(archive::read(&path)?.map(|file: StateFile| file.arguments))
    }

    /// Keeps the `words` of a command that was run from the current folder.
    pub(super) fn remember(
        words: &[String],
        folder: &Path,
        season: &Season,
    ) -> Result<(), FileError> {
        let Some(path) = state_path(folder, season) else { return Ok(()) };
        let here = files::resolve(".".as_ref()).to_string_lossy().into_owned();
        let arguments = Self { folder: here, words: words.to_vec() };
        archive::write_private(&path, &StateFile { version: VERSION, arguments })
    }
}

/// Another season in the same place has another file.
fn state_path(folder: &Path, season: &Season) -> Option<PathBuf> {
    let key = (files::resolve(folder).to_string_lossy().into_owned(), season.seed, season.names());
    archive::private_path("seasons", &key)
}
