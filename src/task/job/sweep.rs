//! The file names and the threads of a sweep.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

/// `sweep.policy` becomes `sweep-3.policy`.
pub fn numbered(path: &Path, seed: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{seed}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

/// Maps the `runs` in parallel. Each worker has its own pool of threads: in a shared pool, a run
/// that waits would take up another whole run.
pub fn map_in_pools<T: Sync, R: Send>(runs: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = rayon::current_num_threads();
    let (workers, next) = (threads.min(runs.len()), AtomicUsize::new(0));
    let worker = || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build();
        let pool = pool.expect("threads can be started");
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let indices = indices.take_while(|&index| index < runs.len());
        indices.map(|index| (index, pool.install(|| work(&runs[index])))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let handles: Vec<_> = (0..workers).map(|_| scope.spawn(worker)).collect();
        handles.into_iter().flat_map(|handle| handle.join().expect("no run panics")).collect()
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
