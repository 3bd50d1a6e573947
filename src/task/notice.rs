//! What training and evaluation tell their caller on the way.

/// News from a job or an evaluation that is not an error.
#[derive(Clone, Copy, Debug)]
pub enum TaskNotice {
    /// A resumed run has made this many trials, which is all of its budget.
    BudgetSpent(u64),
    /// Training will end after this many trials, short of its budget, as exploration dies out.
    ExplorationEnds(u64),
    /// The seconds of a profile, and of the episode that is too short for it.
    ProfileCut(f64, f64),
    /// The racing lines are being planned.
    PlanningLines,
    /// One more file has been scored.
    FileScored,
}
