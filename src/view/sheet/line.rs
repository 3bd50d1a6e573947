//! A planned line and its speeds.

use glam::dvec2;

use super::{DISTANCE_LABEL, draw_title, shade_turns};
use crate::line::Line;
use crate::text::clock;
use crate::track::{Track, mph};
use crate::view::map::TrackMap;
use crate::view::{Area, Canvas, Chart, ColourScale, TextStyle, theme};

/// Draws `driver`'s line on its track, coloured by speed, over the speed profile.
pub fn draw_line(driver: &str, track: &Track, line: &Line, canvas: &mut Canvas) {
    let lap = line.lap_time();
    let subtitle = format!("a lap in {}, at {:.2} mph", clock(lap), track.lap_mph(lap));
    let body = draw_title(&format!("{driver} on {}", track.name()), &subtitle, canvas);
    let (above, below) = body.split_top(0.7 * body.height());

    let mut profile: Vec<_> =
        line.nodes().iter().map(|node| dvec2(node.distance, mph(node.speed))).collect();
    profile.sort_by(|a, b| a.x.total_cmp(&b.x));
    let range = Area::around(profile.iter().copied());
    let scale = ColourScale::speed(range.min.y, range.max.y);

    let map = TrackMap::new(track);
    let camera = map.whole(above.inset(44.0));
    map.draw(&camera, canvas);
    map.draw_distances(&camera, canvas);
    let closed = line.nodes().iter().chain(line.nodes().first());
    scale.draw_line(closed.map(|node| (camera.pixel(node.position), mph(node.speed))), 3.0, canvas);

    let legend = Area::new(body.max.x - 270.0, body.min.y - 28.0, 220.0, 8.0);
    scale.draw_legend(legend, canvas);
    let style = TextStyle::new(12.0, theme::DIM_TEXT);
    canvas.text("mph", legend.at(1.0, 0.5) + dvec2(8.0, 0.0), style);

    let chart = Chart {
        x_range: Some((0.0, track.length())),
        y_range: Some((0.9 * range.min.y, 1.05 * range.max.y)),
        ..Chart::new("Speed, mph", DISTANCE_LABEL, "")
    };
    let plot = chart.draw(below, canvas);
    shade_turns(track, plot, canvas);
    scale.draw_line(profile.iter().map(|&point| (plot.pixel(point), point.y)), 2.5, canvas);
}
