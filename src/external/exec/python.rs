//! What a confined Python needs to read.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use crate::external::confine::installation;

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
}

pub fn is_python(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("python") || name.starts_with("pypy")
}

/// What each interpreter has said, so that it is asked once for a whole field.
#[derive(Default)]
pub struct PythonCache(Mutex<Vec<(PathBuf, Python)>>);

impl PythonCache {
    /// Asks an interpreter of the user's, which runs unconfined for that.
    pub fn ask(&self, program: &Path) -> Python {
        let mut answers = self.0.lock().expect("asking does not panic");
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
        python.needs.extend(paths);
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
        Self { program: program.into(), needs, imports_user_code: false }
    }
}
