//! The `--threads` flag.

#[derive(clap::Args)]
pub struct Threads {
    /// Threads to use; results do not depend on it [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Sizes rayon's pool. Call it once, before any parallel work.
    pub fn start(&self) -> anyhow::Result<()> {
        let count = self.threads.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new().num_threads(count).build_global()?)
    }
}
