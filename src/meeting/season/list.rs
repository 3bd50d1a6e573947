//! RARS's `season` file: track names separated by white space, up to the word `END`.

use std::path::Path;
use std::sync::Arc;

use super::SeasonError;
use crate::files;
use crate::meeting::seed;
use crate::track::{self, Catalogue, Track, TrackError};

const MAX_FILE_BYTES: u64 = 64 << 10;

/// The names in the file at `path`.
pub fn read(path: &Path) -> Result<Vec<String>, SeasonError> {
    let bytes = files::read_limited(path, MAX_FILE_BYTES)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let names = text.split_whitespace().take_while(|word| !word.eq_ignore_ascii_case("END"));
    let names: Vec<_> = names.map(str::to_owned).collect();
    if names.is_empty() {
        return Err(SeasonError::Bad { path: path.to_owned(), cause: "it names no track".into() });
    }
    Ok(names)
}

/// The track that a name in the list at `path` means. One beside the list comes first.
pub fn load(path: &Path, name: &str, catalogue: &Catalogue) -> Result<Track, TrackError> {
    let beside = path.with_file_name(".").join(name);
    catalogue.find(&beside).or_else(|_| catalogue.find(name.as_ref()))?.load()
}

/// Whether a name asks for a newly generated track.
pub fn is_random(name: &Path) -> bool {
    ["random", "random.trk"].iter().any(|random| name.as_os_str().eq_ignore_ascii_case(random))
}

/// The generated track of a season's meeting. Its name gives the seed for `track generate`.
pub fn random_track(season_seed: u64, meeting: usize) -> Arc<Track> {
    Arc::new(track::generate(seed::derive(!season_seed, meeting as u64) % 1_000_000_000))
}
