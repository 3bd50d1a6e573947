//! A replay, with the viewer's choices of time, camera and car.

use super::framing::Viewport;
use super::input::DragTarget;
use super::layout::ScreenLayout;
use super::{
    FrameState, Framing, Human, Playback, board, cars, debug, help, incidents, instruments, order,
    tags, timeline,
};
use crate::replay::Replay;
use crate::view::map::{Backdrop, Camera, TrackMap};
use crate::view::{Area, Canvas, Input, Scene, theme};

/// The public fields are what the keys change.
pub struct Player {
    /// What is played.
    pub replay: Replay,
    /// The time, and how it runs.
    pub playback: Playback,
    /// What the camera shows.
    pub framing: Framing,
    /// The entry whose trail and instruments are shown.
    pub chosen: usize,
    /// Whether cars have name tags.
    pub shows_names: bool,
    /// Whether the chosen car leaves a trail.
    pub shows_trail: bool,
    /// Whether the leaderboard and the instruments are shown.
    pub shows_panels: bool,
    /// Whether the chosen car's debug data is shown.
    pub shows_debug: bool,
    /// Whether the list of keys is shown.
    pub shows_help: bool,
    /// Whether to say how to get help, which a picture has no use for.
    pub is_interactive: bool,
    /// The person who drives the chosen car, and gets the arrow keys.
    pub human: Option<Human>,
    /// Seconds until time starts to run, unless the person who drives presses a key first.
    pub countdown: f64,
    pub(super) dragging: Option<DragTarget>,
    /// The index of the incident that the last jump went to.
    pub(super) jumped_to: Option<usize>,
    map: TrackMap,
    backdrop: Backdrop,
    pub(super) labels: Vec<String>,
    /// The canvas that was last drawn on, which is what the pointer points at.
    screen: Area,
}

impl Player {
    /// The usual width and height of a window or a picture, in pixels.
    pub const SIZE: (u32, u32) = (1280, 720);

    /// Shows the whole track at a `time` in seconds, with the leader chosen.
    pub fn new(replay: Replay, time: f64) -> Self {
        Self {
            playback: Playback { time, ..Playback::default() },
            framing: Framing::WHOLE,
            chosen: order(&replay.samples_at(time)).first().copied().unwrap_or(0),
            shows_names: true,
            shows_trail: true,
            shows_panels: true,
            shows_debug: true,
            human: None,
            countdown: 0.0,
            shows_help: false,
            is_interactive: true,
            dragging: None,
            jumped_to: None,
            map: TrackMap::new(&replay.header().track),
            backdrop: Backdrop::default(),
            labels: replay.header().labels(),
            screen: Area::new(0.0, 0.0, Self::SIZE.0.into(), Self::SIZE.1.into()),
            replay,
        }
    }

    /// How places on the track map to pixels just now.
    pub fn camera(&self) -> Camera {
        self.framing.camera(self.viewport())
    }

    pub(super) fn layout(&self) -> ScreenLayout {
        let cars = self.replay.header().settings.grid.len();
        ScreenLayout::new(self.screen, cars, self.shows_panels, !self.replay.is_movie())
    }

    pub(super) fn viewport(&self) -> Viewport {
        let ScreenLayout { track_area, unit, .. } = self.layout();
        let whole = self.map.whole(track_area.inset(0.045 * track_area.size().min_element()));
        Viewport {
            whole,
            chosen_car: self.replay.sample_at(self.playback.time, self.chosen).position,
            unit,
        }
    }

    /// Shows where the cars are, while the camera sees only a part of the track.
    fn draw_inset_map(&self, area: Area, state: &FrameState, canvas: &mut Canvas) {
        state.draw_panel(area, canvas);
        let camera = self.map.whole(area.inset(14.0 * state.unit));
        self.map.draw_outline(3.0 * state.unit, theme::GRID.mix(theme::TEXT, 0.2), &camera, canvas);
        let mut dot = |entry: usize, radius: f64, colour| {
            let centre = camera.pixel(state.cars[entry].position);
            if area.contains(centre) {
                canvas.disc(centre, radius * state.unit, colour);
            }
        };
        state.order.iter().rev().for_each(|&entry| dot(entry, 3.0, theme::series(entry)));
        dot(self.chosen, 5.5, theme::TEXT);
        dot(self.chosen, 4.0, theme::series(self.chosen));
    }
}

impl Scene for Player {
    fn handle(&mut self, input: Input) {
        self.apply_input(input);
        self.playback.clamp(self.replay.duration());
    }

    fn advance(&mut self, seconds: f64) -> bool {
        if self.countdown > 0.0 {
            self.countdown -= seconds;
            return true;
        }
        let before = self.playback;
        if self.dragging != Some(DragTarget::Timeline) {
            self.playback.advance(seconds);
        }
        self.playback.clamp(self.replay.duration());
        self.playback != before
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        self.screen = canvas.area();
        let (layout, camera, time) = (self.layout(), self.camera(), self.playback.time);
        let cars = self.replay.samples_at(time);
        let (replay, labels, chosen, unit) = (&self.replay, &self.labels, self.chosen, layout.unit);
        let state = FrameState { replay, time, order: order(&cars), cars, labels, chosen, unit };
        let inset_map =
            layout.inset_map.filter(|_| camera.scale > 1.3 * self.viewport().whole.scale);

        self.backdrop.draw(&self.map, &camera, canvas);
        if self.shows_trail {
            cars::draw_trail(&state, &camera, canvas);
        }
        let frame = replay.frames_at(time) as u64;
        let debug = replay.debug(frame, chosen).filter(|_| self.shows_debug);
        if let Some(data) = &debug {
            debug::draw_shapes(&state, data, &camera, canvas);
        }
        cars::draw(&state, &camera, canvas);
        if self.shows_names {
            let panels: Vec<_> = layout.panels().chain(inset_map).collect();
            tags::draw(&state, &panels, &camera, canvas);
        }
        if let Some(area) = inset_map {
            self.draw_inset_map(area, &state, canvas);
        }
        let debug = debug.filter(|_| layout.inset_map.is_some());
        if let Some(data) = &debug {
            let below_map = inset_map.map(|map| map.max + glam::dvec2(0.0, 10.0 * unit));
            let corner = below_map.unwrap_or(layout.track_area.at(1.0, 0.0));
            debug::draw_panel(&state, data, corner, canvas);
        }
        let countdown = (self.countdown > 0.0).then(|| {
            format!("↑ accelerates, ↓ brakes, ← and → steer. Starting in {}", self.countdown.ceil())
        });
        let notices = countdown.into_iter().chain(timeline::notice(replay));
        let captions = self.captions().into_iter().filter(|_| self.shows_panels);
        let side = if inset_map.is_some() || debug.is_some() { 200.0 * unit } else { 0.0 };
        let free = layout.track_area.split_left(layout.track_area.width() - side).0;
        let captions = notices.map(|text| (text, theme::ACCENT)).chain(captions);
        incidents::draw_captions(&state, captions, free, canvas);
        if let Some(board) = &layout.board {
            board::draw(&state, board, canvas);
        }
        if let Some(area) = layout.instruments {
            instruments::draw(&state, area, canvas);
        }
        timeline::draw(&state, self.playback, self.is_interactive, &layout, canvas);
        if self.shows_help {
            help::draw(canvas);
        }
    }
}
