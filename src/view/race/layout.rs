//! Where the parts of a frame go, for any size of canvas.

use std::ops::Range;

use crate::view::Area;

/// The leaderboard's height above its first row, in units.
const BOARD_HEADING: f64 = 70.0;

/// Panels that a small canvas has no room for are `None`.
#[derive(Clone, Debug)]
pub(super) struct ScreenLayout {
    /// The scale of the interface: 1 in a window of 1280 × 720.
    pub unit: f64,
    /// What the panels leave free for the track.
    pub track_area: Area,
    pub board: Option<BoardLayout>,
    pub instruments: Option<Area>,
    pub inset_map: Option<Area>,
    pub footer: Area,
    /// The part of the footer that stands for the time.
    pub timeline: Area,
}

#[derive(Clone, Debug)]
pub(super) struct BoardLayout {
    pub area: Area,
    /// Whether there is room for fuel, damage and stops.
    pub is_wide: bool,
    first_row: Area,
    rows: usize,
}

impl ScreenLayout {
    pub fn new(canvas: Area, cars: usize, has_panels: bool, has_instruments: bool) -> Self {
        let unit = (canvas.width() / 1280.0).min(canvas.height() / 720.0).max(0.8);
        let (size, gutter) = (canvas.size() / unit, 10.0 * unit);
        let (body, footer) = canvas.split_top(canvas.height() - 34.0 * unit);
        let [before, after] = if size.x > 560.0 { [92.0, 215.0] } else { [72.0, 64.0] };
        let timeline =
            footer.split_left(footer.width() - after * unit).0.split_left(before * unit).1;

        let mut track_area = body.inset(gutter);
        let board = (has_panels && size.x >= 560.0 && size.y >= 240.0).then(|| {
            let is_wide = size.x >= 940.0 && has_instruments;
            let (column, rest) = track_area.split_left(if is_wide { 340.0 } else { 220.0 } * unit);
            track_area = rest.split_left(gutter).1;
            BoardLayout::new(column, cars, is_wide, unit)
        });
        let has_room = has_panels && track_area.width() >= 520.0 * unit && size.y >= 420.0;
        let instruments = has_room.then(|| {
            let (rest, strip) = track_area.split_top(track_area.height() - 76.0 * unit);
            track_area = rest;
            let width = strip.width().min(if has_instruments { 660.0 } else { 380.0 } * unit);
            Area::new(strip.centre().x - width / 2.0, strip.min.y, width, strip.height())
        });
        let inset_map = has_room.then(|| {
            Area::new(track_area.max.x - 190.0 * unit, track_area.min.y, 190.0 * unit, 140.0 * unit)
        });
        Self { unit, track_area, board, instruments, inset_map, footer, timeline }
    }

    /// Everything that hides the track.
    pub fn panels(&self) -> impl Iterator<Item = Area> {
        let board = self.board.as_ref().map(|board| board.area);
        [board, self.instruments, Some(self.footer)].into_iter().flatten()
    }
}

impl BoardLayout {
    fn new(column: Area, cars: usize, is_wide: bool, unit: f64) -> Self {
        let (heading, foot) = (BOARD_HEADING * unit, 8.0 * unit);
        let room = column.height() - heading - foot;
        let height = (room / cars.max(1) as f64).clamp(16.0 * unit, 25.0 * unit).floor();
        let rows = cars.min((room / height) as usize);
        Self {
            area: column.split_top(heading + rows as f64 * height + foot).0,
            is_wide,
            first_row: column.split_top(heading).1.split_top(height).0,
            rows,
        }
    }

    /// The places that have a row, and each row's area. If not all fit, `chosen` is among them.
    pub fn rows(&self, cars: usize, chosen: usize) -> impl Iterator<Item = (usize, Area)> {
        let Area { min, max } = self.first_row;
        self.places(cars, chosen).zip(0..).map(move |(place, row)| {
            let down = glam::dvec2(0.0, f64::from(row) * (max.y - min.y));
            (place, Area { min: min + down, max: max + down })
        })
    }

    fn places(&self, cars: usize, chosen: usize) -> Range<usize> {
        let end = (chosen + 3.min(self.rows)).max(self.rows).min(cars);
        end.saturating_sub(self.rows)..end
    }
}
