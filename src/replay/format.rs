//! The replay file: a signature, then checksummed chunks that can each be written at once.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::ReplayHeader;
use super::debug::DebugRun;
use super::packing::MAX_FRAMES;
use super::sampler::CarEvent;
use crate::files::FileError;
use crate::track::TrackError;

pub(super) const SIGNATURE: &[u8; 14] = b"CHICANE REPLAY";
/// The version that is written. Version 1 differs only in having no debug data.
const VERSION: u16 = 2;
/// More than 64 cars or the largest track can need.
const MAX_CHUNK_BYTES: u32 = 4 << 20;
/// A chunk's kind, length and content checksum, and a checksum of these three fields.
const HEAD_BYTES: usize = 13;

const HEADER: u8 = b'H';
const BLOCK: u8 = b'B';
const DEBUG: u8 = b'D';
const END: u8 = b'E';

/// A replay's or movie's file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ReplayError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{path}: {cause}")]
    Bad { path: PathBuf, cause: ReadError },
    /// A movie's track cannot be read.
    #[error(transparent)]
    Track(#[from] TrackError),
    /// The track that a movie names is neither beside the movie nor in the catalogue.
    #[error("a movie needs its track: {0}")]
    NoTrack(TrackError),
    #[error("the cars of {path} do not start on {track}; the movie names {named}")]
    WrongTrack { path: PathBuf, track: String, named: String },
}

/// Why some bytes give no replay.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("this is not a replay")]
    NotAReplay,
    #[error(
        "the replay is in format version {0}, and this program reads up to {VERSION}; a newer \
         chicane is needed"
    )]
    Newer(u16),
    #[error("the replay is cut short before its first frame, so there is nothing to play")]
    NoFrames,
    #[error("the replay is damaged near byte {offset}: {cause}")]
    Damaged { offset: u64, cause: String },
    /// A RARS movie cannot be used, for this reason.
    #[error("{0}")]
    Movie(String),
}

impl ReadError {
    /// This error, in the file at `path`.
    pub(super) fn at(self, path: &Path) -> ReplayError {
        match self {
            Self::Io(cause) => FileError::reading(path, cause).into(),
            cause => ReplayError::Bad { path: path.to_owned(), cause },
        }
    }
}

/// Gives the file at `path` to `read`, and names it in any error.
pub(super) fn from_file<T>(
    path: &Path,
    read: impl FnOnce(File) -> Result<T, ReadError>,
) -> Result<T, ReplayError> {
    File::open(path).map_err(ReadError::Io).and_then(read).map_err(|cause| cause.at(path))
}

/// A run of frames, with the controls and events that led to each.
#[derive(Default, Serialize)]
pub(super) struct Block {
    pub first_frame: u64,
    pub frames: usize,
    pub events: Vec<CarEvent>,
    pub rows: Vec<u8>,
    /// Empty unless the block was recorded for a file.
    pub requests: Vec<u8>,
}

pub(super) struct ChunkWriter<W>(pub W);

impl<W: Write> ChunkWriter<W> {
    pub fn start(&mut self, header: &ReplayHeader) -> io::Result<()> {
        self.0.write_all(&[&SIGNATURE[..], &VERSION.to_le_bytes()].concat())?;
        self.chunk(HEADER, &serde_json::to_vec(header)?)
    }

    pub fn block(&mut self, block: &Block) -> io::Result<()> {
        self.chunk(BLOCK, &postcard::to_stdvec(block).map_err(io::Error::other)?)
    }

    pub fn debug(&mut self, run: &DebugRun) -> io::Result<()> {
        self.chunk(DEBUG, &postcard::to_stdvec(run).map_err(io::Error::other)?)
    }

    pub fn end(&mut self, frames: u64) -> io::Result<()> {
        self.chunk(END, &frames.to_le_bytes())
    }

    fn chunk(&mut self, kind: u8, content: &[u8]) -> io::Result<()> {
        let mut chunk = vec![kind];
        chunk.extend((content.len() as u32).to_le_bytes());
        chunk.extend(crc32fast::hash(content).to_le_bytes());
        chunk.extend(crc32fast::hash(&chunk).to_le_bytes());
        chunk.extend(content);
        self.0.write_all(&chunk)
    }
}

/// Reads a replay from start to end, one chunk at a time.
pub(super) struct ChunkReader<R> {
    source: BufReader<R>,
    /// The bytes read last, the offset of their chunk, and the count of all bytes read.
    bytes: Vec<u8>,
    offset: u64,
    consumed: u64,
    cars: usize,
    frames: u64,
    /// Whether the mark of a session that ran to its end has been read.
    pub is_whole: bool,
    /// The debug data that the last [`next_block`](Self::next_block) passed.
    pub debug: Vec<DebugRun>,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(source: R) -> Result<(Self, ReplayHeader), ReadError> {
        let (source, bytes) = (BufReader::new(source), Vec::new());
        let mut reader = Self {
            source,
            bytes,
            offset: 0,
            consumed: 0,
            cars: 0,
            frames: 0,
            is_whole: false,
            debug: Vec::new(),
        };
        reader.signature()?;
        let header: ReplayHeader = match reader.chunk()? {
            Some(HEADER) => {
                serde_json::from_slice(&reader.bytes).map_err(|why| reader.damaged(why))?
            }
            Some(_) => return Err(reader.damaged("the header is missing")),
            None => return Err(ReadError::NoFrames),
        };
        if !header.is_consistent() {
            return Err(reader.damaged("the header's cars, names and grid do not agree"));
        }
        reader.cars = header.names.len();
        Ok((reader, header))
    }

