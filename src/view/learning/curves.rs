//! The learning curves of several runs, with the spread between seeds.

use glam::{DVec2, dvec2};

use crate::learn::{Point, TrainedFile};
use crate::view::{Area, Canvas, Chart, Series, theme};

/// Runs that differ only in their seeds.
pub struct Experiment<'a> {
    /// The name in the legend.
    pub name: String,
    /// The trained file of each run.
    pub files: Vec<&'a TrainedFile>,
}

type Metric = fn(&Point) -> Option<f64>;

/// The scores and, where the files have them, ⟨V⟩ and ⟨H²⟩.
pub fn curves_sheet(experiments: &[Experiment]) -> Canvas {
    let mut canvas = Canvas::new(1200, 800);
    let mut area = canvas.area();
    if has_diagnostics(experiments) {
        let below;
        (area, below) = area.split_top(460.0);
        draw_diagnostics(experiments, below, &mut canvas);
    }
    draw("Score", |point| Some(point.score), experiments, area, &mut canvas);
    canvas
}

pub(super) fn has_diagnostics(experiments: &[Experiment]) -> bool {
    let mut files = experiments.iter().flat_map(|experiment| &experiment.files);
    files.any(|file| file.curve.iter().any(|point| point.diagnostics.is_some()))
}

/// Draws the mean value and the mean squared Hamiltonian, as Figures 5.3 and 5.4 of Coulom 2002.
pub(super) fn draw_diagnostics(experiments: &[Experiment], area: Area, canvas: &mut Canvas) {
    let (left, right) = area.split_left(area.width() / 2.0);
    draw("Mean V", |point| Some(point.diagnostics?.mean_value), experiments, left, canvas);
    let squared: Metric = |point| Some(point.diagnostics?.mean_squared_hamiltonian);
    draw("Mean H²", squared, experiments, right, canvas);
}

/// Each run is a faint line. Each experiment has a line for their mean, in a band from the least to
/// the most, as far as all of them go.
fn draw(title: &str, metric: Metric, experiments: &[Experiment], area: Area, canvas: &mut Canvas) {
    let mut chart = Chart::new(title, "trials", "");
    let mut bands = Vec::new();
    for (index, Experiment { name, files }) in experiments.iter().enumerate() {
        let colour = if index == 0 { theme::ACCENT } else { theme::series(index) };
        let place = |point: &Point| Some(dvec2(point.trials as f64, metric(point)?));
        let curve = |file: &&TrainedFile| file.curve.iter().filter_map(place).collect();
        let curves: Vec<Vec<_>> = files.iter().map(curve).collect();
        let [mut least, mut mean, mut most] = [(); 3].map(|()| Vec::new());
        for &DVec2 { x, .. } in curves.iter().take(1).flatten() {
            let values: Option<Vec<_>> = curves.iter().map(|curve| height_at(curve, x)).collect();
            let Some(values) = values else { continue };
            least.push(dvec2(x, values.iter().copied().fold(f64::INFINITY, f64::min)));
            most.push(dvec2(x, values.iter().copied().fold(f64::NEG_INFINITY, f64::max)));
            mean.push(dvec2(x, values.iter().sum::<f64>() / values.len() as f64));
        }
        bands.push((least.into_iter().chain(most.into_iter().rev()), colour.faded(0.15)));
        let faint = |curve| Series { width: 1.0, ..Series::new("", colour.faded(0.35), curve) };
        chart.series.extend(curves.into_iter().map(faint));
        chart.series.push(Series::new(name, colour, mean));
    }
    let plot = chart.draw(area, canvas);
    for (outline, colour) in bands {
        let outline = outline.filter(|corner| corner.is_finite());
        canvas.polygons([outline.map(|corner| plot.pixel(corner))], colour);
    }
}

/// Interpolates between a curve's points.
fn height_at(curve: &[DVec2], x: f64) -> Option<f64> {
    let next = curve.partition_point(|point| point.x < x);
    let after = *curve.get(next)?;
    if after.x == x {
        return Some(after.y);
    }
    let before = curve[next.checked_sub(1)?];
    Some(before.lerp(after, (x - before.x) / (after.x - before.x)).y)
}
