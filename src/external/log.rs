//! Where a driver's own messages go.
//!
//! An entrant has one [`Log`] for the whole run, made when there is first something to put in it.
//! Each of its processes is a [`LogWriter`], whose text goes under a heading of its own.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, SystemTime};
use std::{iter, mem};

use super::{Options, confine};
use crate::text::printable;

/// What a driver writes beyond this is dropped, so that it cannot fill the disk.
const MAX_LOG_BYTES: usize = 16 << 20;
/// The logs that are kept in the cache.
const RECENT_LOGS: usize = 50;
/// Younger logs are kept too, as their run may still be going.
const MIN_LOG_AGE: Duration = Duration::from_hours(24);
/// How much of the end of the output is searched for a last line, and for a traceback.
const TAIL_BYTES: usize = 4096;

/// What a line of Chicane's own starts with.
const NOTE: &str = "chicane: ";

pub struct Log {
    driver: String,
    options: Options,
    state: Mutex<LogFile>,
    debug_note: Once,
    traceback_note: Once,
}

#[derive(Default)]
struct LogFile {
    file: Option<File>,
    written: usize,
    heading: Arc<str>,
    notes: HashSet<String>,
}

impl Log {
    pub fn new(driver: &str, options: &Options) -> Self {
        Self {
            driver: driver.to_owned(),
            options: options.clone(),
            state: Mutex::default(),
            debug_note: Once::new(),
            traceback_note: Once::new(),
        }
    }

    pub fn writer(self: &Arc<Self>, heading: String) -> LogWriter {
        LogWriter { log: Some(Arc::clone(self)), heading: heading.into() }
    }

    fn append(&self, heading: &Arc<str>, text: &[u8]) -> io::Result<()> {
        let state = &mut *self.state.lock().expect("writing to a log does not panic");
        if state.written == 0 {
            state.file = self.open();
        }
        state.written = state.written.saturating_add(text.len());
        let Some(file) = &mut state.file else { return Ok(()) };
        if !Arc::ptr_eq(&state.heading, heading) {
            state.heading = Arc::clone(heading);
            let line = format!("== {heading} ==\n");
            state.written += line.len();
            file.write_all(line.as_bytes())?;
        }
        file.write_all(text)?;
        if state.written > MAX_LOG_BYTES {
            writeln!(file, "\n== the log is full; the rest is dropped ==")?;
            state.file = None;
        }
        Ok(())
    }

    /// Shows the user the first Python traceback that one of their own drivers ends with.
    fn show_traceback(&self, tail: &str) {
        let start = tail.rfind("Traceback (most recent call last):");
        if let Some(start) = start.filter(|_| self.options.origin.is_users()) {
            let lines: Vec<_> = tail[start..].lines().map(printable).collect();
            let text = format!("{}: {}", self.driver, lines.join("\n"));
            self.traceback_note.call_once(|| (self.options.notify)(&text));
        }
    }

    fn open(&self) -> Option<File> {
        let Options { logs, cache, notify, .. } = &self.options;
        let folder = logs.clone().unwrap_or_else(|| pruned(cache.join("logs")));
        let log = create(&folder, &file_name_for(&self.driver));
        notify(&match &log {
            Ok((_, path)) => format!("{}'s messages are in {}", self.driver, path.display()),
            Err(cause) => format!("cannot write a log in {}: {cause}", folder.display()),
        });
        Some(log.ok()?.0)
    }
}

/// A driver's name, with nothing in it that could choose a path.
pub fn file_name_for(driver: &str) -> String {
    driver
        .chars()
        .take(40)
        .map(|letter| if letter.is_alphanumeric() { letter } else { '_' })
        .collect()
}

