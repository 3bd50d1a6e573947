//! Many environments, stepped together.

use std::any::Any;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::workers::Workers;
use super::{Buffers, EnvError, EnvShape, Outputs, check_range};
use crate::session::seed;
use crate::stop::StopToken;

/// The most agents in all the environments of a batch.
pub const MAX_AGENTS: usize = 1 << 20;
const MAX_THREADS: usize = 1024;
/// About this many agents are stepped together: few enough to stay in the nearest cache.
const GROUP_AGENTS: usize = 16;
const ONE_KIND: &str = "a batch has one kind of environment";

/// Something in which agents act, one episode after another.
pub trait Environment: Any + Send {
    /// The sizes of the environment's rows, which never change.
    fn shape(&self) -> EnvShape;

    /// Starts the episode that `seed` decides.
    fn reset(&mut self, seed: u64, stop: &StopToken) -> Result<(), EnvError>;

    /// Drops any state from earlier episodes that could change a later episode.
    fn clear_memory(&mut self) {}

    /// Steps a few environments of one batch, each with an action for each of its agents.
    fn step(group: &mut Vec<(&mut Self, &[f64])>) -> Result<(), EnvError>
    where
        Self: Sized;

    /// Writes what the agents of a few environments see, one row after another.
    fn observe(group: &mut [&mut Self], observations: &mut [f32])
    where
        Self: Sized;

    /// Writes `info`, and the rewards and terminations since the last call.
    fn report(&mut self, outputs: &mut Outputs);

    /// Whether this agent's episode goes on.
    fn is_active(&self, agent: usize) -> bool;

    /// Called when the last step of an episode has been reported.
    fn end(&mut self) -> Result<(), EnvError> {
        Ok(())
    }

    /// A copy in memory of the episode, which has begun.
    fn snapshot(&self) -> Result<Box<dyn Any + Send>, EnvError>;

    /// Goes back to a snapshot of an environment that was set up as this one was.
    fn restore(&mut self, snapshot: &dyn Any) -> Result<(), EnvError>;

    /// The episode, which has begun, as plain data for another process.
    fn save(&self) -> Value;

    /// Goes on from what an environment with the same setup has saved.
    fn load(&mut self, saved: Value, stop: &StopToken) -> Result<(), EnvError>;
}

/// A batch at one step. Each episode is a copy in memory, or else plain data.
#[derive(Serialize, Deserialize)]
pub struct BatchSnapshot<Episode = Box<dyn Any + Send>>(Vec<(Progress, Episode)>);

/// What a step does with an environment whose episode has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Autoreset {
    /// The step starts the next episode in place of acting, with no reward.
    NextStep,
    /// The step is an error.
    Disabled,
}

/// Environments of one shape. The results do not depend on the number of threads.
pub struct Batch {
    slots: Vec<Slot>,
    step_group: fn(&mut [Slot], &[f64]) -> Result<(), EnvError>,
    report_group: fn(&mut [Slot], Outputs, &EnvShape, u64) -> Result<(), EnvError>,
    observe_group: fn(&mut [Slot], &mut [f32]),
    shape: EnvShape,
    max_steps: u64,
    threads: usize,
    workers: Workers,
}

