//! The page that compares laps.

use glam::DVec2;
use maud::{Markup, html};
use serde_json::json;

use super::{corner_labels, document, pack};
use crate::replay::{Corner, LapAnalysis, LapTrace};
use crate::text::{clock, printable};
use crate::view::map::{TrackMap, svg_path};
use crate::view::sheet::{lap_charts, lap_colours, lap_distances};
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
    // This data has the type `Analysis` in `laps.js`.
    let data = json!({
        "map": TrackMap::new(track).drawing(),
        "length": track.length(),
        "width": track.width(),
        "laps": Vec::from_iter(analysis.laps().iter().zip(&colours).map(line)),
        "charts": Vec::from_iter(charts.iter().map(values)),
        "cornerLabels": corner_labels(track),
        "corners": Vec::from_iter(corners.iter().map(|corner| [corner.from_ft, corner.apex_ft])),
    });
    let ticks = Ticks::between(0.0, track.length(), 7.0);
    let body = html! {
        main #analysis {
            header {
                h1 { "Laps on " (track.name()) }
                @for (LapTrace { label, lap, .. }, colour) in analysis.laps().iter().zip(&colours) {
                    span style={ "border-color:" (colour) } {
                        bdi { (printable(label)) } ", lap " (lap.number) ": " b { (clock(lap.seconds())) }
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
            section #corners {
                p { "Seconds for the first lap, and seconds lost to it by the others, over the least speed in mph. Each lap's largest loss is boxed." }
                div { (corner_table(analysis.laps(), &colours, &corners)) }
            }
        }
    };
    let data = [pack(data.to_string().as_bytes())];
    document(&format!("laps on {}", track.name()), &body, &data, include_str!("laps.js"))
}

/// A column for each lap, and a row for each corner and for the whole lap.
fn corner_table(laps: &[LapTrace], colours: &[Colour], corners: &[Corner]) -> Markup {
    let largest_loss =
        |lap: usize| corners.iter().map(|corner| corner.lost_s[lap]).fold(0.0, f64::max);
    let largest_losses = Vec::from_iter((0..laps.len()).map(largest_loss));
    // The sign and the colour are those of the number as it is shown.
    let time = |lap: usize, seconds: f64, lost: f64, is_largest: bool| {
        html! {
            @if lap == 0 { b { (format!("{seconds:.3}")) } }
            @else if lost >= 5e-4 { b .lost .largest[is_largest] { (format!("{lost:+.3}")) } }
            @else if lost <= -5e-4 { b .gained { (format!("{lost:.3}")) } }
            @else { b { "0.000" } }
        }
    };
    html! {
        table .many[laps.len() > 3] {
            thead { tr {
                th { "Corner" }
                @for (LapTrace { label, lap, .. }, colour) in laps.iter().zip(colours) {
                    th style={ "color:" (colour) } { div { bdi { (printable(label)) } small { "lap " (lap.number) } } }
                }
            } }
            tbody {
                @for Corner { number, turn, times_s, lost_s, slowest_mph, .. } in corners {
                    tr {
                        th { (number) " " small { (turn) } }
                        @for (lap, &lost) in lost_s.iter().enumerate() {
                            td { (time(lap, times_s[lap], lost, lost == largest_losses[lap])) " " small { (format!("{:.1}", slowest_mph[lap])) } }
                        }
                    }
                }
                tr {
                    th { "Lap" }
                    @for (index, LapTrace { lap, .. }) in laps.iter().enumerate() {
                        td { (time(index, lap.seconds(), lap.seconds() - laps[0].lap.seconds(), false)) }
                    }
                }
            }
        }
    }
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
                        path stroke=(series.colour) d=(svg_path(series.pieces().map(|piece| piece.iter().map(|&at| place(at))))) {}
                    }
                }
                i {}
            }
        }
    }
}
