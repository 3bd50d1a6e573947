//! Checking a replay by running its race again.

use std::fmt;
use std::io::Read;
use std::path::Path;

use super::format::{self, ChunkReader};
use super::packing::{self, Request};
use super::rerun::apply_controls;
use super::sample::{COLUMNS, SampleRow};
use super::sampler::{CarEvent, CarEventKind, Sampler};
use super::{Movie, ReadError, ReplayError, ReplayHeader};
use crate::sim::{Edition, Simulator};

/// What came of driving the simulator with a replay's controls. Ticks count from 0.
#[derive(Debug)]
pub enum Verification {
    /// Every frame and lap time came out as recorded. This is the simulator at the end.
    Genuine(Box<Simulator>),
    /// The replay is genuine under the older rules of its time. Today's rules give another race.
    RuleChanged(Box<Simulator>, ChangedRule),
    /// A car does not do what was recorded.
    Differs {
        /// The first tick on which the car differs, or `None` if it differs on the grid.
        tick: Option<u64>,
        /// The car.
        entry: usize,
        /// The car's driver.
        name: String,
        /// What differs, and by how much.
        detail: String,
    },
    /// The ticks that there are agree, but the session was not over.
    CutShort {
        /// How many ticks the replay has.
        ticks: u64,
    },
    /// The file goes on after the session is over.
    RunsOn {
        /// How long the session is.
        ticks: u64,
    },
}

/// The first rule by which an old replay's race would not be run as it was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangedRule {
    /// The track does not close, and would be refused.
    OpenTrack,
    /// A lap does not count.
    Lap {
        /// The tick on which the lap ended.
        tick: u64,
    },
    /// Cars touch that did not, or the reverse.
    Contact {
        /// The first tick on which contact differs.
        tick: u64,
    },
}

impl fmt::Display for ChangedRule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OpenTrack => write!(formatter, "a track that does not close is no longer raced"),
            Self::Lap { tick } => {
                write!(formatter, "the lap that ends on tick {tick} is too short to count now")
            }
            Self::Contact { tick } => write!(
                formatter,
                "contact no longer depends on how the road is cut into segments, which gives \
                 another race from tick {tick} on"
            ),
        }
    }
}

impl Verification {
    /// The simulator at the end, if the result stands: it is genuine, and its laps were driven.
    pub fn result(&self) -> Option<&Simulator> {
        match self {
            Self::Genuine(sim) | Self::RuleChanged(sim, ChangedRule::Contact { .. }) => Some(sim),
            _ => None,
        }
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Genuine(sim) => write!(
                formatter,
                "the result is genuine: all {} ticks follow from the recorded controls",
                sim.tick()
            ),
            Self::RuleChanged(sim, rule) => write!(
                formatter,
                "a rule has changed since this was recorded: {rule}. Under the rules of its time, \
                 all {} ticks follow from the recorded controls",
                sim.tick()
            ),
            Self::Differs { tick, entry, name, detail } => {
                let when =
                    tick.map_or("the grid, before tick 0".into(), |tick| format!("tick {tick}"));
                write!(formatter, "car {entry} ({name}) differs on {when}: {detail}")
            }
            Self::CutShort { ticks } => write!(
                formatter,
                "the replay is cut short: its {ticks} ticks agree, but it has no result to verify"
            ),
            Self::RunsOn { ticks } => {
                write!(formatter, "the race is over after {ticks} ticks, but the replay goes on")
            }
        }
    }
}

/// Runs the session of a replay file again from its controls, reading it as it goes.
pub fn verify(path: &Path) -> Result<(ReplayHeader, Verification), ReplayError> {
    if Movie::is_named(path) {
        let cause = "a RARS movie holds no controls, so it cannot be verified";
        return Err(ReadError::Movie(cause.into()).at(path));
    }
    format::from_file(path, verify_from)
}

