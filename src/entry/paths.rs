//! Small questions about paths.

use std::path::{Component, Path, PathBuf};

use crate::files;
pub use crate::files::{file_name, has_extension, stem};

/// Whether `path` is `folder` or lies below it, once links are followed.
pub fn is_inside(path: &Path, folder: &Path) -> bool {
    files::resolve(path).starts_with(files::resolve(folder))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn parent(path: &Path) -> PathBuf {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref()).into()
}

/// The way from `home` to `path`, which keeps its own name if it is a link.
pub fn name_from(home: &Path, path: &Path) -> PathBuf {
    let way = match path.file_name() {
        Some(name) => files::relative(&parent(path), home).join(name),
        None => files::relative(path, home),
    };
    way.components().filter(|part| *part != Component::CurDir).collect()
}
