//! A track as its author needs to see it.

use std::path::Path;
use std::time::{Duration, Instant};

use glam::{DVec2, dvec2};

use super::draw_title;
use crate::files::FileError;
use crate::sim::grid::slot_place;
use crate::sim::model::{CAR_LENGTH, CAR_WIDTH};
use crate::text::printable;
use crate::track::import::Import;
use crate::track::{FEET_PER_MILE, PitLane, Source, Track, Warning};
use crate::view::map::{Camera, TrackMap};
use crate::view::{
    Area, Canvas, Colour, Input, Key, Scene, TextStyle, Ticks, Window, WindowError, theme,
};

const STRAIGHT: Colour = theme::TEXT;
const ARC: Colour = Colour::hex(0x6fc1ff);
const SOURCE: Colour = Colour::hex(0xff7ac2);
const GRID_SLOTS: usize = 12;
const MAX_WARNINGS_LISTED: usize = 4;
const LINE_HEIGHT: f64 = 20.0;
/// How often a watched file is read again. Editors save in too many ways for notifications to work.
const POLL: Duration = Duration::from_millis(200);

/// A track with its numbered segments, direction, grid, pits and warnings. In a window, the wheel
/// zooms, a drag moves it, and Home shows all of it again.
#[derive(Default)]
pub struct TrackSheet {
    shown: Option<(Track, TrackMap)>,
    warnings: Vec<Warning>,
    /// The line that an imported track was made from, and a caption on how well the two agree.
    source: Option<(Vec<DVec2>, String)>,
    error: Option<String>,
    /// The camera of the last picture, and whether the user has moved it.
    camera: Option<Camera>,
    is_camera_manual: bool,
    pointer: DVec2,
    has_changed: bool,
}

impl TrackSheet {
    /// A sheet of this track.
    pub fn new(track: &Track) -> Self {
        let mut sheet = Self::default();
        sheet.show(track);
        sheet
    }

    /// A sheet of an imported track, with its source's line on top.
    pub fn of_import(Import { track, source, rms_error_ft, max_error_ft, .. }: &Import) -> Self {
        let caption = format!(
            "The source's line: {rms_error_ft:.2} ft RMS from the track's, and {max_error_ft:.2} ft at most"
        );
        Self { source: Some((source.clone(), caption)), ..Self::new(track) }
    }

    /// Adds a warning to the track's own.
    pub fn warn(&mut self, warning: Warning) {
        self.warnings.insert(0, warning);
    }

    /// Replaces the track, and keeps the view that the user has chosen.
    pub fn show(&mut self, track: &Track) {
        self.shown = Some((track.clone(), TrackMap::new(track)));
        (self.warnings, self.error, self.has_changed) = (track.warnings().collect(), None, true);
    }

    /// Says why there is no newer track, below the one that is shown.
    pub fn show_error(&mut self, error: &str) {
        (self.error, self.has_changed) = (Some(printable(error)), true);
    }

    /// Draws all of the canvas. Returns the camera, if there is a track.
    pub fn draw(&self, canvas: &mut Canvas) -> Option<Camera> {
        let notes = self.notes(canvas.area().width() - 48.0);
        let notes_height = LINE_HEIGHT * notes.len() as f64 + 12.0;
        let (above, below) = canvas.area().split_top(canvas.area().height() - notes_height);
        let camera = self.shown.as_ref().map(|(track, map)| {
            let (miles, segments) = (track.length() / FEET_PER_MILE, track.segments().len());
            let subtitle =
                format!("{miles:.2} miles, {} ft wide, {segments} segments", track.width());
            let body = draw_title(&printable(track.name()), &subtitle, canvas);
            let whole = map.whole(Area { min: body.min, max: above.max }.inset(56.0));
            let camera = self.camera.filter(|_| self.is_camera_manual).unwrap_or(whole);
            map.draw(&camera, canvas);
            self.annotate(track, &camera, canvas);
            draw_scale(above.at(0.0, 1.0) + dvec2(24.0, -16.0), &camera, canvas);
            camera
        });
        if camera.is_none() {
            canvas.clear(theme::BACKGROUND);
        }
        canvas.rectangle(below, theme::PANEL);
        for ((text, colour), row) in notes.iter().zip(0..) {
            let start = below.min + dvec2(24.0, 16.0 + LINE_HEIGHT * f64::from(row));
            canvas.text(text, start, note_style(*colour));
        }
        camera
    }

