//! One picture of a trained file: its learning curve, its value function, and its test.

use glam::{DVec2, dvec2};

use super::curves::{Experiment, draw_diagnostics, has_diagnostics};
use super::diagram::Diagram;
use super::draw_curve;
use super::value_map::ValueMap;
use crate::learn::TrainedFile;
use crate::learn::mechanism::{CONTROL_INTERVAL_S, TestRun};
use crate::task::thesis::{System, Trained};
use crate::view::{Area, Canvas, Chart, Series, TextStyle, theme};

/// Draws a trained file of one of the thesis's tasks.
pub fn sheet(file: &TrainedFile, trained: &mut Trained) -> Canvas {
    let alone = [Experiment { name: String::new(), files: vec![file] }];
    let has_diagnostics = has_diagnostics(&alone);
    let mut canvas = Canvas::new(1200, if has_diagnostics { 1200 } else { 960 });
    let (main, foot) = canvas.area().split_top(960.0);
    if has_diagnostics {
        draw_diagnostics(&alone, foot, &mut canvas);
    }
    let run = trained.simulation.motion(&mut trained.policy);
    let system = trained.setup.system;
    let (heading, body) = main.split_top(44.0);
    super::draw_title(&format!("{system}: score {:.3}", run.score), heading, &mut canvas);

    let (top, body) = body.split_top(420.0);
    let (left, right) = top.split_left(600.0);
    draw_curve(file, left, &mut canvas);
    let map = ValueMap::new(trained);
    let plot = map.draw(right, &mut canvas);
    if system != System::Acrobot {
        let path = break_at_wraps(run.states.iter().map(|state| map.project(state)), |at| at.x);
        let pixels = path.into_iter().map(|at| if at.is_nan() { at } else { plot.pixel(at) });
        canvas.line(pixels, 1.5, theme::TEXT);
    }

    let (middle, bottom) = body.split_top(240.0);
    history(trained, &run).draw(middle, &mut canvas);
    draw_film(system, &run, bottom.inset(10.0), &mut canvas);
    canvas
}

/// Breaks a line where its `angle` goes round from π to −π.
fn break_at_wraps(points: impl Iterator<Item = DVec2>, angle: fn(DVec2) -> f64) -> Vec<DVec2> {
    let mut line = Vec::<DVec2>::new();
    for point in points {
        let wraps = |&last: &DVec2| (angle(point) - angle(last)).abs() > std::f64::consts::PI;
        if line.last().is_some_and(wraps) {
            line.push(DVec2::NAN);
        }
        line.push(point);
    }
    line
}

fn history(trained: &Trained, run: &TestRun) -> Chart {
    let series = |index: usize, name: &str, place: usize| {
        let points = run.states.iter().enumerate();
        let points =
            points.map(|(step, state)| dvec2(step as f64 * CONTROL_INTERVAL_S, state[place]));
        Series::new(name, theme::series(index), break_at_wraps(points, |point| point.y))
    };
    let coordinates = trained.simulation.coordinates();
    if let System::Swimmer { .. } = trained.setup.system {
        let speeds =
            [series(0, "dx/dt", coordinates.len()), series(1, "dy/dt", coordinates.len() + 1)];
        return Chart { series: speeds.into(), ..Chart::new("Test", "seconds", "m/s") };
    }
    let positions =
        coordinates.iter().enumerate().map(|(index, of)| series(index, &of.name, index));
    let unit = if trained.setup.system == System::CartPole { "m, rad" } else { "rad" };
    Chart { series: positions.collect(), ..Chart::new("Test", "seconds", unit) }
}

/// Frames of the swing-up, or of a swimmer's last strokes.
fn draw_film(system: System, run: &TestRun, area: Area, canvas: &mut Canvas) {
    let (columns, rows) = match system {
        System::Pendulum | System::Acrobot => (12, 2),
        System::CartPole => (5, 3),
        System::Swimmer { .. } => (4, 3),
    };
    let (frames, steps) = (columns * rows, run.controls.len());
    let (first, stride) = match system {
        System::Swimmer { .. } => (steps.saturating_sub(frames), 1),
        _ => {
            let swinging = steps - (run.upright_s / CONTROL_INTERVAL_S).round() as usize;
            (0, (swinging / (frames - 2)).max(1))
        }
    };
    let size = area.size() / dvec2(columns as f64, rows as f64);
    for (frame, step) in (first..steps).step_by(stride).take(frames).enumerate() {
        let min = area.min + size * dvec2((frame % columns) as f64, (frame / columns) as f64);
        let cell = Area { min, max: min + size }.inset(2.0);
        let diagram = Diagram::new(system, &run.states[step], cell);
        diagram.draw_scenery(canvas);
        diagram.draw_body(&run.states[step], &run.controls[step], canvas);
        let time = format!("{:.2} s", step as f64 * CONTROL_INTERVAL_S);
        canvas.text(&time, cell.min + dvec2(4.0, 9.0), TextStyle::new(11.0, theme::DIM_TEXT));
    }
}
