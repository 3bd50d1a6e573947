//! A page of memory that Chicane shares with one driver, as a short cut past its pipes.
//!
//! The page has a mailbox for each direction. A side that expects a message opens its mailbox, and
//! yields the processor for a short while. If nothing has come by then, it closes the mailbox and
//! sleeps on its pipe. A sender uses the pipe whenever the mailbox is closed. So a driver that knows
//! nothing of the page needs only the pipes, and a driver's end still shows as a closed pipe.
//!
//! `drivers/rars/host.cpp` has the layout and the steps of [`DriverPage`] for robots.

#[cfg(target_os = "linux")]
mod layout;
#[cfg(target_os = "linux")]
mod mailbox;
#[cfg(target_os = "linux")]
mod pacer;
#[cfg(target_os = "linux")]
mod sides;

#[cfg(target_os = "linux")]
pub use sides::{DriverPage, Page};
#[cfg(not(target_os = "linux"))]
pub use unsupported::*;

/// Only Linux can seal a file's size, which keeps a driver from cutting the page short.
#[cfg(not(target_os = "linux"))]
#[cfg_attr(windows, allow(dead_code))]
mod unsupported {
    use std::fs::File;
    use std::io;
    use std::process::Command;

    pub enum Page {}
    pub type DriverPage = Page;

    impl Page {
        pub fn offer(_: &mut Command, _: bool) -> io::Result<Option<(Self, File)>> {
            Ok(None)
        }

        pub fn attach(_: [&File; 2]) -> Option<Self> {
            None
        }

        pub fn name_pipes(&self, _: &impl Sized, _: &impl Sized) -> io::Result<()> {
            match *self {}
        }

        pub fn send(&mut self, _: &[u8]) -> bool {
            match *self {}
        }

        pub fn receive(&mut self, _: &mut [u8]) -> Option<usize> {
            match *self {}
        }
    }
}
