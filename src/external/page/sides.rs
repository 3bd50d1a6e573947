//! What Chicane and a driver each do with their page.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{env, io, mem};

use super::layout::{self, Mapping};
use super::pacer::Pacer;

/// Gives a driver the number of the page's open file. A new layout needs a new name.
const VARIABLE: &str = "CHICANE_PAGE";

/// Chicane's side.
pub struct Page {
    shared: Mapping,
    pacer: Pacer,
    driver_may_yield: bool,
    /// How long to yield for the reply, while it may yet come in the mailbox.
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
        Ok(Some((Self { shared, pacer, driver_may_yield, patience: None }, file)))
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
        self.patience = (shared.is_attached.load(Relaxed) != 0).then(|| self.pacer.next_patience());
        let Some(patience) = self.patience else { return false };
        if self.driver_may_yield {
            shared.patience_ns.store(patience.as_nanos() as u64, Relaxed);
            shared.processor.store(processor(), Relaxed);
        }
        shared.to_chicane.open();
        shared.to_driver.post(message)
    }

    /// Copies the reply to `buffer`, and gives its length. After `None`, it will come by the pipe.
    pub fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        self.shared.to_chicane.collect(mem::take(&mut self.patience)?, || true, buffer)
    }
}

/// The side of a driver that is served in Rust.
pub struct DriverPage(Mapping);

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
            Self(shared)
        })
    }

    /// Hands a reply over. If this gives `false`, the reply must go by the pipe.
    pub fn send(&mut self, reply: &[u8]) -> bool {
        self.0.to_driver.open();
        self.0.to_chicane.post(reply)
    }

    /// Copies a message to `buffer`, and gives its length. After `None`, it will come by the pipe.
    pub fn receive(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let patience = Duration::from_nanos(self.0.patience_ns.load(Relaxed));
        // Sleep is cheap beside Chicane, where each idle turn holds the race up. Elsewhere idle turns
        // cost little, and waking a processor that has halted takes longer than a whole tick.
        let is_elsewhere = || processor() != self.0.processor.load(Relaxed);
        self.0.to_driver.collect(patience, is_elsewhere, buffer)
    }
}

fn inode(file: &impl AsFd) -> io::Result<u64> {
    Ok(rustix::fs::fstat(file)?.st_ino)
}

fn processor() -> u64 {
    // SAFETY: the call takes no arguments.
    unsafe { libc::sched_getcpu() as u64 }
}
