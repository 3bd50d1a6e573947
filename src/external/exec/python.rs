//! What a confined Python needs to read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{env, fs};

use crate::digest;
use crate::external::confine::installation;
use crate::files::resolve;

/// The interpreter of `FILE.py`.
pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// Prints the interpreter's path, and then each place that it imports from.
const QUESTION: &str = include_str!("import_paths.py");

#[derive(Clone)]
pub struct Python {
    /// The interpreter itself, and not a shim that chooses one.
    pub program: PathBuf,
    /// The files and folders that the interpreter reads.
    pub needs: Vec<PathBuf>,
    /// Whether `PYTHONPATH` or `pip install -e` has it import from outside its libraries.
    pub imports_user_code: bool,
    /// A digest of its installed packages.
    pub packages: String,
}

pub fn is_python(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("python") || name.starts_with("pypy")
}

/// What each interpreter has said, so that it is asked once for a whole field.
#[derive(Default)]
pub struct PythonCache {
    answers: Mutex<Vec<(PathBuf, Python)>>,
    entered: Vec<PathBuf>,
}

impl PythonCache {
    /// No driver may import from a folder of the user's that holds one of the `entered` paths.
    pub fn new(entered: Vec<PathBuf>) -> Self {
        Self { answers: Mutex::default(), entered }
    }

    /// Asks an interpreter of the user's, which runs unconfined for that.
    pub fn ask(&self, program: &Path) -> Python {
        let mut answers = self.answers.lock().expect("asking does not panic");
        if let Some((_, python)) = answers.iter().find(|(asked, _)| asked == program) {
            return python.clone();
        }
        let output = Command::new(program).args(["-c", QUESTION]).stdin(Stdio::null()).output();
        let text = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
        let text = text.unwrap_or_default();
        let mut paths = text.lines().map(PathBuf::from).filter(|path| path.is_absolute());
        // An interpreter that cannot answer will say why when it is started.
        let Some(real) = paths.next() else { return Python::at(program) };
        let mut python = Python::at(&real);
        let is_library = |path: &PathBuf| path.iter().any(|part| part == "lib" || part == "lib64");
        python.imports_user_code = env::var_os("PYTHONPATH").is_some_and(|path| !path.is_empty())
            || !paths.clone().all(|path| is_library(&path));
        python.packages = packages_digest(paths.clone());
        let holds_a_driver =
            |folder: &Path| self.entered.iter().any(|path| path.starts_with(folder));
        python
            .needs
            .extend(paths.filter(|path| is_library(path) || !holds_a_driver(&resolve(path))));
        answers.push((program.into(), python.clone()));
        python
    }
}

impl Python {
    /// Goes by the layout of an installation or a virtual environment, and runs nothing.
    pub fn at(program: &Path) -> Self {
        let environment =
            program.ancestors().nth(2).filter(|root| root.join("pyvenv.cfg").is_file());
        let parts = environment
            .into_iter()
            .flat_map(|root| ["pyvenv.cfg", "lib", "lib64"].map(|part| root.join(part)));
        let needs = parts.filter(|part| !part.is_symlink()).chain(installation(program)).collect();
        Self { program: program.into(), needs, imports_user_code: false, packages: String::new() }
    }
}

/// Covers each loose module in `site-packages`, and each package's `RECORD` of its files' hashes.
fn packages_digest(import_paths: impl Iterator<Item = PathBuf>) -> String {
    let is_site = |path: &PathBuf| path.to_string_lossy().ends_with("-packages");
    let items = import_paths.filter(is_site).flat_map(fs::read_dir).flatten().flatten();
    let content = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "py" => fs::read(path),
        _ => fs::read(path.join("RECORD")),
    };
    let contents = items.flat_map(|item| content(item.path()));
    digest::of_parts(BTreeSet::from_iter(contents.map(|bytes| digest::of_bytes(&bytes))))
}
