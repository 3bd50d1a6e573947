//! The worker's own side. Any error just ends it, as Chicane then does without it.

use std::error::Error;
use std::ffi::{CString, c_char, c_void};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::time::{Duration, Instant};
use std::{env, mem, ptr, slice};

use super::{END, Seat, check};
use crate::external::robot::reply::{HEAD_BYTES, Reply};
use crate::external::robot::wire::Message;
use crate::sim::{Simulator, Situation};

/// Replies wait no longer than about this, so that Chicane can tell a slow race from a hang.
const MAX_DELAY: Duration = Duration::from_millis(20);
/// Unusable addresses on each side of a robot: more than an `int` can index in an array of doubles.
const GUARD_BYTES: usize = 64 << 30;
const PAGE_BYTES: usize = 4096;

type Outcome<T> = Result<T, Box<dyn Error>>;
type Start = unsafe extern "C" fn(*const c_char, *const c_char) -> *const u8;
type Answer = unsafe extern "C" fn(*const f64) -> *const u8;

/// Runs each session that it is sent.
pub fn serve() -> Outcome<()> {
    let mut lines = BufReader::new(File::from(io::stdin().as_fd().try_clone_to_owned()?)).lines();
    let out =
        BufWriter::with_capacity(32 << 10, File::from(io::stdout().as_fd().try_clone_to_owned()?));
    redirect(io::stderr().as_raw_fd(), libc::STDOUT_FILENO)?;
    let seats: Vec<Seat> = serde_json::from_str(&lines.next().ok_or("no seats")??)?;
    let mut worker =
        Worker { robots: vec![None; seats.len()], seats, message: Message::default(), out };
    for line in lines {
        let mut sim = serde_json::from_str(&line?)?;
        crate::simd::vectorised(
            #[inline(always)]
            || worker.run(&mut sim),
        )?;
    }
    Ok(())
}

struct Worker {
    seats: Vec<Seat>,
    /// Each is loaded for its first session.
    robots: Vec<Option<Answer>>,
    message: Message,
    out: BufWriter<File>,
}

impl Worker {
    #[inline(always)]
    fn run(&mut self, sim: &mut Simulator) -> Outcome<()> {
        let mut last_flush = Instant::now();
        while !sim.is_over() {
            sim.observe();
            for entry in 0..self.seats.len() {
                let Some(situation) = sim.situation(entry) else { continue };
                if situation.is_starting() {
                    self.open_session(&situation)?;
                }
                let answer = self.robots[entry].ok_or("it has had no session")?;
                let message = self.message.tick(&situation, &self.seats[entry].setup);
                let word = check(message);
                // SAFETY: the host reads one message, and returns a reply that lasts until its next.
                let reply = unsafe { bytes_of(answer(message.as_ptr())) };
                self.send(word, reply, situation.is_starting())?;
                sim.control(entry, Reply::read(reply).controls);
            }
            sim.advance();
            if last_flush.elapsed() > MAX_DELAY {
                self.out.flush()?;
                last_flush = Instant::now();
            }
        }
        Ok(self.send(END, &[0; HEAD_BYTES], true)?)
    }

    #[inline(always)]
    fn send(&mut self, word: u64, reply: &[u8], is_urgent: bool) -> io::Result<()> {
        self.out.write_all(&word.to_ne_bytes())?;
        self.out.write_all(reply)?;
        if is_urgent { self.out.flush() } else { Ok(()) }
    }

    #[cold]
    fn open_session(&mut self, situation: &Situation) -> Outcome<()> {
        let (seat, robot) = (&self.seats[situation.me.entry], &mut self.robots[situation.me.entry]);
        let message = self.message.session(situation, &seat.setup);
        let word = check(message);
        match robot {
            // SAFETY: as in `run`.
            Some(answer) => _ = unsafe { answer(message.as_ptr()) },
            None => *robot = Some(load(seat, message)?),
        }
        Ok(self.send(word, &[0; HEAD_BYTES], true)?)
    }
}

/// # Safety
///
/// `reply` comes from a host, and is not used after that is called again.
#[inline(always)]
unsafe fn bytes_of<'a>(reply: *const u8) -> &'a [u8] {
    // SAFETY: a host's reply has a head, and room for the longest remarks.
    unsafe { slice::from_raw_parts(reply, Reply::stated_length(&*reply.cast())) }
}

/// Loads a robot with its own copy of every library, far from all other memory, and starts it.
fn load(seat: &Seat, first_message: &[f64]) -> Outcome<Answer> {
    // The host takes these three for its own as it is loaded.
    let mut input = tempfile::tempfile_in(&seat.folder)?;
    input.write_all(bytemuck::cast_slice(first_message))?;
    input.rewind()?;
    redirect(input.as_raw_fd(), libc::STDIN_FILENO)?;
    redirect(seat.log, libc::STDERR_FILENO)?;
    env::set_current_dir(&seat.folder)?;

    let path = CString::new(seat.library.as_os_str().as_bytes())?;
    let symbols: Vec<_> =
        seat.setup.symbols.iter().map(|name| CString::new(&**name)).collect::<Result<_, _>>()?;
    let symbol = |index: usize| symbols.get(index).map_or(ptr::null(), |name| name.as_ptr());
    add_guard()?;
    // SAFETY: the strings are terminated, and the host gives these two names these types.
    let answer = unsafe {
        let library = libc::dlmopen(libc::LM_ID_NEWLM, path.as_ptr(), libc::RTLD_NOW);
        let find = |name: &std::ffi::CStr| {
            let address = (!library.is_null()).then(|| libc::dlsym(library, name.as_ptr()));
            address.filter(|address| !address.is_null()).ok_or("it cannot be loaded")
        };
        mem::transmute::<*mut c_void, Start>(find(c"chicane_start")?)(symbol(0), symbol(1));
        mem::transmute::<*mut c_void, Answer>(find(c"chicane_answer")?)
    };
    add_guard()?;
    // What the C library says as it aborts would otherwise go to the last robot's log.
    redirect(libc::STDOUT_FILENO, libc::STDERR_FILENO)?;
    Ok(answer)
}

fn redirect(from: i32, to: i32) -> io::Result<()> {
    // SAFETY: `to` is a standard stream, which nothing owns.
    if unsafe { libc::dup2(from, to) } < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Makes all later mappings lie beyond a guard. Linux puts each in the highest gap that fits.
fn add_guard() -> io::Result<()> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the kernel chooses an address that is not in use.
    let reserve = |bytes| match unsafe {
        libc::mmap(ptr::null_mut(), bytes, libc::PROT_NONE, flags, -1, 0)
    } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        address => Ok(address),
    };
    let guard = reserve(GUARD_BYTES)?;
    for bytes in [1 << 20, 64 << 10, PAGE_BYTES] {
        while reserve(bytes)? > guard {}
    }
    Ok(())
}
