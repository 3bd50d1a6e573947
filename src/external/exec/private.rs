//! Commands and Python files that run in a private folder.

use std::env;
use std::path::{Component, Path, PathBuf};

use which::which;

use super::python::{Python, is_python};
use super::{Exec, PYTHON, find_program};
use crate::external::confine::installation;
use crate::external::own_files::{OwnFiles, Scope};
use crate::external::workplace::{Workplace, is_confined};
use crate::external::{ExternalError, Options, Origin};
use crate::files::resolve;

/// The command of these words, with a copy of its files. Its arguments name those copies.
pub fn prepare(name: &str, words: &[String], options: &Options) -> Result<Exec, ExternalError> {
    let refuse = |problem| ExternalError::Unusable(name.into(), problem);
    let base = options.origin.folder();
    let is_path = Path::new(&words[0]).components().count() > 1;
    let on_path = which(&words[0]).ok().filter(|_| !is_path);
    if on_path.is_none() && words[0] == PYTHON {
        return Err(ExternalError::NoPython(PYTHON));
    }
    let program =
        on_path.clone().map_or_else(|| find_program(base, &words[0]), Ok).map_err(refuse)?;
    let program = std::path::absolute(&program).unwrap_or(program);
    // Its folder is the working folder. That is the script's or, if there is none, the program's.
    let script = words[1..].iter().map(|word| base.join(word)).find(|path| path.is_file());
    let is_own_program = on_path.is_none()
        && !is_python(&program)
        && !(script.is_some() && Path::new(&words[0]).is_absolute());
    let main = if is_own_program { Some(program.clone()) } else { script };
    let scope = Scope::new(main.as_deref().unwrap_or("".as_ref()), options);

    let (home, mut files) = match (&options.origin, &main) {
        (Origin::OwnFolder(folder), _) => (resolve(folder), OwnFiles::of_folder(folder)?),
        (_, Some(main)) => (resolve(main).with_file_name(""), OwnFiles::default()),
        (_, None) => (resolve(&base.join(".")), OwnFiles::default()),
    };
    let (mut needs, mut arguments) = (Vec::new(), Vec::new());
    // The name by which a file is opened from the working folder.
    let mut take = |path: &Path| -> Result<PathBuf, ExternalError> {
        if !scope.allows(path) {
            let name = path.strip_prefix(base).unwrap_or(path).display();
            return Err(refuse(format!("{name} is not one of its own files")));
        }
        let place = resolve(path);
        let Ok(inner) = place.strip_prefix(&home) else {
            needs.push(place.clone());
            return Ok(place);
        };
        files.add_with_named(inner, &home, &scope)?;
        Ok(Path::new(&Component::CurDir).join(inner))
    };
    let own_program = is_own_program.then(|| take(&program)).transpose()?;
    for word in &words[1..] {
        let (flag, value) =
            word.split_at(word.find('=').filter(|_| word.starts_with('-')).map_or(0, |at| at + 1));
        arguments.push(match base.join(value) {
            path if path.is_file() => format!("{flag}{}", take(&path)?.display()),
            _ => word.clone(),
        });
    }

    let mut exec = Exec { program: own_program.unwrap_or(program), arguments, ..Exec::default() };
    if is_confined(options) {
        let is_users = on_path.is_some() || matches!(scope, Scope::Anywhere);
        let is_typed = on_path.is_some() || options.origin == Origin::CommandLine;
        let python = if is_python(&exec.program) {
            let python =
                if is_typed { Python::ask(&exec.program) } else { Python::at(&exec.program) };
            // Any other program that an entry calls "python" gives it no rights.
            let is_real = is_users || is_python(&resolve(&exec.program));
            exec.program = python.program.clone();
            is_real.then_some(python)
        } else {
            needs.extend(
                (is_users && !is_own_program)
                    .then(|| installation(&exec.program))
                    .into_iter()
                    .flatten(),
            );
            // A script that starts Python must find the interpreter, and not a shim.
            let start = main.and_then(|main| crate::files::read_limited(&main, 1 << 20).ok());
            let text = String::from_utf8_lossy(&start.unwrap_or_default()).into_owned() + name;
            which(PYTHON)
                .ok()
                .filter(|_| text.contains("python"))
                .map(|program| Python::ask(&program))
        };
        if let Some(Python { program, needs: paths }) = python {
            let search = env::var_os("PATH").unwrap_or_default();
            let first = [program.with_file_name("")].into_iter();
            exec.search_path = env::join_paths(first.chain(env::split_paths(&search))).ok();
            // With `PYTHONPATH=.`, one of them may hold every entry.
            needs.extend(paths.into_iter().filter(|path| !home.starts_with(resolve(path))));
        }
    }
    let identity = home.join(
        words
            .iter()
            .skip(usize::from(on_path.is_some()))
            .map(|word| Path::new(word).file_name().unwrap_or_default().to_string_lossy())
            .collect::<Vec<_>>()
            .join(" "),
    );
    exec.workplace = Some(Workplace::new(files, needs, &identity, options)?);
    Ok(exec)
}
