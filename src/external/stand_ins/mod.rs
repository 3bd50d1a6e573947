//! Finding out that a driver wants a file that is not in its bundle.
//!
//! A driver that cannot find a file may race on without it, and nobody would know. So its private
//! folder has a blank stand-in for each neighbour, and the driver is stopped when it reads one.

#[cfg(target_os = "linux")]
mod watch;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

#[cfg(not(target_os = "linux"))]
pub use unsupported::{FolderWatch, Watcher};
#[cfg(target_os = "linux")]
pub use watch::{FolderWatch, Watcher};

/// The files near a driver that are not in its bundle.
#[derive(Default)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub struct StandIns {
    /// By the name that the driver would open.
    pub neighbours: BTreeMap<PathBuf, Exclusion>,
    pub watcher: Arc<Watcher>,
}

/// Why a file near a driver is not in its bundle.
#[derive(Clone, Copy, Debug)]
pub enum Exclusion {
    /// Nothing declares it.
    Undeclared,
    /// It is another entered driver's.
    Rivals,
}

/// Only Linux confines drivers, and a named driver that is not confined runs where it lies.
#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::io;
    use std::path::Path;

    #[derive(Default)]
    pub struct Watcher;
    pub struct FolderWatch;

    impl FolderWatch {
        pub fn begin(_: &super::StandIns, _: &Path) -> io::Result<Option<Self>> {
            Ok(None)
        }

        pub fn check(&mut self, _: &str) -> io::Result<()> {
            Ok(())
        }
    }
}
