//! The `--threads` flag.

#[derive(Clone, clap::Args)]
pub struct Threads {
    /// Threads to use; results do not depend on it [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Sizes rayon's pool. Call it once, before any parallel work.
    pub fn start(&self) -> anyhow::Result<()> {
        Ok(self.pool().build_global()?)
    }

    /// Sizes the pool, and makes the calling thread a member. This saves a hand-over in each of
    /// many short parallel steps.
    pub fn start_here(&self) -> anyhow::Result<()> {
        Ok(self.pool().use_current_thread().build_global()?)
    }

    fn pool(&self) -> rayon::ThreadPoolBuilder {
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from))
    }
}
