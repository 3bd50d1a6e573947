//! An agent beside its teacher: set-point, response and action over time.
//!
//! [`sheet`] shows a whole episode under the learning curve, and [`TrackingScene`] traces it out a page
//! at a time.

use std::ops::Range;

use glam::{DVec2, dvec2};

use super::draw_curve;
use crate::learn::TrainedFile;
use crate::task::tracking::{Quantity, Response, ResponseSample, TeacherComparison};
use crate::view::{Area, Canvas, Chart, Input, Key, Scene, Series, TextStyle, theme};

const HEADING_HEIGHT: f64 = 36.0;
const CHART_HEIGHT: f64 = 220.0;

/// A longer line is thinned to about this many points.
const MAX_POINTS: usize = 2400;

/// Draws a trained file of a tracking task.
pub fn sheet(file: &TrainedFile, comparison: &TeacherComparison) -> Canvas {
    let whole = 0..comparison.agent.samples.len();
    let mut charts = charts(comparison, whole.clone());
    // Where the set-point moves, the error is too small to be seen in the response.
    if comparison.spec.fixed_set_point.is_none() {
        let Quantity { unit, .. } = comparison.spec.output;
        let error =
            agent_and_teacher(comparison, whole, Quantity { name: "error", unit }, |at| at.error);
        let reach = 5.0 * comparison.spec.tolerance;
        charts.insert(1, Chart { y_range: Some((-reach, reach)), ..error });
    }
    let height = HEADING_HEIGHT + CHART_HEIGHT * (charts.len() + 1) as f64;
    let mut canvas = Canvas::new(1200, height as u32);
    let body = draw_heading(comparison, &mut canvas);
    let (upper, lower) = body.split_top(body.height() - CHART_HEIGHT);
    stack(&charts, upper, &mut canvas);
    draw_curve(file, lower, &mut canvas);
    canvas
}

/// A comparison in motion.
pub struct TrackingScene<'a> {
    comparison: &'a TeacherComparison,
    seconds: f64,
    paused: bool,
}

impl<'a> TrackingScene<'a> {
    /// The seconds that tracing a page takes.
    pub const PAGE_S: f64 = 8.0;
    const PAGE_STEPS: usize = 1000;

    /// Starts at the first step.
    pub fn new(comparison: &'a TeacherComparison) -> Self {
        Self { comparison, seconds: 0.0, paused: false }
    }

    /// Draws the picture that is due `seconds` into the playback, which goes round and round.
    pub fn draw_at(&self, seconds: f64, canvas: &mut Canvas) {
        let steps = self.comparison.agent.samples.len();
        let pages = (seconds / Self::PAGE_S).rem_euclid(steps.div_ceil(Self::PAGE_STEPS) as f64);
        let first = (pages as usize * Self::PAGE_STEPS).min(steps - 1);
        let mut charts = charts(self.comparison, first..steps.min(first + Self::PAGE_STEPS));
        for chart in &mut charts {
            // The axes fit the whole page, so that they keep still.
            let all = Area::around(chart.series.iter().flat_map(|line| line.points.clone()));
            let margin = 0.05 * all.height();
            chart.x_range = Some((all.min.x, all.max.x));
            chart.y_range = Some((all.min.y - margin, all.max.y + margin));
            let now = all.at(pages.fract(), 0.0).x;
            chart.series.iter_mut().for_each(|line| line.points.retain(|point| point.x <= now));
        }
        let body = draw_heading(self.comparison, canvas);
        stack(&charts, body, canvas);
    }
}

