//! A page of memory that Chicane shares with one driver, as a short cut past its pipes.
//!
//! The page has a [`Mailbox`] for each direction. A side that expects a message opens its mailbox,
//! and yields the processor for a short while. If nothing has come by then, it closes the mailbox
//! and sleeps on its pipe. A sender uses the pipe whenever the mailbox is closed, so a driver that
//! knows nothing of the page needs only the pipes, and an ended process still shows as a closed pipe.
//!
//! `drivers/rars/host.cpp` has the same layout and steps for robots.

mod mailbox;
mod pacer;

use std::io;
use std::ops::Deref;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use mailbox::Mailbox;
use pacer::Pacer;

/// The variable that gives a driver the number of the page's open file.
pub const PAGE_VARIABLE: &str = "CHICANE_PAGE";

/// A driver can write anything here at any time, so every field is atomic and none is trusted.
#[repr(C)]
struct Layout {
    /// Not 0 once the driver uses the page.
    is_attached: AtomicU64,
    /// How long the driver should yield for its next message.
    patience_ns: AtomicU64,
    to_driver: Mailbox,
    to_chicane: Mailbox,
}

struct Mapping(NonNull<Layout>);

// SAFETY: the mapping belongs to no thread, and holds only atomics.
unsafe impl Send for Mapping {}

impl Mapping {
    /// `file` must be sealed at the size of a [`Layout`].
    fn new(file: BorrowedFd) -> io::Result<Self> {
        let (size, access) = (size_of::<Layout>(), libc::PROT_READ | libc::PROT_WRITE);
        // SAFETY: the kernel chooses the address, so no memory is replaced.
        let start = unsafe {
            libc::mmap(ptr::null_mut(), size, access, libc::MAP_SHARED, file.as_raw_fd(), 0)
        };
        let start = NonNull::new(start).filter(|start| start.as_ptr() != libc::MAP_FAILED);
        Ok(Self(start.ok_or_else(io::Error::last_os_error)?.cast()))
    }
}

impl Deref for Mapping {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        // SAFETY: the file cannot shrink, and any bytes are a valid `Layout`.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping any more.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of::<Layout>()) };
    }
}

/// Chicane's side of a page.
pub struct Page {
    shared: Mapping,
    pacer: Pacer,
    /// Whether a reply may yet come in the mailbox.
    expects_reply: bool,
    /// When the wait for this reply began, if yielding may have prolonged it.
    waiting_since: Option<Instant>,
}

impl Page {
    /// A new page, and its file for the driver to inherit.
    #[cfg(target_os = "linux")]
    pub fn create() -> io::Result<Option<(Self, OwnedFd)>> {
        use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, ftruncate, memfd_create};

        let file = memfd_create("chicane-page", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        ftruncate(&file, size_of::<Layout>() as u64)?;
        // A driver that cut the file short would crash Chicane.
        fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::GROW | SealFlags::SEAL)?;
        let shared = Mapping::new(std::os::fd::AsFd::as_fd(&file))?;
        let page = Self { shared, pacer: Pacer::new(), expects_reply: false, waiting_since: None };
        Ok(Some((page, file)))
    }

    /// Only Linux can seal a file's size.
    #[cfg(not(target_os = "linux"))]
    pub fn create() -> io::Result<Option<(Self, OwnedFd)>> {
        Ok(None)
    }

    /// Hands a message over. If this gives `false`, the message must go by the pipe.
    pub fn send(&mut self, message: &[u8]) -> bool {
        self.expects_reply = self.shared.is_attached.load(Relaxed) != 0;
        if self.expects_reply {
            self.shared.patience_ns.store(self.pacer.patience().as_nanos() as u64, Relaxed);
            self.shared.to_chicane.open();
        }
        self.expects_reply && self.shared.to_driver.post(message)
    }

    /// Copies the reply to `buffer`, and gives its length. After `None`, it will come by the pipe.
    pub fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        if !std::mem::take(&mut self.expects_reply) {
            return None;
        }
        let (mailbox, patience) = (&self.shared.to_chicane, self.pacer.patience());
        self.waiting_since = (mailbox.is_open() && !patience.is_zero()).then(Instant::now);
        mailbox.collect(patience, buffer)
    }

    /// Notes that a reply has come, in either way.
    pub fn note_reply(&mut self) {
        self.pacer
            .record(self.waiting_since.take().map_or(Duration::ZERO, |since| since.elapsed()));
    }
}
