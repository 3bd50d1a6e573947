//! Where a batch writes. Each buffer has a row for each agent, environment by environment.

/// The sizes of one environment's rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EnvShape {
    /// The number of rows: one for each agent.
    pub agents: usize,
    /// The numbers in an observation.
    pub observation: usize,
    /// The numbers in an action.
    pub action: usize,
    /// The names of the first numbers in a row of `info`.
    pub info: &'static [&'static str],
    /// The name and the length of each list that follows those numbers. A length may be 0.
    pub info_lists: [(&'static str, usize); 2],
}

impl EnvShape {
    /// The numbers in a row of `info`.
    #[inline(always)]
    pub fn info_size(&self) -> usize {
        self.info.len() + self.info_lists[0].1 + self.info_lists[1].1
    }
}

/// The caller's buffers, or some environments' part of them.
pub struct Outputs<'a> {
    /// What each agent sees now.
    pub observations: &'a mut [f32],
    /// What each agent earned in this step.
    pub rewards: &'a mut [f64],
    /// Whether each agent's episode came to an end in this step.
    pub terminated: &'a mut [bool],
    /// Whether each agent reached the limit on steps in this step.
    pub truncated: &'a mut [bool],
    /// The numbers that [`EnvShape`] names.
    pub info: &'a mut [f64],
}

impl<'a> Outputs<'a> {
    /// Splits off the part of the first `count` environments.
    #[inline(always)]
    pub(super) fn split_off(&mut self, count: usize, shape: &EnvShape) -> Self {
        #[inline(always)]
        fn front<'a, T>(buffer: &mut &'a mut [T], length: usize) -> &'a mut [T] {
            buffer.split_off_mut(..length).expect("the buffers have the batch's shape")
        }
        let rows = count * shape.agents;
        Self {
            observations: front(&mut self.observations, rows * shape.observation),
            rewards: front(&mut self.rewards, rows),
            terminated: front(&mut self.terminated, rows),
            truncated: front(&mut self.truncated, rows),
            info: front(&mut self.info, rows * shape.info_size()),
        }
    }
}

/// Buffers of the right size, for a caller that has none of its own. See [`Outputs`].
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "they are those of Outputs")]
pub struct Buffers {
    pub observations: Vec<f32>,
    pub rewards: Vec<f64>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
    pub info: Vec<f64>,
}

impl Buffers {
    /// Lends the buffers to a reset or a step.
    pub fn outputs(&mut self) -> Outputs<'_> {
        let Self { observations, rewards, terminated, truncated, info } = self;
        Outputs { observations, rewards, terminated, truncated, info }
    }
}
