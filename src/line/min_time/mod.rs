//! The minimum-time line: the optimal-control problem of a lap, for the real car model, given
//! to an interior-point solver with K1999's line as the first guess.

mod jet;
mod problem;
mod solver;

use super::{Envelope, Gates, Line, LineCache, Margins, Path, Planner, SpeedProfile};
use crate::stop::{Stopped, to_the_end};
use crate::track::Track;
use problem::LapProblem;
use solver::Solver;

/// The limit on work. Real tracks take 20 to 35 iterations.
const MAX_ITERATIONS: usize = 100;

/// A line, and whether it is the fastest.
#[derive(Clone, Debug)]
pub struct Solution {
    /// The line.
    pub line: Line,
    /// Whether the solver converged. Otherwise `line` is the best drivable line that was found.
    pub has_converged: bool,
}

/// Plans the fastest line that keeps these margins.
pub fn plan(track: &Track, envelope: &Envelope, margins: Margins) -> Solution {
    let cache = &LineCache::default();
    to_the_end(|stop| Planner { track, envelope, margins, cache, stop }.min_time())
}

impl Planner<'_> {
    /// The line of [`plan`], unless planning is stopped.
    pub fn min_time(&self) -> Result<Solution, Stopped> {
        self.cache.min_time.get_or_plan(self, || self.solve_min_time())
    }

    fn solve_min_time(&self) -> Result<Solution, Stopped> {
        let Self { track, envelope, margins, stop, .. } = *self;
        let gates = Gates::new(track, 12.0, 0.1);
        let inset = Margins { inside: margins.inside + 1.0, outside: margins.outside + 1.0 };
        let start = Self { margins: inset, ..*self }.smooth_path(&gates)?;
        let problem = LapProblem::new(&start, envelope, margins);
        let mut solver = Solver::new(&problem);

        // Any path between the walls can be driven, at the speeds that its own profile gives.
        let timed = |path: Path| (SpeedProfile::of(&path, envelope).lap_time(), path);
        let mut best = timed(start.clone());
        let mut has_converged = false;
        for iteration in 1..=MAX_ITERATIONS {
            let outcome = solver.iterate(stop)?;
            has_converged = outcome == Some(true);
            let is_last = outcome != Some(false);
            if is_last || iteration.is_multiple_of(10) {
                let latest = timed(problem.path(&solver.unknowns));
                if latest.0 < best.0 {
                    best = latest;
                }
            }
            if is_last {
                break;
            }
        }
        Ok(Solution { line: Line::new(gates, &best.1, envelope), has_converged })
    }
}
