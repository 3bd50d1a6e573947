//! One process for a whole field of robots, which spares each tick its round trips.
//!
//! The worker (`serve`) loads a private copy of each robot, runs each session on a simulator of its
//! own, and streams the robots' replies. Here they are given to the real session as it asks for
//! them, each with a check that the robot was shown what it would have been here. If anything at all goes
//! wrong, the worker is ended, and each robot gets a process that is brought to the present tick by
//! running the same sessions again. So a failure is only ever judged in a process of its own.

mod imports;
mod serve;

use std::any::Any;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{env, io};

use serde::{Deserialize, Serialize};

pub use serve::serve;

use super::Robot;
use super::reply::Reply;
use super::wire::{Message, Setup};
use crate::driver::{Abort, DebugData, Driver, Failure, Plan};
use crate::external::Origin;
use crate::external::confine::{Access, Bounds};
use crate::external::deadline::{ExchangeError, NEW_SESSION};
use crate::external::entrant::{External, ExternalDriver};
use crate::external::folder::TemporaryFolder;
use crate::external::log::LogWriter;
use crate::external::process::Process;
use crate::sim::{Controls, Simulator, Situation};

/// Set for a worker. The robots' host looks at it too.
pub const VARIABLE: &str = "CHICANE_WORKER";
/// glibc has sixteen namespaces, and the worker's own code takes one.
const MAX_ROBOTS: usize = 15;
/// In place of a [`check`], after a session's last reply.
const END: u64 = 0;
const CHECK_BYTES: usize = size_of::<u64>();

/// What the worker is told of each car, in its first line. Each later line is a [`Simulator`].
#[derive(Serialize, Deserialize)]
struct Seat {
    library: PathBuf,
    folder: PathBuf,
    log: i32,
    setup: Setup,
}

/// A word that differs if the two sides would not show a robot the same.
#[inline]
fn check(message: &[f64]) -> u64 {
    let sum = message.iter().fold(0_u64, |sum, value| sum.wrapping_add(value.to_bits()));
    sum.max(END + 1)
}

/// A driver for each plan, if all are robots that can share a worker.
pub fn drivers(plans: &[Arc<dyn Plan>]) -> Option<Vec<Box<dyn Driver>>> {
    let external =
        |plan: &Arc<dyn Plan>| (Arc::clone(plan) as Arc<dyn Any + Send + Sync>).downcast().ok();
    let entrants: Vec<Arc<External>> = plans.iter().map(external).collect::<Option<_>>()?;
    let first = &entrants.first()?.options;
    let can_share = |entrant: &Arc<External>| {
        let options = &entrant.options;
        // Robots in one worker can read each other's memory.
        let is_users = entrants.len() == 1 || options.origin == Origin::CommandLine;
        let is_plain =
            options.worker.is_some() && options.keep.is_none() && options.cpu_budget.is_none();
        is_users
            && is_plain
            && options.trust == first.trust
            && !entrant.has_failed()
            && robot(entrant).is_some_and(|robot| {
                imports::are_private(&robot.imports) && library(robot).exists()
            })
    };
    (entrants.len() <= MAX_ROBOTS && entrants.iter().all(can_share)).then_some(())?;
    let cars = entrants.len();
    let team = Arc::new(Mutex::new(Team { entrants, ..Team::default() }));
    let member =
        |seat| Box::new(Member { team: Arc::clone(&team), seat, debug: DebugData::default() }) as _;
    Some((0..cars).map(member).collect())
}

fn robot(entrant: &External) -> Option<&Robot> {
    (&*entrant.program as &dyn Any).downcast_ref()
}

fn library(robot: &Robot) -> PathBuf {
    robot.program.with_extension("so")
}

struct Member {
    team: Arc<Mutex<Team>>,
    seat: usize,
    debug: DebugData,
}

impl Member {
    fn team(&self) -> MutexGuard<'_, Team> {
        self.team.lock().expect("nothing panics while it is locked")
    }
}

