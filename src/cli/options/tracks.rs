//! Where tracks are looked for.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::track::{Catalogue, Source, Track, TrackError};

#[derive(clap::Args)]
pub struct Tracks {
    /// A folder in which to find tracks by name; may be repeated [env: CHICANE_TRACKS]
    #[arg(long = "tracks", value_name = "DIR", global = true)]
    folders: Vec<PathBuf>,
}

impl Tracks {
    /// The tracks in the [`folders`](Self::folders), then the built-in ones.
    pub fn catalogue(&self) -> Catalogue {
        Catalogue::new(self.folders())
    }

    /// Looks in `folder` too, after those of the flag.
    pub fn also_in(&mut self, folder: &Path) {
        self.folders.extend(folder.is_dir().then(|| folder.to_owned()));
    }

    /// The folders of the flag, then those of the environment.
    pub fn folders(&self) -> Vec<PathBuf> {
        let variable = std::env::var_os("CHICANE_TRACKS").unwrap_or_default();
        let inherited =
            std::env::split_paths(&variable).filter(|folder| !folder.as_os_str().is_empty());
        self.folders.iter().cloned().chain(inherited).collect()
    }

    pub fn load(&self, name: &Path) -> Result<Arc<Track>, TrackError> {
        self.catalogue().load(name).map(Arc::new)
    }

    /// Each named track, or the reason why it cannot be had. A folder means all its tracks, and
    /// no name at all means the built-in ones.
    pub fn load_each(&self, names: &[PathBuf]) -> Vec<Result<Arc<Track>, TrackError>> {
        let load = |source: Source| source.load().map(Arc::new);
        if names.is_empty() {
            return Catalogue::built_in().map(load).collect();
        }
        let catalogue = self.catalogue();
        let load_all = |name: &PathBuf| match catalogue.find_all(name) {
            Ok(sources) => sources.into_iter().map(load).collect(),
            Err(error) => vec![Err(error)],
        };
        names.iter().flat_map(load_all).collect()
    }

    /// All the tracks, or an error that names every one that cannot be had.
    pub fn all_or_none(
        loaded: impl IntoIterator<Item = Result<Arc<Track>, impl Display>>,
    ) -> anyhow::Result<Vec<Arc<Track>>> {
        let (mut tracks, mut failures) = (Vec::new(), Vec::new());
        for track in loaded {
            match track {
                Ok(track) => tracks.push(track),
                Err(error) => failures.push(error.to_string()),
            }
        }
        anyhow::ensure!(failures.is_empty(), failures.join("\nerror: "));
        Ok(tracks)
    }
}
