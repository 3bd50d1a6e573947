//! Laps compared: where on the track each gains or loses time.

use std::collections::BTreeSet;

use glam::dvec2;

use super::{DISTANCE_LABEL, draw_title, shade_turns};
use crate::replay::{LapAnalysis, LapTrace};
use crate::text::{clock, printable};
use crate::track::mph;
use crate::view::map::TrackMap;
use crate::view::{Area, Canvas, Chart, Colour, Series, TextStyle, theme};

/// Plots the laps against distance, beside their lines on the map and their times in each corner.
pub fn draw_laps(analysis: &LapAnalysis, canvas: &mut Canvas) {
    let track = analysis.track();
    let body = draw_title(&format!("Laps on {}", track.name()), "", canvas);
    let (mut rest, side) = body.split_left(body.width() - (0.36 * body.width()).max(260.0));
    let mut stack = lap_charts(analysis);
    let count = stack.len();
    stack[count - 1].x_label = DISTANCE_LABEL.into();
    for (chart, left) in stack.iter_mut().zip((1..=count).rev()) {
        let area;
        (area, rest) = rest
            .split_top((rest.height() - 18.0) / left as f64 + if left == 1 { 18.0 } else { 0.0 });
        // The reference is drawn last, on top.
        chart.series.reverse();
        shade_turns(track, chart.draw(area, canvas), canvas);
    }

    let (above, below) = side.split_top((0.48 * side.height()).min(side.width()));
    let (map, colours) = (TrackMap::new(track), lap_colours(analysis));
    let camera = map.whole(above.inset(30.0));
    map.draw(&camera, canvas);
    for (lap, &colour) in analysis.laps().iter().zip(&colours).rev() {
        canvas.line(lap.points.iter().map(|point| camera.pixel(point.position)), 1.3, colour);
    }
    for corner in analysis.corners() {
        map.draw_label(corner.apex_ft, &corner.number.to_string(), &camera, canvas);
    }
    let below = below.inset(12.0);
    let (key, table) = below.split_top((22.0 * colours.len() as f64).min(below.height() / 2.0));
    draw_key(analysis.laps(), &colours, key, canvas);
    draw_corners(analysis, &colours, table.split_top(10.0).1, canvas);
}

/// Each lap has its car's colour, unless two laps would share one.
pub(crate) fn lap_colours(analysis: &LapAnalysis) -> Vec<Colour> {
    let entries: Vec<_> = analysis.laps().iter().map(|trace| trace.lap.entry).collect();
    let is_shared = (0..entries.len()).any(|index| entries[..index].contains(&entries[index]));
    let colour = |index| theme::series(if is_shared { index } else { entries[index] });
    (0..entries.len()).map(colour).collect()
}

/// The even steps along the lap at which the charts have their points.
pub(crate) fn lap_distances(analysis: &LapAnalysis) -> impl Iterator<Item = f64> {
    let (length, steps) = (analysis.track().length(), chart_steps(analysis));
    (0..=steps).map(move |step| length * f64::from(step) / f64::from(steps))
}

fn chart_steps(analysis: &LapAnalysis) -> u32 {
    (analysis.track().length() / 6.0).clamp(200.0, 3000.0) as u32
}

/// Speed, time lost, steering, grip and each debug value against distance.
pub fn lap_charts(analysis: &LapAnalysis) -> Vec<Chart> {
    let (laps, colours) = (analysis.laps(), lap_colours(analysis));
    let chart = |title: &str,
                 shows: &dyn Fn(&LapTrace) -> bool,
                 value: &dyn Fn(&LapTrace, f64) -> f64| {
        let series = |(lap, &colour): (&LapTrace, _)| {
            Series::new("", colour, lap_distances(analysis).map(|at| (at, value(lap, at))))
        };
        Chart {
            x_range: Some((0.0, analysis.track().length())),
            series: laps.iter().zip(&colours).filter(|(lap, _)| shows(lap)).map(series).collect(),
            ..Chart::new(title, "", "")
        }
    };
    // A stop takes no distance, so the chart's even steps would pass over it.
    let half_step = analysis.track().length() / f64::from(2 * chart_steps(analysis));
    let speed = |lap: &LapTrace, at: f64| {
        let has_stopped = lap.lowest_speed(at - half_step, at + half_step) == 0.0;
        if has_stopped { 0.0 } else { mph(lap.at(at).speed) }
    };
    let mut charts = vec![chart("Speed, mph", &|_| true, &speed)];
    if let [reference, _, ..] = laps {
        let loss = |lap: &LapTrace, at| lap.at(at).time - reference.at(at).time;
        let title = format!("Seconds behind {}: a falling line gains time", reference.label);
        charts.push(chart(&title, &|_| true, &loss));
        // A far slower lap flattens the differences between the others.
        let gap = |lap: &LapTrace| (lap.lap.seconds() - reference.lap.seconds()).abs();
        let widest = laps.iter().map(gap).fold(0.0, f64::max);
        let close = chart("The closest laps, enlarged", &|lap| gap(lap) < widest / 10.0, &loss);
        charts.extend((close.series.len() > 1).then_some(close));
    }
    if laps.iter().any(|lap| lap.has_instruments) {
        let shows = |lap: &LapTrace| lap.has_instruments;
        let steering = |lap: &LapTrace, at| lap.at(at).alpha.to_degrees();
        charts.push(chart("Steering, degrees to the left", &shows, &steering));
        charts.push(chart("Grip in use, %", &shows, &|lap, at| 100.0 * lap.at(at).grip));
    }
    for name in BTreeSet::from_iter(laps.iter().flat_map(|lap| lap.debug.keys())) {
        let (title, shows) =
            (format!("Debug: {}", printable(name)), |lap: &LapTrace| lap.debug.contains_key(name));
        charts.push(chart(&title, &shows, &|lap, at| lap.debug_at(name, at)));
    }
    charts
}