impl Driver for Member {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let mut team = self.team.lock().expect("nothing panics while it is locked");
        if team.apart.is_empty() {
            if let Some(controls) = team.next_answer(self.seat, situation, &mut self.debug) {
                return Ok(controls);
            }
            team.split();
        }
        let (driver, failure) = &mut team.apart[self.seat];
        failure.take().map_or_else(|| driver.drive(situation), Err)
    }

    fn debug(&self, situation: &Situation, data: &mut DebugData) {
        match self.team().apart.get(self.seat) {
            Some((driver, _)) => driver.debug(situation, data),
            None => data.clone_from(&self.debug),
        }
    }

    fn abort(&self) -> Option<Abort> {
        self.team().apart.get(self.seat)?.0.abort()
    }
}

#[derive(Default)]
struct Team {
    entrants: Vec<Arc<External>>,
    logs: Vec<LogWriter>,
    /// Each session on its grid, and how many of the worker's answers it has taken.
    sessions: Vec<(Simulator, usize)>,
    worker: Option<Worker>,
    message: Message,
    /// Once the worker is gone: each car's driver, and a failure that is still to be reported.
    apart: Vec<(ExternalDriver, Option<Failure>)>,
}

impl Team {
    fn next_answer(
        &mut self,
        seat: usize,
        situation: &Situation,
        debug: &mut DebugData,
    ) -> Option<Controls> {
        let Situation { me, settings, .. } = *situation;
        (me.entry == seat && settings.entries == self.entrants.len()).then_some(())?;
        if situation.is_starting() && settings.grid.iter().min() == Some(&seat) {
            self.begin_session(situation)?;
        }
        let (entrant, worker) = (&self.entrants[seat], self.worker.as_mut()?);
        let (process, setup) = (&mut worker.process, &worker.seats[seat].setup);
        let mut limit = entrant.options.limits.tick;
        if situation.is_starting() {
            receive(process, entrant, entrant.options.limits.start)
                .filter(|&(word, _)| word == check(self.message.session(situation, setup)))?;
            limit = entrant.options.limits.first_tick;
        }
        let (word, reply) = receive(process, entrant, limit)?;
        (word == check(self.message.tick(situation, setup)) && reply.tick == situation.tick as f64)
            .then_some(())?;
        *debug = reply.debug();
        self.logs[seat].note_dropped(debug.dropped());
        self.sessions.last_mut()?.1 += 1;
        Some(reply.controls)
    }

    fn begin_session(&mut self, situation: &Situation) -> Option<()> {
        let sim =
            Simulator::new(Arc::new(situation.track.clone()), situation.settings.clone()).ok()?;
        match &mut self.worker {
            Some(worker) => worker.is_between_sessions().then_some(())?,
            None => {
                let writer = |(seat, entrant): (usize, &Arc<External>)| {
                    entrant.writer(situation.track, seat)
                };
                self.logs = self.entrants.iter().enumerate().map(writer).collect();
                self.worker = Some(Worker::start(&self.entrants, &self.logs).ok()?);
            }
        }
        let worker = self.worker.as_mut()?;
        send(&mut worker.process, &worker.entrant, &sim).ok()?;
        self.sessions.push((sim, 0));
        Some(())
    }

    /// Gives each robot a process, and shows it all that it saw in the worker.
    #[cold]
    fn split(&mut self) {
        if let Some(mut worker) = self.worker.take() {
            worker.is_trusted = false;
        }
        let driver = |(seat, entrant): (usize, &Arc<External>)| {
            (ExternalDriver::new(Arc::clone(entrant), self.logs.get(seat).cloned()), None)
        };
        self.apart = self.entrants.iter().enumerate().map(driver).collect();
        for (mut sim, mut answers) in self.sessions.drain(..) {
            self.apart.iter_mut().for_each(|(_, failure)| *failure = None);
            while answers > 0 && !sim.is_over() {
                sim.observe();
                for (entry, (driver, failure)) in self.apart.iter_mut().enumerate() {
                    let Some(situation) = sim.situation(entry).filter(|_| answers > 0) else {
                        continue;
                    };
                    answers -= 1;
                    match driver.drive(&situation) {
                        Ok(controls) => sim.control(entry, controls),
                        Err(cause) => {
                            *failure = Some(cause);
                            sim.withdraw(entry);
                        }
                    }
                }
                sim.advance();
            }
        }
    }
}

