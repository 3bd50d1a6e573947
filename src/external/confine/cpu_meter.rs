//! The processor time of all of a driver's processes, those that have ended included.
//!
//! Linux adds a child's time to its parent's only if the parent waits for the child. So the meter
//! takes the greatest of three measures, none of which counts any time twice.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::time::Duration;

use super::process_tree::{ProcessStat, ProcessTree};

pub struct CpuMeter {
    tree: ProcessTree,
    /// The own time of each process that has ever been seen, by its id and start time.
    seen: HashMap<(i32, u64), u64>,
    /// This also counts a child that lives between two readings, but some systems forbid it.
    task_clock: Option<File>,
}

impl CpuMeter {
    pub fn new(tree: ProcessTree) -> Self {
        Self { tree, seen: HashMap::new(), task_clock: tree.ids().next().and_then(open_task_clock) }
    }

    pub fn read(&mut self) -> Duration {
        let reaper = ProcessStat::read(self.tree.reaper);
        let mut living_or_awaited = reaper.map_or(0, |reaper| reaper.children_time);
        for process in self.tree.ids().filter_map(ProcessStat::read) {
            living_or_awaited += process.own_time + process.children_time;
            self.seen.insert((process.id, process.start_time), process.own_time);
        }
        let ticks = living_or_awaited.max(self.seen.values().sum());
        let sampled = Duration::from_secs(ticks) / rustix::param::clock_ticks_per_second() as u32;

        let mut nanoseconds = [0; 8];
        let _ = self.task_clock.as_mut().map(|clock| clock.read_exact(&mut nanoseconds));
        sampled.max(Duration::from_nanos(u64::from_ne_bytes(nanoseconds)))
    }
}

/// A counter of the time that a process and its future children run: see `perf_event_open(2)`.
fn open_task_clock(process: i32) -> Option<File> {
    const TYPE_SOFTWARE: u64 = 1;
    const TASK_CLOCK: u64 = 1;
    const INHERIT: u64 = 1 << 1;
    /// Users may only open counters with this flag. The task clock counts system time regardless.
    const EXCLUDE_KERNEL: u64 = 1 << 5;
    const CLOSE_ON_EXEC: u64 = 1 << 3;
    // The first version of `perf_event_attr`, whose size a 0 stands for.
    let attributes = [TYPE_SOFTWARE, TASK_CLOCK, 0, 0, 0, INHERIT | EXCLUDE_KERNEL, 0, 0];
    // SAFETY: the kernel reads those 64 bytes, and the result is a new file.
    unsafe {
        let call = libc::SYS_perf_event_open;
        let file = libc::syscall(call, attributes.as_ptr(), process, -1, -1, CLOSE_ON_EXEC);
        (file >= 0).then(|| File::from_raw_fd(file as i32))
    }
}
