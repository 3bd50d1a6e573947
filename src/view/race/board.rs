//! The leaderboard.

use glam::dvec2;

use super::layout::Board;
use super::{Moment, order};
use crate::replay::{Replay, Sample, State};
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

        let (text, colour) =
            Standing::of(moment.replay, &moment.cars, &moment.order, place).phrase();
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
            let [is_dry, is_battered] = alarms(car);
            number(car.fuel.round() as u32, fuel, is_dry);
            number(car.damage, damage, is_battered);
            number(car.stops, stops, false);
        }
    }
}

fn draw_heading(moment: &Moment, area: Area, canvas: &mut Canvas) {
    let style = moment.text(19.0, theme::TEXT).bold();
    let name = style.fit(title(moment.replay), area.width());
    canvas.text(&name, area.min + dvec2(0.0, 8.0 * moment.unit), style);
    if let Some(&leader) = moment.order.first() {
        let text = progress(moment.replay, &moment.cars[leader]);
        canvas.text(
            &text,
            area.min + dvec2(0.0, 29.0 * moment.unit),
            moment.text(13.0, theme::ACCENT),
        );
    }
}

pub(crate) fn title(replay: &Replay) -> &str {
    let name = replay.header().track.name();
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// How far the session has come.
pub(crate) fn progress(replay: &Replay, leader: &Sample) -> String {
    let settings = &replay.header().settings;
    let stage = match settings.stage {
        Stage::Practice => "Practice · ",
        Stage::Qualifying => "Qualifying · ",
        Stage::Race => "",
    };
    let (lap, laps) = (leader.laps.saturating_add(1), settings.laps);
    match leader.has_finished {
        true => format!("{stage}Finished"),
        false if replay.is_movie() => format!("{stage}Lap {lap}"),
        false => format!("{stage}Lap {lap} of {laps}"),
    }
}

/// Whether the car is low on fuel, and whether it is badly damaged.
pub(crate) fn alarms(car: &Sample) -> [bool; 2] {
    [car.fuel.round() < LOW_FUEL, car.damage > MAX_DAMAGE * 2 / 3]
}

/// What the gap column says of a car.
#[derive(Clone, Copy)]
pub(crate) enum Standing {
    Out,
    Pitting,
    /// It leads, or has yet to start.
    Level,
    Seconds(f64),
    Laps(usize),
}

impl Standing {
    /// That of the car in a `place` of the `order`.
    pub fn of(replay: &Replay, cars: &[Sample], order: &[usize], place: usize) -> Self {
        let [leader, car] = [0, place].map(|place| &cars[order[place]]);
        match car.state {
            State::Retired(_) if !car.has_finished => Self::Out,
            State::Pitting | State::InPitBox if !car.has_finished => Self::Pitting,
            _ if place == 0 || car.progress < 0.0 => Self::Level,
            _ => Self::behind(car, leader, replay.header().track.length()),
        }
    }

    fn behind(car: &Sample, leader: &Sample, lap: f64) -> Self {
        // Cars drive on after the finish, but that gains them nothing.
        let laps =
            |car: &Sample| if car.has_finished { car.laps.into() } else { car.progress / lap };
        match (laps(leader) - laps(car)) as usize {
            0 => Self::Seconds(car.gap),
            laps => Self::Laps(laps),
        }
    }

    pub fn phrase(self) -> (String, Colour) {
        match self {
            Self::Out => ("OUT".into(), theme::BAD),
            Self::Pitting => ("PIT".into(), theme::ACCENT),
            Self::Level => ("–".into(), theme::DIM_TEXT),
            Self::Seconds(gap @ ..100.0) => (format!("+{gap:.2}"), theme::TEXT),
            Self::Seconds(gap) => (format!("+{gap:.0}"), theme::TEXT),
            Self::Laps(laps) => (format!("+{}", counted(laps, "lap")), theme::TEXT),
        }
    }
}

/// How far a car is behind the leader, on a track that is `lap` feet long.
pub fn gap(car: &Sample, leader: &Sample, lap: f64) -> String {
    Standing::behind(car, leader, lap).phrase().0
}

/// The leaderboard at a `time`: each entry and its gap, from the leader back.
pub fn standings(replay: &Replay, time: f64) -> Vec<(usize, String)> {
    let cars = replay.samples_at(time);
    let order = order(&cars);
    let row = |place| (order[place], Standing::of(replay, &cars, &order, place).phrase().0);
    (0..order.len()).map(row).collect()
}

fn draw_flag(area: Area, canvas: &mut Canvas) {
    let side = (area.width() / 3.0).round();
    for (across, down) in [(0.0, 0.0), (2.0, 0.0), (1.0, 1.0), (0.0, 2.0), (2.0, 2.0)] {
        let min = area.min + side * dvec2(across, down);
        canvas.rectangle(Area { min, max: min + side }, theme::DIM_TEXT);
    }
}
