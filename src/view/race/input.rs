//! What the keys and the pointer do.

use glam::{DVec2, dvec2};

use super::{DrivingKey, Framing, Player, order};
use crate::replay::Completeness;
use crate::view::{Input, Key};

/// The help overlay's rows.
pub(crate) const HELP: &[(&str, &str)] = &[
    ("Space", "pause or play"),
    (",   .", "one tick back or on"),
    ("←   →", "five seconds back or on"),
    ("PgUp   PgDn", "a lap back or on"),
    ("Home   End", "the start or the end"),
    ("U   I", "the incident before, or the next"),
    ("J   K", "the same, of the chosen car"),
    ("[   ]", "slower or faster, from 1/8× to 64×"),
    ("R", "reverse"),
    ("↑   ↓", "choose the car ahead or behind"),
    ("F", "follow the chosen car, or stop"),
    ("0", "the whole track"),
    ("+   −   wheel", "zoom"),
    ("W A S D   drag", "pan"),
    ("click", "a car, its row, or the timeline"),
    ("N   T   L   G", "names, trail, panels, debug data"),
    ("H   ?", "this help"),
    ("Q   Esc", "close the window"),
];

const JUMP_S: f64 = 5.0;
const ZOOM_STEP: f64 = 1.25;
/// In pixels: one key's pan, and how near a click must be to a car.
const PAN_STEP: f64 = 60.0;
const CLICK_REACH: f64 = 16.0;

/// What the pointer holds while its button is down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DragTarget {
    Timeline,
    /// The track, at this pixel.
    Track(DVec2),
}

impl Player {
    pub(super) fn apply_input(&mut self, input: Input) {
        if self.steer(input) {
            return;
        }
        match input {
            Input::KeyUp(_) => {}
            Input::Character(character) => self.press_character(character.to_ascii_lowercase()),
            Input::Key(key) => self.press(key),
            Input::Press(at) => self.click(at),
            Input::Drag(at) => self.drag(at),
            Input::Release(_) => self.dragging = None,
            Input::Scroll { at, notches } => self.zoom(notches, at),
        }
    }

    /// Gives an arrow key to the person who is driving, if there is one.
    fn steer(&mut self, input: Input) -> bool {
        let (Some(human), Input::Key(key) | Input::KeyUp(key)) = (&self.human, input) else {
            return false;
        };
        let action = match key {
            Key::Up => DrivingKey::Accelerate,
            Key::Down => DrivingKey::Brake,
            Key::Left => DrivingKey::Left,
            Key::Right => DrivingKey::Right,
            _ => return false,
        };
        human.set(action, input == Input::Key(key));
        self.countdown = 0.0;
        true
    }

    fn press_character(&mut self, character: char) {
        let is_growing = self.replay.completeness() == Completeness::Growing;
        let playback = &mut self.playback;
        let is_at_end = playback.time >= self.replay.duration() && !is_growing;
        match character {
            ' ' if is_at_end && !playback.is_reversed => {
                (playback.time, playback.is_paused) = (0.0, false)
            }
            ' ' => playback.is_paused ^= true,
            ',' => playback.step(-1.0),
            '.' => playback.step(1.0),
            '[' => playback.change_speed(0.5),
            ']' => playback.change_speed(2.0),
            'r' => (playback.is_reversed, playback.is_paused) = (!playback.is_reversed, false),
            'f' if !matches!(self.framing, Framing::Follow { .. }) => {
                self.framing = Framing::FOLLOW
            }
            'f' | '0' => self.framing = Framing::WHOLE,
            '+' | '=' => self.zoom(1.0, self.camera().focus),
            '-' => self.zoom(-1.0, self.camera().focus),
            'w' => self.pan(dvec2(0.0, PAN_STEP)),
            'a' => self.pan(dvec2(PAN_STEP, 0.0)),
            's' => self.pan(dvec2(0.0, -PAN_STEP)),
            'd' => self.pan(dvec2(-PAN_STEP, 0.0)),
            'u' | 'i' => self.jump(character == 'i', false),
            'j' | 'k' => self.jump(character == 'k', true),
            'g' => self.shows_debug ^= true,
            'n' => self.shows_names ^= true,
            't' => self.shows_trail ^= true,
            'l' => self.shows_panels ^= true,
            'h' | '?' => self.shows_help ^= true,
            _ => {}
        }
    }

