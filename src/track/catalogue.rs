//! Finding tracks by name: as a path, in the user's folders, or among the built-in ones.

use std::fs;
use std::path::{Path, PathBuf};

use super::{MAX_FILE_BYTES, Report, Track, TrackError, trk};
use crate::files::{self, FileError};
use crate::text;

macro_rules! built_in {
    ($($name:literal),* $(,)?) => {
        &[$((concat!($name, ".trk"), include_str!(concat!("../../tracks/", $name, ".trk")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = built_in![
    "bullring",
    "esses",
    "harbour",
    "heath",
    "highlands",
    "hook",
    "kidney",
    "lemniscate",
    "paperclip",
    "parkland",
    "speedway",
    "switchback",
    "trioval",
];

/// Where a track is kept.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// The track is built into the program.
    BuiltIn {
        /// The name of the track's file.
        name: &'static str,
        /// The file's content.
        text: &'static str,
    },
    /// The track is in this file.
    File(PathBuf),
}

impl Source {
    /// The file's name without its folder.
    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn { name, .. } => (*name).to_owned(),
            Self::File(path) => files::file_name(path),
        }
    }

    /// Whether the file is a placeholder: a `random.trk` with no track in it, as RARS has, or any
    /// file with nothing but `#` comments.
    pub fn is_placeholder(&self) -> bool {
        let Self::File(path) = self else { return false };
        let Ok(text) = files::read_text(path, MAX_FILE_BYTES) else { return false };
        let mut lines = text::numbered_lines(&text).map(|(line, _)| line.trim_start()).peekable();
        if self.name().eq_ignore_ascii_case("random.trk") {
            return lines.all(trk::is_title);
        }
        lines.peek().is_some() && lines.all(|line| line.starts_with('#'))
    }

    /// Reads the track.
    pub fn load(&self) -> Result<Track, TrackError> {
        match self {
            Self::BuiltIn { name, text } => Track::parse(name, text.as_bytes())
                .map_err(|fault| TrackError::Bad { path: name.into(), fault }),
            Self::File(path) => Track::read(path),
        }
    }
}

/// The built-in tracks and the tracks in some folders. A folder's track hides a built-in namesake.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    folders: Vec<PathBuf>,
}

impl Catalogue {
    /// Looks in these folders in turn, and then among the built-in tracks.
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { folders }
    }

    /// The folders in `CHICANE_TRACKS`.
    pub fn folders_from_environment() -> Vec<PathBuf> {
        let variable = std::env::var_os("CHICANE_TRACKS").unwrap_or_default();
        std::env::split_paths(&variable).filter(|folder| !folder.as_os_str().is_empty()).collect()
    }

    /// The tracks that come with the program.
    pub fn built_in() -> impl Iterator<Item = Source> {
        BUILT_IN.iter().map(|&(name, text)| Source::BuiltIn { name, text })
    }

    /// Every track, in the order in which names are looked up.
    pub fn sources(&self) -> Result<Vec<Source>, TrackError> {
        let mut sources = Vec::new();
        for folder in &self.folders {
            sources.extend(tracks_in(folder)?);
        }
        sources.extend(Self::built_in());
        Ok(sources)
    }

    /// [Finds](Self::find) a track and reads it.
    pub fn load(&self, name: impl AsRef<Path>) -> Result<Track, TrackError> {
        self.find(name.as_ref())?.load()
    }

    /// The track that `name` means. Its extension is optional, and letter case does not matter.
    pub fn find(&self, name: &Path) -> Result<Source, TrackError> {
        let folder = name.parent().filter(|folder| !folder.as_os_str().is_empty());
        let is_file = name.exists() && !name.is_dir();
        if is_file && (folder.is_some() || is_track_file(name)) {
            return Ok(Source::File(name.to_owned()));
        }
        let candidates = match folder {
            Some(folder) => tracks_in(folder)?,
            None => [self.sources()?, tracks_in(Path::new(".")).unwrap_or_default()].concat(),
        };
        let wanted = files::file_name(name).to_lowercase();
        let names: Vec<_> = candidates.iter().map(Source::name).collect();
        let matches = |name: &String| {
            let name = name.to_lowercase();
            name == wanted || stem(&name) == wanted
        };
        match names.iter().position(matches) {
            Some(index) => Ok(candidates[index].clone()),
            None if is_file => Ok(Source::File(name.to_owned())),
            None => Err(TrackError::Unknown {
                name: name.display().to_string(),
                nearest: text::nearest(stem(&wanted), names.iter().map(|name| stem(name)))
                    .map(str::to_owned),
            }),
        }
    }

    /// Checks each track that the `names` [mean](Self::find_all), or says why it cannot be read.
    pub fn check(&self, names: &[PathBuf]) -> Vec<Result<Report, TrackError>> {
        let check = |name: &PathBuf| match self.find_all(name) {
            Ok(sources) => sources.iter().map(|source| Ok(Report::of(&source.load()?))).collect(),
            Err(error) => vec![Err(error)],
        };
        names.iter().flat_map(check).collect()
    }

    /// As [`find`](Self::find), except that a folder means all the tracks in it.
    pub fn find_all(&self, name: &Path) -> Result<Vec<Source>, TrackError> {
        if !name.is_dir() {
            return Ok(vec![self.find(name)?]);
        }
        let sources = tracks_in(name)?;
        if sources.is_empty() {
            // A folder of results may well be called after its track.
            return Ok(vec![
                self.find(name).map_err(|_| TrackError::EmptyFolder(name.to_owned()))?,
            ]);
        }
        Ok(sources)
    }
}

fn tracks_in(folder: &Path) -> Result<Vec<Source>, FileError> {
    let list = || fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect();
    let listed: std::io::Result<Vec<PathBuf>> = list();
    let mut paths = listed.map_err(|cause| FileError::reading(folder, cause))?;
    // Hidden files include the `._name.trk` that macOS leaves beside each file.
    let is_hidden = |path: &Path| files::file_name(path).starts_with('.');
    paths.retain(|path| is_track_file(path) && !is_hidden(path) && !path.is_dir());
    paths.sort_by_cached_key(|path| (path.to_string_lossy().to_lowercase(), path.clone()));
    Ok(paths.into_iter().map(Source::File).collect())
}

fn is_track_file(path: &Path) -> bool {
    files::has_extension(path, &["trk", "trx"])
}

fn stem(name: &str) -> &str {
    if is_track_file(Path::new(name)) {
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    } else {
        name
    }
}
