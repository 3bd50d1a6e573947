//! Putting a process within its bounds as it starts.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, io};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::filesystem::{self, FileRules};
use super::process_tree::{self, ProcessTree};
use super::seccomp::{self, ARCHITECTURE, Filter};
use super::supervisor::{Supervisor, folder_bytes};
use super::{Access, Bounds, MAX_DISK_BYTES, MAX_MEMORY_BYTES, checked, policy};

/// The starts of the names of the variables that are passed on. Others may hold secrets.
const VARIABLES: &[&str] =
    &["LANG", "LC_", "TZ", "PYTHON", "LD_LIBRARY_PATH", "CPATH", "CPLUS_", "LIBRARY_PATH"];
/// What most systems give a program.
const MAX_OPEN_FILES: u64 = 1024;

/// Whether this system can confine a process, or else why not.
pub fn check() -> Result<(), &'static str> {
    if ARCHITECTURE.is_none() {
        Err("confinement needs an x86-64 or ARM64 processor")
    } else if !filesystem::is_supported() {
        Err("confinement needs Linux 6.2 or later, with Landlock turned on")
    } else if !process_tree::is_supported() {
        Err("confinement needs a /proc that lists each process's children")
    } else if !seccomp::is_supported() {
        Err("confinement needs seccomp filters, which this system refuses")
    } else {
        Ok(())
    }
}

pub struct Jail {
    bounds: Bounds,
    /// What the private folder holds before the process starts.
    initial_bytes: u64,
}

impl Jail {
    pub fn new(bounds: Bounds) -> io::Result<Self> {
        if bounds.cpu_budget.is_some() && !process_tree::is_supported() {
            return Err(io::Error::other(
                "a budget of processor time needs a /proc that lists each process's children",
            ));
        }
        let initial_bytes =
            bounds.access.as_ref().map_or(0, |access| folder_bytes(&access.private));
        Ok(Self { bounds, initial_bytes })
    }

    pub fn has_cpu_budget(&self) -> bool {
        self.bounds.cpu_budget.is_some()
    }

    /// Has the command enter the jail, after whatever else it has been told to do before `exec`.
    pub fn apply(&self, command: &mut Command) -> io::Result<()> {
        let Some(access) = &self.bounds.access else { return Ok(()) };
        let mut files = Some(FileRules::new(access)?);
        let mut calls = Filter::new(&policy::rules(filesystem::scopes_signals()));
        let enter = move || {
            drop_privileges()?;
            files.take().ok_or(io::ErrorKind::InvalidInput)?.enforce()?;
            limit_resources()?;
            calls.enforce()
        };
        // SAFETY: `enter` allocates nothing and takes no lock, as the child of a fork requires.
        unsafe { command.pre_exec(enter) };
        set_environment(command, access);
        Ok(())
    }

    /// Watches the processes below this reaper. `note` is told why they are ended, if they are.
    pub fn watch(
        self,
        reaper: u32,
        note: impl Fn(&str) + Send + 'static,
    ) -> io::Result<Supervisor> {
        if self.bounds.access.is_none() && self.bounds.cpu_budget.is_none() {
            return Ok(Supervisor::default());
        }
        Supervisor::start(ProcessTree::below(reaper), self.bounds, self.initial_bytes, note)
    }
}

/// Keeps the variables that were set on `command`, and those of the user's that are harmless.
fn set_environment(command: &mut Command, access: &Access) {
    let explicit: Vec<_> = command
        .get_envs()
        .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
        .collect();
    let is_harmless =
        |name: &str| name == "PATH" || VARIABLES.iter().any(|start| name.starts_with(start));
    command.env_clear();
    // Python would look for the packages of `pip install --user` below the new `HOME`.
    command.envs(env::home_dir().map(|home| ("PYTHONUSERBASE", home.join(".local"))));
    command.envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_harmless)));
    command.envs(["HOME", "TMPDIR"].map(|name| (name, &access.private)));
    // Without these, libraries look the user up in `/etc/passwd`.
    command.envs(["USER", "LOGNAME"].map(|name| (name, "driver")));
    // Numerical libraries would start a thread for each core, and could meet the limit.
    command.envs(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"].map(|name| (name, "1")));
    command.envs(explicit);
}

/// Gives up root's capabilities, and at `exec` any open file that Chicane was started with.
fn drop_privileges() -> io::Result<()> {
    // `_LINUX_CAPABILITY_VERSION_3` for this thread, and three empty sets of two words.
    let (mut header, none) = ([0x2008_0522_u32, 0], [0_u32; 6]);
    // SAFETY: both pointers are to what `capset` takes, and `close_range` only marks files.
    unsafe {
        checked(libc::syscall(libc::SYS_capset, header.as_mut_ptr(), none.as_ptr()))?;
        checked(libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC))
    }
}

fn limit_resources() -> io::Result<()> {
    // The kernel counts all of the user's processes against this limit. Half leaves room for
    // Chicane and the user's other programs until the supervisor has ended a flood of forks.
    let user_tasks = getrlimit(Resource::Nproc).current.map_or(u64::MAX, |tasks| tasks / 2);
    for (resource, most) in [
        (Resource::Nofile, MAX_OPEN_FILES),
        (Resource::Core, 0),
        (Resource::Fsize, MAX_DISK_BYTES),
        (Resource::Data, MAX_MEMORY_BYTES),
        (Resource::Nproc, user_tasks),
    ] {
        let most = Some(getrlimit(resource).maximum.map_or(most, |old| old.min(most)));
        setrlimit(resource, Rlimit { current: most, maximum: most })?;
    }
    Ok(())
}
