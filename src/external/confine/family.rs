//! All the processes of one driver, as `/proc` shows them.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

/// The descendants of a keeper, which adopts those that lose their parent.
#[derive(Clone, Copy)]
pub struct Family {
    pub keeper: i32,
}

#[derive(Default)]
pub struct Usage {
    pub cpu_time: Duration,
    pub memory_bytes: u64,
}

impl Family {
    /// Each process with its threads.
    fn members(&self) -> Vec<(i32, Vec<i32>)> {
        let (mut members, mut next) = (vec![(self.keeper, vec![self.keeper])], 0);
        while let Some((process, threads)) = members.get(next).cloned() {
            for thread in threads {
                let list = fs::read_to_string(format!("/proc/{process}/task/{thread}/children"));
                for child in list.unwrap_or_default().split(' ').flat_map(str::parse::<i32>) {
                    let tasks = contents(format!("/proc/{child}/task"));
                    let number = |task: PathBuf| task.file_name()?.to_str()?.parse().ok();
                    members.push((child, tasks.filter_map(number).collect()));
                }
            }
            next += 1;
        }
        members.split_off(1)
    }

    fn processes(&self) -> impl Iterator<Item = i32> {
        self.members().into_iter().map(|(process, _)| process)
    }

    pub fn tasks(&self) -> Vec<i32> {
        self.members().into_iter().flat_map(|(_, threads)| threads).collect()
    }

    /// The time includes that of processes that have ended.
    pub fn usage(&self) -> Usage {
        // SAFETY: these calls take no pointer.
        let [ticks_a_second, page_bytes] =
            [libc::_SC_CLK_TCK, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
        let mut usage = Usage::default();
        for process in [self.keeper].into_iter().chain(self.processes()) {
            let status = fs::read(format!("/proc/{process}/stat")).unwrap_or_default();
            let status = String::from_utf8_lossy(&status);
            // Numbered as in `proc_pid_stat(5)`. The second is a name, which may hold anything.
            let fields: Vec<_> = status.rsplit(')').next().unwrap_or_default().split(' ').collect();
            let field = |number: usize| fields.get(number - 2).and_then(|text| text.parse().ok());
            let times = if process == self.keeper { 16..=17 } else { 14..=17 };
            let ticks: u64 = times.filter_map(field).sum();
            usage.cpu_time += Duration::from_secs_f64(ticks as f64 / ticks_a_second as f64);
            if process != self.keeper {
                usage.memory_bytes += field(24).unwrap_or(0) * page_bytes as u64;
            }
        }
        usage
    }

    /// The size of the files that it holds open, and that no folder lists.
    pub fn unlisted_bytes(&self) -> u64 {
        let open = self.processes().flat_map(|process| contents(format!("/proc/{process}/fd")));
        let files = open.flat_map(fs::metadata).filter(|file| file.is_file() && file.nlink() == 0);
        files.map(|file| file.len()).sum()
    }

    /// The keeper then sees to any that this has missed.
    pub fn kill(&self) {
        for process in self.processes().filter_map(Pid::from_raw) {
            let _ = kill_process(process, Signal::KILL);
        }
    }
}

fn contents(folder: String) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
