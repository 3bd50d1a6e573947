//! Landlock, as `landlock(7)` describes it. Nothing here allocates, so it can follow a `fork`.

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use rustix::fs::{FileType, Mode, OFlags};

use super::jail::checked;

const EXECUTE: u64 = 1 << 0;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
const REMOVE_DIR: u64 = 1 << 4;
const REMOVE_FILE: u64 = 1 << 5;
const MAKE_DIR: u64 = 1 << 7;
const MAKE_REG: u64 = 1 << 8;
const REFER: u64 = 1 << 13;
const TRUNCATE: u64 = 1 << 14;
/// Every right of version 3.
const ALL: u64 = (1 << 15) - 1;
const SCOPE_SOCKETS_AND_SIGNALS: u64 = 0b11;

pub const READ: u64 = EXECUTE | READ_FILE | READ_DIR;
/// Plain files and folders only: a link or a pipe could mislead whoever reads the folder next.
pub const WRITE: u64 =
    READ | WRITE_FILE | TRUNCATE | MAKE_REG | MAKE_DIR | REMOVE_FILE | REMOVE_DIR | REFER;

/// Earlier ones let a file that can be read be emptied.
pub const MIN_VERSION: i64 = 3;

pub fn version() -> i64 {
    // SAFETY: with this flag, the call reads no memory.
    unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, 1) as i64 }
}

/// Denies all that it has not been told to allow.
pub struct Ruleset(OwnedFd);

impl Ruleset {
    pub fn new() -> io::Result<Self> {
        let scopes = if version() >= 6 { SCOPE_SOCKETS_AND_SIGNALS } else { 0 };
        let handled = [ALL, 0, scopes];
        let (call, size) = (libc::SYS_landlock_create_ruleset, size_of_val(&handled));
        // SAFETY: the pointer is to `size` bytes, and the result is a new file.
        unsafe {
            let file = checked(libc::syscall(call, handled.as_ptr(), size, 0))?;
            Ok(Self(OwnedFd::from_raw_fd(file as i32)))
        }
    }

    /// Gives these rights to a file, or to all below a folder. One that is not there is skipped.
    pub fn allow(&self, path: &CStr, mut rights: u64) -> io::Result<()> {
        use rustix::io::Errno;
        let file = match rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()) {
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::LOOP) => return Ok(()),
            file => file?,
        };
        if FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode) != FileType::Directory {
            rights &= EXECUTE | READ_FILE | WRITE_FILE | TRUNCATE;
        }
        #[repr(C, packed)]
        struct PathBeneath(u64, i32);
        let (rule, ruleset) = (PathBeneath(rights, file.as_raw_fd()), self.0.as_raw_fd());
        // SAFETY: the pointer is to a rule of type 1.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_add_rule, ruleset, 1, &raw const rule, 0)
        })
        .map(drop)
    }

    /// Binds this thread, and all that it starts.
    pub fn enforce(&self) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.0.as_raw_fd(), 0) })
            .map(drop)
    }
}
