//! A command claims its outputs before it works.
//!
//! It lists what it reads and what it will write in one [`Claims`], and calls [`Claims::check`].
//! An output may not be an input, nor another output, nor an existing file of another [`Kind`].
//! `--force` lifts only the last.

pub mod kind;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{bail, ensure};
use kind::Kind;

use super::options::{ExternalFlags, Tracks};
use super::{UsageError, output};
use crate::driver::Entrant;
use crate::files::{self, Identity, PendingFile};
use crate::replay::Movie;
use crate::track::Source;

/// The `--force` flag.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Force {
    /// Let an output replace a file of another kind, though never an input
    #[arg(long)]
    pub force: bool,
}

/// The files of one command.
#[must_use = "claims do nothing until they are checked"]
#[derive(Default)]
pub struct Claims {
    force: bool,
    prints_json: bool,
    /// Each with what it is to the command, such as "track".
    inputs: Vec<(PathBuf, &'static str)>,
    outputs: Vec<(PathBuf, Usage)>,
}

#[derive(Clone, Copy)]
enum Usage {
    File(Kind),
    /// A folder that files are added to. It is made if need be.
    Folder,
    /// A file or a whole folder that the command looks after in its own way.
    Reserved,
}

/// No path, one, or several: an `&Option<PathBuf>`, an array or an iterator.
pub trait Paths: IntoIterator<Item: AsRef<Path>> {}

impl<T: IntoIterator<Item: AsRef<Path>>> Paths for T {}

impl Claims {
    pub fn new(Force { force }: Force) -> Self {
        Self { force, ..Self::default() }
    }

    /// Files that the command reads, each as its `role`.
    pub fn input(mut self, paths: impl Paths, role: &'static str) -> Self {
        self.inputs.extend(paths.into_iter().map(|path| (path.as_ref().to_owned(), role)));
        self
    }

    /// The files in which the tracks with these names are found.
    pub fn tracks(self, tracks: &Tracks, names: impl Paths) -> Self {
        let catalogue = tracks.catalogue();
        let sources = names.into_iter().flat_map(|name| {
            // The name of a folder means its tracks to some commands, and a namesake to others.
            let all = catalogue.find_all(name.as_ref()).unwrap_or_default();
            all.into_iter().chain(catalogue.find(name.as_ref()))
        });
        let file = |source| if let Source::File(path) = source { Some(path) } else { None };
        self.input(sources.filter_map(file), "track")
    }

    /// The files that the entrants were made from, and the folder of their logs.
    pub fn drivers(self, flags: &ExternalFlags, entrants: &[Arc<dyn Entrant>]) -> Self {
        let files = entrants.iter().flat_map(|entrant| crate::meeting::files_of(&**entrant));
        self.input(files, "driver").folder(&flags.driver_logs)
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

    /// With `--json`, the document needs stdout to itself.
    pub fn json(self, prints_json: bool) -> Self {
        Self { prints_json, ..self }
    }

    fn claim(mut self, paths: impl Paths, usage: Usage) -> Self {
        let paths = paths.into_iter().map(|path| path.as_ref().to_owned());
        let kept = paths.filter(|path| Identity::of(path) != Identity::of("/dev/null".as_ref()));
        self.outputs.extend(kept.map(|path| (path, usage)));
        self
    }

    /// Refuses outputs that would lose something or cannot be written. If one of them is stdout,
    /// results are printed on stderr from now on.
    pub fn check(self) -> anyhow::Result<()> {
        self.check_clashes()?;
        for (path, usage) in &self.outputs {
            match usage {
                Usage::File(_) if files::is_stdout(path) => output::give_up_stdout(),
                Usage::File(_) if files::is_stream(path) => {}
                Usage::File(kind) => self.check_file(path, *kind)?,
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

    fn check_clashes(&self) -> Result<(), UsageError> {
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
            let clash = match role {
                Some(role) => format!("is the {role} itself"),
                None if is_taken => "is used by another output".into(),
                None if self.prints_json && files::is_stdout(path) => {
                    "is where --json prints".into()
                }
                None => continue,
            };
            return Err(UsageError(format!("{} {clash}; write to another name", path.display())));
        }
        Ok(())
    }

    fn check_file(&self, path: &Path, kind: Kind) -> anyhow::Result<()> {
        PendingFile::create(path)?;
        if !self.force && kind.would_destroy(path) {
            bail!("{} {}, and --force replaces it", path.display(), kind.objection);
        }
        Ok(())
    }
}

fn check_folder(path: &Path) -> anyhow::Result<()> {
    let file = path.ancestors().find(|path| path.exists()).filter(|path| !path.is_dir());
    ensure!(file.is_none(), "cannot write {}: a file is in the way of the folder", path.display());
    Ok(())
}
