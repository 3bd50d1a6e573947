//! The footer: how the replay is playing, and where in it the viewer is.

use glam::{DVec2, dvec2};

use super::layout::ScreenLayout;
use super::{FrameState, Playback, incidents};
use crate::replay::{Completeness, Replay};
use crate::text::clock_to;
use crate::view::{Area, Canvas, theme};

pub(super) fn draw(
    state: &FrameState,
    playback: Playback,
    is_interactive: bool,
    layout: &ScreenLayout,
    canvas: &mut Canvas,
) {
    let (unit, footer, duration) = (state.unit, layout.footer, state.replay.duration());
    let style = state.text(13.0, theme::TEXT);
    canvas.rectangle(footer, theme::BACKGROUND);
    draw_play_symbol(playback, footer.at(0.0, 0.5) + dvec2(20.0 * unit, 0.0), 6.0 * unit, canvas);
    canvas.text(&speed(playback.speed), footer.at(0.0, 0.5) + dvec2(36.0 * unit, 0.0), style);
    draw_bar(state, layout.timeline, canvas);

    let mut pen = layout.timeline.at(1.0, 0.5) + dvec2(14.0 * unit, 0.0);
    pen.x += canvas.text(&clock_to(state.time, if playback.is_paused { 2 } else { 1 }), pen, style);
    let dim = style.coloured(theme::DIM_TEXT);
    if footer.max.x - pen.x > 80.0 * unit {
        match state.replay.completeness() {
            Completeness::Growing => canvas.text("  LIVE", pen, style.coloured(theme::BAD).bold()),
            _ => canvas.text(&format!(" / {}", clock_to(duration, 0)), pen, dim),
        };
        if is_interactive {
            canvas.text("H: help", footer.at(1.0, 0.5) - dvec2(12.0 * unit, 0.0), dim.right());
        }
    }
}

/// What the viewer should know of the recording.
pub(crate) fn notice(replay: &Replay) -> Option<String> {
    (replay.completeness() == Completeness::CutShort)
        .then(|| format!("This recording is cut short at {}", clock_to(replay.duration(), 1)))
}

/// The time so far, with a notch for each of the chosen car's laps if they are far enough apart.
fn draw_bar(state: &FrameState, area: Area, canvas: &mut Canvas) {
    let unit = state.unit;
    let bar = Area::around([area.at(0.0, 0.5), area.at(1.0, 0.5)]).inset(-2.5 * unit);
    let point =
        |time: f64| area.at((time / state.replay.duration().max(1e-9)).clamp(0.0, 1.0), 0.5);
    let now = point(state.time);
    canvas.rectangle(bar, theme::GRID);
    canvas.rectangle(bar.split_left(now.x - bar.min.x).0, theme::ACCENT);
    let laps = state.replay.laps(state.chosen);
    for lap in laps.filter(|lap| point(lap.end).x - point(lap.start).x > 6.0) {
        let notch = Area::new(point(lap.end).x - 1.0, bar.min.y, 2.0, bar.height());
        canvas.rectangle(notch, theme::BACKGROUND);
    }
    incidents::draw_marks(state, bar, canvas);
    canvas.disc(now, 6.5 * unit, theme::TEXT);
}

fn draw_play_symbol(playback: Playback, centre: DVec2, size: f64, canvas: &mut Canvas) {
    if playback.is_paused {
        for left in [-0.8, 0.25] {
            let bar = Area::new(centre.x + left * size, centre.y - size, 0.55 * size, 2.0 * size);
            canvas.rectangle(bar, theme::TEXT);
        }
    } else {
        let size = dvec2(if playback.is_reversed { -size } else { size }, size);
        let corners = [dvec2(1.0, 0.0), dvec2(-0.8, 1.0), dvec2(-0.8, -1.0)];
        canvas.polygon(corners.map(|corner| centre + corner * size), theme::TEXT);
    }
}

fn speed(speed: f64) -> String {
    if speed < 1.0 && speed.recip().fract() == 0.0 {
        format!("1/{}×", speed.recip())
    } else {
        format!("{}×", (speed * 100.0).round() / 100.0)
    }
}
