//! The cars on the track, and the chosen one's trail.

use glam::{DVec2, dvec2};

use super::{FrameState, speed_scale};
use crate::replay::{ReplayHeader, Sample};
use crate::sim::model::{CAR_LENGTH, TICK};
use crate::track::mph;
use crate::view::map::{Camera, svg_path};
use crate::view::{Canvas, Colour, theme};

/// The length of the trail: eleven seconds.
const TRAIL_TICKS: u64 = 200;
/// A car that would be shorter than `SHORTEST_CAR` units is drawn as a dot of the radius `DOT`.
const SHORTEST_CAR: f64 = 12.0;
const DOT: f64 = 5.0;

const TYRE: Colour = Colour::hex(0x0c0d10);
const WRECK: Colour = Colour::hex(0x6b7078);

/// The left half of a car that fills the simulator's 20 by 10 feet, from the nose back.
#[rustfmt::skip]
const BODY: [[f64; 2]; 14] = [
    [10.0, 1.2], [9.5, 4.4], [8.0, 4.4], [8.0, 1.0], [3.4, 1.5], [2.0, 3.5], [-1.8, 3.5],
    [-4.4, 1.9], [-7.6, 1.3], [-7.6, 2.6], [-8.2, 2.6], [-8.2, 3.9], [-10.0, 3.9], [-10.0, 0.0],
];
const COCKPIT: [[f64; 2]; 4] = [[2.6, 0.5], [1.4, 1.1], [-1.4, 1.1], [-5.5, 0.2]];
/// The middle of the left wheel on each axle, and half its length and width.
const AXLES: [([f64; 2], [f64; 2]); 2] = [([5.5, 3.9], [1.8, 1.0]), ([-5.7, 3.8], [2.0, 1.2])];

pub(super) fn draw_trail(state: &FrameState, camera: &Camera, canvas: &mut Canvas) {
    let now = (state.time / TICK) as u64;
    let past = (now.saturating_sub(TRAIL_TICKS)..=now)
        .map(|frame| state.replay.sample(frame, state.chosen));
    let cars = past.chain([state.cars[state.chosen]]);
    let path = cars.map(|car| (camera.pixel(car.position), mph(car.speed)));
    let width = (1.8 * camera.scale).clamp(2.5 * state.unit, 6.0 * state.unit);
    speed_scale().draw_line(path, width, canvas);
}

/// Leaders are drawn over the cars behind them, and the chosen car over all.
pub(super) fn draw(state: &FrameState, camera: &Camera, canvas: &mut Canvas) {
    let view = canvas.area().inset(-radius(state, camera) * 1.5);
    for entry in by_importance(state).rev() {
        let car = &state.cars[entry];
        let centre = camera.pixel(car.position);
        let paints @ [_, colour, ..] = paints(state.replay.header(), entry, car.state.is_retired());
        if !view.contains(centre) {
            continue;
        } else if CAR_LENGTH * camera.scale >= SHORTEST_CAR * state.unit {
            draw_car(car, paints, camera, canvas);
        } else {
            let rim = if entry == state.chosen { theme::TEXT } else { TYRE };
            canvas.disc(centre, (DOT + 1.4) * state.unit, rim);
            canvas.disc(centre, DOT * state.unit, colour);
        }
    }
}

fn draw_car(car: &Sample, paints: [Colour; 5], camera: &Camera, canvas: &mut Canvas) {
    let forward = DVec2::from_angle(car.heading);
    let pixel = |part: DVec2| camera.pixel(car.position + forward.rotate(part));
    let shadow = dvec2(0.6, 0.9) * camera.scale;
    canvas.polygon(mirrored(&BODY).map(|corner| pixel(corner) + shadow), Colour::BLACK.faded(0.35));
    canvas.polygons(wheels().map(|wheel| wheel.map(pixel)), paints[0]);
    for (half, &paint) in panels().into_iter().zip(&paints[1..]) {
        canvas.polygon(mirrored(half).map(pixel), paint);
    }
    canvas.disc(pixel(dvec2(0.2, 0.0)), 0.8 * camera.scale, theme::TEXT);
}

/// The colours of the wheels, the body, the nose, the tail and the cockpit. A body always has the
/// colour of its entry, as drivers may choose alike.
pub(crate) fn paints(header: &ReplayHeader, entry: usize, is_retired: bool) -> [Colour; 5] {
    let worn = |colour: Colour| colour.mix(WRECK, if is_retired { 0.7 } else { 0.0 });
    let body = worn(theme::series(entry));
    let [nose, tail] = match header.liveries.get(entry) {
        Some(Some(livery)) => livery.map(|rgb| worn(Colour { rgb, ..body })),
        _ => [body; 2],
    };
    [TYRE, body, nose, tail, body.mix(TYRE, 0.75)]
}

/// The parts that [`paints`] colours, as SVG paths.
pub(crate) fn paths() -> [String; 5] {
    let [body, nose, tail, cockpit] = panels().map(|half| svg_path([mirrored(half)]));
    [svg_path(wheels()), body, nose, tail, cockpit]
}

/// The left halves of the body, the nose, the tail and the cockpit.
fn panels() -> [&'static [[f64; 2]]; 4] {
    [&BODY, &BODY[..5], &BODY[7..], &COCKPIT]
}

fn mirrored(half: &[[f64; 2]]) -> impl Iterator<Item = DVec2> {
    let right = half.iter().rev().map(|&[x, y]| dvec2(x, -y));
    half.iter().copied().map(DVec2::from).chain(right)
}

fn wheels() -> impl Iterator<Item = [DVec2; 4]> {
    let wheel = |(middle, half): ([f64; 2], [f64; 2]), side: f64| {
        let corners = [[1., 1.], [-1., 1.], [-1., -1.], [1., -1.]].map(DVec2::from);
        corners.map(|corner| DVec2::from(middle) * dvec2(1.0, side) + corner * DVec2::from(half))
    };
    AXLES.into_iter().flat_map(move |axle| [wheel(axle, 1.0), wheel(axle, -1.0)])
}

/// The chosen car, then the others from the leader back.
pub(super) fn by_importance(state: &FrameState) -> impl DoubleEndedIterator<Item = usize> {
    let (chosen, order) = (state.chosen, state.order.iter().copied());
    order
        .clone()
        .filter(move |&entry| entry == chosen)
        .chain(order.filter(move |&entry| entry != chosen))
}

/// The pixels that a car takes up around its middle.
pub(super) fn radius(state: &FrameState, camera: &Camera) -> f64 {
    (CAR_LENGTH / 2.0 * camera.scale).max((DOT + 3.0) * state.unit)
}
