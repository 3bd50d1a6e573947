//! Finding a robot by the name that it has in RARS, and filling the grid.

use std::fs;
use std::path::{Path, PathBuf};

use crate::driver::BUILT_IN;
use crate::external::parse_robot;
use crate::files;

const MAX_SOURCE_BYTES: u64 = 4 << 20;

/// A DRIVER for each of so many `cars`: the `named` drivers, then the other built-in ones that are
/// not `left_out`, and those again. There are too few if every built-in driver is left out.
/// `robots` is the folder of RARS's robots.
pub fn fill_grid(robots: &Path, named: &[String], left_out: &[String], cars: usize) -> Vec<String> {
    let is_in =
        |names: &[String], name: &str| names.iter().any(|one| one.eq_ignore_ascii_case(name));
    let usual = BUILT_IN.iter().map(|driver| driver.name).filter(|name| !is_in(left_out, name));
    let others = usual.clone().filter(|name| !is_in(named, name)).chain(usual.cycle());
    // As in RARS, a name is first of all a robot's.
    let driver = |name: &String| {
        find_robot(robots, name)
            .filter(|_| !Path::new(name).is_file())
            .unwrap_or_else(|| name.clone())
    };
    named.iter().map(driver).chain(others.map(str::to_owned)).take(cars).collect()
}

/// The DRIVER that `name` means in a `folder` of robots: the file of that name, or else the last
/// one that defines a robot of that name, as versions are numbered upwards.
pub fn find_robot(folder: &Path, name: &str) -> Option<String> {
    if name.is_empty()
        || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    {
        return None;
    }
    let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let mut sources: Vec<PathBuf> =
        paths.filter(|path| path.to_str().and_then(parse_robot).is_some()).collect();
    let is_named =
        |path: &Path| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name));
    sources.sort_by_key(|path| (is_named(path), path.clone()));
    sources.iter().rev().find_map(|path| match defines(path, name) {
        true => Some(format!("{}:{name}", path.display())),
        false => is_named(path).then(|| path.display().to_string()),
    })
}

/// Whether the file has `con_vec Name(situation& s) {` or `getNameInstance() {`.
fn defines(path: &Path, name: &str) -> bool {
    let bytes = files::read_limited(path, MAX_SOURCE_BYTES).unwrap_or_default();
    let text: String = String::from_utf8_lossy(&bytes).to_lowercase().split_whitespace().collect();
    let name = name.to_lowercase();
    [format!("con_vec{name}(situation&"), format!("*get{name}instance(")].iter().any(|head| {
        let mut rests = text.split(head).skip(1).filter_map(|rest| rest.split_once(')'));
        rests.any(|(_, body)| !body.starts_with(';'))
    })
}
