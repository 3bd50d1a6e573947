//! The leaderboard.

use glam::dvec2;

use super::Moment;
use super::layout::Board;
use crate::replay::{Sample, State};
use crate::sim::Stage;
use crate::sim::model::MAX_DAMAGE;
use crate::text::counted;
use crate::view::{Area, Canvas, Colour, theme};

/// Pounds: about two miles of racing.
const LOW_FUEL: f64 = 3.0;

pub(super) fn draw(moment: &Moment, board: &Board, canvas: &mut Canvas) {
    let (unit, area) = (moment.unit, board.area);
    moment.draw_panel(area, canvas);
    draw_heading(moment, area.inset(14.0 * unit), canvas);

    // Where each column ends.
    let [gap, fuel, damage, stops] =
        if board.is_wide { [132.0, 96.0, 44.0, 12.0] } else { [12.0; 4] }
            .map(|from_right| area.max.x - from_right * unit);
    let caption = moment.text(10.0, theme::DIM_TEXT).right();
    let captions = [("GAP", gap), ("FUEL", fuel), ("DAMAGE", damage), ("PITS", stops)];
    for (text, x) in captions.into_iter().take(if board.is_wide { 4 } else { 1 }) {
        canvas.text(text, dvec2(x, area.min.y + 60.0 * unit), caption);
    }

    let chosen_place = moment.order.iter().position(|&entry| entry == moment.chosen);
    for (place, row) in board.rows(moment.order.len(), chosen_place.unwrap_or(0)) {
        let entry = moment.order[place];
        let car = &moment.cars[entry];
        let (left, y) = (row.min.x, row.centre().y);
        if entry == moment.chosen {
            canvas.rectangle(row, theme::GRID);
        }
        let is_out = car.state.is_retired() && !car.has_finished;
        let size = if row.height() > 20.0 * unit { 13.5 } else { 12.0 };
        let style = moment.text(size, if is_out { theme::DIM_TEXT } else { theme::TEXT });
        canvas.text(&(place + 1).to_string(), dvec2(left + 25.0 * unit, y), style.bold().right());
        let stripe = Area::new(left + 31.0 * unit, y - 6.5 * unit, 5.0 * unit, 13.0 * unit);
        canvas.rectangle(stripe, theme::series(entry));

        let (text, colour) = standing(moment, place);
        let mut end = gap - canvas.text(&text, dvec2(gap, y), style.coloured(colour).right());
        if car.has_finished {
            end -= 13.0 * unit;
            draw_flag(Area::new(end, y - 4.5 * unit, 9.0 * unit, 9.0 * unit), canvas);
        }
        let start = left + 43.0 * unit;
        canvas.text(
            &style.fit(&moment.labels[entry], end - start - 5.0 * unit),
            dvec2(start, y),
            style,
        );
        if board.is_wide {
            let mut number = |value: u32, x, is_alarming| {
                let colour = if is_alarming { theme::BAD } else { theme::DIM_TEXT };
                canvas.text(&value.to_string(), dvec2(x, y), moment.text(12.0, colour).right());
            };
            number(car.fuel.round() as u32, fuel, car.fuel.round() < LOW_FUEL);
            number(car.damage, damage, car.damage > MAX_DAMAGE * 2 / 3);
            number(car.stops, stops, false);
        }
    }
}

fn draw_heading(moment: &Moment, area: Area, canvas: &mut Canvas) {
    let header = moment.replay.header();
    let name = header.track.name();
    let title = moment.text(19.0, theme::TEXT).bold();
    let name = title.fit(name.rsplit_once('.').map_or(name, |(stem, _)| stem), area.width());
    canvas.text(&name, area.min + dvec2(0.0, 8.0 * moment.unit), title);

    let Some(leader) = moment.order.first().map(|&entry| &moment.cars[entry]) else { return };
    let stage = match header.settings.stage {
        Stage::Practice => "Practice · ",
        Stage::Qualifying => "Qualifying · ",
        Stage::Race => "",
    };
    let (lap, laps) = (leader.laps.saturating_add(1), header.settings.laps);
    let progress = match leader.has_finished {
        true => format!("{stage}Finished"),
        false if moment.replay.is_movie() => format!("{stage}Lap {lap}"),
        false => format!("{stage}Lap {lap} of {laps}"),
    };
    canvas.text(
        &progress,
        area.min + dvec2(0.0, 29.0 * moment.unit),
        moment.text(13.0, theme::ACCENT),
    );
}

/// What the gap column says of the car in a `place`.
fn standing(moment: &Moment, place: usize) -> (String, Colour) {
    let [leader, car] = [0, place].map(|place| &moment.cars[moment.order[place]]);
    let (text, colour) = match car.state {
        State::Retired(_) if !car.has_finished => ("OUT", theme::BAD),
        State::Pitting | State::InPitBox if !car.has_finished => ("PIT", theme::ACCENT),
        _ if place == 0 || car.progress < 0.0 => ("–", theme::DIM_TEXT),
        _ => return (gap(car, leader, moment.replay.header().track.length()), theme::TEXT),
    };
    (text.into(), colour)
}

/// How far a car is behind the leader, on a track that is `lap` feet long.
pub fn gap(car: &Sample, leader: &Sample, lap: f64) -> String {
    // Cars drive on after the finish, but that gains them nothing.
    let laps = |car: &Sample| if car.has_finished { car.laps.into() } else { car.progress / lap };
    match (laps(leader) - laps(car)) as usize {
        0 if car.gap < 100.0 => format!("+{:.2}", car.gap),
        0 => format!("+{:.0}", car.gap),
        laps => format!("+{}", counted(laps, "lap")),
    }
}

fn draw_flag(area: Area, canvas: &mut Canvas) {
    let side = (area.width() / 3.0).round();
    for (across, down) in [(0.0, 0.0), (2.0, 0.0), (1.0, 1.0), (0.0, 2.0), (2.0, 2.0)] {
        let min = area.min + side * dvec2(across, down);
        canvas.rectangle(Area { min, max: min + side }, theme::DIM_TEXT);
    }
}
