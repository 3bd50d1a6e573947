//! `train --seeds`: one run for each seed, each with a file of its own.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{anyhow, ensure};
use indicatif::MultiProgress;

use super::{Common, DEFAULT_SEED};
use crate::cli::claim::kind;
use crate::cli::{UsageError, interrupt};
use crate::files;

/// A seed that fails does not stop the others. After Ctrl-C, those that have not begun only save
/// their first checkpoint, so that the whole sweep can be resumed.
pub fn run(
    common: &Common,
    task: &str,
    count: u64,
    train: impl Fn(&Common) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<()> {
    let path = common.output(task)?;
    let is_file = !files::is_stream(path) && !path.is_dir();
    ensure!(is_file, UsageError("--seeds makes several files, so -o must name a file".into()));
    let (first, bars) = (common.seed.unwrap_or(DEFAULT_SEED), MultiProgress::new());
    let seeds = (0..count).map(|index| first.wrapping_add(index));
    let begun = seeds.clone().map(|seed| numbered(path, seed)).find(|path| path.exists());
    let run = |seed| Common {
        sibling: begun.clone().filter(|_| common.resume && !numbered(path, seed).exists()),
        seed: Some(seed),
        output: Some(numbered(path, seed)),
        sweep: Some(bars.clone()),
        ..common.clone()
    };
    let runs: Vec<_> = seeds.map(run).collect();
    common.claims().output(runs.iter().flat_map(|run| &run.output), kind::TRAINED).check()?;
    interrupt::catch()?;

    // Each worker has its own pool: in a shared one, a run that waits would take up another whole run.
    let threads = rayon::current_num_threads();
    let workers = threads.min(runs.len());
    let pool = |_| rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build();
    let pools = (0..workers).map(pool).collect::<Result<Vec<_>, _>>()?;
    let (waiting, failures) = (Mutex::new(runs.iter().enumerate()), Mutex::new(Vec::new()));
    let work = || {
        while let Some((index, run)) = next(&waiting) {
            if let Err(cause) = train(run) {
                failures.lock().expect("no run panics").push((index, cause));
            }
        }
    };
    std::thread::scope(|scope| {
        for pool in &pools {
            scope.spawn(|| pool.install(work));
        }
    });
    let mut failures = failures.into_inner().expect("no run panics");
    failures.sort_by_key(|(index, _)| *index);
    let mut causes: Vec<_> = failures.into_iter().map(|(_, cause)| cause).collect();
    causes.dedup_by_key(|cause| format!("{cause:#}"));
    let joined = |all, cause| anyhow!("{all:#}\nerror: {cause:#}");
    causes.into_iter().reduce(joined).map_or(Ok(()), Err)
}

fn next<I: Iterator>(waiting: &Mutex<I>) -> Option<I::Item> {
    waiting.lock().expect("no run panics").next()
}

/// `sweep.policy` becomes `sweep-3.policy`.
fn numbered(path: &Path, seed: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{seed}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}
