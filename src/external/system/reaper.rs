//! Making sure that nothing a driver starts outlives it.
//!
//! Between Chicane and each driver stands a reaper: a forked process that only waits. When the
//! driver ends, or the socket to Chicane closes, it kills the driver's process group and, on Linux,
//! whatever has left that group. The socket closes however Chicane ends, `kill -9` included.

use std::fs::File;
use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use libc::{c_int, pid_t};
use rustix::io::{FdFlags, fcntl_setfd};

use crate::external::confine::Jail;

pub struct Reaper {
    /// The reaper's process. The standard streams are the driver's.
    pub child: Child,
    /// Brings the driver's exit status. Closing it tells the reaper to kill the driver.
    pub socket: UnixStream,
    /// The system's count of out-of-memory kills when the driver started.
    oom_kills: Option<u64>,
}

impl Reaper {
    /// The driver enters the `jail`, and the reaper stays outside. The driver keeps the `inherited`
    /// file open, under the same number.
    pub fn spawn(mut command: Command, jail: &Jail, inherited: Option<File>) -> io::Result<Self> {
        let (socket, reapers_end) = UnixStream::pair()?;
        // SAFETY: `fork_driver` allocates nothing and takes no lock, as the child of a fork requires.
        unsafe { command.pre_exec(move || fork_driver(reapers_end.as_raw_fd())) };
        jail.apply(&mut command)?;
        if let Some(file) = inherited {
            // SAFETY: this is one system call. It follows the jail, which marks all files to be closed.
            unsafe { command.pre_exec(move || Ok(fcntl_setfd(&file, FdFlags::empty())?)) };
        }
        Ok(Self { oom_kills: oom_kills(), child: command.spawn()?, socket })
    }

    /// How the driver ended, if it does so by itself within `timeout`. It is an error if the
    /// system killed it for want of memory.
    pub fn wait(&mut self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        let mut status = [0; size_of::<c_int>()];
        // Some systems refuse a timeout once the reaper has gone, and then the read cannot block.
        let _ = self.socket.set_read_timeout(Some(timeout));
        let status = match self.socket.read_exact(&mut status) {
            Ok(()) => ExitStatus::from_raw(c_int::from_ne_bytes(status)),
            // The reaper was killed, and the driver with it.
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => self.child.wait()?,
            Err(_) => return Ok(None),
        };
        if status.signal() == Some(libc::SIGKILL)
            && self.oom_kills.is_some_and(|before| oom_kills() > Some(before))
        {
            return Err(io::Error::other("the system ran out of memory and killed it"));
        }
        Ok(Some(status))
    }

    /// Kills the driver and all that it has started, and waits until they are gone.
    pub fn kill(&mut self) {
        // Both fail only if the reaper has already finished.
        let _ = self.socket.shutdown(Shutdown::Write);
        let _ = self.child.wait();
    }
}

/// How many processes Linux has killed for want of memory.
fn oom_kills() -> Option<u64> {
    let counts = std::fs::read_to_string("/proc/vmstat").ok()?;
    counts.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

/// Forks. The child returns, to become the driver; the parent stays behind as its reaper.
fn fork_driver(socket: RawFd) -> io::Result<()> {
    // SAFETY: these calls take no pointers, and the process has one thread.
    unsafe {
        // Ctrl-C at the terminal is for Chicane, which then ends the race in good order. A new
        // session would do too, but Linux schedules a session apart, which is slower and ignores `nice`.
        libc::setpgid(0, 0);
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::setpgid(0, 0);
                #[cfg(target_os = "linux")]
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            }
            driver => reap(driver, socket),
        }
    }
}

fn reap(driver: pid_t, socket: RawFd) -> ! {
    extern "C" fn wake(_: c_int) {}
    // SAFETY: each pointer is to a local that outlives its call, and no closed file is used again.
    unsafe {
        libc::setpgid(driver, driver);
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_NAME, c"driver-reaper".as_ptr());
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGPIPE] {
            libc::signal(signal, libc::SIG_IGN);
        }
        libc::signal(libc::SIGCHLD, wake as extern "C" fn(c_int) as libc::sighandler_t);
        libc::dup2(socket, 0);
        close_all_but_stdin();

        let mut status: c_int = 0;
        let mut hang_up = libc::pollfd { fd: 0, events: libc::POLLIN, revents: 0 };
        loop {
            let ended = libc::waitpid(-1, &mut status, libc::WNOHANG);
            if ended == driver {
                libc::write(0, (&raw const status).cast(), size_of::<c_int>());
                break;
            }
            // SIGCHLD cuts the wait short. The time-out is for a signal that came just before the wait.
            if ended <= 0 && libc::poll(&mut hang_up, 1, 100) > 0 {
                break;
            }
        }
        libc::kill(-driver, libc::SIGKILL);
        // Each death hands the reaper that process's children.
        while kill_children() {
            libc::wait(&mut status);
        }
        libc::_exit(0)
    }
}

/// Closes Chicane's files, among which are the pipes of other drivers.
unsafe fn close_all_but_stdin() {
    // SAFETY: the caller uses none of these files again.
    unsafe {
        #[cfg(target_os = "linux")]
        if libc::syscall(libc::SYS_close_range, 1, c_int::MAX, 0) == 0 {
            return;
        }
        for file in 1..libc::getdtablesize().min(1 << 16) {
            libc::close(file);
        }
    }
}

/// Kills this process's children, and says whether there were any. Only Linux lists children.
fn kill_children() -> bool {
    let mut list = [0_u8; 4096];
    // SAFETY: the path is terminated, and the read stays within `list`.
    let length = unsafe {
        let file = libc::open(c"/proc/thread-self/children".as_ptr(), libc::O_RDONLY);
        let length = libc::read(file, list.as_mut_ptr().cast(), list.len());
        libc::close(file);
        length.max(0) as usize
    };
    // A number without its space was cut short by the end of the buffer.
    let children = (list[..length].split_inclusive(|&byte| byte == b' '))
        .filter_map(|word| str::from_utf8(word.strip_suffix(b" ")?).ok()?.parse().ok());
    // SAFETY: a child's number cannot pass to another process until it has been waited for.
    children.filter(|&child| unsafe { libc::kill(child, libc::SIGKILL) } == 0).count() > 0
}
