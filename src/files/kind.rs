//! Telling whether an output may replace the file that is there.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::FileError;

/// How much of a file is looked at.
const HEAD_BYTES: u64 = 1024;

/// A kind of output. A file's content decides whether it may be replaced, never its name.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// Why a file is not replaced, in words that follow the file's name.
    pub(crate) objection: &'static str,
    /// Whether the file with this path and this start may be replaced.
    pub(crate) replaces: fn(&Path, &str) -> bool,
}

/// Each kind has an objection of its own.
impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.objection == other.objection
    }
}

impl Kind {
    /// Whether there is a file at `path` that holds something, and may not be replaced.
    pub fn would_destroy(self, path: &Path) -> bool {
        if !path.is_file() {
            return false;
        }
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut bytes));
        let head = crate::text::decode(&bytes);
        let is_blank = (bytes.len() as u64) < HEAD_BYTES && head.trim().is_empty();
        read.is_err() || !(is_blank || (self.replaces)(path, &head))
    }

    /// Refuses a `path` at which writing would destroy a file.
    pub fn claim(self, path: &Path) -> Result<(), FileError> {
        if self.would_destroy(path) {
            let cause = format!("it {}; remove it, or choose another name", self.objection);
            return Err(FileError::writing(path, io::Error::other(cause)));
        }
        Ok(())
    }
}
