//! Races to record, and files to keep them in.

use std::path::PathBuf;
use std::sync::LazyLock;

use chicane::driver::{Driver, Failure, Novice};
use chicane::meeting::{RaceResult, Session};
use chicane::replay::{Recorder, Replay};
use chicane::sim::{Controls, Settings, Simulator, Situation};
use chicane::track::Catalogue;

use crate::scratch::{Scratch, in_repository};

/// The entry whose controls become NaN, and the one that gives up, in [`eventful`].
pub const GARBLED: usize = 3;
pub const QUITTER: usize = 4;

pub fn sample(name: &str) -> PathBuf {
    in_repository("tests/replay/samples").join(name)
}

pub struct Race {
    pub bytes: Vec<u8>,
    pub result: RaceResult,
}

impl Race {
    pub fn replay(&self) -> Replay {
        Replay::read(&self.bytes[..]).unwrap()
    }
}

/// Records a race. `meddle` sees the simulator after each tick, before the recorder does.
pub fn record(
    track: &str,
    settings: Settings,
    mut drivers: Vec<Box<dyn Driver>>,
    mut meddle: impl FnMut(&mut Simulator),
) -> Race {
    let names: Vec<_> = (0..drivers.len()).map(|entry| format!("car {entry}")).collect();
    let track = Catalogue::default().load(track).unwrap().into();
    let mut session = Session::new(track, settings, &mut drivers).unwrap();
    let here = Scratch::empty();
    let mut recorder =
        Recorder::create(&here.path("race.replay"), session.sim(), &names, 7).unwrap();
    while !session.is_over() {
        session.step();
        meddle(session.sim_mut());
        recorder.record(session.sim()).unwrap();
    }
    let bytes = std::fs::read(recorder.finish().unwrap()).unwrap();
    Race { bytes, result: session.result(&names, 7) }
}

pub fn novices(count: usize) -> Vec<Box<dyn Driver>> {
    (0..count).map(|_| Box::new(Novice::default()) as _).collect()
}

/// Four laps with random traction, pit stops, and two drivers that fail.
pub fn eventful() -> &'static Race {
    static RACE: LazyLock<Race> = LazyLock::new(|| {
        let mut drivers = novices(3);
        drivers.extend(
            [Ok(Controls::new(f64::NAN, 0.0)), Err(Failure("gave up".into()))].map(Fails::with),
        );
        let settings = Settings { traction_seed: Some(7), fuel: Some(1.0), ..Settings::race(5, 4) };
        record("kidney", settings, drivers, |_| {})
    });
    &RACE
}

struct Fails(Novice, Result<Controls, Failure>);

impl Fails {
    fn with(answer: Result<Controls, Failure>) -> Box<dyn Driver> {
        Box::new(Self(Novice::default(), answer))
    }
}

impl Driver for Fails {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        if situation.tick < 300 { self.0.drive(situation) } else { self.1.clone() }
    }
}

/// Where each chunk of a replay file starts, and where the file ends.
pub fn chunk_starts(bytes: &[u8]) -> Vec<usize> {
    let next = |&start: &usize| {
        let length = bytes.get(start + 1..start + 5)?.try_into().unwrap();
        Some(start + 13 + u32::from_le_bytes(length) as usize)
    };
    std::iter::successors(Some(16), next).collect()
}

/// Changes a chunk's content and makes its checksums fit, as a forger would.
pub fn forge(bytes: &[u8], chunk: usize, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let [start, end] = [chunk, chunk + 1].map(|at| chunk_starts(bytes)[at]);
    let mut content = bytes[start + 13..end].to_vec();
    change(&mut content);
    let head = chunk_head(bytes[start], content.len() as u32, crc32fast::hash(&content));
    [&bytes[..start], &head, &content, &bytes[end..]].concat()
}

pub fn forge_header(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    forge(bytes, 0, |header| {
        let text = String::from_utf8(header.clone()).unwrap();
        assert!(text.contains(from), "{text}");
        *header = text.replace(from, to).into();
    })
}

pub fn chunk_head(kind: u8, length: u32, checksum: u32) -> Vec<u8> {
    let head = [&[kind][..], &length.to_le_bytes(), &checksum.to_le_bytes()].concat();
    [&head[..], &crc32fast::hash(&head).to_le_bytes()].concat()
}
