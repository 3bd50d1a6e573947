//! Compiled robots, kept by content.
//!
//! Each compiler has a folder that all robots share. In it, a source's digest names the list of files that it
//! includes, and the digest of all those together names the folder of the program. Folders are
//! made under a temporary name and renamed, so any number of runs can share the cache.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::compiler::{Compiler, abridge};
use super::source::{SourceFile, read_text};
use super::tool::BuildError;
use crate::external::folder::{TemporaryFolder, remove_abandoned};
use crate::external::{ExternalError, Options};
use crate::{digest, files};

pub struct Build {
    pub program: PathBuf,
    /// The mangled names of the robot's public functions.
    pub symbols: Vec<String>,
    /// The names that the robot takes from the host and the libraries.
    pub imports: Vec<String>,
    /// The files that the source includes from its own folder.
    pub included: Vec<PathBuf>,
    /// The text of each included file.
    pub includes: Vec<String>,
    /// The digest of the source and the included files.
    pub content: String,
}

impl Build {
    /// Takes the symbols and imports from what `nm` lists.
    fn with_names(mut self, listing: &str) -> Self {
        let names = |kind| {
            listing
                .lines()
                .filter_map(move |line| Some(line.split_once(kind)?.0.replacen("__Z", "_Z", 1)))
        };
        (self.symbols, self.imports) = (names(" T ").collect(), names(" U").collect());
        self
    }
}

/// If `readable` is given, the compiler is confined to those paths.
pub fn build(
    source: &SourceFile,
    readable: Option<Vec<PathBuf>>,
    options: &Options,
) -> Result<Build, ExternalError> {
    let compiler = Compiler::find(readable, options)?;
    let find_or_compile = || {
        let shared_dir =
            std::path::absolute(options.cache.join("robots").join(compiler.identity()))?;
        shared_dir.ancestors().take(2).for_each(remove_abandoned);
        let is_allowed = |build: &Build| build.included.iter().all(|path| compiler.may_read(path));
        if let Some(build) = look_up(source, &shared_dir).filter(is_allowed) {
            return Ok(build);
        }
        (options.notify)(&format!("compiling {}", source.path.display()));
        if !shared_dir.exists() {
            let work = build_folder(&options.cache.join("robots"))?;
            compiler.prepare_shared_dir(work.path())?;
            publish(work, &shared_dir)?;
        }
        compile(source, &compiler, &shared_dir)
    };
    find_or_compile().map_err(|error| match error {
        BuildError::Rejected(messages) => {
            ExternalError::Compile(source.path.clone(), abridge(&messages))
        }
        BuildError::Io(cause) => ExternalError::Cache(options.cache.clone(), cause),
    })
}

fn look_up(source: &SourceFile, shared_dir: &Path) -> Option<Build> {
    let list = fs::read(list_path(source, shared_dir)).ok()?;
    let build = locate(source, &serde_json::from_slice::<Vec<_>>(&list).ok()?, shared_dir).ok()?;
    let symbols = fs::read_to_string(build.program.with_file_name("symbols")).ok()?;
    build.program.exists().then(|| build.with_names(&symbols))
}

fn compile(
    source: &SourceFile,
    compiler: &Compiler,
    shared_dir: &Path,
) -> Result<Build, BuildError> {
    // Inside the shared folder, so that "../car.h" is Chicane's header too.
    let work = build_folder(shared_dir)?;
    let included = compiler.compile(source, shared_dir, work.path())?;
    let symbols = compiler.link(shared_dir, work.path())?;
    let build = locate(source, &included, shared_dir)?.with_names(&symbols);
    fs::write(work.path().join("symbols"), symbols)?;
    for by_product in ["robot.cpp", "robot.d", "robot.o"] {
        fs::remove_file(work.path().join(by_product))?;
    }
    publish(work, &shared_dir.join(&build.content))?;
    let list = serde_json::to_vec(&included).map_err(io::Error::from)?;
    files::write_atomically(&list_path(source, shared_dir), &list).map_err(|error| error.cause)?;
    Ok(build)
}

fn list_path(source: &SourceFile, shared_dir: &Path) -> PathBuf {
    shared_dir.join(digest::of_parts([&source.text])).with_extension("json")
}

/// Where the program belongs, given what its files hold now.
fn locate(source: &SourceFile, included: &[PathBuf], shared_dir: &Path) -> io::Result<Build> {
    let included: Vec<_> = included.iter().map(|path| source.folder.join(path)).collect();
    let read = |path: &PathBuf| read_text(path).map_err(io::Error::other);
    let includes = included.iter().map(read).collect::<io::Result<Vec<_>>>()?;
    let content = digest::of_parts(includes.iter().chain([&source.text]));
    Ok(Build {
        program: shared_dir.join(&content).join("robot"),
        symbols: Vec::new(),
        imports: Vec::new(),
        included,
        includes,
        content,
    })
}

fn build_folder(parent: &Path) -> io::Result<TemporaryFolder> {
    fs::create_dir_all(parent)?;
    TemporaryFolder::new(parent, 0o777)
}

fn publish(work: TemporaryFolder, folder: &Path) -> io::Result<()> {
    match fs::rename(work.path(), folder) {
        // Another run got there first, with the same content.
        Err(_) if folder.is_dir() => Ok(()),
        outcome => outcome,
    }
}
