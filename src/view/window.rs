//! The window: the only code that needs a display.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use glam::{DVec2, Vec2};
use minifb::{InputCallback, MouseButton, MouseMode, ScaleMode, WindowOptions};
use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};

use super::{Canvas, Input, Key, Scene, WindowError};

const FRAMES_PER_SECOND: usize = 60;
/// A longer pause between frames is not made up for, so that a stall skips nothing.
const MAX_FRAME_S: f64 = 0.25;

/// A resizable window. Escape and Q close it.
pub struct Window {
    window: minifb::Window,
    canvas: Canvas,
    buffer: Vec<u32>,
    typed: Receiver<Input>,
    /// Where the pointer was, while its button is down.
    held_at: Option<DVec2>,
    last_frame: Option<Instant>,
}

impl Window {
    /// Opens a window. This is also the test for a display, so do it before any long work.
    pub fn open(title: &str, width: u32, height: u32) -> Result<Self, WindowError> {
        let options =
            WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..Default::default() };
        let title = crate::text::printable(title);
        let mut window = without_stdout(|| {
            minifb::Window::new(&title, width as usize, height as usize, options)
        })
        .map_err(|_| WindowError::NoDisplay)?;
        #[cfg(windows)]
        announce_size(&window);
        window.set_target_fps(FRAMES_PER_SECOND);
        let (sender, typed) = mpsc::channel();
        window.set_input_callback(Box::new(Keyboard(sender)));
        let canvas = Canvas::new(width, height);
        Ok(Self { window, canvas, buffer: Vec::new(), typed, held_at: None, last_frame: None })
    }

    /// Shows one frame of `scene`, after its inputs and the time that has passed, and waits for
    /// the next to be due. Returns `false` once the user has closed the window.
    pub fn show(&mut self, scene: &mut impl Scene) -> Result<bool, WindowError> {
        let mut inputs: Vec<_> = self.typed.try_iter().collect();
        inputs.extend(self.pointer());
        let closes =
            |input: &_| matches!(input, Input::Key(Key::Escape) | Input::Character('q' | 'Q'));
        if !self.window.is_open() || inputs.iter().any(closes) {
            return Ok(false);
        }
        inputs.iter().for_each(|&input| scene.handle(input));
        let elapsed = self.last_frame.replace(Instant::now()).map(|last| last.elapsed());
        let has_moved = scene.advance(elapsed.unwrap_or_default().as_secs_f64().min(MAX_FRAME_S));

        if self.fit_canvas() || has_moved || !inputs.is_empty() || elapsed.is_none() {
            scene.draw(&mut self.canvas);
            self.canvas.copy_to(&mut self.buffer);
        }
        let (width, height) = (self.canvas.width() as usize, self.canvas.height() as usize);
        let shown = self.window.update_with_buffer(&self.buffer, width, height);
        shown.map(|()| true).map_err(|error| WindowError::Failed(error.to_string()))
    }

    /// Gives the canvas the window's size. Returns whether that was a change.
    fn fit_canvas(&mut self) -> bool {
        let (width, height) = self.window.get_size();
        let size = [width, height].map(|side| (side as u32).clamp(1, Canvas::MAX_SIDE));
        let is_resized = size != [self.canvas.width(), self.canvas.height()];
        if is_resized {
            self.canvas = Canvas::new(size[0], size[1]);
        }
        is_resized
    }

    fn pointer(&mut self) -> Option<Input> {
        let at = Vec2::from(self.window.get_mouse_pos(MouseMode::Pass)?).as_dvec2();
        let held_at = self.window.get_mouse_down(MouseButton::Left).then_some(at);
        match (std::mem::replace(&mut self.held_at, held_at), held_at) {
            (None, Some(_)) => Some(Input::Press(at)),
            (Some(before), Some(_)) => (before != at).then_some(Input::Drag(at)),
            (Some(_), None) => Some(Input::Release(at)),
            (None, None) => {
                let (_, turn) = self.window.get_scroll_wheel()?;
                // Wayland gives 10 or more for a notch towards the user. X11 gives 2 for one away.
                let notch = match self.window.display_handle().map(|display| display.as_raw()) {
                    Ok(RawDisplayHandle::Wayland(_)) => -10.0,
                    _ => 2.0,
                };
                Some(Input::Scroll { at, notches: (turn / notch).clamp(-1.0, 1.0).into() })
            }
        }
    }
}

/// Windows shrinks a new window to fit a small screen, before `minifb` listens for its size.
#[cfg(windows)]
fn announce_size(window: &minifb::Window) {
    use windows_sys::Win32::UI::WindowsAndMessaging::{GetClientRect, PostMessageW, WM_SIZE};

    let (handle, mut inside) = (window.get_window_handle(), Default::default());
    // SAFETY: the window is open, and `inside` outlives the call.
    unsafe {
        if GetClientRect(handle, &mut inside) != 0 {
            PostMessageW(handle, WM_SIZE, 0, (inside.bottom << 16 | inside.right) as isize);
        }
    }
}

/// `minifb` prints a remark on stdout if a Wayland compositor draws no title bars.
#[cfg(unix)]
fn without_stdout<T>(open: impl FnOnce() -> T) -> T {
    use std::io::Write;
    use std::os::fd::{AsFd, AsRawFd};

    let mut stdout = std::io::stdout().lock();
    let null = std::fs::File::options().write(true).open("/dev/null");
    let (Ok(real), Ok(null)) = (stdout.as_fd().try_clone_to_owned(), null) else { return open() };
    let mut point_at = |descriptor| {
        stdout.flush().ok();
        // SAFETY: both descriptors are open, and stdout's stays so.
        unsafe { libc::dup2(descriptor, libc::STDOUT_FILENO) };
    };
    point_at(null.as_raw_fd());
    let opened = open();
    point_at(real.as_raw_fd());
    opened
}

#[cfg(not(unix))]
fn without_stdout<T>(open: impl FnOnce() -> T) -> T {
    open()
}

/// Queues keys as they come. Polling would miss one that is released within a frame.
struct Keyboard(Sender<Input>);

impl InputCallback for Keyboard {
    fn add_char(&mut self, code: u32) {
        if let Some(character) = char::from_u32(code).filter(|character| !character.is_control()) {
            self.0.send(Input::Character(character)).ok();
        }
    }

    fn set_key_state(&mut self, key: minifb::Key, is_down: bool) {
        let key = match key {
            minifb::Key::Left => Key::Left,
            minifb::Key::Right => Key::Right,
            minifb::Key::Up => Key::Up,
            minifb::Key::Down => Key::Down,
            minifb::Key::PageUp => Key::PageUp,
            minifb::Key::PageDown => Key::PageDown,
            minifb::Key::Home => Key::Home,
            minifb::Key::End => Key::End,
            minifb::Key::Tab => Key::Tab,
            minifb::Key::F1 => Key::F1,
            minifb::Key::Escape => Key::Escape,
            _ => return,
        };
        self.0.send(if is_down { Input::Key(key) } else { Input::KeyUp(key) }).ok();
    }
}
