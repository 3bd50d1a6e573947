//! A page of memory that Chicane shares with one driver, as a short cut past its pipes.
//!
//! The page has a mailbox for each direction. A side that expects a message yields the processor for
//! a short while, and then sleeps until the sender wakes it. The first message and its reply go by
//! the pipes, so a driver that knows nothing of the page needs only those. From then on, a driver
//! that has attached itself uses its pipes only for what is too long for a mailbox. So the way that
//! a message takes never depends on timing.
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

/// What waiting for a reply has brought.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Arrival {
    /// This many bytes.
    Copied(usize),
    ByPipe,
    NotYet,
}

/// Only Linux can seal a file's size, which keeps a driver from cutting the page short.
#[cfg(not(target_os = "linux"))]
#[cfg_attr(windows, allow(dead_code))]
mod unsupported {
    use std::fs::File;
    use std::io;
    use std::process::Command;
    use std::time::Duration;

    pub enum Page {}
    pub enum DriverPage {}

    impl Page {
        pub fn offer(_: &mut Command, _: bool) -> io::Result<Option<(Self, File)>> {
            Ok(None)
        }

        pub fn name_pipes(&self, _: &impl Sized, _: &impl Sized) -> io::Result<()> {
            match *self {}
        }

        pub fn send(&mut self, _: &[u8]) -> bool {
            match *self {}
        }

        pub fn receive(&mut self, _: &mut [u8], _: Duration) -> super::Arrival {
            match *self {}
        }

        pub fn has_reply(&self) -> bool {
            match *self {}
        }
    }

    impl DriverPage {
        pub fn attach(_: [&File; 2]) -> Option<Self> {
            None
        }

        pub fn send(&mut self, _: &[u8]) -> bool {
            match *self {}
        }

        pub fn receive(&mut self, _: &mut [u8]) -> Option<usize> {
            match *self {}
        }
    }
}
