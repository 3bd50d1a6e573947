//! The place in a shared page for one message.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::thread;
use std::time::{Duration, Instant};

/// A longer message goes by the pipe.
const CAPACITY_WORDS: usize = 4095;

/// The receiver listens to its pipe. Any state but these two is the length of a message, in bytes.
const CLOSED: u64 = 0;
const OPEN: u64 = u64::MAX;

/// It starts a cache line, so that the two directions share none.
#[repr(C, align(128))]
pub struct Mailbox {
    state: AtomicU64,
    words: [AtomicU64; CAPACITY_WORDS],
}

impl Mailbox {
    /// The receiver must [`collect`](Self::collect) before it next sleeps on its pipe.
    pub fn open(&self) {
        self.state.store(OPEN, Release);
    }

    pub fn is_open(&self) -> bool {
        self.state.load(Acquire) == OPEN
    }

    /// Whether the mailbox took the message. If not, it is closed.
    pub fn post(&self, message: &[u8]) -> bool {
        if message.len() > size_of_val(&self.words) || !self.is_open() {
            self.state.store(CLOSED, Release);
            return false;
        }
        let (whole, rest) = message.as_chunks();
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        for (word, bytes) in self.words.iter().zip(whole.iter().chain([&last])) {
            word.store(u64::from_ne_bytes(*bytes), Relaxed);
        }
        self.state.compare_exchange(OPEN, message.len() as u64, Release, Relaxed).is_ok()
    }

    /// Yields for a message, as long as `patience` lasts and it `may_go_on`, and closes the mailbox.
    /// The message is copied to `buffer`, where its sender cannot change it.
    pub fn collect(
        &self,
        patience: Duration,
        may_go_on: impl Fn() -> bool,
        buffer: &mut [u8],
    ) -> Option<usize> {
        let mut started = None;
        while self.is_open() && !patience.is_zero() {
            thread::yield_now();
            if !self.is_open()
                || !may_go_on()
                || started.get_or_insert_with(Instant::now).elapsed() > patience
            {
                break;
            }
        }
        let length = match self.state.swap(CLOSED, AcqRel) {
            CLOSED | OPEN => return None,
            length => length.min(size_of_val(&self.words).min(buffer.len()) as u64) as usize,
        };
        let mut words = self.words.iter().map(|word| word.load(Relaxed).to_ne_bytes());
        let (whole, rest) = buffer[..length].as_chunks_mut();
        whole.iter_mut().zip(&mut words).for_each(|(bytes, word)| *bytes = word);
        rest.copy_from_slice(&words.next().unwrap_or_default()[..rest.len()]);
        Some(length)
    }
}
