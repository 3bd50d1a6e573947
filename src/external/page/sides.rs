//! What Chicane and a driver each do with their page.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd};
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{io, mem};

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
    /// A new page, and its file, which `command` must inherit.
    pub fn offer(
        command: &mut Command,
        driver_may_yield: bool,
    ) -> io::Result<Option<(Self, File)>> {
        let file = layout::create_file()?;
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

fn inode(file: &impl AsFd) -> io::Result<u64> {
    Ok(rustix::fs::fstat(file)?.st_ino)
}

fn processor() -> u64 {
    // SAFETY: the call takes no arguments.
    unsafe { libc::sched_getcpu() as u64 }
}
