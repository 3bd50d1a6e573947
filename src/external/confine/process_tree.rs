//! All the processes of one driver, as `/proc` shows them.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::{fs, io};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

/// Whether `/proc` lists each process's children, which a kernel can be built without.
pub fn is_supported() -> bool {
    use io::ErrorKind::{NotFound, PermissionDenied};
    // A want of open files says nothing of the kernel, and must not turn confinement off.
    !fs::File::open("/proc/thread-self/children")
        .is_err_and(|cause| matches!(cause.kind(), NotFound | PermissionDenied))
}

/// The descendants of a reaper, which adopts those that lose their parent.
#[derive(Clone, Copy)]
pub struct ProcessTree {
    pub reaper: i32,
}

/// One process, from `proc_pid_stat(5)`. Times are in clock ticks.
pub struct ProcessStat {
    pub id: i32,
    /// Tells the process from an earlier one with the same id.
    pub start_time: u64,
    pub own_time: u64,
    /// Of the children that it has waited for, and of theirs.
    pub children_time: u64,
    pub threads: u64,
    pub resident_bytes: u64,
}

impl ProcessTree {
    pub fn below(reaper: u32) -> Self {
        Self { reaper: reaper as i32 }
    }

    /// The ids of the processes, each before its children, and the driver's first process first.
    pub fn ids(&self) -> impl Iterator<Item = i32> + use<> {
        let mut pending = children(self.reaper);
        pending.reverse();
        std::iter::from_fn(move || pending.pop().inspect(|&id| pending.extend(children(id))))
    }

    /// The size of the files that the processes hold open, and that no folder lists.
    pub fn unlisted_bytes(&self) -> u64 {
        let open = self.ids().flat_map(|id| contents(format!("/proc/{id}/fd")));
        let files = open.flat_map(fs::metadata).filter(|file| file.is_file() && file.nlink() == 0);
        files.map(|file| file.len()).sum()
    }

    /// The memory in use, with a page that several processes share counted once. This walks
    /// their page tables, so it is far slower than adding up `resident_bytes`.
    pub fn proportional_bytes(&self) -> u64 {
        let (mut counted, mut bytes) = (Vec::new(), 0);
        for process in self.ids().filter_map(ProcessStat::read) {
            if !counted.iter().any(|&other| share_address_space(process.id, other)) {
                bytes += process.proportional_bytes();
                counted.push(process.id);
            }
        }
        bytes
    }

    /// Kills the processes and the groups that they lead. The reaper sees to any that are missed.
    pub fn kill(&self) {
        for id in self.ids().filter_map(Pid::from_raw) {
            let _ = kill_process_group(id, Signal::KILL);
            let _ = kill_process(id, Signal::KILL);
        }
    }
}

impl ProcessStat {
    /// `None` if the process has gone.
    pub fn read(id: i32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // Numbered as in the manual page. The second is a name, which may hold anything.
        let fields: Vec<_> = stat.rsplit(')').next()?.split(' ').collect();
        let field = |number: usize| fields.get(number - 2)?.parse::<u64>().ok();
        Some(Self {
            id,
            start_time: field(22)?,
            own_time: field(14)? + field(15)?,
            children_time: field(16)? + field(17)?,
            threads: field(20)?,
            resident_bytes: field(24)? * rustix::param::page_size() as u64,
        })
    }

    /// The proportional set size. A process that hides it is charged for all its pages.
    fn proportional_bytes(&self) -> u64 {
        match fs::read_to_string(format!("/proc/{}/smaps_rollup", self.id)) {
            Ok(totals) => {
                let mut words = totals.split_whitespace().skip_while(|&word| word != "Pss:");
                words.nth(1).and_then(|kib| kib.parse::<u64>().ok()).unwrap_or(0) << 10
            }
            Err(_) => Self::read(self.id).map_or(0, |process| process.resident_bytes),
        }
    }
}

/// True of a parent and its child between `vfork` and `exec`.
fn share_address_space(first: i32, second: i32) -> bool {
    const KCMP_VM: i32 = 1;
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_kcmp, first, second, KCMP_VM, 0_usize, 0_usize) == 0 }
}

fn children(id: i32) -> Vec<i32> {
    let threads = contents(format!("/proc/{id}/task"));
    let lists: String =
        threads.flat_map(|task| fs::read_to_string(task.join("children"))).collect();
    lists.split(' ').flat_map(str::parse).collect()
}

fn contents(folder: String) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
