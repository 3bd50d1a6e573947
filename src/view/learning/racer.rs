//! One picture of a learned driver: its path beside a rival's, as in Figures 6.3 and 6.5 of
//! Coulom 2002, over its learning curve and the two cars' speeds.

use glam::dvec2;

use crate::learn::{Point, TrainedFile};
use crate::replay::{Lap, Replay};
use crate::sim::model::TICK;
use crate::track::mph;
use crate::view::map::TrackMap;
use crate::view::{Area, Canvas, Chart, Colour, Series, TextStyle, theme};

const DOT_INTERVAL_S: f64 = 0.5;

/// Each of the `runs` is of one car on the same track. The learned driver's is the first.
pub fn racer_sheet(file: &TrainedFile, runs: &[Replay; 2]) -> Canvas {
    let mut canvas = Canvas::new(1200, 800);
    let (maps, charts) = canvas.area().split_top(500.0);
    let track = &runs[0].header().track;
    let map = TrackMap::new(track);
    let mut speeds = Chart {
        x_range: Some((0.0, track.length())),
        ..Chart::new("Best lap", "feet from the finish line", "mph")
    };
    let areas: [Area; 2] = maps.split_left(600.0).into();
    for ((run, area), colour) in runs.iter().zip(areas).zip([theme::ACCENT, theme::series(1)]) {
        let lap = run.best_lap(0, f64::INFINITY);
        draw_path(run, lap, &map, colour, area.inset(12.0), &mut canvas);
        let trace = run.traces(lap.as_slice()).concat();
        let points = trace.iter().map(|point| (point.distance, mph(point.speed)));
        speeds.series.push(Series::new(&run.header().labels()[0], colour, points));
    }

    let (left, right) = charts.split_left(480.0);
    let place = |point: &Point| dvec2(point.trials as f64, point.score);
    let curve = Series::new("", theme::ACCENT, file.curve.iter().map(place));
    let plot = Chart::new("Learning", "trials", "mph").with(curve).draw(left, &mut canvas);
    super::ring_kept_policy(file, plot, &mut canvas);
    speeds.draw(right, &mut canvas);
    canvas
}

/// Draws a `lap` or, if there is none, all of the run.
fn draw_path(
    run: &Replay,
    lap: Option<Lap>,
    map: &TrackMap,
    colour: Colour,
    area: Area,
    canvas: &mut Canvas,
) {
    let (heading, body) = area.split_top(50.0);
    let track = &run.header().track;
    let title = TextStyle::new(18.0, theme::TEXT).bold();
    let name = format!("{} on {}", run.header().labels()[0], track.name());
    canvas.text(&title.fit(&name, heading.width()), heading.at(0.0, 0.25), title);
    let outcome = lap.map_or("no lap completed".into(), |lap| {
        format!("{:.2} s, {:.2} mph", lap.seconds(), track.lap_mph(lap.seconds()))
    });
    let caption = format!("{outcome}; a dot every {DOT_INTERVAL_S} s");
    canvas.text(&caption, heading.at(0.0, 0.7), TextStyle::new(14.0, theme::DIM_TEXT));

    let camera = map.whole(body.inset(14.0));
    map.draw(&camera, canvas);
    let (start, end) = lap.map_or((0.0, run.duration()), |lap| (lap.start, lap.end));
    let every = |seconds: f64| {
        let times =
            (0..=((end - start) / seconds) as u32).map(move |n| start + f64::from(n) * seconds);
        times.map(|time| camera.pixel(run.sample_at(time, 0).position))
    };
    canvas.line(every(TICK), 1.2, colour);
    every(DOT_INTERVAL_S).for_each(|dot| canvas.disc(dot, 2.6, colour));
}
