//! Stands in for the window when the cargo feature `window` is off.

use super::{Scene, WindowError};

/// A window that can never be opened.
pub enum Window {}

impl Window {
    /// Fails with [`WindowError::NotBuilt`].
    pub fn open(_title: &str, _width: u32, _height: u32) -> Result<Self, WindowError> {
        Err(WindowError::NotBuilt)
    }

    /// Cannot be reached.
    pub fn show(&mut self, _scene: &mut impl Scene) -> Result<bool, WindowError> {
        match *self {}
    }
}
