//! The thread that measures what a driver uses, and ends the driver if that is too much.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::cpu_meter::CpuMeter;
use super::process_tree::{ProcessStat, ProcessTree};
use super::{Bounds, MAX_DISK_BYTES, MAX_MEMORY_BYTES};
use crate::external::folder::walk;

/// Processes and threads.
const MAX_TASKS: usize = 64;
/// Between two measurements.
const INTERVAL: Duration = Duration::from_millis(100);
/// The disk is slow to measure, so while the driver is mostly idle it is measured only this often.
const IDLE_DISK_INTERVAL: Duration = Duration::from_secs(1);
/// What a file or a folder counts as at least, which also limits their number.
const MIN_FILE_BYTES: u64 = 16 << 10;

/// Dropping the supervisor ends its thread. The default one supervises nothing.
#[derive(Default)]
pub struct Supervisor {
    budget: Option<Arc<Mutex<CpuBudget>>>,
    verdict: Arc<OnceLock<String>>,
    _keep_alive: Option<Sender<()>>,
}

impl Supervisor {
    pub(super) fn start(
        tree: ProcessTree,
        bounds: Bounds,
        initial_bytes: u64,
        note: impl Fn(&str) + Send + 'static,
    ) -> io::Result<Self> {
        let budget = bounds.cpu_budget.map(|limit| {
            let meter = CpuMeter::new(tree);
            Arc::new(Mutex::new(CpuBudget { limit, meter, renewed_at: Duration::ZERO }))
        });
        let (keep_alive, dropped) = mpsc::channel();
        let verdict = Arc::<OnceLock<String>>::default();
        let supervisor = Self {
            budget: budget.clone(),
            verdict: verdict.clone(),
            _keep_alive: Some(keep_alive),
        };
        let mut quotas = Quotas { tree, initial_bytes, last_disk_check: (Instant::now(), 0) };
        thread::Builder::new().spawn(move || {
            while dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let excess = (bounds.access.as_ref())
                    .and_then(|access| quotas.excess(&access.private))
                    .or_else(|| budget.as_ref()?.lock().expect(NO_PANIC).excess());
                if let Some(excess) = excess {
                    let verdict = verdict.get_or_init(|| excess);
                    note(&format!("it {verdict}, and was ended"));
                    tree.kill();
                }
            }
        })?;
        Ok(supervisor)
    }

    /// Gives the driver a whole budget of processor time again.
    pub fn renew_budget(&self) {
        if let Some(budget) = &self.budget {
            let budget = &mut *budget.lock().expect(NO_PANIC);
            budget.renewed_at = budget.meter.read();
        }
    }

    /// What the driver was ended for.
    pub fn verdict(&self) -> Option<&str> {
        self.verdict.get().map(String::as_str)
    }
}

const NO_PANIC: &str = "measuring does not panic";

struct CpuBudget {
    limit: Duration,
    meter: CpuMeter,
    /// The meter's reading when the budget was last renewed.
    renewed_at: Duration,
}

impl CpuBudget {
    fn excess(&mut self) -> Option<String> {
        (self.meter.read().saturating_sub(self.renewed_at) > self.limit)
            .then(|| format!("used up its {} s of processor time", self.limit.as_secs_f64()))
    }
}

/// The limits on a confined driver's tasks, memory and disk.
struct Quotas {
    tree: ProcessTree,
    /// What the private folder held before the driver started.
    initial_bytes: u64,
    /// When the disk was last measured, and the driver's processor time then, in clock ticks.
    last_disk_check: (Instant, u64),
}

impl Quotas {
    fn excess(&mut self, private_folder: &Path) -> Option<String> {
        // A flood of forks must not keep the supervisor reading.
        let processes: Vec<_> =
            self.tree.ids().filter_map(ProcessStat::read).take(MAX_TASKS + 1).collect();
        let total = |part: fn(&ProcessStat) -> u64| processes.iter().map(part).sum::<u64>();
        if total(|process| process.threads) > MAX_TASKS as u64 {
            return Some(format!("had over {MAX_TASKS} processes and threads"));
        }
        // Shares of pages shift when a process ends during a measurement, so it is made twice.
        if total(|process| process.resident_bytes) > MAX_MEMORY_BYTES
            && (0..2).all(|_| self.tree.proportional_bytes() > MAX_MEMORY_BYTES)
        {
            return Some(format!("used over {} GiB of memory", MAX_MEMORY_BYTES >> 30));
        }
        let ticks = total(|process| process.own_time + process.children_time);
        let (checked_at, ticks_then) = self.last_disk_check;
        let is_idle = ticks.abs_diff(ticks_then) < rustix::param::clock_ticks_per_second() / 10;
        if is_idle && checked_at.elapsed() < IDLE_DISK_INTERVAL {
            return None;
        }
        self.last_disk_check = (Instant::now(), ticks);
        let disk_bytes = folder_bytes(private_folder).saturating_add(self.tree.unlisted_bytes());
        (disk_bytes.saturating_sub(self.initial_bytes) > MAX_DISK_BYTES)
            .then(|| format!("used over {} MiB of disk", MAX_DISK_BYTES >> 20))
    }
}

/// A folder with a part that cannot be listed could hide anything there.
pub(super) fn folder_bytes(folder: &Path) -> u64 {
    let mut bytes = 0;
    let outcome = walk(folder, &mut |_, file| {
        bytes += file.len().max(MIN_FILE_BYTES);
        Ok(true)
    });
    match outcome.map_err(|cause| cause.kind()) {
        Err(ErrorKind::PermissionDenied | ErrorKind::InvalidFilename) => u64::MAX,
        _ => bytes,
    }
}