    /// Reads the next block. Returns `None` at the end, or where the file is cut short.
    pub fn next_block(&mut self) -> Result<Option<Block>, ReadError> {
        self.debug.clear();
        let mut kind = self.chunk()?;
        while kind == Some(DEBUG) {
            let run = postcard::from_bytes(&self.bytes)
                .ok()
                .filter(|run: &DebugRun| run.entry < self.cars);
            self.debug.push(run.ok_or_else(|| self.damaged("debug data cannot be unpacked"))?);
            kind = self.chunk()?;
        }
        match kind {
            Some(BLOCK) => {
                // Borrowed slices are read whole, where a `Vec` would be read byte by byte.
                type Fields<'a> = (u64, usize, Vec<CarEvent>, &'a [u8], &'a [u8]);
                let (first_frame, frames, events, rows, requests): Fields =
                    postcard::from_bytes(&self.bytes).map_err(|_| self.unreadable())?;
                let span = self.frames..self.frames.saturating_add(frames as u64);
                let belongs =
                    |event: &CarEvent| event.entry < self.cars && span.contains(&event.frame);
                if first_frame != span.start {
                    return Err(self.damaged("frames are missing or out of order"));
                } else if !(1..=MAX_FRAMES).contains(&frames) || !events.iter().all(belongs) {
                    return Err(self.damaged("a block's frames or events are out of range"));
                }
                self.frames = span.end;
                let (rows, requests) = (rows.to_vec(), requests.to_vec());
                Ok(Some(Block { first_frame, frames, events, rows, requests }))
            }
            None | Some(END) if self.frames == 0 => Err(ReadError::NoFrames),
            None => Ok(None),
            Some(END) if self.bytes != self.frames.to_le_bytes() => {
                Err(self.damaged("frames are missing before the end"))
            }
            Some(END) => {
                self.offset = self.consumed;
                self.is_whole = !self.read(1)?;
                self.is_whole
                    .then_some(None)
                    .ok_or_else(|| self.damaged("it goes on after its end"))
            }
            Some(_) => Err(self.damaged("a chunk is of an unknown kind")),
        }
    }

    pub fn unreadable(&self) -> ReadError {
        self.damaged("a block cannot be unpacked")
    }

    fn damaged(&self, cause: impl ToString) -> ReadError {
        ReadError::Damaged { offset: self.offset, cause: cause.to_string() }
    }

    fn signature(&mut self) -> Result<(), ReadError> {
        self.read(SIGNATURE.len() as u32 + 2)?;
        let (signature, version) = self.bytes.split_at(self.bytes.len().min(SIGNATURE.len()));
        let cause = match version.try_into().map(u16::from_le_bytes) {
            _ if signature.is_empty() => ReadError::Empty,
            _ if !SIGNATURE.starts_with(signature) => ReadError::NotAReplay,
            Ok(1..=VERSION) => return Ok(()),
            Ok(0) => return Err(self.damaged("there is no format version 0")),
            Ok(newer) => ReadError::Newer(newer),
            Err(_) => ReadError::NoFrames,
        };
        Err(cause)
    }

    /// Reads a chunk's content and returns its kind, or `None` if the file ends first.
    fn chunk(&mut self) -> Result<Option<u8>, ReadError> {
        self.offset = self.consumed;
        if !self.read(HEAD_BYTES as u32)? {
            return Ok(None);
        }
        let (kind, words) = (self.bytes[0], self.bytes[1..].as_chunks().0);
        let [length, checksum, head_checksum] = [0, 1, 2].map(|at| u32::from_le_bytes(words[at]));
        // Without a checksum of its own, a damaged length would pass for a file cut short.
        if crc32fast::hash(&self.bytes[..HEAD_BYTES - 4]) != head_checksum {
            Err(self.damaged("a checksum does not match"))
        } else if length > MAX_CHUNK_BYTES {
            Err(self.damaged(format!("a chunk of {length} bytes is over the limit of 4 MiB")))
        } else if !self.read(length)? {
            Ok(None)
        } else if crc32fast::hash(&self.bytes) != checksum {
            Err(self.damaged("a checksum does not match"))
        } else {
            Ok(Some(kind))
        }
    }

    /// Reads up to `length` bytes, and returns whether the file had them all.
    fn read(&mut self, length: u32) -> Result<bool, ReadError> {
        self.bytes.clear();
        let count = self.source.by_ref().take(length.into()).read_to_end(&mut self.bytes)?;
        self.consumed += count as u64;
        Ok(count == length as usize)
    }
}
