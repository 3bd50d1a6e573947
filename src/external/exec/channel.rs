//! A served driver's line to Chicane: its standard streams, and the shared page where it has one.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};

use crate::external::page::DriverPage;

/// A binary message starts with this byte, as no line of JSON does, and then has its length.
const BINARY_MARK: u8 = 0;
const HEAD_BYTES: usize = 1 + size_of::<u32>();
/// More than a page's mailbox holds.
const PAGE_BUFFER_BYTES: usize = 33 << 10;

/// Carries the messages that a [`Server`](super::server::Server) answers.
pub struct Channel {
    input: BufReader<File>,
    output: File,
    /// The page is looked for when the first reply is sent.
    page: Option<Option<DriverPage>>,
    from_page: Vec<u8>,
    from_pipe: Vec<u8>,
}

impl Channel {
    /// Copies this process's standard input and output, which may then be redirected.
    pub fn of_standard_streams() -> io::Result<Self> {
        Ok(Self {
            input: BufReader::with_capacity(PAGE_BUFFER_BYTES, duplicate(io::stdin())?),
            output: duplicate(io::stdout())?,
            page: None,
            from_page: vec![0; PAGE_BUFFER_BYTES],
            from_pipe: Vec::new(),
        })
    }

    /// The next message, or `None` when the input has ended.
    pub(super) fn receive(&mut self) -> io::Result<Option<&[u8]>> {
        if let Some(Some(page)) = &mut self.page
            && let Some(length) = page.receive(&mut self.from_page)
        {
            return Ok(Some(&self.from_page[..length]));
        }
        let (input, message) = (&mut self.input, &mut self.from_pipe);
        message.clear();
        input.take(1).read_to_end(message)?;
        match message[..] {
            [] => return Ok(None),
            [BINARY_MARK] => {
                let mut length = [0; size_of::<u32>()];
                input.read_exact(&mut length)?;
                message.extend(length);
                input.take(u32::from_le_bytes(length).into()).read_to_end(message)?
            }
            _ => input.read_until(b'\n', message)?,
        };
        Ok(Some(message))
    }

    pub(super) fn send(&mut self, reply: &[u8]) -> io::Result<()> {
        let pipes = [self.input.get_ref(), &self.output];
        let page = self.page.get_or_insert_with(|| DriverPage::attach(pipes));
        match page.as_mut().is_some_and(|page| page.send(reply)) {
            true => Ok(()),
            false => self.output.write_all(reply),
        }
    }
}

/// Adds a binary message to `out`, for a driver that has asked for such.
pub fn write_binary(body: &[u8], out: &mut Vec<u8>) {
    out.push(BINARY_MARK);
    out.extend((body.len() as u32).to_le_bytes());
    out.extend(body);
}

/// The body of a message, if it is binary.
pub fn binary_body(message: &[u8]) -> Option<&[u8]> {
    message.get(HEAD_BYTES..).filter(|_| message[0] == BINARY_MARK)
}

#[cfg(unix)]
fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

#[cfg(windows)]
fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}
