//! Where a driver's processes run, and within what bounds.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Once};
use std::{env, fs, io};

use super::bundle::{Bundle, Location};
use super::confine::{self, Access, Bounds};
use super::folder::{TemporaryFolder, walk};
use super::log::{LogWriter, file_name_for};
use super::snapshot::{Snapshot, is_written};
use super::stand_ins::FolderWatch;
use super::{ExternalError, Options, Trust};
use crate::{digest, files};

/// Whether a driver that is not a typed command is confined.
pub fn is_confined(options: &Options) -> bool {
    options.trust != Trust::Everything && confine::check().is_ok()
}

/// The folder that an entrant's processes run in, of which each gets its own copy.
pub struct SandboxDir {
    bundle: Arc<Bundle>,
    /// What the driver may read besides its folder, if it is confined.
    readable: Option<Vec<PathBuf>>,
    /// Where the files that the driver writes are kept, and what was there at the start.
    kept: Option<(PathBuf, Snapshot)>,
    options: Options,
    dropped_notice: Once,
}

impl SandboxDir {
    /// For a driver that `needs` to read some paths. `identity` tells the driver from all others,
    /// and stays the same when the driver is edited.
    pub fn new(
        bundle: &Arc<Bundle>,
        needs: Vec<PathBuf>,
        identity: &Path,
        options: &Options,
    ) -> Result<Arc<Self>, ExternalError> {
        let kept = options.keep.as_ref().map(|keep| {
            let place = files::resolve(identity);
            let params = serde_json::Value::from(options.params.clone()).to_string();
            let mark = digest::of_parts([place.as_os_str().as_encoded_bytes(), params.as_bytes()]);
            let name = file_name_for(&super::entrant::stem(&place));
            let folder = keep.join(format!("{name}-{}", &mark[..8]));
            Snapshot::of_folder(&folder).map(|files| (folder, files))
        });
        Ok(Arc::new(Self {
            bundle: Arc::clone(bundle),
            readable: is_confined(options).then(|| [needs, options.grants.clone()].concat()),
            kept: kept.transpose()?,
            options: options.clone(),
            dropped_notice: Once::new(),
        }))
    }

    /// A digest of the files that were kept from the driver's earlier runs.
    pub fn kept_digest(&self) -> String {
        self.kept.as_ref().map(|(_, files)| files.digest()).unwrap_or_default()
    }

    /// A folder for one process, and the bounds to start that process with.
    pub fn open(self: &Arc<Self>, log: &LogWriter) -> io::Result<(WorkingFolder, Bounds)> {
        let mut bounds = Bounds { cpu_budget: self.options.cpu_budget, access: None };
        let (path, watch, temporary) = match &self.bundle.location {
            Location::InPlace(folder) => (folder.clone(), None, None),
            Location::Private(snapshot, stand_ins) => {
                let temporary = TemporaryFolder::new(&env::temp_dir(), 0o700)?;
                let private = temporary.path().join("driver");
                let names = self.bundle.files.keys().chain(stand_ins.neighbours.keys());
                let path = private.join(room_above(&self.bundle.home, names));
                fs::create_dir_all(&path)?;
                snapshot.copy_to(&path)?;
                self.kept.iter().try_for_each(|(_, files)| files.copy_to(&path))?;
                // A process that only introduces the driver has no name, and its errors are ignored.
                let watch =
                    log.driver().map_or(Ok(None), |_| FolderWatch::begin(stand_ins, &path))?;
                bounds.access = self.readable.clone().map(|readable| Access { readable, private });
                (path, watch, Some(temporary))
            }
        };
        let (sandbox, log) = (Arc::clone(self), log.clone());
        Ok((WorkingFolder { path, sandbox, log, watch, _temporary: temporary }, bounds))
    }

    /// The names of the files in a private `folder` that are not as they were at the start.
    fn written_in(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let Location::Private(snapshot, _) = &self.bundle.location else { return Ok(Vec::new()) };
        let mut names = Vec::new();
        walk(folder, &mut |path, file| {
            let name = path.strip_prefix(folder).unwrap_or(path);
            let kept = self.kept.as_ref().and_then(|(_, files)| files.content(name));
            let is_same = |before| {
                files::read_limited(path, confine::MAX_DISK_BYTES).is_ok_and(|now| now == before)
            };
            if file.is_file()
                && is_written(file)
                && !kept.or(snapshot.content(name)).is_some_and(is_same)
            {
                names.push(name.to_owned());
            }
            // The private folder is also the home, where libraries keep their caches.
            Ok(!name.ends_with("__pycache__") && !name.ends_with(".cache"))
        })?;
        names.sort();
        Ok(names)
    }
}

/// The end of `home` that a private folder needs, so that no name with `..` leads out of it.
fn room_above<'a>(home: &Path, names: impl Iterator<Item = &'a PathBuf>) -> PathBuf {
    let ups =
        |name: &PathBuf| name.components().filter(|part| *part == Component::ParentDir).count();
    let parts: Vec<_> = home.iter().rev().take(names.map(ups).max().unwrap_or(0)).collect();
    parts.iter().rev().collect()
}

/// The folder that one process runs in. A private one is removed when dropped.
pub struct WorkingFolder {
    pub path: PathBuf,
    sandbox: Arc<SandboxDir>,
    log: LogWriter,
    watch: Option<FolderWatch>,
    _temporary: Option<TemporaryFolder>,
}

impl WorkingFolder {
    /// Fails if the process has opened a neighbour that is not in the driver's bundle.
    pub fn check(&mut self) -> io::Result<()> {
        let trust = self.sandbox.options.option_names.trust;
        self.watch.as_mut().map_or(Ok(()), |watch| watch.check(trust))
    }

    /// Keeps the files that the process wrote, or says that they are dropped. The process must
    /// have ended.
    pub fn keep(&self) {
        let keep = || {
            let names = self.sandbox.written_in(&self.path)?;
            match (&self.sandbox.kept, &names[..]) {
                (Some((store, _)), _) => self.store(&names, store)?,
                (None, [first, others @ ..]) => self.say_dropped(first, others.len()),
                (None, []) => {}
            }
            io::Result::Ok(())
        };
        if let Err(cause) = keep() {
            self.log.note(&format!("not all that the driver wrote could be kept: {cause}"));
        }
    }

    fn store(&self, names: &[PathBuf], store: &Path) -> io::Result<()> {
        let mut room = confine::MAX_DISK_BYTES;
        walk(store, &mut |_, file| {
            room = room.saturating_sub(file.len());
            Ok(true)
        })?;
        for name in names {
            let content = files::read_limited(&self.path.join(name), confine::MAX_DISK_BYTES)
                .map_err(io::Error::other)?;
            let target = store.join(name);
            room += target.metadata().map_or(0, |old| old.len());
            room = room.checked_sub(content.len() as u64).ok_or(io::ErrorKind::QuotaExceeded)?;
            fs::create_dir_all(target.parent().unwrap_or(store))?;
            files::write_atomically(&target, &content).map_err(io::Error::other)?;
        }
        Ok(())
    }

    fn say_dropped(&self, first: &Path, others: usize) {
        // A process that only introduces the driver has no name yet.
        let Some(driver) = self.log.driver() else { return };
        let more = if others > 0 { format!(" and {others} more") } else { String::new() };
        let text = format!(
            "{driver} wrote {}{more}, which was dropped with its private folder; \
             {} keeps such files",
            first.display(),
            self.sandbox.options.option_names.keep
        );
        let notify = self.sandbox.options.notify;
        self.sandbox.dropped_notice.call_once(|| notify(&crate::text::printable(&text)));
    }
}
