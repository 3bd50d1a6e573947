//! The threads of one batch.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::EnvError;

/// Waking a thread takes as long as a hundred steps, so the caller polls this often before sleeping.
const SPINS: usize = 400;

/// A pool that belongs to one process. A forked child has none of its parent's threads, and would
/// wait for them for ever, so the child starts a new pool.
#[derive(Default)]
pub(super) struct Workers(Option<(ThreadPool, u32)>);

impl Workers {
    /// Does each of several `jobs` on a thread of its own, the first on the caller's.
    pub fn run<J: Send>(
        &mut self,
        jobs: Vec<J>,
        work: impl Fn(J) -> Result<(), EnvError> + Sync,
    ) -> Result<(), EnvError> {
        let helpers = jobs.len() - 1;
        self.forget_inherited();
        let pool = match &mut self.0 {
            Some((pool, _)) if pool.current_num_threads() == helpers => pool,
            stale => {
                let pool = ThreadPoolBuilder::new().num_threads(helpers).build()?;
                &mut stale.insert((pool, std::process::id())).0
            }
        };
        let mut outcomes: Vec<_> = jobs.iter().map(|_| Ok(())).collect();
        let (busy, work) = (&AtomicUsize::new(helpers), &work);
        pool.in_place_scope(|scope| {
            let mut jobs = jobs.into_iter().zip(&mut outcomes);
            let (own, own_outcome) = jobs.next().expect("there are several jobs");
            for (job, outcome) in jobs {
                scope.spawn(move |_| {
                    *outcome = work(job);
                    busy.fetch_sub(1, Ordering::Relaxed);
                });
            }
            *own_outcome = work(own);
            for _ in (0..SPINS).take_while(|_| busy.load(Ordering::Relaxed) > 0) {
                std::thread::yield_now();
            }
        });
        outcomes.into_iter().collect()
    }

    fn forget_inherited(&mut self) {
        std::mem::forget(self.0.take_if(|(_, owner)| *owner != std::process::id()));
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.forget_inherited();
    }
}
