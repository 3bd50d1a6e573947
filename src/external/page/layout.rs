//! What a shared page holds, and how it gets into a process's memory.

use std::fs::File;
use std::io;
use std::ops::Deref;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicU64;

use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, fcntl_get_seals, fstat, memfd_create};
use rustix::process::{Resource, getrlimit};

use super::mailbox::Mailbox;

/// A driver that could cut the file short would crash Chicane.
const SEALS: SealFlags = SealFlags::SHRINK.union(SealFlags::GROW).union(SealFlags::SEAL);

/// A driver can write anything here at any time, so every field is atomic and none is trusted.
#[repr(C)]
pub struct PageLayout {
    /// Not 0 once the driver uses the page.
    pub is_attached: AtomicU64,
    /// How long the driver may yield for its next message.
    pub patience_ns: AtomicU64,
    /// The processor that Chicane last ran on.
    pub processor: AtomicU64,
    /// The inodes of the pipes to and from the driver.
    pub pipes: [AtomicU64; 2],
    pub to_driver: Mailbox,
    pub to_chicane: Mailbox,
}

/// The file of a new page. There is none under a lower limit on a file's size, as passing it kills.
pub fn create_file() -> io::Result<Option<File>> {
    let size = size_of::<PageLayout>() as u64;
    if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < size) {
        return Ok(None);
    }
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let file = File::from(memfd_create("chicane-page", flags)?);
    file.set_len(size)?;
    fcntl_add_seals(&file, SEALS)?;
    Ok(Some(file))
}

pub struct Mapping(NonNull<PageLayout>);

// SAFETY: the mapping belongs to no thread, and holds only atomics.
unsafe impl Send for Mapping {}

impl Mapping {
    pub fn new(file: BorrowedFd) -> io::Result<Self> {
        let (size, access) = (size_of::<PageLayout>(), libc::PROT_READ | libc::PROT_WRITE);
        if !fcntl_get_seals(file)?.contains(SEALS) || fstat(file)?.st_size as usize != size {
            return Err(io::Error::other("the file is not a shared page"));
        }
        // SAFETY: the kernel chooses the address, so no memory is replaced.
        let start = unsafe {
            libc::mmap(ptr::null_mut(), size, access, libc::MAP_SHARED, file.as_raw_fd(), 0)
        };
        let start = NonNull::new(start).filter(|start| start.as_ptr() != libc::MAP_FAILED);
        Ok(Self(start.ok_or_else(io::Error::last_os_error)?.cast()))
    }
}

impl Deref for Mapping {
    type Target = PageLayout;

    fn deref(&self) -> &PageLayout {
        // SAFETY: the file cannot shrink, and any bytes are a valid `PageLayout`.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping any more.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of::<PageLayout>()) };
    }
}
