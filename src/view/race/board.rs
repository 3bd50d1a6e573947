//! The leaderboard.

use glam::dvec2;

use super::layout::BoardLayout;
use super::{FrameState, order};
use crate::replay::{CarState, Completeness, Replay, Sample};
use crate::sim::Stage;
use crate::sim::model::MAX_DAMAGE;
use crate::text::counted;
use crate::view::{Area, Canvas, Colour, theme};

/// A tank with fewer pounds is low: about two miles of racing.
const LOW_FUEL: f64 = 3.0;

pub(super) fn draw(state: &FrameState, board: &BoardLayout, canvas: &mut Canvas) {
    let (unit, area) = (state.unit, board.area);
    state.draw_panel(area, canvas);
    draw_heading(state, area.inset(14.0 * unit), canvas);

    // Where each column ends.
    let [gap, fuel, damage, stops] =
        if board.is_wide { [132.0, 96.0, 44.0, 12.0] } else { [12.0; 4] }
            .map(|from_right| area.max.x - from_right * unit);
    let caption = state.text(10.0, theme::DIM_TEXT).right();
    let captions = [("GAP", gap), ("FUEL", fuel), ("DAMAGE", damage), ("PITS", stops)];
    for (text, x) in captions.into_iter().take(if board.is_wide { 4 } else { 1 }) {
        canvas.text(text, dvec2(x, area.min.y + 60.0 * unit), caption);
    }

    let chosen_place = state.order.iter().position(|&entry| entry == state.chosen);
    for (place, row) in board.rows(state.order.len(), chosen_place.unwrap_or(0)) {
        let entry = state.order[place];
        let car = &state.cars[entry];
        let (left, y) = (row.min.x, row.centre().y);
        if entry == state.chosen {
            canvas.rectangle(row, theme::GRID);
        }
        let is_out = car.state.is_retired() && !car.has_finished;
        let size = if row.height() > 20.0 * unit { 13.5 } else { 12.0 };
        let style = state.text(size, if is_out { theme::DIM_TEXT } else { theme::TEXT });
        canvas.text(&(place + 1).to_string(), dvec2(left + 25.0 * unit, y), style.bold().right());
        let stripe = Area::new(left + 31.0 * unit, y - 6.5 * unit, 5.0 * unit, 13.0 * unit);
        canvas.rectangle(stripe, theme::series(entry));

        let (text, colour) =
            GapLabel::of(state.replay, state.time, &state.cars, &state.order, place).text();
        let mut end = gap - canvas.text(&text, dvec2(gap, y), style.coloured(colour).right());
        if car.has_finished {
            end -= 13.0 * unit;
            draw_flag(Area::new(end, y - 4.5 * unit, 9.0 * unit, 9.0 * unit), canvas);
        }
        let start = left + 43.0 * unit;
        let name = style.fit(&state.labels[entry], end - start - 5.0 * unit);
        canvas.text(&name, dvec2(start, y), style);
        if board.is_wide {
            let mut number = |value: u32, x, is_alarming| {
                let colour = if is_alarming { theme::BAD } else { theme::DIM_TEXT };
                canvas.text(&value.to_string(), dvec2(x, y), state.text(12.0, colour).right());
            };
            let [is_low_on_fuel, is_badly_damaged] = warnings(car);
            number(car.fuel.round() as u32, fuel, is_low_on_fuel);
            number(car.damage, damage, is_badly_damaged);
            number(car.stops, stops, false);
        }
    }
}

fn draw_heading(state: &FrameState, area: Area, canvas: &mut Canvas) {
    let style = state.text(19.0, theme::TEXT).bold();
    let name = style.fit(title(state.replay), area.width());
    canvas.text(&name, area.min + dvec2(0.0, 8.0 * state.unit), style);
    if let Some(&leader) = state.order.first() {
        let text = progress(state.replay, &state.cars[leader]);
        let style = state.text(13.0, theme::ACCENT);
        canvas.text(&text, area.min + dvec2(0.0, 29.0 * state.unit), style);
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
pub(crate) fn warnings(car: &Sample) -> [bool; 2] {
    [car.fuel.round() < LOW_FUEL, car.damage > MAX_DAMAGE * 2 / 3]
}

/// What the gap column says of a car.
#[derive(Clone, Copy)]
pub(crate) enum GapLabel {
    Out,
    Pitting,
    /// The session has ended before the car finished.
    StillRunning,
    /// The car leads, or has yet to start.
    Level,
    Seconds(f64),
    Laps(usize),
}

impl GapLabel {
    /// The label of the car in a `place` of the `order` at a `time`.
    pub fn of(replay: &Replay, time: f64, cars: &[Sample], order: &[usize], place: usize) -> Self {
        let [leader, car] = [0, place].map(|place| &cars[order[place]]);
        let is_over = replay.completeness() == Completeness::Whole
            && !replay.is_movie()
            && replay.frames_at(time) as u64 == replay.ticks();
        match car.state {
            CarState::Retired(_) if !car.has_finished => Self::Out,
            _ if is_over && !car.has_finished => Self::StillRunning,
            CarState::Pitting | CarState::InPitBox if !car.has_finished => Self::Pitting,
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

    pub fn text(self) -> (String, Colour) {
        match self {
            Self::Out => ("OUT".into(), theme::BAD),
            Self::Pitting => ("PIT".into(), theme::ACCENT),
            Self::StillRunning => ("still running".into(), theme::DIM_TEXT),
            Self::Level => ("–".into(), theme::DIM_TEXT),
            Self::Seconds(gap @ ..100.0) => (format!("+{gap:.2}"), theme::TEXT),
            Self::Seconds(gap) => (format!("+{gap:.0}"), theme::TEXT),
            Self::Laps(laps) => (format!("+{}", counted(laps, "lap")), theme::TEXT),
        }
    }
}

/// How far a car is behind the leader, on a track that is `lap` feet long.
pub fn gap(car: &Sample, leader: &Sample, lap: f64) -> String {
    GapLabel::behind(car, leader, lap).text().0
}

/// The leaderboard at a `time`: each entry and its gap, from the leader back.
pub fn standings(replay: &Replay, time: f64) -> Vec<(usize, String)> {
    let cars = replay.samples_at(time);
    let order = order(&cars);
    let row = |place| (order[place], GapLabel::of(replay, time, &cars, &order, place).text().0);
    (0..order.len()).map(row).collect()
}

fn draw_flag(area: Area, canvas: &mut Canvas) {
    let side = (area.width() / 3.0).round();
    for (across, down) in [(0.0, 0.0), (2.0, 0.0), (1.0, 1.0), (0.0, 2.0), (2.0, 2.0)] {
        let min = area.min + side * dvec2(across, down);
        canvas.rectangle(Area { min, max: min + side }, theme::DIM_TEXT);
    }
}