impl Scene for TrackingScene<'_> {
    fn handle(&mut self, input: Input) {
        match input {
            Input::Character(' ') => self.paused = !self.paused,
            Input::Character('r' | 'R') => self.seconds = 0.0,
            Input::Key(Key::Right) => self.seconds += Self::PAGE_S / 4.0,
            Input::Key(Key::Left) => self.seconds -= Self::PAGE_S / 4.0,
            _ => {}
        }
    }

    fn advance(&mut self, seconds: f64) -> bool {
        self.seconds += if self.paused { 0.0 } else { seconds };
        !self.paused
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        self.draw_at(self.seconds, canvas);
        let keys = "Left, right: skip     Space: pause     R: start again     Q: close";
        let corner = canvas.area().at(1.0, 0.0) + dvec2(-20.0, 0.6 * HEADING_HEIGHT);
        canvas.text(keys, corner, TextStyle::new(13.0, theme::DIM_TEXT).right());
    }
}

/// Clears the canvas, writes the two scores, and returns the room that is left.
fn draw_heading(
    TeacherComparison { spec, agent, teacher }: &TeacherComparison,
    canvas: &mut Canvas,
) -> Area {
    canvas.clear(theme::BACKGROUND);
    let (heading, body) = canvas.area().split_top(HEADING_HEIGHT);
    let title = format!("{}: score {:.3}, teacher {:.3}", spec.name, agent.score, teacher.score);
    super::draw_title(&title, heading, canvas);
    body
}

fn stack(charts: &[Chart], mut area: Area, canvas: &mut Canvas) {
    let height = area.height() / charts.len() as f64;
    for chart in charts {
        let (top, rest) = area.split_top(height);
        chart.draw(top, canvas);
        area = rest;
    }
}

/// The profile, the response, and each action.
fn charts(comparison: &TeacherComparison, steps: Range<usize>) -> Vec<Chart> {
    let TeacherComparison { spec, agent, .. } = comparison;
    let set_point = line(agent, steps.clone(), |at| spec.fixed_set_point.unwrap_or(at.signal));
    let set_point = Series { width: 1.0, ..Series::new("set-point", theme::TEXT, set_point) };
    let mut charts = Vec::new();
    if spec.fixed_set_point.is_some() {
        let signal = line(agent, steps.clone(), |at| at.signal);
        charts.push(empty_chart(spec.signal).with(Series::new("", theme::GOOD, signal)));
    }
    charts.push(
        agent_and_teacher(comparison, steps.clone(), spec.output, |at| at.output).with(set_point),
    );
    for (k, &action) in spec.actions.iter().enumerate() {
        charts.push(agent_and_teacher(comparison, steps.clone(), action, |at| at.action[k]));
    }
    if let Some(last) = charts.last_mut() {
        last.x_label = "seconds".into();
    }
    charts
}

fn empty_chart(Quantity { name, unit }: Quantity) -> Chart {
    Chart::new(format!("{}{} ({unit})", name[..1].to_uppercase(), &name[1..]), "", "")
}

fn agent_and_teacher(
    TeacherComparison { agent, teacher, .. }: &TeacherComparison,
    steps: Range<usize>,
    quantity: Quantity,
    of: impl Fn(&ResponseSample) -> f64,
) -> Chart {
    let series = |name, colour, response| Series {
        width: 1.3,
        ..Series::new(name, colour, line(response, steps.clone(), &of))
    };
    let chart = empty_chart(quantity).with(series("teacher", theme::series(1), teacher));
    chart.with(series("agent", theme::ACCENT, agent))
}

/// Thinning keeps the lowest and the highest point of each stretch, so that no spike is lost.
fn line(
    response: &Response,
    steps: Range<usize>,
    of: impl Fn(&ResponseSample) -> f64,
) -> Vec<DVec2> {
    let stretches = response.samples[steps.clone()].chunks((2 * steps.len()).div_ceil(MAX_POINTS));
    let extremes = |stretch: &[ResponseSample]| {
        let points = stretch.iter().map(|at| dvec2(at.time_s, of(at)));
        let by_height = |a: &DVec2, b: &DVec2| a.y.total_cmp(&b.y);
        [points.clone().min_by(by_height), points.max_by(by_height)]
    };
    let mut points: Vec<_> = stretches.flat_map(extremes).flatten().collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points.dedup();
    points
}
