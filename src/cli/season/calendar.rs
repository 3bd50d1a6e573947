//! From the names on the command line to a track for each meeting.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::claim::Claims;
use crate::cli::options::Tracks;
use crate::meeting::season::list;
use crate::track::Track;

/// The tracks, or an error that names every one that cannot be had.
pub fn load(names: &[PathBuf], tracks: &Tracks, seed: u64) -> anyhow::Result<Vec<Arc<Track>>> {
    let catalogue = tracks.catalogue();
    let mut loaded = if names.is_empty() { tracks.load_each(&[]) } else { Vec::new() };
    for name in names {
        if let Some(path) = find_list(name, tracks) {
            for listed in list::read(&path)? {
                loaded.push(match list::is_random(listed.as_ref()) {
                    true => Ok(list::random_track(seed, loaded.len())),
                    false => Tracks::admit(list::load(&path, &listed, &catalogue)),
                });
            }
        } else if list::is_random(name) {
            loaded.push(Ok(list::random_track(seed, loaded.len())));
        } else {
            loaded.extend(tracks.load_each(std::slice::from_ref(name)));
        }
    }
    Tracks::all_or_none(loaded)
}

/// Adds the tracks and the lists of tracks that the names mean, as inputs.
pub fn claim(claims: Claims, names: &[PathBuf], tracks: &Tracks) -> Claims {
    let lists = names.iter().filter_map(|name| find_list(name, tracks));
    lists.fold(claims.tracks(&tracks.catalogue(), names), |claims, path| {
        let listed = list::read(&path).unwrap_or_default();
        let beside = listed.iter().map(|name| path.with_file_name(".").join(name));
        claims
            .tracks(&tracks.catalogue(), beside)
            .tracks(&tracks.catalogue(), &listed)
            .input([&path], "list of tracks")
    })
}

/// The list that `name` means, if it is called `season`, `season.txt` or `NAME.season`.
fn find_list(name: &Path, tracks: &Tracks) -> Option<PathBuf> {
    let file = name.file_name()?.to_string_lossy().to_lowercase();
    let is_list = file == "season" || file == "season.txt" || file.ends_with(".season");
    let in_folders = tracks.folders().into_iter().map(|folder| folder.join(name));
    [name.to_owned()].into_iter().chain(in_folders).find(|path| is_list && path.is_file())
}
