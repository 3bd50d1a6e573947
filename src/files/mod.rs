//! Reading files within a limit, and writing them so that a failure never harms what was there.

mod kind;
mod lock;

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, IntoInnerError, Read, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use tempfile::{NamedTempFile, TempPath};

pub use kind::Kind;
pub(crate) use lock::OutputLock;

use crate::stop::StopToken;

/// The output that keeps nothing.
pub const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// A temporary file is called `NAME.chicane-XXXXXX.partial`, which no user's file is.
const PARTIAL_MARK: &str = ".chicane-";
const PARTIAL_RANDOM_LETTERS: usize = 6;
const PARTIAL_ENDING: &str = ".partial";
/// The most links that are followed in a row, as on Linux.
const MAX_LINKS: usize = 40;
/// How many times, 10 ms apart, a file that Windows says is in use is tried again.
const RETRIES: u32 = 500;

/// A file that could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    /// The system's error.
    pub cause: io::Error,
}

impl FileError {
    /// A failure to read `path`.
    pub fn reading(path: &Path, cause: io::Error) -> Self {
        Self { action: "read", path: path.to_owned(), cause }
    }

    /// A failure to write `path`.
    pub fn writing(path: &Path, cause: io::Error) -> Self {
        Self { action: "write", path: path.to_owned(), cause }
    }
}

/// Reads a whole file, unless it is longer than `limit_bytes`.
pub fn read_limited(path: &Path, limit_bytes: u64) -> Result<Vec<u8>, FileError> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(limit_bytes + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit_bytes {
            let power = (limit_bytes.trailing_zeros() / 10).min(3) as usize;
            let limit =
                format!("{} {}", limit_bytes >> (10 * power), ["B", "KiB", "MiB", "GiB"][power]);
            return Err(io::Error::other(format!("it is over the limit of {limit}")));
        }
        Ok(bytes)
    };
    read().map_err(|cause| FileError::reading(path, cause))
}

/// Reads a whole [text file](crate::text::decode), unless it is longer than `limit_bytes`.
pub fn read_text(path: &Path, limit_bytes: u64) -> Result<String, FileError> {
    Ok(crate::text::decode(&read_limited(path, limit_bytes)?).into_owned())
}

/// What was read, or `None` if there is no such file.
pub fn if_exists<T>(read: Result<T, FileError>) -> Result<Option<T>, FileError> {
    match read {
        Err(error) if error.cause.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// Replaces the file at `path` with `bytes`, entirely or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    PendingFile::filled(path, |out| out.write_all(bytes))?.commit()
}

/// A file being written under a temporary name. Dropping it leaves the target as it was.
///
/// A stream, such as a pipe or `/dev/stdout`, is appended to at once instead.
pub struct PendingFile {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Temporary { file: NamedTempFile, target: PathBuf },
    Stream(File),
}

impl PendingFile {
    /// Starts the file that is to be at `path`, or where the link at `path` leads.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        let sink = Sink::open(path).map_err(|cause| FileError::writing(path, cause))?;
        Ok(Self { path: path.to_owned(), sink })
    }

    /// Starts the file, and has `write` stream all of its content.
    pub fn filled(
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, FileError> {
        let mut out = BufWriter::new(Self::create(path)?);
        let file =
            write(&mut out).and_then(|()| out.into_inner().map_err(IntoInnerError::into_error));
        file.map_err(|cause| FileError::writing(path, cause))
    }

    /// The name that the file will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Commits the file, unless a stop has cut it short and it would replace a file that holds
    /// something. After a stop, `on_note` is told which of the two happened.
    pub fn keep(self, stop: &StopToken, on_note: impl FnOnce(&str)) -> Result<(), FileError> {
        let path = self.path.display().to_string();
        if !stop.is_stopped() {
            return self.commit();
        } else if let Sink::Temporary { target, .. } = &self.sink
            && target.metadata().is_ok_and(|old| old.len() > 0)
        {
            on_note(&format!("interrupted: {path} is as it was"));
            return Ok(());
        }
        self.commit().map(|()| on_note(&format!("interrupted: {path} has what was done so far")))
    }

    /// Puts the file in its place.
    pub fn commit(self) -> Result<(), FileError> {
        let Sink::Temporary { file, target } = self.sink else { return Ok(()) };
        let persist = || {
            file.as_file().sync_all()?;
            let (_still_locked, temporary) = file.into_parts();
            put_in_place(temporary, &target)
        };
        persist().map_err(|cause| FileError::writing(&self.path, cause))
    }

    fn file(&mut self) -> &mut File {
        match &mut self.sink {
            Sink::Temporary { file, .. } => file.as_file_mut(),
            Sink::Stream(file) => file,
        }
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if is_stream(path) {
            return open_stream(path).map(Self::Stream);
        } else if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it is a folder"));
        }
        let target = resolve(path);
        let permissions = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            existing => Some(existing?.permissions()),
        };
        // A rename would replace even a read-only file.
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        let file = temporary_for(&target)?;
        if let Some(permissions) = permissions {
            file.as_file().set_permissions(permissions)?;
        }
        Ok(Self::Temporary { file, target })
    }
}