    /// Writes the sheet as a PNG.
    pub fn save_png(&self, path: &Path) -> Result<(), FileError> {
        let mut canvas = Canvas::new(1400, 1100);
        self.draw(&mut canvas);
        canvas.save_png(path)
    }

    /// Shows a track until the `window` is closed, and again whenever its file changes. `on_load` is
    /// told of each version. A file that cannot be read may be half written, so the window stays.
    pub fn watch<E: From<WindowError>>(
        source: &Source,
        mut window: Window,
        mut on_load: impl FnMut(&Result<Track, String>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut sheet, mut shown, mut next_read) = (Self::default(), None, Instant::now());
        loop {
            if Instant::now() >= next_read {
                let loaded = source.load().map_err(|error| error.to_string());
                if shown.as_ref() != Some(&loaded) {
                    match &loaded {
                        Ok(track) => sheet.show(track),
                        Err(error) => sheet.show_error(error),
                    }
                    on_load(shown.insert(loaded))?;
                }
                next_read = Instant::now() + POLL;
            }
            if !window.show(&mut sheet)? {
                return Ok(());
            }
        }
    }

    /// The lines under the map.
    fn notes(&self, width: f64) -> Vec<(String, Colour)> {
        let mut notes = Vec::from_iter(self.error.iter().map(|error| (error.clone(), theme::BAD)));
        let listed = self.warnings.iter().take(MAX_WARNINGS_LISTED).zip('A'..);
        notes.extend(
            listed.map(|(warning, letter)| (format!("{letter}: {}", warning.text), theme::BAD)),
        );
        if let more @ 1.. = self.warnings.len().saturating_sub(MAX_WARNINGS_LISTED) {
            notes.push((format!("and {more} more"), theme::BAD));
        }
        notes.extend(self.source.iter().map(|(_, caption)| (caption.clone(), SOURCE)));
        let key = "Straights are numbered in white and arcs in blue. The grid is green and the pits are yellow. North is up.";
        notes.push((key.into(), theme::DIM_TEXT));

        let mut lines: Vec<(String, Colour)> = Vec::new();
        for (note, colour) in notes {
            let mut line = String::new();
            for word in note.split_inclusive(' ') {
                if !line.is_empty() && note_style(colour).width(&(line.clone() + word)) > width {
                    lines.push((std::mem::take(&mut line), colour));
                }
                line += word;
            }
            lines.push((line, colour));
        }
        lines
    }

    fn annotate(&self, track: &Track, camera: &Camera, canvas: &mut Canvas) {
        let mut labels = Labels::beside(track, camera);
        draw_pits(track, camera, &mut labels, canvas);
        draw_grid(track, camera, canvas);
        if let Some((line, _)) = &self.source {
            let closed = line.iter().chain(line.first());
            canvas.line(closed.map(|&place| camera.pixel(place)), 1.2, SOURCE);
        }
        draw_direction(track, camera, canvas);
        for (warning, index) in self.warnings.iter().zip(0..) {
            let pixels: Vec<_> = warning.places.iter().map(|&place| camera.pixel(place)).collect();
            canvas.line(pixels.iter().copied(), 2.0, theme::BAD);
            pixels.iter().for_each(|&pixel| canvas.circle(pixel, 16.0, 2.5, theme::BAD));
            if let Some(letter) = ('A'..).take(MAX_WARNINGS_LISTED).nth(index) {
                let style = TextStyle::new(16.0, theme::BAD).bold();
                labels.write(&letter.to_string(), pixels[0], DVec2::NEG_Y, 18.0, style, canvas);
            }
        }
        let middle = track.width() / 2.0;
        for (segment, number) in track.segments().iter().zip(1..) {
            let (joint, halfway) = (segment.pose_at(0.0, middle), segment.pose_at(0.5, middle));
            let across = on_screen(joint.direction().perp()) * (labels.half_road + 3.0);
            let pixel = camera.pixel(joint.position);
            canvas.line([pixel - across, pixel + across], 1.0, theme::DIM_TEXT);
            let style = TextStyle::new(13.0, if segment.is_straight() { STRAIGHT } else { ARC });
            let outwards =
                on_screen(halfway.direction().perp()) * if segment.turn > 0.0 { -1.0 } else { 1.0 };
            let (anchor, clearance) = (camera.pixel(halfway.position), labels.half_road + 3.0);
            labels.write(&number.to_string(), anchor, outwards, clearance, style, canvas);
        }
    }
}

