//! A search for parameters: how its scores rose, where it looked, and what mattered.

use glam::dvec2;

use super::draw_title;
use crate::meeting::tune::{Candidate, Generation, ParamRange, Tuned};
use crate::view::{Area, Canvas, Chart, Plot, Series, TextStyle, theme};

/// The most important parameters get a chart each, and a few more get a bar.
const MAX_CHARTS: usize = 4;
const MAX_BARS: usize = 10;

/// Plots the candidates' scores and values against the races run, beside each parameter's importance.
pub fn draw_search(tuned: &Tuned, canvas: &mut Canvas) {
    let verdict = if tuned.improved { "a gain" } else { "no gain" };
    let subtitle =
        format!("{} races, seed {}; fresh seeds confirm {verdict}", tuned.races, tuned.seed);
    let body = draw_title(&format!("Tuning {}", tuned.check.b), &subtitle, canvas);
    let (upper, mut lower) = body.split_top(0.54 * body.height());
    let (scores, bars) = upper.split_left(0.66 * upper.width());
    draw_scores(tuned, scores, canvas);
    let ranges = tuned.by_importance();
    draw_importance(&ranges, bars.inset(12.0), canvas);
    for (left, (range, _)) in (1..=ranges.len().min(MAX_CHARTS)).rev().zip(&ranges) {
        let area;
        (area, lower) = lower.split_left(lower.width() / left as f64);
        draw_values(tuned, range, area, canvas);
    }
}

fn draw_scores(tuned: &Tuned, area: Area, canvas: &mut Canvas) {
    let sorted = |candidates: &mut dyn Iterator<Item = &Candidate>| {
        let mut scores: Vec<_> = candidates.map(|candidate| candidate.score).collect();
        scores.sort_by(f64::total_cmp);
        scores
    };
    let median = |generation: &Generation| {
        let scores = sorted(&mut generation.candidates.iter());
        (generation.races as f64, scores[scores.len() / 2])
    };
    // The worst candidates would flatten the rest, so they lie on the lower edge.
    let candidates = tuned.generations.iter().flat_map(|generation| &generation.candidates);
    let scores = sorted(&mut candidates.filter(|candidate| candidate.retirement.is_none()));
    let low = scores.get(scores.len() / 20).map_or(0.0, |score| score.min(0.0));
    let high = scores.last().map_or(0.0, |score| score.max(0.0));
    let margin = 0.08 * (high - low);
    let chart = Chart {
        y_range: Some((low - margin, high + margin)),
        ..Chart::new("Scores", "races", "lead over the start, in about per cent of speed")
    };
    let chart = (chart.with(level("start", 0.0, tuned)))
        .with(Series::new("median", theme::ACCENT, tuned.generations.iter().map(median)))
        .with(Series::new("candidate", theme::series(1), None::<(f64, f64)>))
        .with(Series::new("retired", theme::BAD, None::<(f64, f64)>));
    draw_candidates(tuned, chart.draw(area, canvas), |candidate| candidate.score, canvas);
}

fn draw_values(tuned: &Tuned, range: &ParamRange, area: Area, canvas: &mut Canvas) {
    let name = range.name();
    let centres = tuned.generations.iter().map(|all| (all.races as f64, all.centre[name]));
    let mut chart = Chart {
        x_range: Some((0.0, tuned.races as f64)),
        y_range: Some(range.ends()),
        ..Chart::new(format!("{name}: {}", tuned.best[name]), "races", "")
    };
    let (low, high) = range.ends();
    let start = tuned.start.get(name).filter(|start| (low..=high).contains(start));
    chart.series.extend(start.map(|start| level("start", *start, tuned)));
    let chart = (chart.with(Series::new("centre", theme::ACCENT, centres)))
        .with(Series { colour: theme::GOOD, ..level("best", tuned.best[name], tuned) });
    draw_candidates(tuned, chart.draw(area, canvas), |candidate| candidate.values[name], canvas);
}

fn level(name: &str, value: f64, tuned: &Tuned) -> Series {
    let ends = [(0.0, value), (tuned.races as f64, value)];
    Series { width: 1.2, ..Series::new(name, theme::DIM_TEXT, ends) }
}

fn draw_candidates(
    tuned: &Tuned,
    plot: Plot,
    value: impl Fn(&Candidate) -> f64,
    canvas: &mut Canvas,
) {
    for generation in &tuned.generations {
        for candidate in &generation.candidates {
            let colour = if candidate.retirement.is_some() { theme::BAD } else { theme::series(1) };
            let at = plot.pixel(dvec2(generation.races as f64, value(candidate)));
            canvas.disc(at, 3.0, colour.faded(0.7));
        }
    }
}

fn draw_importance(ranges: &[(&ParamRange, Option<f64>)], area: Area, canvas: &mut Canvas) {
    let (style, dim) = (TextStyle::new(13.0, theme::TEXT), TextStyle::new(13.0, theme::DIM_TEXT));
    let title = TextStyle::new(16.0, theme::TEXT).bold();
    canvas.text("What mattered", area.min + dvec2(0.0, 10.0), title);
    canvas.text("share of the differences in score explained", area.min + dvec2(0.0, 30.0), dim);
    let mut rest = area.split_top(44.0).1;
    let height = (rest.height() / MAX_BARS as f64).min(30.0);
    for (range, importance) in ranges.iter().take(MAX_BARS) {
        let row;
        (row, rest) = rest.split_top(height);
        let (label, bar) = row.split_left(0.4 * row.width());
        canvas.text(&style.fit(range.name(), label.width() - 6.0), label.at(0.0, 0.5), style);
        let bar = bar.inset(4.0);
        canvas.rectangle(bar, theme::PANEL);
        canvas
            .rectangle(bar.split_left(importance.unwrap_or(0.0) * bar.width()).0, theme::series(1));
        let text = match importance {
            None => "too few races to tell".into(),
            Some(0.0) => "no effect seen".into(),
            Some(share) => format!("{:.0}%", 100.0 * share),
        };
        canvas.text(&text, bar.at(1.0, 0.5) - dvec2(6.0, 0.0), style.right());
    }
}
