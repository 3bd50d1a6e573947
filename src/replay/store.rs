//! A session's frames in memory.

use std::collections::VecDeque;
use std::io::Read;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::debug::DebugStore;
use super::format::{self, Block, ChunkReader};
use super::incidents::IncidentDetector;
use super::packing::{self, MAX_FRAMES};
use super::sample::SampleRow;
use super::sampler::{CarEvent, CarEventKind};
use super::{Incident, ReadError, ReplayError, ReplayHeader, Sample};
use crate::driver::DebugData;
use crate::sim::model::TICK;

/// Enough cached blocks for the current frame, the trail behind the car, and playing either way.
const UNPACKED_BLOCKS: usize = 4;

/// At least one frame, to view in any order. Frames stay packed, at a few bytes a sample, except in
/// the blocks that were read last.
pub struct Replay {
    pub(super) header: ReplayHeader,
    pub(super) completeness: Completeness,
    pub(super) blocks: Vec<Block>,
    /// The frames that follow the blocks, and are too few to pack yet.
    tail: Vec<SampleRow>,
    /// The rows of some blocks, by their index, latest first.
    unpacked: Mutex<VecDeque<(usize, Vec<SampleRow>)>>,
    /// When each car crossed the line, from its start to its finish.
    pub(super) crossings: Vec<Vec<f64>>,
    pub(super) debug: DebugStore,
    pub(super) detector: OnceLock<IncidentDetector>,
}

/// How much of its session a replay has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// The session was recorded to its end.
    Whole,
    /// The recording ends before the session did.
    CutShort,
    /// The session is still being run.
    Growing,
}

impl Replay {
    /// Reads a file, as far as it goes.
    pub fn open(path: &Path) -> Result<Self, ReplayError> {
        format::from_file(path, Self::read)
    }

    /// Reads a replay from anywhere, such as bytes in memory, as far as it goes.
    pub fn read(source: impl Read) -> Result<Self, ReadError> {
        let (mut reader, header) = ChunkReader::new(source)?;
        let mut replay = Self::new(header, Completeness::CutShort);
        while let Some(block) = reader.next_block()? {
            reader.debug.drain(..).for_each(|run| replay.debug.keep(run));
            packing::inflate_rows(&block.rows, block.frames * replay.cars())
                .ok_or_else(|| reader.unreadable())?;
            replay.note_crossings(&block.events);
            replay.blocks.push(block);
        }
        if reader.is_whole {
            replay.completeness = Completeness::Whole;
        }
        Ok(replay)
    }

    /// The session's track, settings and drivers.
    pub fn header(&self) -> &ReplayHeader {
        &self.header
    }

    /// How much of the session there is.
    pub fn completeness(&self) -> Completeness {
        self.completeness
    }

    /// Whether the replay comes from a RARS movie, which holds only positions and headings.
    pub fn is_movie(&self) -> bool {
        self.header.seed.is_none()
    }

    /// How many cars are entered.
    pub fn cars(&self) -> usize {
        self.header.names.len()
    }

    /// The ticks that were run, which is the number of the last frame.
    pub fn ticks(&self) -> u64 {
        self.packed_frames() + (self.tail.len() / self.cars()) as u64 - 1
    }

    /// The replay's length in seconds.
    pub fn duration(&self) -> f64 {
        self.ticks() as f64 * TICK
    }

    /// A car in a frame. A frame past the end gives the last one.
    pub fn sample(&self, frame: u64, entry: usize) -> Sample {
        let (frame, cars) = (frame.min(self.ticks()), self.cars());
        if let Some(frame) = frame.checked_sub(self.packed_frames()) {
            return Sample::from_row(&self.tail[frame as usize * cars + entry]);
        }
        let index = self.blocks.partition_point(|block| block.first_frame <= frame) - 1;
        let block = &self.blocks[index];
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = unpacked.iter().position(|(cached, _)| *cached == index).unwrap_or_else(|| {
            let rows = packing::unpack_rows(&block.rows, block.frames, cars);
            unpacked.truncate(UNPACKED_BLOCKS - 1);
            unpacked.push_front((index, rows.expect("a block is checked before it is kept")));
            0
        });
        Sample::from_row(&unpacked[slot].1[(frame - block.first_frame) as usize * cars + entry])
    }

    /// A car at a time in seconds, which may lie between two frames.
    pub fn sample_at(&self, time: f64, entry: usize) -> Sample {
        let frames = self.frames_at(time);
        let frame = frames as u64;
        self.sample(frame, entry).lerp(self.sample(frame + 1, entry), frames.fract())
    }

    /// The number of the frame at a time in seconds. The fraction is the way to the next frame.
    pub fn frames_at(&self, time: f64) -> f64 {
        // A frame's own time must not be rounded down into the frame before.
        (time / TICK + 1e-6).clamp(0.0, self.ticks() as f64)
    }

    /// Every car at a time in seconds, by entry.
    pub fn samples_at(&self, time: f64) -> Vec<Sample> {
        (0..self.cars()).map(|entry| self.sample_at(time, entry)).collect()
    }

    /// The incidents, in order of time. The first call runs the session again to find them.
    pub fn incidents(&self) -> &[Incident] {
        &self.detector.get_or_init(|| IncidentDetector::of(self)).incidents
    }

    /// Whether any driver's debug data was recorded.
    pub fn has_debug(&self) -> bool {
        !self.debug.is_empty()
    }

    /// What a car's driver showed when it saw a frame, if anything.
    pub fn debug(&self, frame: u64, entry: usize) -> Option<DebugData> {
        self.debug.get(frame, entry).filter(|data| !data.is_empty())
    }

    /// An empty replay, which must get a frame before it is handed out.
    pub(super) fn new(header: ReplayHeader, completeness: Completeness) -> Self {
        let crossings = vec![Vec::new(); header.names.len()];
        let (blocks, tail, unpacked, debug, detector) = Default::default();
        Self { header, completeness, blocks, tail, unpacked, crossings, debug, detector }
    }

    pub(super) fn push(&mut self, frame: &[Sample]) {
        self.tail.extend(frame.iter().map(|sample| sample.to_row()));
        if self.tail.len() == MAX_FRAMES * self.cars() {
            let (first_frame, rows) =
                (self.packed_frames(), packing::pack_rows(&self.tail, self.cars()));
            self.blocks.push(Block { first_frame, frames: MAX_FRAMES, rows, ..Block::default() });
            self.tail.clear();
        }
    }

    pub(super) fn note_crossings(&mut self, events: &[CarEvent]) {
        for event in events {
            if let CarEventKind::Crossing { microseconds } = event.kind {
                self.crossings[event.entry].push(microseconds as f64 / 1e6);
            }
        }
    }

    fn packed_frames(&self) -> u64 {
        self.blocks.last().map_or(0, |block| block.first_frame + block.frames as u64)
    }
}