impl Write for PendingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

/// Gives a temporary file the name `target`, or else removes it.
pub(crate) fn put_in_place(mut temporary: TempPath, target: &Path) -> io::Result<()> {
    replace(&temporary, target).map(|()| temporary.disable_cleanup(true))
}

/// Renames a file over another.
pub(crate) fn replace(new: &Path, old: &Path) -> io::Result<()> {
    once_free(|| fs::rename(new, old))
}

/// Windows refuses a file that another program is reading or replacing, such as another shard or a
/// virus scanner. That soon passes, so the `attempt` is repeated.
fn once_free<T>(attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    for _ in (0..RETRIES).take_while(|_| cfg!(windows)) {
        match attempt() {
            Err(cause)
                if matches!(cause.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) =>
            {
                thread::sleep(Duration::from_millis(10));
            }
            outcome => return outcome,
        }
    }
    attempt()
}

/// A file beside `target` that is to take its name.
pub(crate) fn temporary_for(target: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(&(file_name(target).chars().take(48).collect::<String>() + PARTIAL_MARK))
        .rand_bytes(PARTIAL_RANDOM_LETTERS)
        .suffix(PARTIAL_ENDING)
        .make_in(target.with_file_name("."), create_locked)
}

/// The lock tells [`remove_abandoned`] that the writer is alive.
fn create_locked(path: &Path) -> io::Result<File> {
    let file = File::create_new(path)?;
    // Where there are no locks, nothing is removed either. On Windows a lock would keep readers
    // out, and it is enough that the file is open.
    let _ = cfg!(unix).then(|| file.lock());
    // `remove_abandoned` may have come just before the lock. This error asks for another name.
    if path.exists() { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
}

/// Removes the temporary files that killed programs have left in `folder`, as far as it can.
pub fn remove_abandoned(folder: &Path) {
    let is_partial = |name: &str| {
        let parts =
            name.strip_suffix(PARTIAL_ENDING).and_then(|rest| rest.rsplit_once(PARTIAL_MARK));
        parts.is_some_and(|(_, random)| random.len() == PARTIAL_RANDOM_LETTERS)
    };
    let mut alone = File::options();
    alone.write(true);
    // The file may be shared only for its removal, so opening fails while its writer has it.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut alone, 4);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_partial(&entry.file_name().to_string_lossy())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = alone.open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The last part of `path`, as text.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The last part of `path` without its extension, as text.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether `path` ends in one of the `extensions`, in any case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Where `path` leads once every link is followed, whether or not a file is there yet.
pub fn resolve(path: &Path) -> PathBuf {
    links_from(path).last().expect("the path itself comes first")
}

/// The way to `path` from the folder `from`. Between two drives of Windows, it is the whole path.
pub fn relative(path: &Path, from: &Path) -> PathBuf {
    let (path, from) = (resolve(path), resolve(from));
    let mut ups = from.ancestors().enumerate();
    match ups.find_map(|(ups, common)| Some((ups, path.strip_prefix(common).ok()?))) {
        Some((0, rest)) => Path::new(".").join(rest),
        Some((ups, rest)) => PathBuf::from_iter(std::iter::repeat_n("..", ups)).join(rest),
        None => path,
    }
}

/// The path, then each one that a link leads to, with their folders resolved. `dunce` leaves out
/// the `\\?\` of Windows, which other programs may not take.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let settle = |path: PathBuf| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => {
            let folder = Path::new(".").join(folder);
            dunce::canonicalize(&folder).unwrap_or(folder).join(name)
        }
        _ => dunce::canonicalize(&path).unwrap_or(path),
    };
    let follow = move |link: &PathBuf| Some(settle(link.parent()?.join(link.read_link().ok()?)));
    std::iter::successors(Some(settle(path.to_owned())), follow).take(MAX_LINKS)
}

