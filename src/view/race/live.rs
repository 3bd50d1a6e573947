//! A window on sessions that are being run.

use std::time::{Duration, Instant};

use super::{Framing, Human, Playback, Player};
use crate::driver::DebugData;
use crate::replay::LiveRecorder;
use crate::session::{Flow, GO_ON, Observer};
use crate::sim::model::TICK;
use crate::sim::{Simulator, Status};
use crate::stop::StopToken;
use crate::view::{Canvas, Input, Scene, TextStyle, Window, WindowError, theme};

/// The session is run this many seconds of viewing ahead, so that frames never wait for it.
const LEAD_S: f64 = 0.1;
/// The lead while a person drives, who must see at once what a key does.
const DRIVING_LEAD_S: f64 = 0.02;
const COUNTDOWN_S: f64 = 5.0;
/// A frame is shown this often even if the drivers cannot keep up.
const LONGEST_WAIT: Duration = Duration::from_millis(30);

/// Shows a session, and slows it to the viewer's pace. Once the window is closed, the session runs on freely.
pub struct LiveWindow {
    /// Whether drivers' debug data is shown.
    pub has_debug: bool,
    /// The entry that a person drives.
    human: Option<usize>,
    window: Option<Window>,
    session: Option<(LiveRecorder, Player)>,
    speed: f64,
    last_frame: Instant,
    stop: StopToken,
}

impl LiveWindow {
    /// Opens the window. Call this before the drivers plan, so that a missing display costs nothing.
    pub fn open(stop: StopToken) -> Result<Self, WindowError> {
        let mut window = Window::open("Chicane", Player::SIZE.0, Player::SIZE.1)?;
        window.show(&mut WaitingScene)?;
        Ok(Self {
            has_debug: false,
            human: None,
            window: Some(window),
            session: None,
            speed: 1.0,
            last_frame: Instant::now(),
            stop,
        })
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
        let (live, replay) = LiveRecorder::start(sim, names, seed);
        self.session = Some((live, Player::new(replay, 0.0)));
        self.set_speed(speed);
    }

    /// Gives the arrow keys to a person, whose car the camera follows.
    pub fn hand_keys_to(&mut self, entry: usize, human: Human) {
        if let Some((_, player)) = &mut self.session {
            (player.chosen, player.framing) = (entry, Framing::Follow { zoom: 0.7 });
            (player.human, player.countdown) = (Some(human), COUNTDOWN_S);
            self.human = Some(entry);
        }
    }

    /// Takes in the tick that has just been run, and returns when the viewer needs the next.
    fn show_tick(&mut self, sim: &Simulator) -> Result<(), WindowError> {
        let (Some((live, player)), Some(_)) = (&mut self.session, &self.window) else {
            return Ok(());
        };
        live.record(sim, &mut player.replay);
        if sim.is_over()
            || self
                .human
                .is_some_and(|entry| matches!(sim.cars()[entry].status, Status::Retired(_)))
        {
            player.human = None;
        }
        let is_ahead = |player: &Player| {
            let (Playback { time, speed, .. }, is_driven) =
                (player.playback, player.human.is_some());
            let lead = if is_driven { DRIVING_LEAD_S * speed } else { TICK + LEAD_S * speed };
            player.replay.duration() > time + lead
        };
        if self.last_frame.elapsed() > LONGEST_WAIT {
            self.show_while(|_| false)?;
        }
        if self.session.as_ref().is_some_and(|(_, player)| is_ahead(player)) {
            self.show_while(is_ahead)?;
        }
        Ok(())
    }

    /// Keeps showing the last session until the user closes the window.
    pub fn wait_for_close(&mut self) -> Result<(), WindowError> {
        self.show_while(|_| true)
    }

    /// Shows a frame, and more for as long as `condition` holds.
    fn show_while(&mut self, condition: impl Fn(&Player) -> bool) -> Result<(), WindowError> {
        let Some((_, player)) = &mut self.session else { return Ok(()) };
        while let Some(window) = self.window.as_mut().filter(|_| !self.stop.is_stopped()) {
            if !window.show(player)? {
                self.window = None;
                player.human.iter().for_each(Human::leave);
            } else if !condition(player) {
                break;
            }
        }
        self.last_frame = Instant::now();
        Ok(())
    }
}

impl Observer for LiveWindow {
    fn wants_debug(&self) -> bool {
        self.has_debug && self.window.is_some()
    }

    fn on_debug(&mut self, tick: u64, entry: usize, data: &DebugData) {
        if let Some((live, player)) = &mut self.session {
            live.record_debug(tick, entry, data, &mut player.replay);
        }
    }

    fn after_tick(&mut self, sim: &Simulator) -> Flow {
        self.show_tick(sim)?;
        GO_ON
    }
}

struct WaitingScene;

impl Scene for WaitingScene {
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
