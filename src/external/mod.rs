//! Drivers that run as processes of their own. They need the cargo feature `external`.
//!
//! There are two kinds of `Program`: a C++ `robot` of RARS, which is compiled together with a small
//! host, and any command that speaks the JSON lines of `exec`. Either becomes an entrant that
//! starts one `Process` a car, in a `SandboxDir` and within the bounds that `confine` sets, and
//! writes its messages to a `Log`. Whatever that process does wrong is the car's
//! [`Failure`](crate::driver::Failure); whatever else goes wrong is an [`Abort`](crate::driver::Abort).

#[cfg(feature = "external")]
mod bundle;
#[cfg(feature = "external")]
mod confine;
#[cfg(feature = "external")]
mod deadline;
#[cfg(feature = "external")]
mod entrant;
#[cfg(feature = "external")]
mod exec;
#[cfg(feature = "external")]
mod folder;
#[cfg(feature = "external")]
mod load;
#[cfg(feature = "external")]
mod log;
mod options;
#[cfg(feature = "external")]
mod page;
#[cfg(feature = "external")]
mod process;
#[cfg(all(feature = "external", unix))]
mod robot;
#[cfg(feature = "external")]
mod sandbox_dir;
#[cfg(feature = "external")]
mod snapshot;
#[cfg(feature = "external")]
mod stand_ins;
#[cfg(feature = "external")]
mod system;

use std::io;
use std::path::{Path, PathBuf};

#[cfg(feature = "external")]
pub use exec::{
    channel::Channel,
    messages::{CarFields, NeighbourFields, TrackFields},
    server::Server,
};
pub use options::{OptionNames, Options, Origin, TimeLimits, Trust};
#[cfg(feature = "external")]
pub(crate) use {
    bundle::{Bundle, Location, NamedFiles},
    entrant::External,
    exec::PythonCache,
    load::{is_free_command, load, named_files},
    sandbox_dir::is_confined,
    snapshot::{MAX_BYTES, MAX_FILES, Snapshot},
    stand_ins::{Exclusion, StandIns, Watcher},
};

use crate::files::FileError;

/// What a DRIVER that is a command starts with.
pub const EXEC_PREFIX: &str = "exec:";

/// An external driver that cannot be entered.
#[derive(Debug, thiserror::Error)]
pub enum ExternalError {
    /// One of the driver's files cannot be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// What is wrong with the driver of this name, or keeps it from running here.
    #[error("cannot run '{0}': {1}")]
    Unusable(String, String),
    /// Other people's entries were given, and the system cannot confine them, for this reason;
    /// and the name of the option that trusts them.
    #[error("entries would run with your rights, as {0}; {1} lets them")]
    Unconfined(&'static str, &'static str),
    /// The cargo feature `external` is off.
    #[error("this build has no external drivers; turn on the cargo feature `external`")]
    NotBuilt,
    /// The compiler of this name was not found.
    #[error(
        "a C++ robot needs a compiler, and '{0}' was not found; install one (Debian, Ubuntu: \
         `apt install g++`; Fedora: `dnf install gcc-c++`; macOS: `xcode-select --install`), or \
         name yours in CXX"
    )]
    NoCompiler(String),
    /// The interpreter of this name was not found.
    #[error("a Python driver needs '{0}' on the PATH, and it was not found")]
    NoPython(&'static str),
    /// A robot's source, and the compiler's messages.
    #[error("{} does not compile:\n{}", .0.display(), .1)]
    Compile(PathBuf, String),
    /// The cache, and what kept a robot from being built there.
    #[error("cannot build robots in {} (CHICANE_CACHE moves it): {}", .0.display(), .1)]
    Cache(PathBuf, io::Error),
}

/// Raises this process's limit on open files, and removes the folders that killed runs have left.
/// A program that races external drivers should call it once.
pub fn prepare_process() {
    #[cfg(feature = "external")]
    system::raise_open_file_limit();
    #[cfg(feature = "external")]
    folder::remove_abandoned(&std::env::temp_dir());
}

/// Whether this system can confine a driver, or else why not. Where it cannot, drivers run with
/// the user's rights.
pub fn can_confine() -> Result<(), &'static str> {
    #[cfg(feature = "external")]
    return confine::check();
    #[cfg(not(feature = "external"))]
    Err("this build has no external drivers")
}

/// Whether a DRIVER has the form of a command, a robot or a Python file.
pub(crate) fn is_external(driver: &str) -> bool {
    let extension = Path::new(driver).extension().unwrap_or_default();
    driver.starts_with(EXEC_PREFIX)
        || parse_robot(driver).is_some()
        || extension.eq_ignore_ascii_case("py")
}

/// A command's words, as a shell would split them. On Windows a backslash is a part of a path, and
/// not an escape.
pub(crate) fn split_command(command: &str) -> Result<Vec<String>, shell_words::ParseError> {
    if !cfg!(windows) {
        return shell_words::split(command);
    }
    let words = shell_words::split(&command.replace('\\', "\0"))?;
    Ok(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

/// The path in a DRIVER that is a file, without a robot's entry point.
pub(crate) fn file_in(driver: &str) -> &Path {
    parse_robot(driver).map_or(driver.as_ref(), |(file, _)| file)
}

/// The file and the entry point in `FILE.cpp` or `FILE.cpp:Entry`, if `name` has that form.
pub(crate) fn parse_robot(name: &str) -> Option<(&Path, Option<&str>)> {
    let is_cpp = |(file, _): &(&Path, _)| {
        let extension = file.extension().unwrap_or_default();
        ["cpp", "cc", "cxx"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    let with_entry = name.rsplit_once(':').map(|(file, entry)| (Path::new(file), Some(entry)));
    [(Path::new(name), None)].into_iter().chain(with_entry).find(is_cpp)
}
