//! The page that compares laps.

use glam::DVec2;
use maud::{Markup, html};
use serde_json::json;

use super::{document, pack};
use crate::replay::{Corner, LapAnalysis, LapTrace};
use crate::text::clock;
use crate::view::map::{TrackMap, svg_path};
use crate::view::sheet::{corner_table, lap_charts, lap_colours, lap_distances};
use crate::view::{Chart, Colour, Ticks};

/// Charts, a map and a close-up that share a cursor, and the table of corners.
pub fn laps(analysis: &LapAnalysis) -> String {
    let (track, corners) = (analysis.track(), analysis.corners());
    let (charts, colours) = (lap_charts(analysis), lap_colours(analysis));
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    let line = |(lap, colour): (&LapTrace, &Colour)| {
        let points = lap_distances(analysis).map(|at| lap.at(at).position.map(rounded));
        json!({"colour": colour, "points": Vec::from_iter(points)})
    };
    let values = |chart: &Chart| {
        let series = chart.series.iter();
        Vec::from_iter(
            series.map(|series| Vec::from_iter(series.points.iter().map(|at| rounded(at.y)))),
        )
    };
    let label = |corner: &Corner| {
        let pose = track.pose_at(corner.apex_ft, track.width() / 2.0);
        let outwards = pose.direction().perp() * if corner.turn == "left" { -1.0 } else { 1.0 };
        json!({"at": pose.position + outwards * track.width() / 2.0, "outwards": outwards, "from": corner.from_ft, "apex": corner.apex_ft})
    };
    // This data has the type `Analysis` in `laps.js`.
    let data = json!({
        "map": TrackMap::new(track).drawing(),
        "length": track.length(),
        "width": track.width(),
        "laps": Vec::from_iter(analysis.laps().iter().zip(&colours).map(line)),
        "charts": Vec::from_iter(charts.iter().map(values)),
        "corners": Vec::from_iter(corners.iter().map(label)),
    });
    let (rows, ticks) = (corner_table(analysis), Ticks::between(0.0, track.length(), 7.0));
    let body = html! {
        main #analysis {
            header {
                h1 { "Laps on " (track.name()) }
                @for (index, (LapTrace { label, lap, .. }, colour)) in analysis.laps().iter().zip(&colours).enumerate() {
                    span style={ "border-color:" (colour) } {
                        "(" (index + 1) ") " (label) ", lap " (lap.number) ": " b { (clock(lap.seconds())) }
                    }
                }
            }
            div #maps { canvas #whole {} canvas #close {} }
            div #charts tabindex="0" {
                @for chart in &charts { (figure(chart, analysis)) }
                div #axis {
                    @for feet in ticks.values().filter(|feet| *feet < 0.96 * track.length()) {
                        span style={ "left:" (rounded(100.0 * feet / track.length())) "%" } { (ticks.label(feet)) }
                    }
                }
                p #distance {}
            }
            div #corners {
                table {
                    thead { tr { @for heading in &rows[0] { th { (heading) } } } }
                    tbody {
                        @for row in &rows[1..] {
                            tr { @for cell in row { td .lost[cell.starts_with('+')] .gained[cell.starts_with('-')] { (cell) } } }
                        }
                    }
                }
            }
        }
    };
    let data = [pack(data.to_string().as_bytes())];
    document(&format!("laps on {}", track.name()), &body, &data, include_str!("laps.js"))
}

/// A chart that stretches to any size. Its drawing is 10 000 units each way.
fn figure(chart: &Chart, analysis: &LapAnalysis) -> Markup {
    let values = chart.values();
    let place = |value: DVec2| {
        let share = (value - values.min) / values.size();
        1e4 * share.with_y(1.0 - share.y)
    };
    let ticks = Ticks::between(values.min.y, values.max.y, 5.0);
    let turns = analysis.track().segments().iter().filter(|segment| !segment.is_straight());
    html! {
        figure {
            figcaption {
                b { (chart.title) }
                @for series in &chart.series { output style={ "color:" (series.colour) } {} }
            }
            div .plot {
                @for tick in ticks.values() {
                    span style={ "top:" (place(values.min.with_y(tick)).y.round() / 100.0) "%" } { (ticks.label(tick)) }
                }
                svg viewBox="0 0 10000 10000" preserveAspectRatio="none" {
                    @for turn in turns {
                        @let [x, width] = [turn.end_distance - turn.length, turn.length].map(|feet| (1e4 * feet / values.width()).round());
                        rect x=(x) width=(width) height="10000" {}
                    }
                    @for series in chart.series.iter().rev() {
                        path stroke=(series.colour) d=(svg_path([series.points.iter().map(|&at| place(at))])) {}
                    }
                }
                i {}
            }
        }
    }
}
