//! The cars on the track, their names, and the chosen one's trail.

use glam::{DVec2, dvec2};

use super::{Moment, speed_scale};
use crate::replay::{Sample, State};
use crate::sim::model::{CAR_LENGTH, TICK};
use crate::track::mph;
use crate::view::map::{Camera, draw_graded_path};
use crate::view::{Area, Canvas, Colour, theme};

/// Eleven seconds.
const TRAIL_TICKS: u64 = 200;
/// A car that would be shorter than this many units is drawn as a dot of this radius.
const SHORTEST_CAR: f64 = 15.0;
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

pub(super) fn draw_trail(moment: &Moment, camera: &Camera, canvas: &mut Canvas) {
    let now = (moment.time / TICK) as u64;
    let past = (now.saturating_sub(TRAIL_TICKS)..=now)
        .map(|frame| moment.replay.sample(frame, moment.chosen));
    let path: Vec<_> = past
        .chain([moment.cars[moment.chosen]])
        .map(|car| (car.position, mph(car.speed)))
        .collect();
    let width = (1.8 * camera.scale).clamp(2.5 * moment.unit, 6.0 * moment.unit);
    draw_graded_path(&path, &speed_scale(), width, camera, canvas);
}

/// Leaders are drawn over those behind them, and the chosen car over all.
pub(super) fn draw(moment: &Moment, camera: &Camera, canvas: &mut Canvas) {
    let view = canvas.area().inset(-radius(moment, camera) * 1.5);
    for entry in by_importance(moment).rev() {
        let car = &moment.cars[entry];
        let centre = camera.pixel(car.position);
        let colour = if is_retired(car) {
            theme::series(entry).mix(WRECK, 0.7)
        } else {
            theme::series(entry)
        };
        if !view.contains(centre) {
            continue;
        } else if CAR_LENGTH * camera.scale >= SHORTEST_CAR * moment.unit {
            draw_car(car, colour, camera, canvas);
        } else {
            let rim = if entry == moment.chosen { theme::TEXT } else { TYRE };
            canvas.disc(centre, (DOT + 1.4) * moment.unit, rim);
            canvas.disc(centre, DOT * moment.unit, colour);
        }
    }
}

/// Gives each car a tag where one fits. Tags keep clear of `taken`, and of the cars and each other.
pub(super) fn draw_names(
    moment: &Moment,
    mut taken: Vec<Area>,
    camera: &Camera,
    canvas: &mut Canvas,
) {
    let (unit, radius) = (moment.unit, radius(moment, camera));
    let centre = |entry: usize| camera.pixel(moment.cars[entry].position);
    taken.extend(
        moment.order.iter().map(|&entry| Area::around([centre(entry)]).inset(-0.7 * radius)),
    );
    let is_hidden = |at, panels: &[Area]| panels.iter().any(|panel| panel.contains(at));
    let (panels, screen) = (taken.len() - moment.order.len(), canvas.area());

    for entry in by_importance(moment) {
        let (car, centre) = (&moment.cars[entry], centre(entry));
        if !screen.contains(centre) || is_hidden(centre, &taken[..panels]) {
            continue;
        }
        let style = moment.text(12.0, if is_retired(car) { theme::DIM_TEXT } else { theme::TEXT });
        let (place, name) =
            ((car.place + 1).to_string(), style.fit(&moment.labels[entry], 130.0 * unit));
        let badge = style.bold().width(&place) + 9.0 * unit;
        let size = dvec2(badge + style.width(&name) + 10.0 * unit, 17.0 * unit);
        let is_free = |tag: &Area| {
            screen.contains(tag.min)
                && screen.contains(tag.max)
                && !taken.iter().any(|other| other.overlaps(*tag))
        };
        let Some(tag) = spots(centre, radius + 3.0 * unit, size).find(is_free) else { continue };
        taken.push(tag.inset(-unit));

        let nearest = centre.clamp(tag.min + 3.0, tag.max.max(tag.min + 6.0) - 3.0);
        let colour = theme::series(entry);
        canvas.line([centre.move_towards(nearest, 0.7 * radius), nearest], 1.0, colour);
        if entry == moment.chosen {
            canvas.rounded_rectangle(tag.inset(-1.0), 4.0 * unit, theme::TEXT);
        }
        let (left, right) = tag.split_left(badge);
        canvas.rectangle(left, colour);
        canvas.rectangle(right, theme::BACKGROUND);
        canvas.text(&place, left.centre(), style.coloured(colour.legible_ink()).bold().centred());
        canvas.text(&name, right.centre(), style.centred());
    }
}

/// Where a tag of this `size` could go, best first.
fn spots(centre: DVec2, clearance: f64, size: DVec2) -> impl Iterator<Item = Area> {
    const WAYS: [[f64; 2]; 6] = [[1., -1.], [1., 1.], [-1., -1.], [-1., 1.], [0., -1.], [0., 1.]];
    (0..4).flat_map(move |ring| {
        let reach = dvec2(0.5 * clearance, clearance + f64::from(ring) * (size.y + 3.0));
        WAYS.map(|way| {
            let min = (centre + DVec2::from(way) * (reach + size / 2.0) - size / 2.0).round();
            Area { min, max: min + size }
        })
    })
}

fn draw_car(car: &Sample, colour: Colour, camera: &Camera, canvas: &mut Canvas) {
    let forward = DVec2::from_angle(car.heading);
    let pixel = |part: DVec2| camera.pixel(car.position + forward.rotate(part));
    let mirrored = |half: &'static [[f64; 2]]| {
        let right = half.iter().rev().map(|&[x, y]| dvec2(x, -y));
        half.iter().copied().map(DVec2::from).chain(right).map(pixel)
    };
    let wheel = |(middle, half): ([f64; 2], [f64; 2]), side: f64| {
        let corners = [[1., 1.], [-1., 1.], [-1., -1.], [1., -1.]].map(DVec2::from);
        corners.map(|corner| {
            pixel(DVec2::from(middle) * dvec2(1.0, side) + corner * DVec2::from(half))
        })
    };
    let shadow = dvec2(0.6, 0.9) * camera.scale;
    canvas.polygon(mirrored(&BODY).map(|corner| corner + shadow), Colour::BLACK.faded(0.35));
    canvas.polygons(AXLES.into_iter().flat_map(|axle| [wheel(axle, 1.0), wheel(axle, -1.0)]), TYRE);
    canvas.polygon(mirrored(&BODY), colour);
    canvas.polygon(mirrored(&COCKPIT), colour.mix(TYRE, 0.75));
    canvas.disc(pixel(dvec2(0.2, 0.0)), 0.8 * camera.scale, theme::TEXT);
}

/// The chosen car, then the others from the leader back.
fn by_importance(moment: &Moment) -> impl DoubleEndedIterator<Item = usize> {
    let (chosen, order) = (moment.chosen, moment.order.iter().copied());
    order
        .clone()
        .filter(move |&entry| entry == chosen)
        .chain(order.filter(move |&entry| entry != chosen))
}

/// The pixels that a car takes up around its middle.
fn radius(moment: &Moment, camera: &Camera) -> f64 {
    (CAR_LENGTH / 2.0 * camera.scale).max((DOT + 3.0) * moment.unit)
}

fn is_retired(car: &Sample) -> bool {
    matches!(car.state, State::Retired(_))
}