struct Slot {
    environment: Box<dyn Environment>,
    progress: Progress,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Progress {
    /// The seed of the next episode.
    seed: u64,
    steps: u64,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Phase {
    /// The environment has not been reset, or its last reset or step failed.
    Idle,
    Running,
    Ended,
}

impl Batch {
    /// Makes `count` environments, on one thread and with no limit on steps.
    pub fn new<E: Environment>(count: usize, make: impl Fn() -> E) -> Result<Self, EnvError> {
        let shape = make().shape();
        check_range("the number of environments", count, 1..=MAX_AGENTS / shape.agents)?;
        let slot = |seed| Slot {
            environment: Box::new(make()),
            progress: Progress { seed, steps: 0, phase: Phase::Idle },
        };
        let slots = (0..count as u64).map(slot).collect();
        Ok(Self {
            slots,
            step_group: step_group::<E>,
            observe_group: observe_group::<E>,
            report_group: report_group::<E>,
            shape,
            max_steps: u64::MAX,
            threads: 1,
            workers: Workers::default(),
        })
    }

    /// Shares the work among this many threads, the caller's included.
    pub fn with_threads(self, threads: usize) -> Result<Self, EnvError> {
        check_range("threads", threads, 1..=MAX_THREADS)?;
        Ok(Self { threads: threads.min(self.count()), ..self })
    }

    /// Truncates each episode after this many steps.
    pub fn with_max_steps(self, max_steps: u64) -> Result<Self, EnvError> {
        check_range("max_episode_steps", max_steps, 1..=u64::MAX)?;
        Ok(Self { max_steps, ..self })
    }

    /// The number of environments.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// The sizes of each environment's rows.
    pub fn shape(&self) -> EnvShape {
        self.shape
    }

    /// Buffers for one step of the batch.
    pub fn buffers(&self) -> Buffers {
        let rows = self.count() * self.shape.agents;
        Buffers {
            observations: vec![0.0; rows * self.shape.observation],
            rewards: vec![0.0; rows],
            terminated: vec![false; rows],
            truncated: vec![false; rows],
            info: vec![0.0; rows * self.shape.info_size()],
        }
    }

    /// One of the environments, if it is an `E`.
    pub fn environment<E: Environment>(&mut self, index: usize) -> Option<&mut E> {
        self.slots.get_mut(index)?.downcast()
    }

    /// Seeds the next episode of environment *i* with `seed + i`. Later seeds derive from that.
    pub fn seed(&mut self, seed: u64) {
        (0..self.count()).for_each(|index| self.seed_one(index, seed.wrapping_add(index as u64)));
    }

    /// Sets the seed of one environment's next episode.
    pub fn seed_one(&mut self, index: usize, seed: u64) {
        self.slots[index].progress.seed = seed;
        self.slots[index].environment.clear_memory();
    }

    /// The batch as it stands, rivals included. Every environment must have been reset.
    pub fn snapshot(&self) -> Result<BatchSnapshot, EnvError> {
        self.check_ready(|_, phase| phase != Phase::Idle)?;
        let slots = self.slots.iter().map(|slot| Ok((slot.progress, slot.environment.snapshot()?)));
        slots.collect::<Result<_, _>>().map(BatchSnapshot)
    }

    /// Goes back to a snapshot of this batch, or of one that was set up in the same way.
    pub fn restore(&mut self, BatchSnapshot(slots): &BatchSnapshot) -> Result<(), EnvError> {
        if slots.len() != self.count() {
            return Err(EnvError::ForeignSnapshot);
        }
        for (slot, (progress, episode)) in self.slots.iter_mut().zip(slots) {
            slot.environment.restore(&**episode)?;
            slot.progress = *progress;
        }
        Ok(())
    }

    /// The batch as plain data, which only the same version of the program can load.
    pub fn save(&self) -> BatchSnapshot<Option<Value>> {
        let episode =
            |slot: &Slot| (slot.progress.phase != Phase::Idle).then(|| slot.environment.save());
        BatchSnapshot(self.slots.iter().map(|slot| (slot.progress, episode(slot))).collect())
    }

    /// Goes on from what a batch with the same setup has saved.
    pub fn load(
        &mut self,
        BatchSnapshot(slots): BatchSnapshot<Option<Value>>,
        stop: &StopToken,
    ) -> Result<(), EnvError> {
        for (slot, (progress, episode)) in self.slots.iter_mut().zip(slots) {
            episode.map(|episode| slot.environment.load(episode, stop)).transpose()?;
            slot.progress = progress;
        }
        Ok(())
    }

    /// Whether any environment's episode has ended, so that a step may have to start another.
    pub fn has_ended_episode(&self) -> bool {
        self.slots.iter().any(|slot| slot.progress.phase == Phase::Ended)
    }

    /// Abandons each episode, and completes its files.
    pub fn close(&mut self) -> Result<(), EnvError> {
        self.slots.iter_mut().try_for_each(|slot| {
            slot.progress.phase = Phase::Idle;
            slot.environment.end()
        })
    }

    /// Starts an episode in each environment, or in those that `mask` picks, and reports on all.
    ///
    /// # Panics
    /// If the mask or the buffers do not have the batch's size.
    pub fn reset(
        &mut self,
        mask: Option<&[bool]>,
        outputs: Outputs,
        stop: &StopToken,
    ) -> Result<(), EnvError> {
        let is_picked = |index: usize| mask.is_none_or(|mask| mask[index]);
        self.check_ready(|index, phase| is_picked(index) || phase != Phase::Idle)?;
        let Self { shape, observe_group, .. } = *self;
        self.for_each_group(outputs, stop, |first, slots, mut outputs| {
            for (_, slot) in (first..).zip(&mut *slots).filter(|&(index, _)| is_picked(index)) {
                slot.reset(stop)?;
            }
            observe_group(slots, outputs.observations);
            for slot in slots {
                let outputs = &mut outputs.split_off(1, &shape);
                slot.environment.report(outputs);
                outputs.truncated.fill(false);
            }
            Ok(())
        })
    }

    /// Takes a row of `actions` for each agent. Inactive agents' rows are ignored.
    ///
    /// # Panics
    /// If the actions or the buffers do not have the batch's size.
    pub fn step(
        &mut self,
        actions: &[f64],
        autoreset: Autoreset,
        outputs: Outputs,
        stop: &StopToken,
    ) -> Result<(), EnvError> {
        let Self { shape, max_steps, step_group, observe_group, report_group, .. } = *self;
        let EnvShape { agents, action, .. } = shape;
        let width = agents * action;
        assert_eq!(actions.len(), self.count() * width, "there is an action for each agent");
        self.check_ready(|_, phase| {
            phase == Phase::Running || phase == Phase::Ended && autoreset == Autoreset::NextStep
        })?;
        // A search that stops early is not vectorised.
        let are_finite = actions.iter().fold(true, |all, value| all & value.is_finite());
        if !are_finite && let Some(at) = actions.iter().position(|value| !value.is_finite()) {
            let (environment, agent) = (at / width, at % width / action);
            return Err(EnvError::Action { environment, agent, value: actions[at] });
        }
        self.for_each_group(outputs, stop, |first, slots, outputs| {
            step_group(slots, &actions[first * width..][..slots.len() * width])?;
            for slot in &mut *slots {
                match slot.progress.phase {
                    Phase::Ended => slot.reset(stop)?,
                    _ => slot.progress.steps += 1,
                }
            }
            observe_group(slots, outputs.observations);
            report_group(slots, outputs, &shape, max_steps)
        })
    }

    fn check_ready(&self, is_ready: impl Fn(usize, Phase) -> bool) -> Result<(), EnvError> {
        let unready =
            (0..self.count()).find(|&index| !is_ready(index, self.slots[index].progress.phase));
        unready.map_or(Ok(()), |index| Err(EnvError::NeedsReset(index)))
    }

    /// Runs `work` on each group. An error leaves only some stepped, so all then need a reset.
    fn for_each_group(
        &mut self,
        mut outputs: Outputs,
        stop: &StopToken,
        work: impl Fn(usize, &mut [Slot], Outputs) -> Result<(), EnvError> + Sync,
    ) -> Result<(), EnvError> {
        let (shape, share) = (self.shape, self.count().div_ceil(self.threads));
        let run = |(first, slots, mut outputs): (usize, &mut [Slot], Outputs)| {
            let size = GROUP_AGENTS.div_ceil(shape.agents);
            (first..).step_by(size).zip(slots.chunks_mut(size)).try_for_each(|(first, group)| {
                stop.check()?;
                let outputs = outputs.split_off(group.len(), &shape);
                work(first, group, outputs)
            })
        };
        let outcome = if self.threads == 1 {
            run((0, &mut self.slots, outputs))
        } else {
            let jobs = self.slots.chunks_mut(share).enumerate().map(|(job, slots)| {
                let outputs = outputs.split_off(slots.len(), &shape);
                (job * share, slots, outputs)
            });
            self.workers.run(jobs.collect(), run)
        };
        outcome.inspect_err(|_| {
            self.slots.iter_mut().for_each(|slot| slot.progress.phase = Phase::Idle)
        })
    }
}

/// Steps the `slots` that have an episode under way.
fn step_group<E: Environment>(slots: &mut [Slot], actions: &[f64]) -> Result<(), EnvError> {
    let (rows, mut group) =
        (actions.chunks_exact(actions.len() / slots.len()), Vec::with_capacity(slots.len()));
    for (slot, actions) in
        slots.iter_mut().zip(rows).filter(|(slot, _)| slot.progress.phase == Phase::Running)
    {
        group.push((slot.downcast().expect(ONE_KIND), actions));
    }
    E::step(&mut group)
}

fn observe_group<E: Environment>(slots: &mut [Slot], observations: &mut [f32]) {
    let group = slots.iter_mut().map(|slot| slot.downcast().expect(ONE_KIND));
    E::observe(&mut group.collect::<Vec<_>>(), observations);
}

fn report_group<E: Environment>(
    slots: &mut [Slot],
    mut outputs: Outputs,
    shape: &EnvShape,
    max_steps: u64,
) -> Result<(), EnvError> {
    for slot in slots {
        let (is_out_of_time, mut goes_on) = (slot.progress.steps >= max_steps, false);
        let environment: &mut E = slot.downcast().expect(ONE_KIND);
        let outputs = &mut outputs.split_off(1, shape);
        environment.report(outputs);
        for (agent, truncated) in outputs.truncated.iter_mut().enumerate() {
            let is_active = environment.is_active(agent);
            // As in Gymnasium, a last step can be both terminated and truncated.
            *truncated = (is_active || outputs.terminated[agent]) && is_out_of_time;
            goes_on |= is_active && !is_out_of_time;
        }
        if !goes_on {
            slot.progress.phase = Phase::Ended;
            slot.environment.end()?;
        }
    }
    Ok(())
}

impl Slot {
    fn downcast<E: Environment>(&mut self) -> Option<&mut E> {
        (&mut *self.environment as &mut dyn Any).downcast_mut()
    }

    fn reset(&mut self, stop: &StopToken) -> Result<(), EnvError> {
        stop.check()?;
        self.environment.reset(self.progress.seed, stop)?;
        let seed = seed::derive(self.progress.seed, 0);
        self.progress = Progress { seed, steps: 0, phase: Phase::Running };
        Ok(())
    }
}
