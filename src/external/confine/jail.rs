//! Putting a process within its bounds as it starts.

use std::ffi::{CStr, CString};
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::{env, thread};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::family::Family;
use super::landlock::{self, READ, Ruleset, WRITE};
use super::seccomp::{ARCHITECTURE, Filter};
use super::warden::{Warden, folder_bytes};
use super::{Access, Bounds, MAX_DISK_BYTES, MAX_MEMORY_BYTES};

/// What programs and their libraries need. Not all of `/usr`, as people keep work in `/usr/src`.
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store \
    /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/share \
    /usr/local/bin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/include \
    /etc/ld.so.cache /etc/localtime /etc/locale.alias /etc/ssl/openssl.cnf /etc/python3 \
    /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu";
/// The starts of the names of the variables that are passed on. Others may hold secrets.
const VARIABLES: &[&str] =
    &["LANG", "LC_", "TZ", "PYTHON", "LD_LIBRARY_PATH", "CPATH", "CPLUS_", "LIBRARY_PATH"];
const MAX_OPEN_FILES: u64 = 256;

/// Whether this system can confine a process, or else why not.
pub fn check() -> Result<(), &'static str> {
    static OUTCOME: OnceLock<Result<(), &'static str>> = OnceLock::new();
    *OUTCOME.get_or_init(|| {
        // A filter binds only the thread that tries it.
        let try_filter = || forgo_privileges().is_ok() && Filter::new().enforce().is_ok();
        if ARCHITECTURE.is_none() {
            Err("confinement needs an x86-64 or ARM64 processor")
        } else if landlock::version() < landlock::MIN_VERSION {
            Err("confinement needs Linux 6.2 or later, with Landlock turned on")
        } else if !Path::new("/proc/thread-self/children").exists() {
            Err("confinement needs a /proc that lists each process's children")
        } else if thread::Builder::new()
            .spawn(try_filter)
            .is_ok_and(|trial| trial.join().is_ok_and(|works| !works))
        {
            Err("confinement needs a seccomp listener, which this system refuses")
        } else {
            Ok(())
        }
    })
}

pub struct Jail {
    bounds: Bounds,
    /// With our end of the socket over which the process sends its listener.
    rules: Option<(Arc<Rules>, UnixStream)>,
    own_bytes: u64,
}

struct Rules {
    files: Ruleset,
    calls: Filter,
    socket: UnixStream,
}

impl Jail {
    pub fn new(bounds: Bounds) -> io::Result<Self> {
        let Some(Access { readable, private }) = &bounds.access else {
            return Ok(Self { bounds, rules: None, own_bytes: 0 });
        };
        let files = Ruleset::new()?;
        let allow =
            |path: &Path, rights| files.allow(&CString::new(path.as_os_str().as_bytes())?, rights);
        for path in
            SYSTEM.split_whitespace().map(Path::new).chain(readable.iter().map(AsRef::as_ref))
        {
            allow(path, READ)?;
        }
        allow("/dev/null".as_ref(), WRITE)?;
        allow(private, WRITE)?;
        let (ours, socket) = UnixStream::pair()?;
        let rules = Arc::new(Rules { files, calls: Filter::new(), socket });
        Ok(Self { own_bytes: folder_bytes(private), rules: Some((rules, ours)), bounds })
    }

    /// Has the command enter the jail, after whatever else it has been told to do before `exec`.
    pub fn apply(&self, command: &mut Command) {
        let rules = self.rules.as_ref().map(|(rules, _)| Arc::clone(rules));
        let inherited = self.bounds.inherited.clone();
        // SAFETY: this allocates nothing and takes no lock, as the child of a fork requires.
        unsafe {
            command.pre_exec(move || {
                rules.iter().try_for_each(|rules| rules.enter())?;
                inherited.iter().try_for_each(|&file| {
                    checked(libc::fcntl(file, libc::F_SETFD, 0).into()).map(drop)
                })
            })
        };
        let Some(access) = &self.bounds.access else { return };
        let own: Vec<_> = command
            .get_envs()
            .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
            .collect();
        let is_harmless =
            |name: &str| name == "PATH" || VARIABLES.iter().any(|start| name.starts_with(start));
        command.env_clear();
        command.envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_harmless)));
        command.envs(["HOME", "TMPDIR"].map(|name| (name, &access.private)));
        // Numerical libraries would start a thread for each core, and could meet the limit.
        command.envs(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"].map(|name| (name, "1"))).envs(own);
    }

    /// Watches the process that has started under this keeper. `note` is told of each denial.
    pub fn watch(self, keeper: u32, note: impl Fn(&str) + Send + 'static) -> io::Result<Warden> {
        let listener = self.rules.map(|(_, socket)| receive_file(&socket)).transpose()?;
        if listener.is_none() && self.bounds.cpu_budget.is_none() {
            return Ok(Warden::default());
        }
        Warden::start(Family { keeper: keeper as i32 }, self.bounds, self.own_bytes, listener, note)
    }
}

impl Rules {
    fn enter(&self) -> io::Result<()> {
        const OWN_STATE: &CStr = c"/proc/self";
        self.files.allow(OWN_STATE, READ)?;
        // SAFETY: this only marks files, among them any that Chicane was started with.
        checked(unsafe {
            libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC)
        })?;
        forgo_privileges()?;
        self.files.enforce()?;

        // The listener needs a number below the limit on open files, and Chicane may have many open.
        // Setting a limit is a call that the listener judges, so it cannot come afterwards.
        let limit = |resource, most: u64| {
            let most = Some(getrlimit(resource).maximum.map_or(most, |old| old.min(most)));
            setrlimit(resource, Rlimit { current: most, maximum: most })
        };
        // SAFETY: the call takes no pointer, and the copy is closed at once.
        let free =
            unsafe { checked(libc::dup(0).into()).inspect(|&copy| _ = libc::close(copy as i32))? };
        limit(Resource::Nofile, free as u64 + MAX_OPEN_FILES)?;
        limit(Resource::Core, 0)?;
        limit(Resource::Fsize, MAX_DISK_BYTES)?;
        limit(Resource::Data, MAX_MEMORY_BYTES)?;
        send_file(&self.socket, &self.calls.enforce()?)
    }
}

/// Binds root like anyone else, in this thread and all that it starts.
fn forgo_privileges() -> io::Result<()> {
    // `_LINUX_CAPABILITY_VERSION_3` for this thread, and three empty sets of two words.
    let (mut header, none) = ([0x2008_0522_u32, 0], [0_u32; 6]);
    // SAFETY: both pointers are to what `capset` takes, and `prctl` takes none.
    unsafe {
        checked(libc::syscall(libc::SYS_capset, header.as_mut_ptr(), none.as_ptr()))?;
        checked(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64).into()).map(drop)
    }
}

fn send_file(socket: &UnixStream, file: &OwnedFd) -> io::Result<()> {
    let (mut space, files) =
        ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [file.as_fd()]);
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&files));
    Ok(sendmsg(socket, &[IoSlice::new(&[0])], &mut control, SendFlags::empty()).map(drop)?)
}

fn receive_file(socket: &UnixStream) -> io::Result<OwnedFd> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::DONTWAIT;
    recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
    let file = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut files) => files.next(),
        _ => None,
    });
    // The kernel drops a file for which there is no room.
    file.ok_or(rustix::io::Errno::MFILE.into())
}

/// The result of a system call.
pub(super) fn checked(result: libc::c_long) -> io::Result<libc::c_long> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
