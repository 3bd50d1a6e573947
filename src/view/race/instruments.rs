//! The chosen car's lap, speed, steering and grip.

use glam::{DVec2, dvec2};

use super::{Moment, speed_scale};
use crate::replay::{Sample, State};
use crate::text::clock;
use crate::track::mph;
use crate::view::{Area, Canvas, Colour, theme};

/// The angle at either end of the steering gauge. A car on the limit uses about a third of it.
const FULL_STEERING: f64 = 0.25;

pub(super) fn draw(moment: &Moment, area: Area, canvas: &mut Canvas) {
    let unit = moment.unit;
    moment.draw_panel(area, canvas);
    let mut rest = area.inset(12.0 * unit);
    let mut take_from_right = |width: f64| {
        let (left, cell) = rest.split_left(rest.width() - width * unit);
        rest = left.split_left(left.width() - 20.0 * unit).0;
        cell
    };
    if !moment.replay.is_movie() {
        draw_grip(moment, take_from_right(112.0), canvas);
        draw_steering(moment, take_from_right(90.0), canvas);
    }
    draw_speed(moment, take_from_right(100.0), canvas);
    draw_driver(moment, rest, canvas);
}

fn draw_driver(moment: &Moment, area: Area, canvas: &mut Canvas) {
    let (entry, car) = (moment.chosen, &moment.cars[moment.chosen]);
    let (stripe, area) = area.split_left(14.0 * moment.unit);
    canvas.rectangle(stripe.split_left(5.0 * moment.unit).0, theme::series(entry));
    let name = moment.text(16.0, theme::TEXT).bold();
    canvas.text(&name.fit(&moment.labels[entry], area.width()), area.at(0.0, 0.14), name);

    let (doing, colour) = doing(car);
    let style = moment.text(12.0, theme::DIM_TEXT);
    let doing = style.fit(&format!("P{} · {doing}", car.place.saturating_add(1)), area.width());
    canvas.text(&doing, area.at(0.0, 0.55), style.coloured(colour));

    let last = moment.replay.laps(entry).take_while(|lap| lap.end <= moment.time).last();
    if let Some((last, best)) = last.zip(moment.replay.best_lap(entry, moment.time)) {
        let [last, best] = [last, best].map(|lap| clock(lap.seconds()));
        let times = format!("last {last} · best {best}");
        let times = if style.width(&times) > area.width() { format!("last {last}") } else { times };
        canvas.text(&times, area.at(0.0, 0.9), style);
    }
}

pub(crate) fn doing(car: &Sample) -> (String, Colour) {
    match car.state {
        _ if car.has_finished => ("finished".into(), theme::GOOD),
        State::Retired(reason) => (format!("out: {reason}"), theme::BAD),
        State::Pitting => ("in the pit lane".into(), theme::ACCENT),
        State::InPitBox => ("in its pit box".into(), theme::ACCENT),
        State::Absent => ("absent".into(), theme::DIM_TEXT),
        State::Running => (format!("lap {}", car.laps.saturating_add(1)), theme::TEXT),
    }
}

/// The bar is also the key to the trail's colours.
fn draw_speed(moment: &Moment, area: Area, canvas: &mut Canvas) {
    let (speed, scale) = (mph(moment.cars[moment.chosen].speed), speed_scale());
    draw_reading(moment, "SPEED", &format!("{speed:.0}"), " mph", area, canvas);
    let bar = gauge(moment, area);
    canvas.shade(bar, |place| scale.colour(scale.low + place.x * (scale.high - scale.low)));
    let needle = bar.at(((speed - scale.low) / (scale.high - scale.low)).clamp(0.0, 1.0), 0.5);
    canvas.disc(needle, 5.5 * moment.unit, theme::BACKGROUND);
    canvas.disc(needle, 3.5 * moment.unit, theme::TEXT);
}

fn draw_steering(moment: &Moment, area: Area, canvas: &mut Canvas) {
    let alpha = moment.cars[moment.chosen].alpha;
    let degrees = alpha.to_degrees();
    let side = match degrees {
        0.05.. => " left",
        ..=-0.05 => " right",
        _ => "",
    };
    draw_reading(moment, "STEERING", &format!("{:.1}°", degrees.abs()), side, area, canvas);
    let bar = gauge(moment, area);
    canvas.rectangle(bar, theme::GRID);
    let end = bar.at(0.5 - 0.5 * (alpha / FULL_STEERING).clamp(-1.0, 1.0), 1.0);
    canvas.rectangle(Area::around([bar.at(0.5, 0.0), end]), theme::ACCENT);
    canvas.rectangle(Area::around([bar.at(0.5, -0.3), bar.at(0.5, 1.3)]).inset(-0.5), theme::TEXT);
}

/// The tyres' force in their friction circle: up is driving, and down is braking.
fn draw_grip(moment: &Moment, area: Area, canvas: &mut Canvas) {
    let grip = moment.cars[moment.chosen].grip.clamp_length_max(1.0);
    draw_reading(moment, "GRIP", &format!("{:.0}", 100.0 * grip.length()), "%", area, canvas);
    let radius = area.height() / 2.0;
    let centre = area.at(1.0, 0.5) - dvec2(radius, 0.0);
    canvas.disc(centre, radius, theme::GRID);
    for axis in [DVec2::X, DVec2::Y] {
        let arms = Area::around([centre - axis * radius, centre + axis * radius]);
        canvas.rectangle(arms.inset(-0.5), theme::BACKGROUND);
    }
    let colour = if grip.x < 0.0 { theme::BAD } else { theme::GOOD };
    let colour = theme::TEXT.mix(colour, (3.0 * grip.x.abs()).min(1.0));
    let tip = centre - dvec2(grip.y, grip.x) * (radius - 2.0 * moment.unit);
    canvas.line([centre, tip], 1.5 * moment.unit, colour);
    canvas.disc(tip, 4.0 * moment.unit, colour);
}

fn draw_reading(
    moment: &Moment,
    caption: &str,
    value: &str,
    suffix: &str,
    area: Area,
    canvas: &mut Canvas,
) {
    canvas.text(caption, area.at(0.0, 0.08), moment.text(10.0, theme::DIM_TEXT));
    let start = area.at(0.0, 0.48);
    let width = canvas.text(value, start, moment.text(22.0, theme::TEXT).bold());
    canvas.text(
        suffix,
        start + dvec2(width, 3.5 * moment.unit),
        moment.text(12.0, theme::DIM_TEXT),
    );
}

/// A bar along the foot of a cell.
fn gauge(moment: &Moment, cell: Area) -> Area {
    Area::new(cell.min.x, cell.max.y - 7.0 * moment.unit, cell.width(), 5.0 * moment.unit)
}
