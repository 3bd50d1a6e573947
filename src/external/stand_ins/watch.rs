//! Making the stand-ins in one private folder, and watching them with inotify.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::mem::{self, MaybeUninit};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::{Errno, ioctl_fionread};

use super::{Exclusion, StandIns};
use crate::external::snapshot::{is_written, mark_unwritten};
use crate::text::printable;

/// The unread events of each watched folder, by its watch descriptor.
type Events = HashMap<i32, Vec<(PathBuf, ReadFlags)>>;

/// One inotify instance for a whole field, as a user may have only 128.
#[derive(Default)]
pub struct Watcher {
    inotify: OnceLock<Result<OwnedFd, Errno>>,
    events: Mutex<Events>,
}

impl Watcher {
    fn inotify(&self) -> io::Result<&OwnedFd> {
        let init = || inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK);
        self.inotify.get_or_init(init).as_ref().map_err(|&cause| cannot_watch(cause))
    }

    fn lock(&self) -> MutexGuard<'_, Events> {
        self.events.lock().expect("nothing panics while the events are locked")
    }

    /// All events up to now.
    fn events(&self) -> io::Result<MutexGuard<'_, Events>> {
        // This is asked on every tick, so the usual system call is made outside the lock.
        let has_news = ioctl_fionread(self.inotify()?)? > 0;
        let mut events = self.lock();
        if has_news {
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut reader = inotify::Reader::new(self.inotify()?, &mut buffer);
            while let Ok(event) = reader.next() {
                if let (Some(list), Some(name)) = (events.get_mut(&event.wd()), event.file_name()) {
                    list.push((OsStr::from_bytes(name.to_bytes()).into(), event.events()));
                }
            }
        }
        Ok(events)
    }
}

/// The stand-ins in one private folder.
pub struct FolderWatch {
    watcher: Arc<Watcher>,
    root: PathBuf,
    /// The watch descriptor of each folder that has stand-ins, by its name.
    folders: BTreeMap<PathBuf, i32>,
    /// The stand-ins that the driver has not replaced with files of its own.
    stand_ins: BTreeMap<PathBuf, Exclusion>,
}

impl FolderWatch {
    /// Makes the stand-ins, if there are any, in the working folder `root`.
    pub fn begin(all: &StandIns, root: &Path) -> io::Result<Option<Self>> {
        let (mut stand_ins, mut folders) = (BTreeMap::new(), BTreeMap::new());
        for (name, &exclusion) in &all.neighbours {
            let folder = name.parent().unwrap_or(name);
            let create = || {
                if !folders.contains_key(folder) {
                    fs::create_dir_all(root.join(folder))?;
                }
                // A driver may pass over an empty file without opening it.
                let file = File::create_new(root.join(name))?;
                file.set_len(1).and_then(|()| mark_unwritten(&file))
            };
            match create() {
                // The driver has a file of that name, which it wrote in an earlier run.
                Err(cause)
                    if matches!(
                        cause.kind(),
                        ErrorKind::AlreadyExists | ErrorKind::NotADirectory
                    ) =>
                {
                    continue;
                }
                outcome => outcome?,
            }
            stand_ins.insert(name.clone(), exclusion);
            folders.insert(folder.to_owned(), 0);
        }
        let flags = WatchFlags::OPEN | WatchFlags::CLOSE | WatchFlags::MOVED_TO;
        for (folder, descriptor) in &mut folders {
            *descriptor = inotify::add_watch(all.watcher.inotify()?, root.join(folder), flags)
                .map_err(cannot_watch)?;
            all.watcher.lock().insert(*descriptor, Vec::new());
        }
        let watcher = Arc::clone(&all.watcher);
        Ok((!folders.is_empty()).then(|| Self { watcher, root: root.into(), folders, stand_ins }))
    }

    /// Fails if the driver has opened a stand-in, other than to write a new file in its place.
    /// The error gives the remedies, of which one is the option called `trust`.
    pub fn check(&mut self, trust: &str) -> io::Result<()> {
        let mut events = self.watcher.events()?;
        if events.values().all(Vec::is_empty) {
            return Ok(());
        }
        for (folder, descriptor) in &self.folders {
            for (file, flags) in events.get_mut(descriptor).map(mem::take).unwrap_or_default() {
                let name = folder.join(file);
                let Some(&exclusion) = self.stand_ins.get(&name) else { continue };
                let is_blank =
                    self.root.join(&name).metadata().is_ok_and(|file| !is_written(&file));
                // Chicane's own closing of a stand-in is reported late, if a fork shared the file.
                let is_opened = flags.contains(ReadFlags::OPEN);
                if (is_opened && is_blank) || flags.contains(ReadFlags::CLOSE_NOWRITE) {
                    return Err(refusal(&name, exclusion, trust));
                } else if !is_opened && !is_blank {
                    self.stand_ins.remove(&name);
                }
            }
        }
        Ok(())
    }
}

impl Drop for FolderWatch {
    /// The kernel ends the watches when their folders are removed.
    fn drop(&mut self) {
        let mut events = self.watcher.lock();
        self.folders.values().for_each(|descriptor| drop(events.remove(descriptor)));
    }
}

fn refusal(name: &Path, exclusion: Exclusion, trust: &str) -> io::Error {
    let why = match exclusion {
        Exclusion::Undeclared => {
            "is not in its bundle; list it under `files` in an entry file, enter the driver's \
             whole folder"
        }
        Exclusion::Rivals => "is another entered driver's; move what they share to a third file",
    };
    let text = format!("it opened {}, which {why}, or use {trust}", name.display());
    io::Error::other(printable(&text))
}

fn cannot_watch(cause: Errno) -> io::Error {
    io::Error::other(format!("inotify cannot watch its folder: {cause}"))
}
