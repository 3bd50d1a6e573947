//! Streaming a session to disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::ReplayHeader;
use super::debug::{DebugBuffer, DebugRun};
use super::format::{Block, ChunkWriter, SIGNATURE};
use super::packing::{self, MAX_FRAMES, Request};
use super::sample::SampleRow;
use super::sampler::{CarEvent, Sampler};
use crate::driver::DebugData;
use crate::files::{self, FileError, Kind};
use crate::sim::Simulator;

/// Writes a replay as its session runs, so that the file plays even if the program is killed.
///
/// A new file is written in place. An existing file is replaced only by a whole session: until then
/// the recording grows beside it, as `NAME.partial`.
pub struct Recorder {
    writer: ChunkWriter<File>,
    /// Where the bytes go, and the file that they are to replace.
    path: PathBuf,
    replaces: Option<PathBuf>,
    sampler: Sampler,
    frames_written: u64,
    rows: Vec<SampleRow>,
    requests: Vec<Request>,
    events: Vec<CarEvent>,
    /// If debug data is recorded: the run being gathered, and the finished runs not yet written.
    debug: Option<(DebugBuffer, Vec<DebugRun>)>,
    is_over: bool,
}

impl Recorder {
    /// A replay may replace only another replay.
    pub const KIND: Kind = Kind {
        objection: "exists and is not a replay",
        replaces: |_, head| head.as_bytes().starts_with(SIGNATURE),
    };

    /// Starts with the session on its grid. `names` has one for each entry.
    pub fn create(
        path: &Path,
        sim: &Simulator,
        names: &[impl AsRef<str>],
        seed: u64,
    ) -> Result<Self, FileError> {
        let (file, path, replaces) = open(path).map_err(|cause| FileError::writing(path, cause))?;
        let mut recorder = Self {
            writer: ChunkWriter(file),
            path,
            replaces,
            sampler: Sampler::new(sim),
            frames_written: 0,
            rows: Vec::new(),
            requests: Vec::new(),
            events: Vec::new(),
            debug: None,
            is_over: false,
        };
        recorder.keep_frame(sim);
        let started = recorder.writer.start(&ReplayHeader::new(sim, names, seed));
        started.and_then(|()| recorder.flush()).map_err(|cause| recorder.error(cause))?;
        Ok(recorder)
    }

    /// Records drivers' debug data too, if `has_debug`.
    pub fn with_debug(self, has_debug: bool) -> Self {
        Self { debug: has_debug.then(Default::default), ..self }
    }

    /// Whether drivers' debug data is recorded.
    pub fn has_debug(&self) -> bool {
        self.debug.is_some()
    }

    /// Adds what a driver showed on the tick that is being run, if debug data is recorded.
    pub fn record_debug(&mut self, tick: u64, entry: usize, data: &DebugData) {
        if let Some((buffer, closed)) = &mut self.debug {
            closed.extend(buffer.add(tick, entry, data));
        }
    }

    /// Adds the tick that has just been run. Call this after every tick.
    pub fn record(&mut self, sim: &Simulator) -> Result<(), FileError> {
        self.sampler.observe(sim);
        self.keep_frame(sim);
        if self.rows.len() == MAX_FRAMES * sim.cars().len() {
            self.flush().map_err(|cause| self.error(cause))?;
        }
        Ok(())
    }

    /// Writes what is left, and returns where the replay is. If the session was not over, the
    /// replay is cut short, and has not taken the place of an older file.
    pub fn finish(mut self) -> Result<PathBuf, FileError> {
        self.close().map_err(|cause| self.error(cause))?;
        Ok(self.path)
    }

    fn close(&mut self) -> io::Result<()> {
        self.flush()?;
        if self.is_over {
            self.writer.end(self.frames_written)?;
            if let Some(old) = self.replaces.take() {
                self.writer.0.sync_all()?;
                files::replace(&self.path, &old)?;
                self.path = old;
            }
        }
        Ok(())
    }

    fn keep_frame(&mut self, sim: &Simulator) {
        self.rows.extend(self.sampler.samples.iter().map(|sample| sample.to_row()));
        self.requests.extend(sim.cars().iter().map(|car| [car.request.alpha, car.request.vc]));
        self.events.extend(&self.sampler.events);
        self.is_over = sim.is_over();
    }

    fn flush(&mut self) -> io::Result<()> {
        let cars = self.sampler.samples.len();
        let frames = self.rows.len() / cars;
        if let Some((buffer, closed)) = &mut self.debug {
            closed.drain(..).chain(buffer.close()).try_for_each(|run| self.writer.debug(&run))?;
        }
        if frames > 0 {
            self.writer.block(&Block {
                first_frame: self.frames_written,
                frames,
                events: std::mem::take(&mut self.events),
                rows: packing::pack_rows(&self.rows, cars),
                requests: packing::pack_requests(&self.requests, cars),
            })?;
        }
        self.frames_written += frames as u64;
        self.rows.clear();
        self.requests.clear();
        Ok(())
    }

    fn error(&self, cause: io::Error) -> FileError {
        FileError::writing(&self.path, cause)
    }
}

/// A file to write, its path, and the existing file that it is to replace.
fn open(path: &Path) -> io::Result<(File, PathBuf, Option<PathBuf>)> {
    if files::is_stream(path) {
        return Ok((files::open_stream(path)?, path.to_owned(), None));
    }
    let Some(old) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else {
        return Ok((File::create(path)?, path.to_owned(), None));
    };
    let target = files::resolve(path);
    let mut attempt = 1;
    loop {
        let ending = if attempt == 1 { "partial".into() } else { format!("{attempt}.partial") };
        let partial = target.with_added_extension(ending);
        match File::create_new(&partial) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => attempt += 1,
            created => {
                let file = created?;
                file.set_permissions(old.permissions())?;
                return Ok((file, partial, Some(target)));
            }
        }
    }
}
