//! Entering an external driver with its bundle: the files that `docs/compete/entries.md` says are its own.

mod mentions;
mod neighbours;
mod rule;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entrant::NamedEntrant;
use super::error::DriverError;
use super::field::FieldContext;
use super::paths::{name_from, parent};
use super::spec::DriverSpec;
use crate::driver::Entrant;
use crate::external::{
    self, Bundle, Exclusion, ExternalError, Location, NamedFiles, Options, Origin, Snapshot,
    StandIns, Trust, parse_robot,
};
use crate::files::resolve;
use crate::{digest, files};
use rule::Gathering;

/// A larger file that is not copied is known by its size alone.
const MAX_DIGESTED_BYTES: u64 = 256 << 20;

/// The entrant of an entry whose driver is a robot, a Python file or a command.
pub(super) fn load(
    entry: &DriverSpec,
    context: &FieldContext,
    options: &Options,
) -> Result<NamedEntrant, DriverError> {
    let DriverSpec { name, params, origin, .. } = entry.clone();
    let options = &Options { name, params, origin, ..options.clone() };
    let named = external::named_files(&entry.driver, options)?;
    let is_free_command = external::is_free_command(&entry.driver, options);
    let is_confined = !is_free_command && external::is_confined(options);
    let is_robot = !entry.is_command() && parse_robot(&entry.driver).is_some();
    // A command that names no file goes by its entry file, if it has one.
    let main = named.main.as_ref().or(entry.entry_files.first());
    let main = main.map_or_else(|| resolve(".".as_ref()).join("exec:"), |main| resolve(main));
    let home = match &entry.origin {
        Origin::OwnFolder(folder) => resolve(folder),
        _ => parent(&main),
    };
    // An entry that is not named can reach a rival's files only by listing them.
    let can_reach = is_confined && (entry.origin.is_users() || !entry.listed.is_empty());
    let mut others = if can_reach { context.rivals_of(&main) } else { Vec::new() };
    others.retain(|path| entry.origin.is_users() || !path.starts_with(&home));
    let robots_folders = main.ancestors().skip(1).take(2).filter(|path| is_robot && *path != home);
    let roots = [&*home].into_iter().chain(robots_folders).map(Path::to_owned).collect();
    let origin = entry.origin.clone();
    let mut gathering = Gathering { origin, main, roots, rivals: others, ..Gathering::default() };
    gather_declared(&mut gathering, entry, &named, options.trust)?;
    gathering.search(is_robot)?;
    // A file that only shares the stem may be an output, as `ant.replay` is.
    let sources = gathering.files.values().chain(&gathering.uncopied);
    let inputs = named.main.iter().chain(sources).cloned().collect();
    if !matches!(entry.origin, Origin::OwnFolder(_)) {
        gathering.add_namesakes()?;
        gathering.search(is_robot)?;
    }

    let location = match is_free_command {
        true => Location::InPlace(".".into()),
        false => locate(&mut gathering, context, !is_confined && options.keep.is_none())?,
    };
    let Gathering { files, uncopied, main, .. } = gathering;
    let bundle = Arc::new(Bundle { home, files, uncopied, location });
    let inner = external::load(&entry.driver, &bundle, &context.pythons, options)?;

    let Options { grants, limits, cpu_budget, .. } = options;
    let grants = if is_confined { &grants[..] } else { &[] };
    let grant_names: Vec<_> = grants.iter().map(|path| path.to_string_lossy()).collect();
    let how_it_runs =
        (is_confined, grant_names, limits.start, limits.first_tick, limits.tick, cpu_budget);
    let should_be_confined = !is_free_command && options.trust != Trust::Everything;
    Ok(NamedEntrant {
        fingerprint: digest::of_parts([
            inner.fingerprint(),
            digest_of(&bundle, &main, entry),
            digest::of_json(&how_it_runs),
        ]),
        inputs,
        bundle: listing(&bundle),
        reads_beyond_bundle: !is_confined || !grants.is_empty() || inner.imports_user_code(),
        why_unconfined: external::can_confine().err().filter(|_| should_be_confined),
        ..NamedEntrant::new(Arc::new(inner))
    })
}

