//! What Chicane and a driver each do with their page.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{env, io, mem};

use super::Arrival;
use super::layout::{self, Mapping};
use super::pacer::Pacer;

/// Gives a driver the number of the page's open file. A new layout needs a new name.
const VARIABLE: &str = "CHICANE_PAGE";
/// A driver that ends wakes nobody, so Chicane sleeps no longer than this at a time.
const MAX_SLEEP: Duration = Duration::from_millis(10);

/// Chicane's side.
pub struct Page {
    shared: Mapping,
    pacer: Pacer,
    driver_may_yield: bool,
    /// The messages since the driver took to the page. A reply has its message's number.
    number: u64,
    /// How long to yield for the reply, until that is taken.
    patience: Option<Duration>,
}

impl Page {
    /// A new page, if there can be one, and its file, which `command` must inherit.
    pub fn offer(
        command: &mut Command,
        driver_may_yield: bool,
    ) -> io::Result<Option<(Self, File)>> {
        let Some(file) = layout::create_file()? else { return Ok(None) };
        command.env(VARIABLE, file.as_raw_fd().to_string());
        let (shared, pacer) = (Mapping::new(file.as_fd())?, Pacer::default());
        Ok(Some((Self { shared, pacer, driver_may_yield, number: 0, patience: None }, file)))
    }

    /// Says which pipes the page stands for.
    pub fn name_pipes(&self, input: &impl AsFd, output: &impl AsFd) -> io::Result<()> {
        self.shared.pipes[0].store(inode(input)?, Relaxed);
        self.shared.pipes[1].store(inode(output)?, Relaxed);
        Ok(())
    }

    /// Hands a message over. If this gives `false`, the message must go by the pipe.
    pub fn send(&mut self, message: &[u8]) -> bool {
        let shared = &*self.shared;
        if self.number == 0 && shared.is_attached.load(Relaxed) == 0 {
            return false;
        }
        let patience = *self.patience.insert(self.pacer.next_patience());
        if self.driver_may_yield {
            shared.patience_ns.store(patience.as_nanos() as u64, Relaxed);
            shared.processor.store(processor(), Relaxed);
        }
        self.number += 1;
        shared.to_driver.post(self.number, message)
    }

    /// Waits for at most about `timeout`, and copies the reply to `buffer`.
    pub fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Arrival {
        let Some(patience) = &mut self.patience else { return Arrival::ByPipe };
        let mailbox = &self.shared.to_chicane;
        mailbox.yield_for(self.number, mem::take(patience), || true);
        if !mailbox.sleep_for(self.number, Some(timeout.min(MAX_SLEEP))) {
            return Arrival::NotYet;
        }
        self.patience = None;
        mailbox.copy_to(buffer).map_or(Arrival::ByPipe, Arrival::Copied)
    }

    pub fn has_reply(&self) -> bool {
        self.shared.to_chicane.holds(self.number)
    }
}

impl Drop for Page {
    /// The driver learns from its pipe that Chicane has hung up.
    fn drop(&mut self) {
        self.shared.to_driver.refer_to_pipe(self.number + 1);
    }
}

/// The side of a driver that is served in Rust.
pub struct DriverPage {
    shared: Mapping,
    number: u64,
}

impl DriverPage {
    /// The page that this process was offered, once a message has come by the first of its `pipes`.
    /// There is none if another program stands between, such as `tee`, as it would be passed by.
    pub fn attach(pipes: [&File; 2]) -> Option<Self> {
        let number = env::var(VARIABLE).ok()?.parse().ok().filter(|&number| number >= 0)?;
        // SAFETY: a file that is closed, or is no page, is only asked for its seals and its size.
        let shared = Mapping::new(unsafe { BorrowedFd::borrow_raw(number) }).ok()?;
        let named = shared.pipes.each_ref().map(|pipe| Some(pipe.load(Relaxed)));
        (named == pipes.map(|pipe| inode(pipe).ok())).then(|| {
            shared.is_attached.store(1, Relaxed);
            Self { shared, number: 0 }
        })
    }

    /// Hands a reply over. If this gives `false`, the reply must go by the pipe.
    pub fn send(&mut self, reply: &[u8]) -> bool {
        self.number > 0 && self.shared.to_chicane.post(self.number, reply)
    }

    /// Copies a message to `buffer`, and gives its length. After `None`, it will come by the pipe.
    pub fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let shared = &*self.shared;
        self.number += 1;
        let patience = Duration::from_nanos(shared.patience_ns.load(Relaxed));
        // Sleep is cheap beside Chicane, where each idle turn holds the race up. Elsewhere idle turns
        // cost little, and waking a processor that has halted takes longer than a whole tick.
        let is_elsewhere = || processor() != shared.processor.load(Relaxed);
        shared.to_driver.yield_for(self.number, patience, is_elsewhere);
        while !shared.to_driver.sleep_for(self.number, None) {}
        shared.to_driver.copy_to(buffer)
    }
}

impl Drop for DriverPage {
    /// Chicane learns from its pipe that no reply will come, though the process may be slow to end.
    fn drop(&mut self) {
        if !self.shared.to_chicane.holds(self.number) {
            self.shared.to_chicane.refer_to_pipe(self.number);
        }
    }
}

fn inode(file: &impl AsFd) -> io::Result<u64> {
    Ok(rustix::fs::fstat(file)?.st_ino)
}

fn processor() -> u64 {
    // SAFETY: the call takes no arguments.
    unsafe { libc::sched_getcpu() as u64 }
}
