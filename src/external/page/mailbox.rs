//! The place in a shared page for one message.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant};
use std::{ptr, thread};

/// Room for a robot's longest reply. A longer message goes by the pipe.
const CAPACITY_WORDS: usize = 4110;
const BY_PIPE: u64 = u64::MAX;

/// It starts a cache line, so that the two directions share none.
#[repr(C, align(128))]
pub struct Mailbox {
    /// The low half of the last message's number. A receiver heeds only the number that it expects,
    /// so a scribble is not taken for a message.
    number: AtomicU32,
    /// Not 0 while the receiver may be asleep on `number`.
    is_asleep: AtomicU32,
    /// In bytes, or `BY_PIPE`.
    length: AtomicU64,
    words: [AtomicU64; CAPACITY_WORDS],
}

impl Mailbox {
    /// Whether the message fits. If not, the receiver is sent to its pipe.
    pub fn post(&self, number: u64, message: &[u8]) -> bool {
        if message.len() > size_of_val(&self.words) {
            self.refer_to_pipe(number);
            return false;
        }
        let (whole, rest) = message.as_chunks();
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        for (word, bytes) in self.words.iter().zip(whole.iter().chain([&last])) {
            word.store(u64::from_ne_bytes(*bytes), Relaxed);
        }
        self.announce(number, message.len() as u64);
        true
    }

    pub fn refer_to_pipe(&self, number: u64) {
        self.announce(number, BY_PIPE);
    }

    fn announce(&self, number: u64, length: u64) {
        self.length.store(length, Relaxed);
        self.number.store(number as u32, SeqCst);
        if self.is_asleep.load(SeqCst) != 0 {
            self.futex(libc::FUTEX_WAKE, 1, None);
        }
    }

    pub fn holds(&self, number: u64) -> bool {
        self.number.load(Acquire) == number as u32
    }

    /// Yields until the message comes, as long as `patience` lasts and it `may_go_on`.
    pub fn yield_for(&self, number: u64, patience: Duration, may_go_on: impl Fn() -> bool) {
        let mut started = None;
        while !self.holds(number) && !patience.is_zero() {
            thread::yield_now();
            if self.holds(number)
                || !may_go_on()
                || started.get_or_insert_with(Instant::now).elapsed() > patience
            {
                break;
            }
        }
    }

    /// Sleeps until the message comes, or for less, and says whether it has come.
    pub fn sleep_for(&self, number: u64, timeout: Option<Duration>) -> bool {
        if !self.holds(number) {
            self.is_asleep.store(1, SeqCst);
            let seen = self.number.load(SeqCst);
            if seen != number as u32 {
                self.futex(libc::FUTEX_WAIT, seen, timeout);
            }
            self.is_asleep.store(0, Relaxed);
        }
        self.holds(number)
    }

    /// Copies the message to `buffer`, where its sender cannot change it, unless it comes by the pipe.
    pub fn copy_to(&self, buffer: &mut [u8]) -> Option<usize> {
        let length = usize::try_from(self.length.load(Relaxed)).ok();
        let length = length.filter(|&length| length <= size_of_val(&self.words))?.min(buffer.len());
        let mut words = self.words.iter().map(|word| word.load(Relaxed).to_ne_bytes());
        let (whole, rest) = buffer[..length].as_chunks_mut();
        whole.iter_mut().zip(&mut words).for_each(|(bytes, word)| *bytes = word);
        rest.copy_from_slice(&words.next().unwrap_or_default()[..rest.len()]);
        Some(length)
    }

    /// See `futex(2)`. A call that fails only ends a sleep early.
    fn futex(&self, operation: libc::c_int, value: u32, timeout: Option<Duration>) {
        let timeout = timeout.map(|timeout| libc::timespec {
            tv_sec: timeout.as_secs() as _,
            tv_nsec: timeout.subsec_nanos() as _,
        });
        let timeout = timeout.as_ref().map_or(ptr::null(), ptr::from_ref);
        // SAFETY: the kernel only reads the number and the time, which outlive the call.
        unsafe { libc::syscall(libc::SYS_futex, self.number.as_ptr(), operation, value, timeout) };
    }
}
