//! Which files a driver may claim by naming them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::external::entrant::stem;
use crate::external::{Options, Origin, Trust, is_source};
use crate::files::resolve;

/// The letters that a file's name must share with a driver's, unless one of them has fewer.
const MIN_SHARED_LETTERS: usize = 4;

pub enum Scope {
    /// The user chose it: any file.
    Anywhere,
    /// Those below a folder.
    Inside(PathBuf),
    /// Those in a shared folder whose names are like its own, and no more like another driver's.
    Namesakes { folder: PathBuf, own: String, others: Vec<String> },
}

impl Scope {
    /// The scope of the driver whose main file is `main`.
    pub fn new(main: &Path, options: &Options) -> Self {
        match &options.origin {
            _ if options.trust == Trust::Everything => Self::Anywhere,
            Origin::CommandLine | Origin::EntryFile(_) => Self::Anywhere,
            Origin::OwnFolder(folder) => Self::Inside(folder.clone()),
            Origin::SharedFolder(folder) => {
                let own = stem(main).to_lowercase();
                let paths = fs::read_dir(resolve(folder)).into_iter().flatten().flatten();
                let is_entry = |path: &PathBuf| {
                    let mut inner = fs::read_dir(path).into_iter().flatten().flatten();
                    is_source(path)
                        || inner
                            .any(|file| is_source(&file.path()) || file.file_name() == "entry.toml")
                };
                let entries = paths.map(|entry| entry.path()).filter(is_entry);
                let others =
                    entries.map(|path| stem(&path).to_lowercase()).filter(|name| *name != own);
                Self::Namesakes { folder: folder.clone(), others: others.collect(), own }
            }
        }
    }

    /// Judges the file that `path` leads to, through any links.
    pub fn allows(&self, path: &Path) -> bool {
        let within = |folder: &Path| {
            let folder = Path::new(".").join(folder).canonicalize().ok()?;
            Some(path.canonicalize().ok()?.strip_prefix(folder).ok()?.to_owned())
        };
        match self {
            Self::Anywhere => true,
            Self::Inside(folder) => within(folder).is_some(),
            Self::Namesakes { folder, own, others } => within(folder).is_some_and(|inner| {
                let name = stem(inner.iter().next().unwrap_or_default().as_ref()).to_lowercase();
                // The letters that they share, and then whether those are all of the driver's.
                let likeness = |driver: &str| {
                    let shared =
                        name.bytes().zip(driver.bytes()).take_while(|(a, b)| a == b).count();
                    (shared, shared == driver.len())
                };
                likeness(own).0 >= MIN_SHARED_LETTERS.min(own.len()).min(name.len())
                    && others.iter().all(|other| likeness(other) <= likeness(own))
            }),
        }
    }
}
