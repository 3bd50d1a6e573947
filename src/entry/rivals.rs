//! The drivers that are entered together, none of which may hold another's files.

use std::path::{Path, PathBuf};

/// What each driver of a field goes by, and what the drivers share.
#[derive(Default)]
#[cfg_attr(not(feature = "external"), expect(dead_code))]
pub(super) struct Rivals {
    /// For each driver, its folder or its main file, and then its entry files.
    claims: Vec<Vec<PathBuf>>,
    #[cfg(feature = "external")]
    pub watcher: std::sync::Arc<crate::external::Watcher>,
}

impl Rivals {
    pub fn new(claims: impl IntoIterator<Item = Vec<PathBuf>>) -> Self {
        Self { claims: claims.into_iter().collect(), ..Self::default() }
    }

    /// The folders and the files that the others go by, for the driver whose file is `main`.
    #[cfg_attr(not(feature = "external"), expect(dead_code))]
    pub fn of(&self, main: &Path) -> Vec<&Path> {
        let others =
            self.claims.iter().filter(|paths| !paths.iter().any(|path| main.starts_with(path)));
        others.flatten().map(PathBuf::as_path).collect()
    }
}
