//! The overlay that lists the keys.

use glam::dvec2;

use super::input::HELP;
use crate::view::{Area, Canvas, TextStyle, theme};

pub(super) fn draw(canvas: &mut Canvas) {
    const ROW: f64 = 27.0;
    let size = dvec2(480.0, ROW * (HELP.len() as f64 + 2.6));
    let room = canvas.area().size();
    let unit = (room / size).min_element().min((room.y / 720.0).max(1.0));
    let min = (room - size * unit) / 2.0;
    let area = Area { min, max: min + size * unit };
    canvas.rounded_rectangle(area.inset(-1.0), 13.0 * unit, theme::DIM_TEXT.mix(theme::GRID, 0.6));
    canvas.rounded_rectangle(area, 12.0 * unit, theme::BACKGROUND);

    let style = TextStyle::new(15.0 * unit, theme::TEXT);
    let title = TextStyle::new(19.0 * unit, theme::TEXT).bold().centred();
    canvas.text("Keys", area.at(0.5, 0.0) + dvec2(0.0, ROW * unit), title);
    for (&(keys, action), row) in HELP.iter().zip(0..) {
        let middle = area.at(0.37, 0.0) + dvec2(0.0, (f64::from(row) + 2.4) * ROW * unit);
        let gap = dvec2(12.0 * unit, 0.0);
        canvas.text(keys, middle - gap, style.coloured(theme::ACCENT).bold().right());
        canvas.text(action, middle + gap, style);
    }
}
