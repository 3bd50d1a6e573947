//! Where a driver's processes run: a private folder each, within their bounds.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;
use std::{env, fs, io};

use super::confine::{self, Access, Bounds};
use super::folder::{TemporaryFolder, walk};
use super::log::{LogWriter, file_name_for};
use super::own_files::OwnFiles;
use super::{ExternalError, Options, Trust};
use crate::{digest, files};

/// Whether a driver that is not a typed command is confined. The user is told once if it cannot be.
pub fn is_confined(options: &Options) -> bool {
    static NOTICE: Once = Once::new();
    let notice = |why| (options.notify)(&format!("drivers run with your rights, as {why}"));
    options.trust != Trust::Everything
        && confine::check().map_err(|why| NOTICE.call_once(|| notice(why))).is_ok()
}

pub struct Workplace {
    pub files: OwnFiles,
    /// What it may read besides, if it is confined.
    pub readable: Option<Vec<PathBuf>>,
    cpu_budget: Option<Duration>,
    /// Where what it writes is kept, and what was there at the start.
    kept: Option<(PathBuf, OwnFiles)>,
}

impl Workplace {
    /// For a driver that `needs` to read some paths. `identity` tells it from all others, and stays
    /// the same when it is edited.
    pub fn new(
        files: OwnFiles,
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
            OwnFiles::of_folder(&folder).map(|files| (folder, files))
        });
        let readable = is_confined(options).then(|| [needs, options.grants.clone()].concat());
        Ok(Arc::new(Self {
            files,
            readable,
            cpu_budget: options.cpu_budget,
            kept: kept.transpose()?,
        }))
    }

    /// A folder for one process, and the bounds to start it with.
    pub fn open(self: &Arc<Self>, log: &LogWriter) -> io::Result<(PrivateFolder, Bounds)> {
        let folder = TemporaryFolder::new(&env::temp_dir(), 0o700)?;
        let private = folder.path().join("driver");
        self.fill(&private)?;
        let access =
            self.readable.clone().map(|readable| Access { readable, private: private.clone() });
        let place = Arc::clone(self);
        let folder = PrivateFolder { path: private, place, log: log.clone(), _parent: folder };
        Ok((folder, Bounds { access, cpu_budget: self.cpu_budget }))
    }

    pub fn fill(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir(folder)?;
        self.files.copy_to(folder)?;
        self.kept.iter().try_for_each(|(_, files)| files.copy_to(folder))
    }

    /// Keeps each file in `folder` that is not as it was at the start.
    fn keep(&self, folder: &Path) -> io::Result<()> {
        let Some((store, earlier)) = &self.kept else { return Ok(()) };
        let mut room = confine::MAX_DISK_BYTES;
        walk(store, &mut |_, file| {
            room = room.saturating_sub(file.len());
            Ok(true)
        })?;
        walk(folder, &mut |path, file| {
            let name = path.strip_prefix(folder).unwrap_or(path);
            if !file.is_file() {
                return Ok(!name.ends_with("__pycache__"));
            }
            let content =
                files::read_limited(path, confine::MAX_DISK_BYTES).map_err(io::Error::other)?;
            if earlier.content(name).or(self.files.content(name)) != Some(&content) {
                let target = store.join(name);
                room += target.metadata().map_or(0, |old| old.len());
                room = room.checked_sub(file.len()).ok_or(io::ErrorKind::QuotaExceeded)?;
                fs::create_dir_all(target.parent().unwrap_or(store))?;
                files::write_atomically(&target, &content).map_err(io::Error::other)?;
            }
            Ok(false)
        })
    }
}

/// It is removed when dropped.
pub struct PrivateFolder {
    pub path: PathBuf,
    place: Arc<Workplace>,
    log: LogWriter,
    _parent: TemporaryFolder,
}

impl PrivateFolder {
    /// Keeps what has been written, if that was asked for. Its process must have ended.
    pub fn keep(&self) {
        if let Err(cause) = self.place.keep(&self.path) {
            self.log.note(&format!("not all that it wrote could be kept: {cause}"));
        }
    }
}
