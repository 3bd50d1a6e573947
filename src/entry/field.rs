//! What the drivers that are entered together must know of each other, and what they share.

#![cfg_attr(not(feature = "external"), expect(dead_code))]

use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct FieldContext {
    /// For each driver, its folder or its main file, and then its entry files.
    pub claims: Vec<Vec<PathBuf>>,
    #[cfg(feature = "external")]
    pub watcher: std::sync::Arc<crate::external::Watcher>,
    #[cfg(feature = "external")]
    pub pythons: crate::external::PythonCache,
}

impl FieldContext {
    pub fn new(claims: impl Iterator<Item = Vec<PathBuf>>) -> Self {
        let claims: Vec<_> = claims.collect();
        Self {
            #[cfg(feature = "external")]
            watcher: Default::default(),
            #[cfg(feature = "external")]
            pythons: crate::external::PythonCache::new(claims.concat()),
            claims,
        }
    }

    /// The folders and the files that the others go by, for the driver whose file is `main`.
    pub fn rivals_of(&self, main: &Path) -> Vec<&Path> {
        let is_rival = |paths: &&Vec<PathBuf>| !paths.iter().any(|path| main.starts_with(path));
        self.claims.iter().filter(is_rival).flatten().map(PathBuf::as_path).collect()
    }
}
