//! Drivers that `train racer` has taught.
//!
//! A [`Learned`] entrant is a trained file. Its plan for a track is a course and the policy, and its
//! drivers ask that policy for an acceleration each tick. Nothing corrects the answer unless
//! another car is near, or the car must [recover](sim::recover).

mod driving;
mod manners;
mod shipped;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::{Conditions, Driver, Entrant, Plan};
use crate::learn::{BadFile, Policy, TrainedFile};
use crate::line::Line;
use crate::stop::{StopToken, Stopped, to_the_end};
use crate::task::racer::{self, Course, Setup};
use crate::track::Track;
use driving::Driving;
pub use driving::time_trial;
pub(super) use shipped::{plan_neural, plan_td};

/// A trained racer, ready to be entered.
pub struct Learned {
    name: String,
    fingerprint: String,
    path: Option<PathBuf>,
    pub setup: Setup,
    pub policy: Policy,
}

impl Learned {
    /// Reads a trained file. The driver is named after it.
    pub fn load(path: &Path) -> Result<Self, BadFile> {
        Self::open(path, &TrainedFile::load(path)?)
    }

    /// The same for a `file` that has been read from `path`.
    pub fn open(path: &Path, file: &TrainedFile) -> Result<Self, BadFile> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let learned = Self::named(&name, file).map_err(|cause| cause.at(path))?;
        Ok(Self { path: Some(path.to_owned()), ..learned })
    }

    fn named(name: &str, file: &TrainedFile) -> Result<Self, BadFile> {
        file.expect_task(racer::NAME)?;
        let (setup, policy): (Setup, Policy) = (file.setup()?, file.policy()?);
        if let Some(fault) = setup.fault() {
            return Err(BadFile::malformed("setup", fault));
        } else if policy.function.input_count() != setup.input_count() {
            return Err(BadFile::malformed("policy", "it does not take the task's features"));
        }
        let digest = Sha256::digest(file.clone().slim().to_bytes());
        let fingerprint = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { name: name.to_owned(), fingerprint, path: None, setup, policy })
    }

    /// What differs between a race and the training.
    fn caveat(&self, track: &Track, conditions: Conditions) -> Option<String> {
        let Setup { tracks, generated, surface, .. } = &self.setup;
        let is_known = tracks.iter().any(|known| {
            known.width() == track.width() && known.layout().shapes == track.layout().shapes
        });
        let other_track = match &tracks[..] {
            _ if is_known || *generated > 0 => None,
            [only] if only.name() == track.name() => Some(format!("another {}", only.name())),
            [only] => Some(format!("{} only", only.name())),
            several => Some(format!("{} other tracks only", several.len())),
        };
        let other_surface = (*surface != conditions.surface).then(|| {
            format!("surface {}, not {}", u8::from(*surface), u8::from(conditions.surface))
        });
        let differences: Vec<_> = other_track.into_iter().chain(other_surface).collect();
        (!differences.is_empty()).then(|| {
            format!("it was trained for {}, and may leave the road", differences.join(" and for "))
        })
    }
}

impl Entrant for Learned {
    fn name(&self) -> &str {
        &self.name
    }

    fn files(&self) -> Vec<PathBuf> {
        self.path.iter().cloned().collect()
    }

    fn fingerprint(&self) -> String {
        self.fingerprint.clone()
    }

    fn has_memory(&self) -> bool {
        false
    }

    fn plan(&self, track: &Arc<Track>, conditions: Conditions) -> Arc<dyn Plan> {
        to_the_end(|stop| self.plan_until(track, conditions, false, stop))
    }

    fn plan_until(
        &self,
        track: &Arc<Track>,
        conditions: Conditions,
        _has_company: bool,
        stop: &StopToken,
    ) -> Result<Arc<dyn Plan>, Stopped> {
        let course = Course::plan_until(Arc::clone(track), &self.setup, conditions.surface, stop)?;
        Ok(Arc::new(Prepared {
            course: Arc::new(course),
            policy: self.policy.clone(),
            caveat: self.caveat(track, conditions),
        }))
    }
}

struct Prepared {
    course: Arc<Course>,
    policy: Policy,
    caveat: Option<String>,
}

impl Plan for Prepared {
    fn driver(self: Arc<Self>) -> Box<dyn Driver> {
        Box::new(Driving::new(&self.course, &self.policy))
    }

    fn line(&self) -> Option<&Line> {
        self.course.line()
    }

    fn caveat(&self, _: bool) -> Option<String> {
        self.caveat.clone()
    }
}
