//! A track for each meeting, and RARS's `season` file: track names separated by white space, up to
//! the word `END`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::SeriesError;
use crate::files;
use crate::meeting::seed;
use crate::outputs::Claims;
use crate::track::{self, Catalogue, Track, TrackError};

const MAX_LIST_BYTES: u64 = 64 << 10;

/// The track of each meeting. `None` asks for a track that is generated from the seed.
#[derive(Clone)]
pub struct Calendar(pub Vec<Option<Arc<Track>>>);

impl Default for Calendar {
    /// The built-in tracks.
    fn default() -> Self {
        let tracks = Catalogue::built_in().map(|source| source.load().expect("it is built in"));
        Self(tracks.map(|track| Some(Arc::new(track))).collect())
    }
}

impl Calendar {
    /// The tracks under this seed. A generated track's name gives the seed that makes it again.
    pub fn tracks(&self, series_seed: u64) -> Vec<Arc<Track>> {
        let generate = |meeting| {
            Arc::new(track::generate(seed::derive(!series_seed, meeting) % 1_000_000_000))
        };
        let track = |(track, meeting): (&Option<_>, u64)| {
            track.clone().unwrap_or_else(|| generate(meeting))
        };
        self.0.iter().zip(0..).map(track).collect()
    }
}

/// Whether a name asks for a generated track.
pub fn is_random(name: &Path) -> bool {
    ["random", "random.trk"].iter().any(|random| name.as_os_str().eq_ignore_ascii_case(random))
}

/// A file that lists tracks.
pub struct TrackList {
    path: PathBuf,
    names: Vec<PathBuf>,
}

impl TrackList {
    /// The list that `name` means, here or in one of the `folders`, if `name` is `season`,
    /// `season.txt` or `NAME.season`.
    pub fn find(name: &Path, folders: &[PathBuf]) -> Result<Option<Self>, SeriesError> {
        let file = files::file_name(name).to_lowercase();
        let is_list = file == "season" || file == "season.txt" || file.ends_with(".season");
        let mut places =
            [name.to_owned()].into_iter().chain(folders.iter().map(|at| at.join(name)));
        let Some(path) = places.find(|path| is_list && path.is_file()) else { return Ok(None) };
        let text = files::read_text(&path, MAX_LIST_BYTES)?;
        let names = text.split_whitespace().take_while(|word| !word.eq_ignore_ascii_case("END"));
        let names: Vec<_> = names.map(PathBuf::from).collect();
        if names.is_empty() {
            return Err(SeriesError::BadFile { path, cause: "it names no track".into() });
        }
        Ok(Some(Self { path, names }))
    }

    /// Each listed track, or `None` for a generated one. A track beside the list comes first.
    pub fn load(&self, catalogue: &Catalogue) -> Vec<Option<Result<Track, TrackError>>> {
        let load =
            |name| catalogue.find(&self.beside(name)).or_else(|_| catalogue.find(name))?.load();
        self.names.iter().map(|name| (!is_random(name)).then(|| load(name))).collect()
    }

    fn beside(&self, name: &Path) -> PathBuf {
        self.path.with_file_name(".").join(name)
    }
}

/// Adds the tracks and the lists that the `names` mean, here or in the `folders`, as inputs.
pub fn claim_tracks(claims: Claims, names: &[PathBuf], folders: &[PathBuf]) -> Claims {
    let catalogue = &Catalogue::new(folders.to_vec());
    let lists = names.iter().filter_map(|name| TrackList::find(name, folders).ok()?);
    lists.fold(claims.tracks(catalogue, names), |claims, list| {
        let beside = list.names.iter().map(|name| list.beside(name));
        let claims = claims.tracks(catalogue, beside).tracks(catalogue, &list.names);
        claims.input([&list.path], "list of tracks")
    })
}