/// Adds the entry's folder, what its entry files list, and the files that its DRIVER names.
fn gather_declared(
    gathering: &mut Gathering,
    entry: &DriverSpec,
    named: &NamedFiles,
    trust: Trust,
) -> Result<(), DriverError> {
    if let Origin::OwnFolder(folder) = &entry.origin {
        gathering.add_folder("".as_ref(), folder)?;
    }
    entry.listed.iter().try_for_each(|path| gathering.add_listed(path))?;
    for written in named.main.iter().chain(&named.arguments) {
        let path = resolve(written);
        // What the user types is the user's choice.
        let is_chosen = trust == Trust::Everything || entry.origin == Origin::CommandLine;
        if !is_chosen && !gathering.may_hold(&path) {
            let name = written.strip_prefix(entry.origin.folder()).unwrap_or(written).display();
            let problem = format!("{name} is not one of its own files");
            return Err(ExternalError::Unusable(entry.driver.clone(), problem).into());
        }
        match path.strip_prefix(gathering.home()) {
            Ok(name) => drop(gathering.files.insert(name.into(), path.clone())),
            Err(_) => gathering.uncopied.push(path),
        }
    }
    Ok(())
}

/// Chooses where a driver runs. A named one that `is_free` runs where it lies, if every file has
/// the name there that the driver spells.
fn locate(
    gathering: &mut Gathering,
    context: &FieldContext,
    is_free: bool,
) -> Result<Location, DriverError> {
    let spelt = neighbours::as_spelt(&gathering.literals, &gathering.roots);
    let own: BTreeSet<_> = gathering.files.values().cloned().collect();
    for (name, path) in spelt.iter().filter(|(_, path)| own.contains(*path)) {
        gathering.files.entry(name.clone()).or_insert_with(|| path.clone());
    }
    let mut stand_ins = StandIns { watcher: Arc::clone(&context.watcher), ..StandIns::default() };
    if gathering.origin.is_users() {
        let is_literal = |name: &&PathBuf| gathering.literals.contains(&*name.to_string_lossy());
        let opened = gathering.files.iter().filter(|(name, _)| is_literal(name)).chain(&spelt);
        let has_all = |root: &&PathBuf| {
            opened.clone().all(|(name, path)| resolve(&root.join(name)) == resolve(path))
        };
        if let Some(root) = gathering.roots.iter().filter(|_| is_free).find(has_all) {
            return Ok(Location::InPlace(root.clone()));
        }
        let near =
            neighbours::around(gathering.home(), &gathering.literals, gathering.roots.len() > 1)
                .into_iter()
                .chain(spelt);
        for (name, path) in near.filter(|(name, _)| !gathering.files.contains_key(name)) {
            let is_rivals = gathering.is_rivals(&path);
            let kind = if is_rivals { Exclusion::Rivals } else { Exclusion::Undeclared };
            stand_ins.neighbours.insert(name, kind);
        }
    }
    let snapshot = Snapshot::read(&gathering.files).map_err(ExternalError::from)?;
    Ok(Location::Private(snapshot, stand_ins))
}

/// The same wherever the bundle lies, and whatever its main file is called. Entry files are left
/// out, as they give the driver its name; all else that they say is covered apart.
fn digest_of(bundle: &Bundle, main: &Path, entry: &DriverSpec) -> String {
    let in_place = |path: &Path| match files::read_limited(path, MAX_DIGESTED_BYTES) {
        Ok(bytes) => digest::of_bytes(&bytes),
        Err(_) => path.metadata().map_or(0, |file| file.len()).to_string(),
    };
    let entry_files: Vec<_> = entry.entry_files.iter().map(|path| resolve(path)).collect();
    let mut parts = BTreeSet::new();
    for (name, path) in bundle.files.iter().filter(|(_, path)| !entry_files.contains(path)) {
        let content = match &bundle.location {
            Location::Private(copy, _) => digest::of_bytes(copy.content(name).unwrap_or_default()),
            Location::InPlace(_) => in_place(path),
        };
        let name = name.iter().filter(|_| path != main).map(|part| part.to_string_lossy());
        parts.insert((name.collect::<Vec<_>>(), content));
    }
    let uncopied: Vec<_> = bundle.uncopied.iter().map(|path| in_place(path)).collect();
    digest::of_json(&(parts, uncopied))
}

/// Each file once, however many ways the driver spells its name.
fn listing(bundle: &Bundle) -> Vec<PathBuf> {
    let paths = bundle.files.values().chain(&bundle.uncopied);
    BTreeSet::from_iter(paths.map(|path| name_from(&bundle.home, path))).into_iter().collect()
}
