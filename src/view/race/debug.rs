//! The debug data of the chosen car's driver.

use glam::{DVec2, dvec2};

use super::FrameState;
use crate::driver::DebugData;
use crate::view::map::Camera;
use crate::view::{Area, Canvas, Colour, theme};

const COLOURS: [usize; 8] = [6, 7, 9, 14, 4, 15, 8, 5];
const ROW: f64 = 18.0;

/// The colour of each shape. Shapes of one name share a colour.
pub(crate) fn colours(data: &DebugData) -> Vec<Colour> {
    let mut names = Vec::new();
    let colour = |name| {
        let known = names.iter().position(|known| *known == name);
        names.extend(known.is_none().then_some(name));
        theme::series(COLOURS[known.unwrap_or(names.len() - 1) % COLOURS.len()])
    };
    data.shapes().iter().map(|shape| &shape.name).map(colour).collect()
}

/// A number, short enough for the panel.
pub(crate) fn reading(value: f64) -> String {
    match value.abs() {
        size if size < 1e9 && value.fract() == 0.0 => format!("{}", value + 0.0),
        ..0.001 | 1e6.. => format!("{value:.2e}"),
        ..1.0 => format!("{value:.3}"),
        _ => format!("{value:.2}"),
    }
}

pub(super) fn draw_shapes(
    state: &FrameState,
    data: &DebugData,
    camera: &Camera,
    canvas: &mut Canvas,
) {
    for (shape, colour) in data.shapes().iter().zip(colours(data)) {
        let pixels = shape.points.iter().map(|&point| camera.pixel(point));
        if shape.is_line && shape.points.len() > 1 {
            canvas.line(pixels, 2.0 * state.unit, colour);
        } else {
            let radius = (1.5 * camera.scale).clamp(1.5 * state.unit, 3.0 * state.unit);
            pixels.for_each(|pixel| canvas.disc(pixel, radius, colour));
        }
    }
}

/// The numbers, then the key to the shapes, in a panel whose top right is at `corner`.
pub(super) fn draw_panel(state: &FrameState, data: &DebugData, corner: DVec2, canvas: &mut Canvas) {
    let mut rows: Vec<_> =
        data.values().iter().map(|(name, value)| (name, reading(*value), theme::TEXT)).collect();
    for (shape, colour) in data.shapes().iter().zip(colours(data)) {
        let row = (&shape.name, String::from(if shape.is_line { "—" } else { "•••" }), colour);
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    let size = dvec2(190.0, ROW * rows.len() as f64 + 12.0) * state.unit;
    let area = Area::new(corner.x - size.x, corner.y, size.x, size.y);
    state.draw_panel(area, canvas);
    for ((name, text, colour), row) in rows.into_iter().zip(0..) {
        let y = area.min.y + (6.0 + ROW * (f64::from(row) + 0.5)) * state.unit;
        let (left, right) = (area.min.x + 10.0 * state.unit, area.max.x - 10.0 * state.unit);
        let taken = canvas.text(&text, dvec2(right, y), state.text(12.0, colour).right());
        let style = state.text(12.0, theme::DIM_TEXT);
        canvas.text(&style.fit(name, right - left - taken - 6.0), dvec2(left, y), style);
    }
}
