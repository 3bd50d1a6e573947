//! The thread that answers a driver's system calls, and ends it if it takes too much.

use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};

use super::family::Family;
use super::policy::{self, Ruling};
use super::{Bounds, MAX_DISK_BYTES, MAX_MEMORY_BYTES, seccomp};
use crate::external::folder::walk;

/// Between two looks at what the driver uses.
const ROUND: Duration = Duration::from_millis(100);
/// The disk is looked at this often, and after each `ROUND` of the driver's own processor time.
const DISK_ROUND: Duration = Duration::from_secs(1);
/// What a file or a folder counts as at least, which also limits their number.
const MIN_FILE_BYTES: u64 = 16 << 10;

/// Its thread ends when it is dropped.
#[derive(Default)]
pub struct Warden(Option<(Arc<Watch>, PipeWriter)>);

struct Watch {
    family: Family,
    bounds: Bounds,
    /// What its folder held before it started.
    own_bytes: u64,
    /// Its processor time when the budget was last renewed.
    earlier_time: Mutex<Duration>,
    verdict: OnceLock<String>,
}

impl Warden {
    pub(super) fn start(
        family: Family,
        bounds: Bounds,
        own_bytes: u64,
        listener: Option<OwnedFd>,
        note: impl Fn(&str) + Send + 'static,
    ) -> io::Result<Self> {
        let (earlier_time, verdict) = Default::default();
        let watch = Arc::new(Watch { family, bounds, own_bytes, earlier_time, verdict });
        let ((dismissal, presence), shared) = (io::pipe()?, Arc::clone(&watch));
        thread::Builder::new().spawn(move || shared.keep(&dismissal, listener, note))?;
        Ok(Self(Some((watch, presence))))
    }

    pub fn renew_budget(&self) {
        if let Some((watch, _)) =
            self.0.as_ref().filter(|(watch, _)| watch.bounds.cpu_budget.is_some())
        {
            *watch.earlier_time.lock().expect("it is only copied") = watch.family.usage().cpu_time;
        }
    }

    /// What the driver was ended for.
    pub fn verdict(&self) -> Option<&str> {
        self.0.as_ref()?.0.verdict.get().map(String::as_str)
    }
}

impl Watch {
    fn keep(&self, dismissal: &PipeReader, listener: Option<OwnedFd>, note: impl Fn(&str)) {
        let mut files = vec![PollFd::new(dismissal, PollFlags::IN)];
        files.extend(listener.as_ref().map(|listener| PollFd::new(listener, PollFlags::IN)));
        let mut last_round = Instant::now();
        let mut last_disk_look = (last_round, Duration::ZERO);
        loop {
            let patience = ROUND.saturating_sub(last_round.elapsed()).try_into().ok();
            if poll(&mut files, patience.as_ref()).is_err() {
                continue;
            }
            // A listener hangs up when the last process has gone.
            if files.iter().any(|file| file.revents().contains(PollFlags::HUP)) {
                return;
            }
            if let Some(listener) = listener.as_ref().filter(|_| !files[1].revents().is_empty()) {
                seccomp::answer(listener, |call| {
                    let ruling = policy::judge(call, &self.family);
                    if let Ruling::Deny(_, Some(explanation)) = &ruling {
                        note(explanation);
                    }
                    ruling
                });
            }
            if last_round.elapsed() >= ROUND {
                if let Some(excess) = self.excess(&mut last_disk_look) {
                    note(&format!("it {}, and was ended", self.verdict.get_or_init(|| excess)));
                    self.family.kill();
                }
                last_round = Instant::now();
            }
        }
    }

    /// `last_disk_look` is when that was, and the processor time then.
    fn excess(&self, last_disk_look: &mut (Instant, Duration)) -> Option<String> {
        let usage = self.family.usage();
        let earlier_time = *self.earlier_time.lock().expect("it is only copied");
        let time = usage.cpu_time.saturating_sub(earlier_time);
        if let Some(budget) = self.bounds.cpu_budget.filter(|&budget| time > budget) {
            return Some(format!("used up its {} s of processor time", budget.as_secs_f64()));
        }
        let folder = &self.bounds.access.as_ref()?.private;
        if usage.memory_bytes > MAX_MEMORY_BYTES {
            return Some(format!("used over {} GiB of memory", MAX_MEMORY_BYTES >> 30));
        } else if last_disk_look.0.elapsed() < DISK_ROUND
            && usage.cpu_time < last_disk_look.1 + ROUND
        {
            return None;
        }
        *last_disk_look = (Instant::now(), usage.cpu_time);
        let disk_bytes = folder_bytes(folder).saturating_add(self.family.unlisted_bytes());
        (disk_bytes.saturating_sub(self.own_bytes) > MAX_DISK_BYTES)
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
