//! What a window shows, and what the user does to it.

use glam::DVec2;

use super::Canvas;

/// Something that a window can show, and that a test can drive without one.
pub trait Scene {
    /// Takes in what the user did.
    fn handle(&mut self, input: Input);

    /// Lets `seconds` pass. Returns whether the picture may have changed.
    fn advance(&mut self, seconds: f64) -> bool;

    /// Draws all of the canvas, whose size can change from one call to the next.
    fn draw(&mut self, canvas: &mut Canvas);
}

/// What the user did. Places are in the canvas's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// A character was typed, whatever the keyboard's layout. Space is one.
    Character(char),
    /// A key that types nothing went down or repeats.
    Key(Key),
    /// A key that types nothing came up.
    KeyUp(Key),
    /// The left button went down.
    Press(DVec2),
    /// The pointer moved with the button down.
    Drag(DVec2),
    /// The button came up.
    Release(DVec2),
    /// The wheel turned.
    Scroll {
        /// Where the pointer is.
        at: DVec2,
        /// Positive is away from the user.
        notches: f64,
    },
}

/// The keys that type nothing and that a scene may want.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named as its cap is")]
pub enum Key {
    Left,
    Right,
    Up,
    Down,
    PageUp,
    PageDown,
    Home,
    End,
    Tab,
    F1,
    Escape,
}

/// Why a scene cannot be shown.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum WindowError {
    #[error("this build has no window, as its cargo feature `window` is off")]
    NotBuilt,
    #[error("there is no display to open a window on")]
    NoDisplay,
    #[error("the window failed: {0}")]
    Failed(String),
}
