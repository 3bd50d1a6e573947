//! Where tracks are looked for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::{fail_on, output, split_errors};
use crate::track::{Catalogue, Source, Track, TrackError};

#[derive(clap::Args)]
pub struct Tracks {
    /// A folder in which to find tracks by name; may be repeated [env: CHICANE_TRACKS]
    #[arg(long = "tracks", value_name = "DIR", global = true)]
    folders: Vec<PathBuf>,
}

impl Tracks {
    /// What to do about a track that does not close.
    pub const TO_CLOSE: &str =
        "`chicane track show` draws the gap, and `chicane track close TRACK -o OUT.trk` mends it";

    /// The tracks in the [`folders`](Self::folders), then the built-in ones.
    pub fn catalogue(&self) -> Catalogue {
        Catalogue::new(self.folders())
    }

    /// Looks in `folder` too, after the flag's folders.
    pub fn also_in(&mut self, folder: &Path) {
        self.folders.extend(folder.is_dir().then(|| folder.to_owned()));
    }

    /// The folders of the flag, then the folders of the environment.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.folders.iter().cloned().chain(Catalogue::folders_from_environment()).collect()
    }

    /// A track to drive on.
    pub fn load(&self, name: &Path) -> anyhow::Result<Arc<Track>> {
        Self::admit(self.catalogue().load(name))
    }

    /// Each named track to drive on, or the reason why it cannot be had. A folder means all its
    /// tracks, and no name at all means the built-in ones.
    pub fn load_each(&self, names: &[PathBuf]) -> Vec<anyhow::Result<Arc<Track>>> {
        if names.is_empty() {
            return Catalogue::built_in().map(|source| Ok(Arc::new(source.load()?))).collect();
        }
        let load_all = |name: &PathBuf| match self.find_all(name) {
            Ok(sources) => sources.iter().map(|source| Self::admit(source.load())).collect(),
            Err(error) => vec![Err(Self::explain(error))],
        };
        names.iter().flat_map(load_all).collect()
    }

    /// The tracks that `name` means, without the placeholders in a folder that has real ones too.
    fn find_all(&self, name: &Path) -> Result<Vec<Source>, TrackError> {
        let (placeholders, real): (Vec<_>, Vec<_>) =
            self.catalogue().find_all(name)?.into_iter().partition(Source::is_placeholder);
        if real.is_empty() {
            return Ok(placeholders);
        }
        for source in placeholders {
            output::note(format_args!("skipping {}: a placeholder, not a track", source.name()));
        }
        Ok(real)
    }

    /// Refuses a track that cannot be driven, and gives a lesser defect one line.
    pub fn admit(loaded: Result<Track, TrackError>) -> anyhow::Result<Arc<Track>> {
        let track = loaded.map_err(Self::explain)?;
        track.check_closed().map_err(|open| anyhow::anyhow!("{open}; {}", Self::TO_CLOSE))?;
        if let [defect, others @ ..] = &Vec::from_iter(track.defects())[..] {
            let more = if others.is_empty() { "" } else { "; `chicane track check` lists more" };
            output::note(format_args!("warning: {}: {defect}{more}", track.name()));
        }
        Ok(Arc::new(track))
    }

    /// Adds what to do about a name that is like no track's.
    pub fn explain(error: TrackError) -> anyhow::Error {
        match error {
            TrackError::Unknown { nearest: None, .. } => anyhow::anyhow!(
                "{error}; `chicane track list` shows the tracks, and --tracks DIR adds a folder"
            ),
            error => error.into(),
        }
    }

    /// All the tracks, or an error that names every one that cannot be had.
    pub fn all_or_none(
        loaded: impl IntoIterator<Item = anyhow::Result<Arc<Track>>>,
    ) -> anyhow::Result<Vec<Arc<Track>>> {
        let (tracks, failures) = split_errors(loaded);
        fail_on(&failures).map(|()| tracks)
    }
}
