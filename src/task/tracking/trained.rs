//! Opening a trained file of a tracking task, and measuring its policy against the teacher.

use serde::Serialize;

use super::{PlantSpec, Response, ResponseSample, SampledProfile, TrackingSetup};
use crate::learn::actor_critic::GridActor;
use crate::learn::{Parameters, TrainedFile, TrainedFileError};

/// How good a policy is. Errors are in the unit of the task's output.
#[derive(Debug, Serialize)]
pub struct TrackingScores {
    /// The agent's mean reward.
    pub score: f64,
    /// The teacher's mean reward.
    pub teacher_score: f64,
    /// The agent's mean reward on the profile that is kept from all training.
    pub unseen_score: f64,
    /// The teacher's mean reward on that profile.
    pub unseen_teacher_score: f64,
    /// The root mean square of the agent's error.
    pub rms_error: f64,
    /// The root mean square of the teacher's error.
    pub teacher_rms_error: f64,
    pub(crate) error_unit: &'static str,
    /// The share of steps that end within the task's tolerance.
    pub within_tolerance: f64,
    pub(crate) teacher_within_tolerance: f64,
    pub(crate) duration_s: f64,
    /// The cells of the grid that training has met.
    pub cells: usize,
}

/// The agent and the teacher on one profile.
pub struct TeacherComparison {
    /// The plant.
    pub spec: &'static PlantSpec,
    /// The plant's response to the agent.
    pub agent: Response,
    /// The plant's response to the teacher.
    pub teacher: Response,
}

impl TeacherComparison {
    /// A CSV table of what the agent and the teacher do at each step.
    pub fn csv(&self) -> csv::Result<Vec<u8>> {
        let Self { spec, agent, teacher } = self;
        let mut writer = csv::Writer::from_writer(Vec::new());
        let columns = || [&spec.output].into_iter().chain(spec.actions).map(|of| of.column());
        let headings = ["time_s".to_owned(), spec.signal.column()].into_iter().chain(columns());
        writer.write_record(headings.chain(columns().map(|name| format!("teacher_{name}"))))?;
        let cells =
            |step: &ResponseSample| [&[step.output], &step.action[..spec.actions.len()]].concat();
        for (agent, teacher) in agent.samples.iter().zip(&teacher.samples) {
            let time_s = (agent.time_s * 1e3).round() / 1e3;
            writer
                .serialize([vec![time_s, agent.signal], cells(agent), cells(teacher)].concat())?;
        }
        Ok(writer.into_inner().expect("memory can be written"))
    }
}

/// A trained file for one of these tasks, ready to run.
pub struct TrainedPlant {
    /// The choices of the training. Change the profile or duration to try the policy on others.
    pub setup: TrackingSetup,
    /// The best policy of the training.
    pub actor: GridActor,
}

impl TrainedPlant {
    /// Refuses a file whose parts do not fit each other.
    pub fn open(file: &TrainedFile) -> Result<Self, TrainedFileError> {
        let (setup, actor): (TrackingSetup, GridActor) = (file.setup()?, file.policy()?);
        let checked = setup.settings.check_ranges();
        checked.map_err(|cause| TrainedFileError::malformed("setup", cause))?;
        if !TrackingSetup::DURATIONS_S.contains(setup.duration_s) {
            return Err(TrainedFileError::malformed("setup", "it is past the task's limits"));
        } else if *actor.grid() != setup.settings.grid() {
            return Err(TrainedFileError::malformed("policy", "its grid is not that of the setup"));
        }
        Ok(Self { setup, actor })
    }

    /// Runs both on the setup's profile.
    pub fn compare(&mut self) -> TeacherComparison {
        self.compare_on(&self.setup.sampled_profile())
    }

    pub(crate) fn compare_on(&mut self, profile: &SampledProfile) -> TeacherComparison {
        let spec = profile.spec;
        let teacher = |inputs: &_| spec.teacher(inputs);
        let agent = profile.response(|inputs| self.actor.act(inputs, teacher));
        TeacherComparison { spec, agent, teacher: profile.response(teacher) }
    }

    /// The figures of a comparison, with those of the unseen profile.
    pub fn figures(
        &mut self,
        TeacherComparison { spec, agent, teacher }: &TeacherComparison,
    ) -> TrackingScores {
        let unseen = self.compare_on(&SampledProfile::new(spec, spec.duration_s, spec.unseen));
        TrackingScores {
            score: agent.score,
            teacher_score: teacher.score,
            unseen_score: unseen.agent.score,
            unseen_teacher_score: unseen.teacher.score,
            rms_error: agent.rms_error(),
            teacher_rms_error: teacher.rms_error(),
            error_unit: spec.output.unit,
            within_tolerance: agent.share_within(spec.tolerance),
            teacher_within_tolerance: teacher.share_within(spec.tolerance),
            duration_s: self.setup.duration_s,
            cells: self.actor.cell_count(),
        }
    }
}
