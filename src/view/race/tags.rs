//! The tags that give each car's place and name.

use glam::{DVec2, dvec2};

use super::FrameState;
use super::cars::{by_importance, radius};
use crate::view::map::Camera;
use crate::view::{Area, Canvas, theme};

const TEXT_SIZE: f64 = 12.0;
const WIDEST_NAME: f64 = 130.0;

struct Tag {
    entry: usize,
    place: String,
    name: String,
    area: Area,
    /// The width of the part that has the place.
    badge: f64,
}

/// Gives each car a tag where one fits, clear of the `panels`, the cars and the other tags.
pub(super) fn draw(state: &FrameState, panels: &[Area], camera: &Camera, canvas: &mut Canvas) {
    let tags = lay_out(state, panels, camera, canvas.area());
    for Tag { entry, area, .. } in &tags {
        let car = camera.pixel(state.cars[*entry].position);
        let end = car.clamp(area.inset(3.0).min, area.inset(3.0).max);
        let start = car.move_towards(end, 0.7 * radius(state, camera));
        canvas.line([start, end], 1.0, theme::series(*entry));
    }
    for Tag { entry, place, name, area, badge } in tags {
        if entry == state.chosen {
            canvas.rectangle(area.inset(-1.0), theme::TEXT);
        }
        let (colour, (left, right)) = (theme::series(entry), area.split_left(badge));
        canvas.rectangle(left, colour);
        canvas.rectangle(right, theme::BACKGROUND);
        let ink = if state.cars[entry].state.is_retired() { theme::DIM_TEXT } else { theme::TEXT };
        let style = state.text(TEXT_SIZE, ink).centred();
        canvas.text(&place, left.centre(), style.coloured(colour.text_colour()).bold());
        canvas.text(&name, right.centre(), style);
    }
}

fn lay_out(state: &FrameState, panels: &[Area], camera: &Camera, screen: Area) -> Vec<Tag> {
    let (unit, radius) = (state.unit, radius(state, camera));
    let style = state.text(TEXT_SIZE, theme::TEXT);
    let centre = |entry: usize| camera.pixel(state.cars[entry].position);
    let cars = state.order.iter().map(|&entry| Area::around([centre(entry)]).inset(-0.7 * radius));
    let mut taken: Vec<_> = cars.chain(panels.iter().copied()).collect();
    let shows = |at: DVec2| screen.contains(at) && !panels.iter().any(|panel| panel.contains(at));

    let tag = |entry: usize| {
        let place = state.cars[entry].place.saturating_add(1).to_string();
        let name = style.fit(&state.labels[entry], WIDEST_NAME * unit);
        let badge = style.bold().width(&place) + 9.0 * unit;
        let size = dvec2(badge + style.width(&name) + 10.0 * unit, 17.0 * unit);
        let area = tag_positions(centre(entry), radius + 3.0 * unit, size).find(|spot| {
            let is_on_screen = screen.contains(spot.min) && screen.contains(spot.max);
            is_on_screen && !taken.iter().any(|other| other.overlaps(*spot))
        })?;
        taken.push(area.inset(-unit));
        Some(Tag { entry, place, name, area, badge })
    };
    by_importance(state).filter(|&entry| shows(centre(entry))).filter_map(tag).collect()
}

/// Where a tag of this `size` could go, best first.
fn tag_positions(car: DVec2, clearance: f64, size: DVec2) -> impl Iterator<Item = Area> {
    const DIRECTIONS: [[f64; 2]; 6] =
        [[1., -1.], [1., 1.], [-1., -1.], [-1., 1.], [0., -1.], [0., 1.]];
    (0..3).flat_map(move |ring| {
        let reach = dvec2(0.5 * clearance, clearance + f64::from(ring) * (size.y + 3.0));
        DIRECTIONS.map(|way| {
            let min = (car + DVec2::from(way) * (reach + size / 2.0) - size / 2.0).round();
            Area { min, max: min + size }
        })
    })
}
