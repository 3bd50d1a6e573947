//! Laps compared: where on the track each gains or loses time.

use glam::dvec2;

use super::{DISTANCE_LABEL, begin, shade_turns};
use crate::replay::{Lap, LapPoint, Replay};
use crate::text::clock;
use crate::track::mph;
use crate::view::map::TrackMap;
use crate::view::{Area, Canvas, Chart, Series, TextStyle, theme};

/// Plots speed and time lost against distance. The first of the `laps` is the reference.
pub fn draw_laps(replay: &Replay, laps: &[Lap], canvas: &mut Canvas) {
    let Some(reference) = laps.first() else { return };
    let (track, labels) = (&replay.header().track, replay.header().labels());
    let body = begin(&format!("Best laps on {}", track.name()), "", canvas);
    let (charts, side) = body.split_left(body.width() - (0.3 * body.width()).max(260.0));

    let yardstick = replay.trace(*reference);
    let speed = |point: &LapPoint| mph(point.speed);
    let loss = |point: &LapPoint| point.time - time_at(&yardstick, point.distance);
    let behind = format!("Seconds behind {}: a rising line loses time", labels[reference.entry]);
    let mut stack =
        vec![chart("Speed, mph", replay, laps, speed), chart(&behind, replay, laps, loss)];
    stack.extend(
        close_laps(laps).map(|close| chart("The closest laps, enlarged", replay, &close, loss)),
    );
    let (count, mut rest) = (stack.len(), charts);
    stack[count - 1].x_label = DISTANCE_LABEL.into();
    for (chart, left) in stack.iter().zip((1..=count).rev()) {
        let area;
        (area, rest) = rest.split_top(rest.height() / left as f64);
        shade_turns(track, chart.draw(area, canvas), canvas);
    }

    let (above, below) = side.split_top((0.45 * side.height()).min(side.width()));
    let map = TrackMap::new(track);
    let camera = map.whole(above.inset(42.0));
    map.draw(&camera, canvas);
    map.draw_distances(&camera, canvas);
    draw_table(laps, &labels, below.inset(12.0), canvas);
}

fn chart(title: &str, replay: &Replay, laps: &[Lap], value: impl Fn(&LapPoint) -> f64) -> Chart {
    let series = |&lap: &Lap| {
        let points = replay.trace(lap).into_iter().map(|point| (point.distance, value(&point)));
        Series::new("", theme::series(lap.entry), points)
    };
    Chart {
        x_range: Some((0.0, replay.header().track.length())),
        // The reference is drawn last, on top.
        series: laps.iter().rev().map(series).collect(),
        ..Chart::new(title, "", "")
    }
}

/// The reference and the laps near it, if a far slower lap flattens their differences.
fn close_laps(laps: &[Lap]) -> Option<Vec<Lap>> {
    let gap = |lap: &Lap| (lap.seconds() - laps[0].seconds()).abs();
    let widest = laps.iter().map(gap).fold(0.0, f64::max);
    let close: Vec<_> = laps.iter().copied().filter(|lap| gap(lap) < widest / 10.0).collect();
    (close.len() > 1).then_some(close)
}

fn draw_table(laps: &[Lap], labels: &[String], area: Area, canvas: &mut Canvas) {
    let row = (area.height() / laps.len() as f64).min(24.0);
    let style = TextStyle::new((0.85 * row).min(14.0), theme::TEXT);
    let dim = style.coloured(theme::DIM_TEXT).right();
    for (lap, index) in laps.iter().zip(0..) {
        let y = area.min.y + (f64::from(index) + 0.5) * row;
        let [start, end] = [area.min.x, area.max.x].map(|x| move |along: f64| dvec2(x + along, y));
        canvas.line([start(0.0), start(14.0)], 3.0, theme::series(lap.entry));
        canvas.text(&style.fit(&labels[lap.entry], area.width() - 210.0), start(22.0), style);
        canvas.text(&format!("lap {}", lap.number), end(-135.0), dim);
        canvas.text(&clock(lap.seconds()), end(-62.0), style.right());
        if index > 0 {
            canvas.text(&format!("{:+.3}", lap.seconds() - laps[0].seconds()), end(0.0), dim);
        }
    }
}

/// When a lap reached `distance`. Its `trace` has two points or more.
pub fn time_at(trace: &[LapPoint], distance: f64) -> f64 {
    let next = trace.partition_point(|point| point.distance < distance).clamp(1, trace.len() - 1);
    let (from, to) = (trace[next - 1], trace[next]);
    from.time + (to.time - from.time) * (distance - from.distance) / (to.distance - from.distance)
}
