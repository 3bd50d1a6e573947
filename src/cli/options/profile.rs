//! The flags that give a tracking task another profile.

use std::path::PathBuf;

use anyhow::ensure;

use crate::cli::output;
use crate::learn::actor_critic::Range;
use crate::task::tracking::{Profile, TrackingSetup};

#[derive(clap::Args)]
pub struct ProfileArgs {
    /// Rows of seconds and set-point (turbine: wind speed), in place of the task's own profile
    #[arg(long, value_name = "FILE.csv")]
    pub profile: Option<PathBuf>,
    /// Seconds in an episode; a shorter profile repeats [default: 50 for pitch, else 200]
    #[arg(long, value_name = "S", value_parser = duration)]
    duration: Option<f64>,
}

impl ProfileArgs {
    pub fn has_file(&self) -> bool {
        self.profile.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.profile.is_none() && self.duration.is_none()
    }

    pub fn apply(&self, setup: &mut TrackingSetup) -> anyhow::Result<()> {
        setup.duration_s = self.duration.unwrap_or(setup.duration_s);
        let Some(path) = &self.profile else { return Ok(()) };
        let profile = Profile::read(path, setup.system.model())?;
        let (Range(first_s, last_s), duration_s) = (profile.span_s(), setup.duration_s);
        ensure!(
            first_s < duration_s,
            "{} starts at {first_s} s, and the episode is over at {duration_s} s; count its times \
             in seconds from 0",
            path.display()
        );
        if last_s > duration_s && self.duration.is_none() {
            output::note(format_args!(
                "the profile lasts {last_s} s and the episode {duration_s} s; --duration uses more"
            ));
        }
        setup.profile = Some(profile);
        Ok(())
    }
}

fn duration(seconds: &str) -> Result<f64, String> {
    let Range(least, most) = TrackingSetup::DURATIONS_S;
    let seconds =
        seconds.parse().ok().filter(|&seconds| TrackingSetup::DURATIONS_S.contains(seconds));
    seconds.ok_or_else(|| format!("expected a number of seconds from {least} to {most}"))
}