/// Headings, a row for each corner, and one for the lap. Laps are numbered from 1.
pub(crate) fn corner_table(analysis: &LapAnalysis) -> Vec<Vec<String>> {
    let row = |name: String, times: &[f64], speeds: Option<&[f64]>| {
        let losses = times.iter().skip(1).map(|time| format!("{:+.3}", time - times[0]));
        let speed = |index: usize| speeds.map_or(String::new(), |mph| format!("{:.1}", mph[index]));
        let reference = times.first().map(|time| format!("{time:.3}"));
        let speeds = (0..times.len()).map(speed);
        [name].into_iter().chain(reference).chain(losses).chain(speeds).collect()
    };
    let numbers = 1..=analysis.laps().len();
    let time = |number| format!("{} ({number})", if number == 1 { "Seconds" } else { "Lost" });
    let speeds = numbers.clone().map(|number| format!("Min mph ({number})"));
    let mut rows =
        vec![["Corner".into()].into_iter().chain(numbers.map(time)).chain(speeds).collect()];
    for corner in analysis.corners() {
        let name = format!("{} {}", corner.number, corner.turn);
        rows.push(row(name, &corner.times_s, Some(&corner.slowest_mph)));
    }
    let times: Vec<_> = analysis.laps().iter().map(|trace| trace.lap.seconds()).collect();
    rows.push(row("Lap".into(), &times, None));
    rows
}

fn draw_key(laps: &[LapTrace], colours: &[Colour], area: Area, canvas: &mut Canvas) {
    let row = area.height() / laps.len() as f64;
    let style = TextStyle::new((0.85 * row).min(14.0), theme::TEXT);
    let dim = style.coloured(theme::DIM_TEXT).right();
    for ((LapTrace { label, lap, .. }, &colour), index) in laps.iter().zip(colours).zip(0..) {
        let y = area.min.y + (f64::from(index) + 0.5) * row;
        let [start, end] = [area.min.x, area.max.x].map(|x| move |along: f64| dvec2(x + along, y));
        canvas.line([start(0.0), start(14.0)], 3.0, colour);
        let label = style.fit(&format!("({}) {label}", index + 1), area.width() - 210.0);
        canvas.text(&label, start(22.0), style);
        canvas.text(&format!("lap {}", lap.number), end(-135.0), dim);
        canvas.text(&clock(lap.seconds()), end(-62.0), style.right());
        if index > 0 {
            canvas.text(&format!("{:+.3}", lap.seconds() - laps[0].lap.seconds()), end(0.0), dim);
        }
    }
}

/// The times of as many laps as fit. A table with too many rows to read is left out.
fn draw_corners(analysis: &LapAnalysis, colours: &[Colour], area: Area, canvas: &mut Canvas) {
    let rows = corner_table(analysis);
    let height = (area.height() / rows.len() as f64).min(21.0);
    let columns = (colours.len() + 1).min((area.width() / 76.0) as usize);
    let style = TextStyle::new((0.85 * height).min(13.0), theme::TEXT).right();
    for (row, cells) in rows.iter().enumerate().filter(|_| height >= 9.0) {
        for (column, cell) in cells.iter().enumerate().take(columns) {
            let across = (column + 1) as f64 / columns as f64;
            let colour = match (row, column) {
                (_, 0) => theme::DIM_TEXT,
                (0, _) => colours[column - 1],
                _ => theme::TEXT,
            };
            let end = area.at(across, 0.0) + dvec2(0.0, (row as f64 + 0.5) * height);
            canvas.text(cell, end, style.coloured(colour));
        }
    }
}
