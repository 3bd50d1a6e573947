//! Still pictures that set a map of the track beside charts of a lap.

mod laps;
mod line;
mod track;
mod tune;

pub(crate) use laps::{corner_table, lap_colours, lap_distances};
pub use laps::{draw_laps, lap_charts};
pub use line::draw_line;
pub use track::TrackSheet;
pub use tune::draw_search;

use glam::dvec2;

use super::{Area, Canvas, Colour, Plot, TextStyle, theme};
use crate::track::Track;

const DISTANCE_LABEL: &str = "feet from the finish line (turns are shaded)";

/// Clears the canvas and writes the title. Returns the area that is left.
fn draw_title(title: &str, subtitle: &str, canvas: &mut Canvas) -> Area {
    canvas.clear(theme::BACKGROUND);
    let (heading, rest) = canvas.area().inset(12.0).split_top(40.0);
    let style = TextStyle::new(22.0, theme::TEXT).bold();
    let start = heading.at(0.0, 0.5) + dvec2(12.0, 0.0);
    let width = canvas.text(&style.fit(title, heading.width() * 0.6), start, style);
    canvas.text(subtitle, start + dvec2(width + 18.0, 2.0), TextStyle::new(15.0, theme::DIM_TEXT));
    rest
}

/// Lightens a chart where the track turns.
fn shade_turns(track: &Track, plot: Plot, canvas: &mut Canvas) {
    for turn in track.segments().iter().filter(|segment| !segment.is_straight()) {
        let start = plot.pixel(plot.values.max.with_x(turn.end_distance - turn.length));
        let end = plot.pixel(plot.values.min.with_x(turn.end_distance));
        canvas.rectangle(Area { min: start, max: end }, Colour::WHITE.faded(0.045));
    }
}