fn send(
    process: &mut Process,
    entrant: &External,
    message: &impl Serialize,
) -> Result<(), ExchangeError> {
    let mut line = serde_json::to_vec(message).map_err(io::Error::from)?;
    line.push(b'\n');
    process.send(&line, &mut entrant.deadline(entrant.options.limits.start, NEW_SESSION))
}

/// The next check and reply.
#[inline]
fn receive<'a>(
    process: &'a mut Process,
    entrant: &External,
    limit: Duration,
) -> Option<(u64, Reply<'a>)> {
    let length = |bytes: &[u8]| Some(CHECK_BYTES + Reply::length(bytes.get(CHECK_BYTES..)?)?);
    let record = process.receive(&mut entrant.deadline(limit, NEW_SESSION), length).ok()?;
    let (word, reply) = record.split_first_chunk()?;
    Some((u64::from_ne_bytes(*word), Reply::read(reply)))
}

/// The fields are dropped in order: the process, then what waits for its end.
struct Worker {
    process: Process,
    _recorders: Recorders,
    _folder: TemporaryFolder,
    seats: Vec<Seat>,
    /// Any of its entrants, for the limits on waiting.
    entrant: Arc<External>,
    /// If not, it is not waited for.
    is_trusted: bool,
}

/// The threads that fill the cars' logs.
struct Recorders(Vec<JoinHandle<Option<String>>>);

impl Drop for Recorders {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Worker {
    fn start(entrants: &[Arc<External>], logs: &[LogWriter]) -> Result<Self, ExchangeError> {
        let program: &Path = entrants[0].options.worker.as_ref().expect("it can share");
        let folder = TemporaryFolder::new(&env::temp_dir(), 0o700)?;
        let (mut recorders, mut pipes, mut seats) = (Recorders(Vec::new()), Vec::new(), Vec::new());
        let mut readable = Some(vec![program.to_owned()]);
        for (seat, (entrant, log)) in entrants.iter().zip(logs).enumerate() {
            let robot = robot(entrant).expect("it can share");
            let (library, own_folder) = (library(robot), folder.path().join(seat.to_string()));
            robot.workplace.fill(&own_folder)?;
            let own = robot.workplace.readable.clone();
            readable =
                readable.zip(own).map(|(all, own)| [all, own, vec![library.clone()]].concat());
            let ((output, pipe), log, is_confined) = (io::pipe()?, log.clone(), readable.is_some());
            recorders
                .0
                .push(thread::Builder::new().spawn(move || log.record(output, is_confined))?);
            seats.push(Seat {
                library,
                folder: own_folder,
                log: pipe.as_raw_fd(),
                setup: robot.setup.clone(),
            });
            pipes.push(pipe);
        }
        let bounds = Bounds {
            access: readable.map(|readable| Access { readable, private: folder.path().into() }),
            inherited: seats.iter().map(|seat| seat.log).collect(),
            ..Bounds::default()
        };
        let mut command = Command::new(program);
        command.env(VARIABLE, "1").env("GLIBC_TUNABLES", "glibc.rtld.nns=16");
        let mut process = Process::spawn(command, bounds, LogWriter::default())?;
        drop(pipes);
        let entrant = Arc::clone(&entrants[0]);
        send(&mut process, &entrant, &seats)?;
        Ok(Self {
            process,
            _recorders: recorders,
            _folder: folder,
            seats,
            entrant,
            is_trusted: true,
        })
    }

    /// If the session was left before its end, the robots have seen more of it than they should.
    fn is_between_sessions(&mut self) -> bool {
        let limit = self.entrant.options.limits.tick;
        receive(&mut self.process, &self.entrant, limit).is_some_and(|(word, _)| word == END)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if !(self.is_trusted && self.is_between_sessions()) {
            self.process.abandon();
        }
    }
}
