//! Commands and Python files that run in the driver's own folder, or in a copy of its bundle.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use which::which;

use super::Exec;
use super::command::CommandWords;
use super::python::{PYTHON, Python, PythonCache, is_python};
use crate::external::bundle::Bundle;
use crate::external::confine::installation;
use crate::external::sandbox_dir::{SandboxDir, is_confined};
use crate::external::{ExternalError, Options, Origin};
use crate::files::{self, resolve};

/// The command, with arguments that lead to its files from the folder that it runs in.
pub fn prepare(
    command: &CommandWords,
    bundle: &Arc<Bundle>,
    pythons: &PythonCache,
    options: &Options,
) -> Result<Exec, ExternalError> {
    let argument = |word: &String| match command.file_in(word) {
        Some((flag, path)) => format!("{flag}{}", bundle.way_to(&path).display()),
        None => word.clone(),
    };
    let arguments = command.words[1..].iter().map(argument).collect();
    let mut program = match command.is_own_program() {
        true => bundle.way_to(&command.program),
        false => command.program.clone(),
    };

    let (mut needs, mut search_path, mut imports_user_code) =
        (bundle.uncopied.clone(), None, false);
    let mut packages = String::new();
    if is_confined(options) {
        let is_users = command.is_on_path || options.origin.is_users();
        let python = if is_python(&program) {
            let is_typed = command.is_on_path || options.origin == Origin::CommandLine;
            let python = if is_typed { pythons.ask(&program) } else { Python::at(&program) };
            // Any other program that an entry calls "python" gives it no rights.
            let is_real = is_users || is_python(&resolve(&program));
            program = python.program.clone();
            is_real.then_some(python)
        } else {
            if is_users && !command.is_own_program() {
                needs.extend(installation(&program));
            }
            python_started_by(command, pythons)
        };
        if let Some(python) = python {
            imports_user_code = python.imports_user_code;
            packages = python.packages;
            search_path = search_path_from(python.program.with_file_name(""));
            // With `PYTHONPATH=.`, one of these folders may hold every entry.
            let is_above = |path: &PathBuf| bundle.home.starts_with(resolve(path));
            needs.extend(python.needs.into_iter().filter(|path| !is_above(path)));
        }
    }
    let sandbox = SandboxDir::new(bundle, needs, &bundle.home.join(title(command)), options)?;
    Ok(Exec {
        program,
        arguments,
        search_path,
        imports_user_code,
        packages,
        sandbox,
        params: options.params.clone(),
    })
}

/// A script that starts Python must find the interpreter, and not a shim.
fn python_started_by(command: &CommandWords, pythons: &PythonCache) -> Option<Python> {
    let script = command.main().and_then(|main| files::read_limited(&main, 1 << 20).ok());
    let script = String::from_utf8_lossy(&script.unwrap_or_default()).into_owned();
    let starts_python = command.words.iter().chain([&script]).any(|text| text.contains("python"));
    which(PYTHON).ok().filter(|_| starts_python).map(|program| pythons.ask(&program))
}

/// The user's `PATH`, with `folder` first.
fn search_path_from(folder: PathBuf) -> Option<OsString> {
    let search = env::var_os("PATH").unwrap_or_default();
    env::join_paths([folder].into_iter().chain(env::split_paths(&search))).ok()
}

/// The command without its interpreter and its folders, which names the driver's kept data.
fn title(command: &CommandWords) -> String {
    let words = command.words.iter().skip(usize::from(command.is_on_path));
    let names = words.map(|word| Path::new(word).file_name().unwrap_or_default().to_string_lossy());
    names.collect::<Vec<_>>().join(" ")
}
