//! A policy at work, which the user can disturb.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::dvec2;

use super::diagram::Diagram;
use super::draw_curve;
use super::value_map::ValueMap;
use crate::learn::mechanism::{CONTROL_INTERVAL_S, SUBSTEPS};
use crate::learn::{Termination, TrainedFile};
use crate::task::thesis::{Swimmer, System, Trained};
use crate::view::{Area, Canvas, Input, Key, Scene, TextStyle, theme};

/// Narrower pictures leave out the charts.
const MIN_WIDTH_FOR_CHARTS: u32 = 800;

/// How long a crash is shown before the mechanism starts again.
const CRASH_PAUSE_S: f64 = 1.0;

/// A mechanism under its policy, beside its value function and its learning curve.
pub struct Playground {
    file: TrainedFile,
    trained: Trained,
    map: ValueMap,
    run: PlaygroundRun,
    paused: bool,
    /// Time that has passed and is not simulated yet.
    pending_s: f64,
}

struct PlaygroundRun {
    state: Vec<f64>,
    control: Vec<f64>,
    /// The way that a swimmer is told to go, from the x axis.
    course: f64,
    seconds: f64,
    crashed: bool,
}

impl PlaygroundRun {
    fn start(trained: &Trained) -> Self {
        let state = trained.simulation.mechanism().test().start;
        Self { state, control: Vec::new(), course: 0.0, seconds: 0.0, crashed: false }
    }
}

impl Playground {
    /// Starts the mechanism's test.
    pub fn new(file: &TrainedFile, mut trained: Trained) -> Self {
        let (map, run) = (ValueMap::new(&mut trained), PlaygroundRun::start(&trained));
        Self { file: file.clone().slim(), trained, map, run, paused: false, pending_s: 0.0 }
    }

    /// Lets a newer policy for the same task take over from the current state.
    pub fn hand_over(&mut self, file: &TrainedFile, mut trained: Trained) {
        self.map = ValueMap::new(&mut trained);
        (self.file, self.trained) = (file.clone().slim(), trained);
    }

    /// The mechanism's state now.
    pub fn state(&self) -> &[f64] {
        &self.run.state
    }

    fn swims(&self) -> bool {
        matches!(self.trained.setup.system, System::Swimmer { .. })
    }

    /// The state that the policy observes: turned to put the course along x (§7.2).
    fn observed_state(&self) -> Vec<f64> {
        let mut state = self.run.state.clone();
        if self.run.course != 0.0 {
            Swimmer::turn(&mut state, -self.run.course);
        }
        state
    }

    fn step(&mut self) {
        let observed_state = self.observed_state();
        let Trained { simulation, policy, .. } = &mut self.trained;
        let run = &mut self.run;
        run.control = policy.control(simulation, &observed_state, CONTROL_INTERVAL_S).to_vec();
        let step = simulation.advance_finely(&mut run.state, &run.control, SUBSTEPS);
        run.seconds += CONTROL_INTERVAL_S;
        run.crashed =
            matches!(step.termination, Termination::Terminal(_)) || !step.reward.is_finite();
    }

    /// Pushes the top of an upright pole to the right, or with −1 to the left.
    fn push(&mut self, rightwards: f64) {
        let (speed, kick) = match self.trained.setup.system {
            System::Pendulum => (1, 1.5),
            System::CartPole => (3, 1.0),
            System::Acrobot => (3, 0.3),
            System::Swimmer { .. } => return,
        };
        self.run.state[speed] -= rightwards * kick;
    }

    fn draw_diagram(&self, area: Area, canvas: &mut Canvas) {
        let PlaygroundRun { state, control, course, seconds, crashed } = &self.run;
        let diagram = Diagram::new(self.trained.setup.system, state, area);
        diagram.draw_scenery(canvas);
        diagram.draw_body(state, control, canvas);
        let mut status = format!("{}   {seconds:.1} s", self.trained.setup.system.name());
        if self.swims() {
            status += &format!(
                "   x {:.1} m   {:.2} m/s",
                state[0],
                self.observed_state()[state.len() / 2]
            );
            let (centre, way) =
                (area.at(1.0, 0.0) + dvec2(-36.0, 36.0), dvec2(course.cos(), -course.sin()));
            let tip = centre + 18.0 * way;
            canvas.line([centre - 18.0 * way, tip], 2.5, theme::GOOD);
            let barbs =
                [tip - 9.0 * way + 7.0 * way.perp(), tip, tip - 9.0 * way - 7.0 * way.perp()];
            canvas.line(barbs, 2.5, theme::GOOD);
        }
        if *crashed {
            status += "   crashed";
        } else if self.paused {
            status += "   paused";
        }
        canvas.text(&status, area.min + dvec2(12.0, 18.0), TextStyle::new(15.0, theme::TEXT));
    }
}

impl Scene for Playground {
    fn handle(&mut self, input: Input) {
        match input {
            Input::Character(' ') => self.paused = !self.paused,
            Input::Character('r' | 'R') => self.run = PlaygroundRun::start(&self.trained),
            Input::Key(Key::Right) if self.swims() => self.run.course = 0.0,
            Input::Key(Key::Left) if self.swims() => self.run.course = PI,
            Input::Key(Key::Up) if self.swims() => self.run.course = FRAC_PI_2,
            Input::Key(Key::Down) if self.swims() => self.run.course = -FRAC_PI_2,
            Input::Key(Key::Right) => self.push(1.0),
            Input::Key(Key::Left) => self.push(-1.0),
            _ => {}
        }
    }

    fn advance(&mut self, seconds: f64) -> bool {
        if self.paused {
            return false;
        }
        self.pending_s += seconds;
        while !self.run.crashed && self.pending_s > CONTROL_INTERVAL_S / 2.0 {
            self.pending_s -= CONTROL_INTERVAL_S;
            self.step();
        }
        if self.run.crashed && self.pending_s > CRASH_PAUSE_S {
            (self.run, self.pending_s) = (PlaygroundRun::start(&self.trained), 0.0);
        }
        true
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        canvas.clear(theme::BACKGROUND);
        if canvas.width() < MIN_WIDTH_FOR_CHARTS {
            return self.draw_diagram(canvas.area().inset(6.0), canvas);
        }
        let (left, right) = canvas.area().split_left(0.6 * canvas.area().width());
        let (diagram, help) = left.inset(10.0).split_top(left.height() - 44.0);
        self.draw_diagram(diagram, canvas);
        let arrows = if self.swims() { "Arrows: swim that way" } else { "Left, right: push" };
        let keys = format!("{arrows}     Space: pause     R: start again     Q: close");
        canvas.text(&keys, help.at(0.0, 0.7), TextStyle::new(13.0, theme::DIM_TEXT));

        let (upper, lower) = right.split_top(0.55 * right.height());
        let plot = self.map.draw(upper, canvas);
        let here = plot.pixel(self.map.project(&self.observed_state()));
        canvas.disc(here, 6.0, theme::BACKGROUND);
        canvas.disc(here, 4.0, theme::TEXT);
        draw_curve(&self.file, lower, canvas);
    }
}