impl Scene for TrackSheet {
    fn handle(&mut self, input: Input) {
        let Some(camera) = &mut self.camera else { return };
        match input {
            Input::Press(at) => self.pointer = at,
            Input::Drag(at) => {
                camera.focus += at - std::mem::replace(&mut self.pointer, at);
                self.is_camera_manual = true;
            }
            Input::Scroll { at, notches } => {
                let scale = (camera.scale * 1.25_f64.powf(notches)).clamp(1e-4, 30.0);
                (*camera, self.is_camera_manual) =
                    (Camera { target: camera.world(at), focus: at, scale }, true);
            }
            Input::Key(Key::Home) => self.is_camera_manual = false,
            _ => {}
        }
    }

    fn advance(&mut self, _seconds: f64) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        self.camera = Self::draw(self, canvas);
    }
}

fn note_style(colour: Colour) -> TextStyle {
    TextStyle::new(14.0, colour)
}

fn on_screen(direction: DVec2) -> DVec2 {
    direction * dvec2(1.0, -1.0)
}

/// Puts labels where they cover neither the road nor each other.
struct Labels {
    /// Half of the road's width. All of these fields are in pixels.
    half_road: f64,
    road: Vec<DVec2>,
    taken: Vec<Area>,
}

impl Labels {
    fn beside(track: &Track, camera: &Camera) -> Self {
        let count = (track.length() * camera.scale / 6.0).min(5000.0).ceil();
        let place =
            |step| track.pose_at(track.length() * f64::from(step) / count, track.width() / 2.0);
        let road = (0..count as u32).map(|step| camera.pixel(place(step).position)).collect();
        Self { half_road: (track.width() * camera.scale / 2.0).max(3.0), road, taken: Vec::new() }
    }

    /// Writes at least `clearance` from `anchor`, towards `side` if there is room. A label that
    /// has no room at all is left out.
    fn write(
        &mut self,
        text: &str,
        anchor: DVec2,
        side: DVec2,
        clearance: f64,
        style: TextStyle,
        canvas: &mut Canvas,
    ) {
        let half = dvec2(style.width(text) / 2.0 + 2.0, 7.0);
        let spots = [0.0, 12.0, 24.0, 38.0].into_iter().flat_map(|out| {
            [0.0, 180.0, 40.0, -40.0, 140.0, -140.0].map(|turn: f64| {
                let way = DVec2::from_angle(turn.to_radians()).rotate(side);
                let centre = anchor + way * (clearance + out + way.abs().dot(half));
                (Area { min: centre - half, max: centre + half }, way, out)
            })
        });
        let is_free = |area: Area| {
            let near = area.inset(-0.7 * self.half_road);
            !self.taken.iter().any(|other| other.overlaps(area))
                && !self.road.iter().any(|&pixel| near.contains(pixel))
        };
        let mut spots = spots.take_while(|_| canvas.area().contains(anchor));
        let Some((area, way, out)) = spots.find(|(area, ..)| is_free(*area)) else { return };
        if out > 0.0 {
            let leader = [0.0, out].map(|out| anchor + way * (clearance + out));
            canvas.line(leader, 1.0, theme::DIM_TEXT.faded(0.6));
        }
        canvas.text(text, area.centre(), style.centred());
        self.taken.push(area);
    }
}

