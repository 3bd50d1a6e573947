//! The chosen car's lap, speed, steering and grip.

use glam::{DVec2, dvec2};

use super::{FrameState, speed_scale};
use crate::replay::{CarState, Sample};
use crate::text::clock;
use crate::track::mph;
use crate::view::{Area, Canvas, Colour, theme};

/// The angle at either end of the steering gauge. A car on the limit uses about a third of it.
const FULL_STEERING: f64 = 0.25;

pub(super) fn draw(state: &FrameState, area: Area, canvas: &mut Canvas) {
    let unit = state.unit;
    state.draw_panel(area, canvas);
    let mut rest = area.inset(12.0 * unit);
    let mut take_from_right = |width: f64| {
        let (left, cell) = rest.split_left(rest.width() - width * unit);
        rest = left.split_left(left.width() - 20.0 * unit).0;
        cell
    };
    if !state.replay.is_movie() {
        draw_grip(state, take_from_right(112.0), canvas);
        draw_steering(state, take_from_right(90.0), canvas);
    }
    draw_speed(state, take_from_right(100.0), canvas);
    draw_driver(state, rest, canvas);
}

fn draw_driver(state: &FrameState, area: Area, canvas: &mut Canvas) {
    let (entry, car) = (state.chosen, &state.cars[state.chosen]);
    let (stripe, area) = area.split_left(14.0 * state.unit);
    canvas.rectangle(stripe.split_left(5.0 * state.unit).0, theme::series(entry));
    let name = state.text(16.0, theme::TEXT).bold();
    canvas.text(&name.fit(&state.labels[entry], area.width()), area.at(0.0, 0.14), name);

    let (doing, colour) = status_text(car);
    let style = state.text(12.0, theme::DIM_TEXT);
    let doing = style.fit(&format!("P{} · {doing}", car.place.saturating_add(1)), area.width());
    canvas.text(&doing, area.at(0.0, 0.55), style.coloured(colour));

    let last = state.replay.laps(entry).take_while(|lap| lap.end <= state.time).last();
    if let Some((last, best)) = last.zip(state.replay.best_lap(entry, state.time)) {
        let [last, best] = [last, best].map(|lap| clock(lap.seconds()));
        let times = format!("last {last} · best {best}");
        let times = if style.width(&times) > area.width() { format!("last {last}") } else { times };
        canvas.text(&times, area.at(0.0, 0.9), style);
    }
}

pub(crate) fn status_text(car: &Sample) -> (String, Colour) {
    match car.state {
        _ if car.has_finished => ("finished".into(), theme::GOOD),
        CarState::Retired(reason) => (format!("out: {reason}"), theme::BAD),
        CarState::Pitting => ("in the pit lane".into(), theme::ACCENT),
        CarState::InPitBox => ("in its pit box".into(), theme::ACCENT),
        CarState::Absent => ("absent".into(), theme::DIM_TEXT),
        CarState::Running => (format!("lap {}", car.laps.saturating_add(1)), theme::TEXT),
    }
}

/// The bar is also the key to the trail's colours.
fn draw_speed(state: &FrameState, area: Area, canvas: &mut Canvas) {
    let (speed, scale) = (mph(state.cars[state.chosen].speed), speed_scale());
    draw_reading(state, "SPEED", &format!("{speed:.0}"), " mph", area, canvas);
    let bar = gauge(state, area);
    canvas.shade(bar, |place| scale.colour(scale.low + place.x * (scale.high - scale.low)));
    let needle = bar.at(((speed - scale.low) / (scale.high - scale.low)).clamp(0.0, 1.0), 0.5);
    canvas.disc(needle, 5.5 * state.unit, theme::BACKGROUND);
    canvas.disc(needle, 3.5 * state.unit, theme::TEXT);
}

fn draw_steering(state: &FrameState, area: Area, canvas: &mut Canvas) {
    let alpha = state.cars[state.chosen].alpha;
    let degrees = alpha.to_degrees();
    let side = match degrees {
        0.05.. => " left",
        ..=-0.05 => " right",
        _ => "",
    };
    draw_reading(state, "STEERING", &format!("{:.1}°", degrees.abs()), side, area, canvas);
    let bar = gauge(state, area);
    canvas.rectangle(bar, theme::GRID);
    let end = bar.at(0.5 - 0.5 * (alpha / FULL_STEERING).clamp(-1.0, 1.0), 1.0);
    canvas.rectangle(Area::around([bar.at(0.5, 0.0), end]), theme::ACCENT);
    canvas.rectangle(Area::around([bar.at(0.5, -0.3), bar.at(0.5, 1.3)]).inset(-0.5), theme::TEXT);
}

/// The tyres' force in their friction circle: up is driving, and down is braking.
fn draw_grip(state: &FrameState, area: Area, canvas: &mut Canvas) {
    let grip = state.cars[state.chosen].grip.clamp_length_max(1.0);
    draw_reading(state, "GRIP", &format!("{:.0}", 100.0 * grip.length()), "%", area, canvas);
    let radius = area.height() / 2.0;
    let centre = area.at(1.0, 0.5) - dvec2(radius, 0.0);
    canvas.disc(centre, radius, theme::GRID);
    for axis in [DVec2::X, DVec2::Y] {
        let arms = Area::around([centre - axis * radius, centre + axis * radius]);
        canvas.rectangle(arms.inset(-0.5), theme::BACKGROUND);
    }
    let colour = if grip.x < 0.0 { theme::BAD } else { theme::GOOD };
    let colour = theme::TEXT.mix(colour, (3.0 * grip.x.abs()).min(1.0));
    let tip = centre - dvec2(grip.y, grip.x) * (radius - 2.0 * state.unit);
    canvas.line([centre, tip], 1.5 * state.unit, colour);
    canvas.disc(tip, 4.0 * state.unit, colour);
}

fn draw_reading(
    state: &FrameState,
    caption: &str,
    value: &str,
    suffix: &str,
    area: Area,
    canvas: &mut Canvas,
) {
    canvas.text(caption, area.at(0.0, 0.08), state.text(10.0, theme::DIM_TEXT));
    let start = area.at(0.0, 0.48);
    let width = canvas.text(value, start, state.text(22.0, theme::TEXT).bold());
    canvas.text(suffix, start + dvec2(width, 3.5 * state.unit), state.text(12.0, theme::DIM_TEXT));
}

/// A bar along the foot of a cell.
fn gauge(state: &FrameState, cell: Area) -> Area {
    Area::new(cell.min.x, cell.max.y - 7.0 * state.unit, cell.width(), 5.0 * state.unit)
}