    fn press(&mut self, key: Key) {
        match key {
            Key::Left => self.playback.time -= JUMP_S,
            Key::Right => self.playback.time += JUMP_S,
            Key::Home => self.playback.time = 0.0,
            Key::End => self.playback.time = self.replay.duration(),
            Key::PageUp => {
                // The margin gets past a line that was crossed a moment ago.
                let earlier = self.crossings().filter(|time| *time < self.playback.time - 1.0);
                self.playback.time = earlier.last().unwrap_or(0.0);
            }
            Key::PageDown => {
                let later = self.crossings().find(|time| *time > self.playback.time);
                self.playback.time = later.unwrap_or(self.replay.duration());
            }
            Key::Up => self.choose_neighbour(-1),
            Key::Down | Key::Tab => self.choose_neighbour(1),
            Key::F1 => self.shows_help ^= true,
            _ => {}
        }
    }

    fn click(&mut self, at: DVec2) {
        let (layout, camera) = (self.layout(), self.camera());
        let cars = self.replay.samples_at(self.playback.time);
        let order = order(&cars);
        let distance = |entry: &usize| camera.pixel(cars[*entry].position).distance(at);
        let nearest = order.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let reach = CLICK_REACH.max(10.0 * camera.scale);

        if self.shows_help {
            self.shows_help = false;
        } else if layout.timeline.inset(-8.0).contains(at) {
            self.dragging = Some(DragTarget::Timeline);
            self.drag(at);
        } else if let Some(board) = layout.board.filter(|board| board.area.contains(at)) {
            let place = order.iter().position(|&entry| entry == self.chosen).unwrap_or(0);
            let clicked = board.rows(order.len(), place).find(|(_, row)| row.contains(at));
            self.chosen = clicked.map_or(self.chosen, |(place, _)| order[place]);
        } else if layout.footer.contains(at) {
            if at.x < layout.timeline.min.x {
                self.press_character(' ');
            }
        } else if let Some(&entry) = nearest.filter(|entry| distance(entry) < reach) {
            self.chosen = entry;
        } else {
            self.dragging = Some(DragTarget::Track(at));
        }
    }

    fn drag(&mut self, at: DVec2) {
        match self.dragging {
            Some(DragTarget::Timeline) => {
                let timeline = self.layout().timeline;
                let fraction = (at.x - timeline.min.x) / timeline.width().max(1.0);
                self.playback.time = fraction.max(0.0) * self.replay.duration();
            }
            Some(DragTarget::Track(before)) => {
                self.pan(at - before);
                self.dragging = Some(DragTarget::Track(at));
            }
            None => {}
        }
    }

    fn zoom(&mut self, steps: f64, fixed: DVec2) {
        self.framing = self.framing.zoomed(ZOOM_STEP.powf(steps), fixed, self.viewport());
    }

    fn pan(&mut self, pixels: DVec2) {
        self.framing = self.framing.panned(pixels, self.viewport());
    }

    fn choose_neighbour(&mut self, places: isize) {
        let order = order(&self.replay.samples_at(self.playback.time));
        if let Some(place) = order.iter().position(|&entry| entry == self.chosen) {
            self.chosen =
                order[(place as isize + places).rem_euclid(order.len() as isize) as usize];
        }
    }

    /// When the chosen car completed each lap.
    fn crossings(&self) -> impl Iterator<Item = f64> {
        self.replay.laps(self.chosen).map(|lap| lap.end)
    }
}
