//! A window on sessions that are being run.

use std::time::{Duration, Instant};

use super::shot::Size;
use crate::cli::interrupt;
use crate::replay::Live;
use crate::sim::Simulator;
use crate::sim::model::TICK;
use crate::view::race::{Playback, Player};
use crate::view::{Canvas, Input, Scene, TextStyle, Window, WindowError, theme};

/// The session is run this many seconds of viewing ahead, so that frames never wait for it.
const LEAD_S: f64 = 0.1;
/// A frame is shown this often even if the drivers cannot keep up.
const LONGEST_WAIT: Duration = Duration::from_millis(30);

/// Holds a session to the viewer's pace. Once the window is closed, the session runs on freely.
pub struct Watch {
    window: Option<Window>,
    session: Option<(Live, Player)>,
    speed: f64,
    last_frame: Instant,
}

impl Watch {
    /// Opens the window. Do it before the drivers plan, so that a missing display costs nothing.
    pub fn open() -> Result<Self, WindowError> {
        let mut window = Window::open("Chicane", Size::WINDOW.0, Size::WINDOW.1)?;
        window.show(&mut Waiting)?;
        Ok(Self { window: Some(window), session: None, speed: 1.0, last_frame: Instant::now() })
    }

    /// Sets how many times the real speed sessions start at.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = speed.clamp(Playback::SLOWEST, Playback::FASTEST);
        if let Some((_, player)) = &mut self.session {
            player.playback.speed = self.speed;
        }
    }

    /// Shows a session that is on its grid, at the speed at which the last was left.
    pub fn start(&mut self, sim: &Simulator, names: &[impl AsRef<str>], seed: u64) {
        let speed = self.session.as_ref().map_or(self.speed, |(_, player)| player.playback.speed);
        let (live, replay) = Live::start(sim, names, seed);
        self.session = Some((live, Player::new(replay, 0.0)));
        self.set_speed(speed);
    }

    /// Takes in the tick that has just been run, and returns when the viewer needs the next.
    pub fn after_tick(&mut self, sim: &Simulator) -> Result<(), WindowError> {
        let (Some((live, player)), Some(_)) = (&mut self.session, &self.window) else {
            return Ok(());
        };
        live.record(sim, &mut player.replay);
        let is_ahead = |player: &Player| {
            player.replay.duration() > player.playback.time + TICK + LEAD_S * player.playback.speed
        };
        if self.last_frame.elapsed() > LONGEST_WAIT {
            self.show_while(|_| false)?;
        }
        if self.session.as_ref().is_some_and(|(_, player)| is_ahead(player)) {
            self.show_while(is_ahead)?;
        }
        Ok(())
    }

    /// Keeps the last session on show until the user closes the window.
    pub fn linger(&mut self) -> Result<(), WindowError> {
        self.show_while(|_| true)
    }

    /// Shows a frame, and more for as long as `condition` holds.
    fn show_while(&mut self, condition: impl Fn(&Player) -> bool) -> Result<(), WindowError> {
        let Some((_, player)) = &mut self.session else { return Ok(()) };
        while let Some(window) = self.window.as_mut().filter(|_| !interrupt::requested()) {
            if !window.show(player)? {
                self.window = None;
            } else if !condition(player) {
                break;
            }
        }
        self.last_frame = Instant::now();
        Ok(())
    }
}

struct Waiting;

impl Scene for Waiting {
    fn handle(&mut self, _: Input) {}

    fn advance(&mut self, _: f64) -> bool {
        false
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        canvas.clear(theme::BACKGROUND);
        let style = TextStyle::new(18.0, theme::DIM_TEXT).centred();
        canvas.text("The drivers are studying the track…", canvas.area().centre(), style);
    }
}