/// What all the paths to one file have in common, through links of either sort.
#[derive(PartialEq, Eq, Hash)]
pub enum Identity {
    /// The device and the inode.
    Node(u64, u64),
    /// Where a file is, or would be made.
    Place(PathBuf),
}

impl Identity {
    /// The identity of the file at `path`, which need not exist yet.
    pub fn of(path: &Path) -> Self {
        #[cfg(unix)]
        if let Ok(file) = path.metadata() {
            return Self::node(&file);
        }
        // Some network drives give every file the index 0.
        #[cfg(windows)]
        if let Ok(file) =
            winapi_util::Handle::from_path_any(path).and_then(winapi_util::file::information)
            && file.file_index() != 0
        {
            return Self::Node(file.volume_serial_number(), file.file_index());
        }
        let mut place = resolve(path);
        if cfg!(any(windows, target_os = "macos")) {
            place.as_mut_os_string().make_ascii_lowercase();
        }
        Self::Place(place)
    }

    #[cfg(unix)]
    fn node(file: &fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self::Node(file.dev(), file.ino())
    }
}

/// Whether `path` is a device, a pipe, or a file that the program was handed open, as with
/// `/dev/stdout >> log`. A rename would replace such a file instead of feeding it.
pub fn is_stream(path: &Path) -> bool {
    let is_descriptor = |link: PathBuf| {
        link.parent().is_some_and(|folder| folder.ends_with("fd"))
            && (link.starts_with("/proc") || link.starts_with("/dev"))
    };
    // Windows turns `NUL` into `\\.\NUL`, and keeps its pipes there too.
    let is_device = |whole: PathBuf| whole.to_string_lossy().starts_with(r"\\.\");
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
        || (cfg!(windows) && std::path::absolute(path).is_ok_and(is_device))
        || links_from(path).any(is_descriptor)
        || is_stdout(path)
        || standard_stream(io::stderr(), path).is_some()
}

/// Whether `path` is where the program's standard output goes.
pub fn is_stdout(path: &Path) -> bool {
    standard_stream(io::stdout(), path).is_some()
}

/// Opens a [stream](is_stream) for appending.
pub fn open_stream(path: &Path) -> io::Result<File> {
    // A file that is opened anew would not share its position with the shell's other commands.
    let standard =
        standard_stream(io::stdout(), path).or_else(|| standard_stream(io::stderr(), path));
    standard.map_or_else(|| File::options().append(true).open(path), Ok)
}

/// A second handle on a standard stream, if it is the file at `path`.
#[cfg(unix)]
fn standard_stream(stream: impl std::os::fd::AsFd, path: &Path) -> Option<File> {
    let wanted = Identity::node(&path.metadata().ok()?);
    let file = File::from(stream.as_fd().try_clone_to_owned().ok()?);
    (Identity::node(&file.metadata().ok()?) == wanted).then_some(file)
}

#[cfg(not(unix))]
fn standard_stream<Stream>(_: Stream, _: &Path) -> Option<File> {
    None
}
