//! A new task: a pendulum that swings itself up by spinning a wheel at its tip.
//!
//! `cargo run --release --example reaction_wheel`

use std::f64::consts::PI;

use chicane::learn::mechanism::{Coordinate, Goal, Mechanism, Model, Simulation, Span, Test};
use chicane::learn::symbolic::Expr;
use chicane::learn::{Budget, Header, Policy, Settings, Training, ValueLearner};

struct ReactionWheel;

impl Mechanism for ReactionWheel {
    fn coordinates(&self) -> Vec<Coordinate> {
        vec![
            Coordinate::new("θ", Span::Angle, 8.0),
            Coordinate::new("wheel", Span::Irrelevant, 60.0),
        ]
    }

    fn control_count(&self) -> usize {
        1
    }

    fn accelerations(&self, positions: &[Expr], speeds: &[Expr], control: &[Expr]) -> Vec<Expr> {
        // The motor's torque fades as the wheel gains speed.
        let torque = 4.0 * control[0] - 0.04 * (speeds[1] - speeds[0]);
        vec![9.81 * positions[0].sin() - torque, torque / 0.1]
    }

    fn reward(&self, positions: &[Expr], _speeds: &[Expr]) -> Expr {
        positions[0].cos()
    }

    fn test(&self) -> Test {
        Test { start: vec![PI - 0.01, 0.0, 0.0, 0.0], seconds: 10.0, goal: Goal::Balance }
    }
}

fn main() -> anyhow::Result<()> {
    let task = Simulation::new(Box::new(ReactionWheel), Model::default());
    let settings = Settings { anneal: 10_000, ..Settings::default() };
    let header = Header::new("reaction-wheel", &settings, 1, settings.anneal);
    let learner = ValueLearner::new(&task, &settings, header.seed)?;
    let budget = Budget { trials: header.planned_trials, time: None };
    let (file, _ending) = Training::start(&task, header, learner).run(budget, &mut ())?;

    let motion = task.motion(&mut file.policy::<Policy>()?);
    println!("score {:.3}, upright for the last {:.1} s", motion.score, motion.upright_s);
    Ok(())
}