/// As [`verify`], for a replay that is read from anywhere.
pub fn verify_from(source: impl Read) -> Result<(ReplayHeader, Verification), ReadError> {
    let (mut reader, header) = ChunkReader::new(source)?;
    let mut sim = header
        .on_grid(header.rules)
        .map_err(|error| ReadError::Damaged { offset: 0, cause: error.to_string() })?;
    // An old race is also run under today's rules, for as long as they make no difference.
    let mut today = (header.rules != Edition::Current)
        .then(|| header.on_grid(Edition::Current).map_err(|_| ChangedRule::OpenTrack));
    let mut sampler = Sampler::new(&sim);
    let cars = header.names.len();
    while let Some(block) = reader.next_block()? {
        let (rows, requests) = packing::unpack_rows(&block.rows, block.frames, cars)
            .zip(packing::unpack_requests(&block.requests, block.frames, cars))
            .ok_or_else(|| reader.unreadable())?;
        let frames = rows.chunks(cars).zip(requests.chunks(cars));
        for (frame, (rows, requests)) in (block.first_frame..).zip(frames) {
            let events: Vec<_> =
                block.events.iter().copied().filter(|event| event.frame == frame).collect();
            if sim.is_over() {
                return Ok((header, Verification::RunsOn { ticks: sim.tick() }));
            } else if frame > 0 {
                run_tick(&mut sim, requests, &events);
                sampler.observe(&sim);
                if let Some(Ok(current)) = &mut today {
                    run_tick(current, requests, &events);
                    if let Some(rule) = changed_rule(&sim, current) {
                        today = Some(Err(rule));
                    }
                }
            }
            if let Some((entry, detail)) = difference(&sampler, rows, &events) {
                let (tick, name) = (frame.checked_sub(1), header.names[entry].clone());
                return Ok((header, Verification::Differs { tick, entry, name, detail }));
            }
        }
    }
    let verdict = match today {
        _ if !reader.is_whole || !sim.is_over() => Verification::CutShort { ticks: sim.tick() },
        Some(Err(rule)) => Verification::RuleChanged(Box::new(sim), rule),
        _ => Verification::Genuine(Box::new(sim)),
    };
    Ok((header, verdict))
}

/// The rule by which the last tick came out otherwise `today`, if it did.
fn changed_rule(then: &Simulator, today: &Simulator) -> Option<ChangedRule> {
    let tick = then.tick() - 1;
    then.cars().iter().zip(today.cars()).find_map(|(then, today)| {
        if then.timing.laps_done != today.timing.laps_done {
            return Some(ChangedRule::Lap { tick });
        }
        (then.position != today.position).then_some(ChangedRule::Contact { tick })
    })
}

fn run_tick(sim: &mut Simulator, requests: &[Request], events: &[CarEvent]) {
    apply_controls(sim, requests, events);
    sim.advance();
}

/// The first car that is not as recorded, and in what way. One car's move can change another's gap
/// and place, so gaps and places are blamed only if every car moved as recorded.
fn difference(
    sampler: &Sampler,
    rows: &[SampleRow],
    events: &[CarEvent],
) -> Option<(usize, String)> {
    let differences = sampler.samples.iter().zip(rows).enumerate().filter_map(|(entry, pair)| {
        let (simulated, recorded) = (pair.0.to_row(), pair.1);
        Some((simulated.iter().zip(recorded).position(|(a, b)| a != b)?, entry, simulated))
    });
    if let Some((at, entry, simulated)) = differences.min() {
        let [recorded, simulated] =
            [rows[entry], simulated].map(|row| row[at] as f64 / COLUMNS[at].steps);
        let name = COLUMNS[at].name;
        let detail = format!("{name} is {recorded} in the file, and {simulated} when run again");
        return Some((entry, detail));
    }
    let crossings = |events, entry| {
        of_car(events, entry).filter(|kind| matches!(kind, CarEventKind::Crossing { .. }))
    };
    let differs = |&entry: &usize| crossings(events, entry).ne(crossings(&sampler.events, entry));
    (0..rows.len())
        .find(differs)
        .map(|entry| (entry, "its time at the line is not the same".into()))
}

fn of_car(events: &[CarEvent], entry: usize) -> impl Iterator<Item = CarEventKind> {
    events.iter().filter(move |event| event.entry == entry).map(|event| event.kind)
}
