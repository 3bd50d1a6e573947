//! Small questions about paths.

use std::path::{Component, Path, PathBuf};

use crate::files;

/// Whether `path` is `folder` or lies below it, once links are followed.
pub fn is_inside(path: &Path, folder: &Path) -> bool {
    files::resolve(path).starts_with(files::resolve(folder))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn parent(path: &Path) -> PathBuf {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref()).into()
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The way from `home` to `path`, which keeps its own name if it is a link.
pub fn name_from(home: &Path, path: &Path) -> PathBuf {
    let way = match path.file_name() {
        Some(name) => files::relative(&parent(path), home).join(name),
        None => files::relative(path, home),
    };
    way.components().filter(|part| *part != Component::CurDir).collect()
}
