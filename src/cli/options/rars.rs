//! The folder of a copy of RARS, whose tracks and robots are found by name.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::ensure;

use crate::classic::find_robot;
use crate::driver::built_in;
use crate::external::EXEC_PREFIX;

#[derive(clap::Args)]
pub struct RarsFolder {
    /// A RARS folder, in whose `tracks` and `robots` names are found [default: the current folder]
    /// [env: CHICANE_RARS]
    #[arg(long, value_name = "DIR")]
    rars: Option<PathBuf>,
}

impl RarsFolder {
    pub fn tracks(&self) -> anyhow::Result<PathBuf> {
        Ok(self.folder()?.join("tracks"))
    }

    pub fn robots(&self) -> anyhow::Result<PathBuf> {
        Ok(self.folder()?.join("robots"))
    }

    /// Puts a robot's file in place of each name that is neither a built-in driver's nor a path.
    pub fn find_robots(&self, drivers: &mut [String]) -> anyhow::Result<()> {
        let robots = self.robots()?;
        let is_free = |name: &str| built_in(name).is_none() && !Path::new(name).exists();
        for typed in drivers.iter_mut().filter(|it| is_free(it) && !it.contains(EXEC_PREFIX)) {
            let start = typed.find('=').map_or(0, |sign| sign + 1);
            let name = Some(&typed[start..]).filter(|name| is_free(name));
            if let Some(robot) = name.and_then(|name| find_robot(&robots, name)) {
                typed.replace_range(start.., &robot);
            }
        }
        Ok(())
    }

    fn folder(&self) -> anyhow::Result<PathBuf> {
        let folder = self.rars.clone().or_else(|| env::var_os("CHICANE_RARS").map(PathBuf::from));
        let folder = folder.unwrap_or_default();
        let holds = |part| folder.join(part).is_dir();
        ensure!(
            folder.as_os_str().is_empty() || holds("tracks") || holds("robots"),
            "{} is no RARS folder; give --rars or CHICANE_RARS the one that holds `tracks` and `robots`",
            folder.display()
        );
        Ok(folder)
    }
}
