//! Pictures of learning.
//!
//! [`draw_curve`] suits any trained file. For the thesis's tasks, [`sheet`] is the still picture
//! and [`Playground`] the moving one; both are made of a `Diagram`, which draws the mechanism, and a
//! `ValueMap`. [`TrainingScene`] shows a file while it is being trained, and [`curves_sheet`] compares
//! the curves of several.

mod curves;
mod diagram;
mod playground;
mod progress;
mod racer;
mod sheet;
pub mod tracking;
mod value_map;

pub use curves::{Experiment, curves_sheet};
pub(super) use diagram::Diagram;
pub use playground::Playground;
pub use progress::TrainingScene;
pub use racer::racer_sheet;
pub use sheet::sheet;

use glam::dvec2;

use super::{Area, Canvas, Chart, Plot, Series, TextStyle, theme};
use crate::learn::{Point, TrainedFile};

/// Draws the score and the merit against the trials, with a ring round the policy that was kept.
pub fn draw_curve(file: &TrainedFile, area: Area, canvas: &mut Canvas) {
    let along = |metric: fn(&Point) -> f64| {
        file.curve.iter().map(move |point| (point.trials as f64, metric(point)))
    };
    let mut chart = Chart::new("Learning", "trials", "");
    if file.curve.iter().any(|point| point.merit != point.score) {
        let merits = along(|point| point.merit);
        chart = chart.with(Series::new("merit, from other starts", theme::series(1), merits));
    }
    let chart = chart.with(Series::new("score", theme::ACCENT, along(|point| point.score)));
    ring_kept_policy(file, chart.draw(area, canvas), canvas);
}

fn ring_kept_policy(file: &TrainedFile, plot: Plot, canvas: &mut Canvas) {
    let kept = dvec2(file.kept.trials as f64, file.kept.score);
    canvas.circle(plot.pixel(kept), 5.0, 1.5, theme::TEXT);
}

fn draw_title(title: &str, heading: Area, canvas: &mut Canvas) {
    let style = TextStyle::new(20.0, theme::TEXT).bold();
    canvas.text(title, heading.at(0.0, 0.6) + dvec2(12.0, 0.0), style);
}
