//! How the user entered a season's drivers. That is kept in the user's own state folder, because a
//! season's folder may come from anybody, and may be published.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};

use super::Season;
use crate::digest;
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
        let parent = path.parent().expect("the file is in a folder");
        fs::create_dir_all(parent).map_err(|cause| FileError::writing(parent, cause))?;
        let here = files::resolve(".".as_ref()).to_string_lossy().into_owned();
        let arguments = Self { folder: here, words: words.to_vec() };
        archive::write(&path, &StateFile { version: VERSION, arguments })
    }
}

/// Another season in the same place has another file. A user with no home has none.
fn state_path(folder: &Path, season: &Season) -> Option<PathBuf> {
    let chosen = env::var_os("CHICANE_STATE").filter(|folder| !folder.is_empty());
    let usual = || Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("chicane"));
    let key = (files::resolve(folder).to_string_lossy().into_owned(), season.seed, season.names());
    let name = format!("{}.json", digest::of_json(&key));
    Some(chosen.map(PathBuf::from).or_else(usual)?.join("seasons").join(name))
}
