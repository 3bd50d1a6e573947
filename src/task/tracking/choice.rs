//! A user's own profile and length of episode.

use std::path::PathBuf;

use super::{ProfileError, SignalProfile, TrackingSetup};
use crate::learn::actor_critic::Range;
use crate::task::TaskNotice;

/// What a user asks to change of a tracking task's episodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProfileChoice {
    /// A CSV file with the profile.
    pub path: Option<PathBuf>,
    /// The length of an episode, within [`TrackingSetup::DURATIONS_S`].
    pub duration_s: Option<f64>,
}

impl ProfileChoice {
    pub(crate) fn apply(
        &self,
        setup: &mut TrackingSetup,
        notify: impl Fn(TaskNotice),
    ) -> Result<(), ProfileError> {
        setup.duration_s = self.duration_s.unwrap_or(setup.duration_s);
        let Some(path) = &self.path else { return Ok(()) };
        let profile = SignalProfile::read(path, setup.system.spec())?;
        let (Range(first_s, last_s), duration_s) = (profile.span_s(), setup.duration_s);
        if first_s >= duration_s {
            return Err(ProfileError::StartsLate { path: path.clone(), first_s, duration_s });
        } else if last_s > duration_s && self.duration_s.is_none() {
            notify(TaskNotice::ProfileCut(last_s, duration_s));
        }
        setup.profile = Some(profile);
        Ok(())
    }
}