fn draw_pits(track: &Track, camera: &Camera, labels: &mut Labels, canvas: &mut Canvas) {
    let (lane, lap) = (track.pit(), track.length());
    if lane.defect(lap).is_some() {
        return;
    }
    let reach = labels.half_road + (PitLane::OFFSET * camera.scale).max(5.0);
    let beside = |place: f64| {
        let pose = track.pose_at(place + lap / 2.0, track.width() / 2.0);
        let side = on_screen(pose.direction().perp()) * -lane.side;
        (camera.pixel(pose.position) + side * reach, side)
    };
    let line = |from: f64, to: f64| {
        (0..=60).map(move |step| beside(from + (to - from) * f64::from(step) / 60.0).0)
    };
    let (entry, exit) = (PitLane::unwrapped(lane.entry, lap), lane.exit_place(lap));
    canvas.line(line(entry, exit), 1.2, theme::ACCENT);
    canvas.line(line(lane.box_place(0.0, lap), lane.box_place(1.0, lap)), 4.0, theme::ACCENT);
    labels.road.extend(line(entry, exit));
    for (text, (pixel, side)) in [("pit in", beside(entry)), ("pit out", beside(exit))] {
        let style = TextStyle::new(12.0, theme::ACCENT);
        labels.write(text, pixel, side, 0.7 * labels.half_road + 2.0, style, canvas);
    }
}

fn draw_grid(track: &Track, camera: &Camera, canvas: &mut Canvas) {
    let car = |slot| {
        let (distance, to_right) = slot_place(track, slot, track.layout().cars_per_row);
        let pose = track.pose_at(distance, to_right);
        let half = (dvec2(CAR_LENGTH, CAR_WIDTH) * camera.scale / 2.0).max(DVec2::splat(1.1));
        let corner = |signs| on_screen(pose.direction().rotate(half * DVec2::from(signs)));
        [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
            .map(|signs: [f64; 2]| camera.pixel(pose.position) + corner(signs))
    };
    canvas.polygons((0..GRID_SLOTS).map(car), theme::GOOD);
}

/// Arrowheads on the road, from just after the finish line to before the grid.
fn draw_direction(track: &Track, camera: &Camera, canvas: &mut Canvas) {
    let size = (track.width() * camera.scale * 0.3).clamp(6.0, 12.0);
    let count = (track.length() * camera.scale / 320.0).clamp(2.0, 200.0).round();
    for step in 0..count as u32 {
        let pose =
            track.pose_at(track.length() * (f64::from(step) + 0.2) / count, track.width() / 2.0);
        let corner = |offset: DVec2| {
            camera.pixel(pose.position) + size * on_screen(pose.direction().rotate(offset))
        };
        let arrowhead = [dvec2(1.0, 0.0), dvec2(-0.8, 0.9), dvec2(-0.3, 0.0), dvec2(-0.8, -0.9)];
        canvas.polygon(arrowhead.map(corner), Colour::WHITE);
    }
}

fn draw_scale(start: DVec2, camera: &Camera, canvas: &mut Canvas) {
    let ticks = Ticks::between(0.0, 600.0 / camera.scale, 5.0);
    let Some(feet) = ticks.values().nth(1) else { return };
    let end = start + dvec2(feet * camera.scale, 0.0);
    canvas.line([start - 4.0 * DVec2::Y, start, end, end - 4.0 * DVec2::Y], 1.2, theme::DIM_TEXT);
    let style = TextStyle::new(12.0, theme::DIM_TEXT);
    canvas.text(&format!("{} ft", ticks.label(feet)), end + dvec2(8.0, -2.0), style);
}