/// A new file called `NAME-PID.log`, or `NAME-PID-2.log` and so on if that is taken.
fn create(folder: &Path, name: &str) -> io::Result<(File, PathBuf)> {
    fs::create_dir_all(folder)?;
    let stem = format!("{name}-{}", std::process::id());
    let names = iter::once(format!("{stem}.log")).chain((2..).map(|n| format!("{stem}-{n}.log")));
    let path = names.map(|name| folder.join(name)).find(|path| path.symlink_metadata().is_err());
    let path = path.expect("the names never end");
    match File::create_new(&path) {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => create(folder, name),
        file => Ok((file?, path)),
    }
}

/// Whether a file has the name and the first line of a log.
fn is_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let number = name.strip_suffix(".log").and_then(|stem| stem.rsplit_once('-'));
    let mut line = String::new();
    number.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
        && path.is_file()
        && File::open(path)
            .and_then(|file| BufReader::new(file.take(512)).read_line(&mut line))
            .is_ok()
        && line.starts_with("== ")
        && line.contains(", entry ")
}

/// Removes all but the recent logs. Another run may be doing the same, so failures are ignored.
fn pruned(folder: PathBuf) -> PathBuf {
    let is_old = |time: &SystemTime| time.elapsed().is_ok_and(|age| age > MIN_LOG_AGE);
    let mut logs: Vec<_> = (fs::read_dir(&folder).into_iter().flatten().flatten())
        .filter(|entry| is_log(&entry.path()))
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    logs.sort();
    for (_, path) in logs.iter().rev().skip(RECENT_LOGS).filter(|(time, _)| is_old(time)) {
        let _ = fs::remove_file(path);
    }
    folder
}

/// One process's way into a log. The default writer discards everything.
#[derive(Clone, Default)]
pub struct LogWriter {
    log: Option<Arc<Log>>,
    heading: Arc<str>,
}

impl LogWriter {
    /// The name of the driver whose log this is.
    pub fn driver(&self) -> Option<&str> {
        Some(&self.log.as_ref()?.driver)
    }

    pub fn write(&self, text: &[u8]) {
        // A full disk must not change a race.
        let _ = self.log.as_ref().map(|log| log.append(&self.heading, text));
    }

    /// Writes a line of Chicane's own, unless the log has it already.
    pub fn note(&self, text: &str) {
        let Some(log) = &self.log else { return };
        if log.state.lock().expect("writing to a log does not panic").notes.insert(text.into()) {
            self.write(format!("{NOTE}{text}\n").as_bytes());
        }
    }

    /// Says, once for all its causes, that some debug data was dropped, if there is a `cause`.
    pub fn note_dropped(&self, cause: Option<impl Display>) {
        if let (Some(log), Some(cause)) = (&self.log, cause) {
            log.debug_note.call_once(|| self.note(&format!("dropped debug data: {cause}")));
        }
    }

    /// Copies `output` to the log until it ends, and returns its last line.
    pub fn record(&self, mut output: impl Read, is_confined: bool) -> Option<String> {
        let mut causes = BTreeSet::new();
        let (mut chunk, mut tail) = (vec![0; 1 << 16], Vec::new());
        loop {
            match output.read(&mut chunk) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => break,
                Ok(length) => {
                    self.write(&chunk[..length]);
                    tail.extend(&chunk[..length]);
                    if let Some(log) = self.log.as_ref().filter(|_| is_confined) {
                        let text = String::from_utf8_lossy(&tail);
                        causes.extend(confine::explanations(&text, log.options.option_names));
                    }
                    if tail.ends_with(b"\n") {
                        mem::take(&mut causes).iter().for_each(|cause| self.note(cause));
                    }
                    tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
                }
            }
        }
        mem::take(&mut causes).iter().for_each(|cause| self.note(cause));
        // A Rust panic ends with a note on backtraces.
        let says_something = |line: &&str| {
            !line.is_empty() && !line.starts_with("note: ") && !line.starts_with(NOTE)
        };
        let tail = String::from_utf8_lossy(&tail);
        self.log.iter().for_each(|log| log.show_traceback(&tail));
        tail.lines().map(str::trim).rfind(says_something).map(Into::into)
    }
}
