//! A command claims its outputs before it works.
//!
//! The command lists what it reads and what it will write in one [`Claims`], and calls
//! [`Claims::check`], or [`Claims::hold`] if its work is long. An output may not be an input, nor
//! another output, nor held by another command, nor an existing file of another [`Kind`].
//! Forcing lifts only the last rule.

pub mod kind;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::driver::Entrant;
use crate::files::{self, FileError, Identity, Kind, OutputLock, PendingFile};
use crate::replay::Movie;
use crate::track::{Catalogue, Source};

/// Why an output is refused.
#[derive(Debug, thiserror::Error)]
pub enum ClaimError {
    /// The output is an input too, in this role.
    #[error("{} is the {} itself; write to another name", .0.display(), .1)]
    IsInput(PathBuf, &'static str),
    /// The command has another output in the same place.
    #[error("{} is used by another output; write to another name", .0.display())]
    Repeated(PathBuf),
    /// The output is stdout, which a JSON document needs to itself.
    #[error("{} is where the JSON is printed; write to another name", .0.display())]
    IsStdout(PathBuf),
    /// A command that is still running holds the output.
    #[error("another command is going to write {}; write to another name", .0.display())]
    Held(PathBuf),
    /// A file is there that an output of this kind replaces only by force.
    #[error("{} {}", .0.display(), .1.objection)]
    Exists(PathBuf, Kind),
    /// The output cannot be written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// Keeps other commands from claiming some files, until it is dropped or the program ends.
#[must_use = "the outputs are free again once this is dropped"]
pub struct HeldOutputs {
    _locks: Vec<OutputLock>,
}

/// The files of one command.
#[must_use = "claims do nothing until they are checked"]
#[derive(Clone, Default)]
pub struct Claims {
    force: bool,
    prints_json: bool,
    on_stdout: Option<fn()>,
    /// Each input with its role, such as "track".
    inputs: Vec<(PathBuf, &'static str)>,
    outputs: Vec<(PathBuf, Usage)>,
}

#[derive(Clone, Copy)]
enum Usage {
    File(Kind),
    /// A folder that files are added to, and that need not exist yet.
    Folder,
    /// A file or a whole folder that the command looks after in its own way.
    Reserved,
}

/// No path, one, or several: an `&Option<PathBuf>`, an array or an iterator.
pub trait Paths: IntoIterator<Item: AsRef<Path>> {}

impl<T: IntoIterator<Item: AsRef<Path>>> Paths for T {}

impl Claims {
    /// No files yet. With `force`, an output may replace a file of another kind.
    pub fn new(force: bool) -> Self {
        Self { force, ..Self::default() }
    }

    /// Whether an output may replace a file of another kind.
    pub fn is_forced(&self) -> bool {
        self.force
    }

    /// Files that the command reads, each as its `role`.
    pub fn input(mut self, paths: impl Paths, role: &'static str) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| (path.as_ref().to_owned(), role)));
        self
    }

    /// The files in which the tracks with these names are found.
    pub fn tracks(self, catalogue: &Catalogue, names: impl Paths) -> Self {
        let sources = names.into_iter().flat_map(|name| {
            // The name of a folder means its tracks to some commands, and a namesake to others.
            let all = catalogue.find_all(name.as_ref()).unwrap_or_default();
            all.into_iter().chain(catalogue.find(name.as_ref()))
        });
        let file = |source| if let Source::File(path) = source { Some(path) } else { None };
        self.input(sources.filter_map(file), "track")
    }

    /// The files that the entrants were made from, and the folder of their logs.
    pub fn drivers(self, entrants: &[Arc<dyn Entrant>], logs: impl Paths) -> Self {
        let files = entrants.iter().flat_map(|entrant| crate::entry::files_of(&**entrant));
        self.input(files, "driver").folder(logs)
    }

    /// Files that the command will write whole.
    pub fn output(self, paths: impl Paths, kind: Kind) -> Self {
        self.claim(paths, Usage::File(kind))
    }

    /// The two files of each of these RARS movies.
    pub fn movie(self, names: impl Paths) -> Self {
        names.into_iter().fold(self, |claims, name| {
            let [positions, headings] = Movie::paths(name.as_ref());
            claims.output([positions], kind::MOVIE).output([headings], kind::MOVIE)
        })
    }

    /// Folders that the command will add files to.
    pub fn folder(self, paths: impl Paths) -> Self {
        self.claim(paths, Usage::Folder)
    }

    /// Files or folders that the command may write in its own way, and so no other output may use.
    pub fn reserve(self, paths: impl Paths) -> Self {
        self.claim(paths, Usage::Reserved)
    }

    /// A command that prints a JSON document needs stdout to itself.
    pub fn json(self, prints_json: bool) -> Self {
        Self { prints_json, ..self }
    }

    /// Has `notify` called if an output is stdout, so that the caller can print elsewhere.
    pub fn on_stdout(self, notify: fn()) -> Self {
        Self { on_stdout: Some(notify), ..self }
    }

    fn claim(mut self, paths: impl Paths, usage: Usage) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned());
        let kept =
            paths.filter(|path| Identity::of(path) != Identity::of(files::NULL_DEVICE.as_ref()));
        self.outputs.extend(kept.map(|path| (path, usage)));
        self
    }

    /// Refuses outputs that would lose something or cannot be written.
    pub fn check(self) -> Result<(), ClaimError> {
        self.check_with(|path| Ok(!OutputLock::is_held(path)))
    }

    /// Like [`check`](Self::check), with some `replays` in a `folder`, which is made.
    pub fn replays_in(self, folder: Option<&Path>, replays: impl Paths) -> Result<(), ClaimError> {
        self.clone().folder(folder).check()?;
        let Some(folder) = folder else { return Ok(()) };
        std::fs::create_dir_all(folder).map_err(|cause| FileError::writing(folder, cause))?;
        self.output(replays, kind::REPLAY).check()
    }

    /// Like [`check`](Self::check), and refuses the files to other commands from now on.
    pub fn hold(self) -> Result<HeldOutputs, ClaimError> {
        let mut locks = Vec::new();
        self.check_with(|path| Ok(OutputLock::take(path)?.map(|lock| locks.push(lock)).is_some()))?;
        Ok(HeldOutputs { _locks: locks })
    }

    fn check_with(
        &self,
        mut is_free: impl FnMut(&Path) -> Result<bool, FileError>,
    ) -> Result<(), ClaimError> {
        self.check_clashes()?;
        for (path, usage) in &self.outputs {
            match usage {
                Usage::File(_) if files::is_stdout(path) => {
                    self.on_stdout.into_iter().for_each(|notify| notify());
                }
                Usage::File(_) if files::is_stream(path) => {}
                Usage::File(kind) => {
                    PendingFile::create(path)?;
                    if !is_free(path)? {
                        return Err(ClaimError::Held(path.clone()));
                    } else if !self.force && kind.would_destroy(path) {
                        return Err(ClaimError::Exists(path.clone(), *kind));
                    }
                }
                Usage::Folder => check_folder(path)?,
                Usage::Reserved => {}
            }
        }
        let folders = self.outputs.iter().map(|(path, usage)| match usage {
            Usage::Folder => files::resolve(path),
            _ => files::resolve(path).with_file_name("."),
        });
        let folders: BTreeSet<_> = folders.collect();
        folders.iter().for_each(|folder| files::remove_abandoned(folder));
        Ok(())
    }

    fn check_clashes(&self) -> Result<(), ClaimError> {
        let inputs: HashMap<_, _> =
            self.inputs.iter().map(|(path, role)| (Identity::of(path), role)).collect();
        let reserved = self.outputs.iter().filter(|(_, usage)| matches!(usage, Usage::Reserved));
        let reserved: Vec<_> = reserved.map(|(path, _)| files::resolve(path)).collect();
        let mut claimed = HashMap::new();
        for (path, usage) in &self.outputs {
            let identity = Identity::of(path);
            let role = inputs.get(&identity);
            let is_taken = match (claimed.insert(identity, usage), usage) {
                (Some(Usage::Folder), Usage::Folder) => false,
                (None, Usage::File(_)) => {
                    reserved.iter().any(|folder| files::resolve(path).starts_with(folder))
                }
                (earlier, _) => earlier.is_some(),
            };
            return Err(match role {
                Some(role) => ClaimError::IsInput(path.clone(), role),
                None if is_taken => ClaimError::Repeated(path.clone()),
                None if self.prints_json && files::is_stdout(path) => {
                    ClaimError::IsStdout(path.clone())
                }
                None => continue,
            });
        }
        Ok(())
    }
}

fn check_folder(path: &Path) -> Result<(), FileError> {
    if path.ancestors().find(|path| path.exists()).is_some_and(|path| !path.is_dir()) {
        let cause = io::Error::other("a file is in the way of the folder");
        return Err(FileError::writing(path, cause));
    }
    Ok(())
}
