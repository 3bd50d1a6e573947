//! An entry's `.toml` file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::error::EntryError;
use crate::files;

/// The name of the entry file in an entry's folder.
pub const ENTRY_FILE: &str = "entry.toml";
const MAX_FILE_BYTES: u64 = 1 << 20;

/// A driver's parameters, by name.
pub type ParamValues = serde_json::Map<String, serde_json::Value>;

/// What an entry's `.toml` file holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EntryFile {
    /// The name in results, in place of the file's or the folder's.
    pub name: Option<String>,
    /// Any DRIVER, with paths that start from the file's folder. `entry.toml` may leave it out.
    pub driver: Option<String>,
    /// More files and folders that are the driver's, with paths that start from the file's folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The driver's parameters.
    #[serde(default, skip_serializing_if = "ParamValues::is_empty")]
    pub params: ParamValues,
}

impl EntryFile {
    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Self, EntryError> {
        let bytes = files::read_limited(path, MAX_FILE_BYTES)
            .map_err(|error| EntryError::new(path, error.cause))?;
        let text = crate::text::decode(&bytes);
        if text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(&bytes).is_err() {
            return Err(EntryError::new(path, "it is not UTF-8 text; save it as UTF-8"));
        }
        let file: Self = toml::from_str(&text).map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let line = before.matches('\n').count() + 1;
            let problem = match error.message() {
                message if message.contains("escape") => "write a path with /, and not \\",
                _ if text[before.len()..].starts_with(['“', '”', '‘']) => {
                    "use straight quotes"
                }
                message => message,
            };
            EntryError::new(path, format!("line {line}: {problem}"))
        })?;
        // TOML's `nan` and `inf` have no place in JSON, and arrive as nulls.
        match file.params.iter().find(|(_, value)| value.is_null()) {
            Some((name, _)) => Err(EntryError::new(path, format!("{name} is not a finite number"))),
            None => Ok(file),
        }
    }

    /// The text of the file. Only a parameter that TOML cannot hold, such as a null, is an error.
    pub fn to_toml(&self) -> Result<String, toml::ser::Error> {
        toml::to_string(self)
    }
}
