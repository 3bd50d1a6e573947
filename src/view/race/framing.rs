//! What the camera looks at.

use glam::DVec2;

use crate::view::map::Camera;

/// Pixels for each foot, in a window of the usual size: when following starts, and at the most.
const FOLLOWING_SCALE: f64 = 1.8;
const CLOSEST_SCALE: f64 = 16.0;

/// A zoom is the scale as a multiple of the usual one for that kind of view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    /// The track.
    Track {
        /// At 1, the whole track fits.
        zoom: f64,
        /// Feet from the track's middle to where the camera looks.
        offset: DVec2,
    },
    /// The chosen car.
    Follow {
        /// At 1, the road around the car shows.
        zoom: f64,
    },
}

/// What a framing is relative to.
#[derive(Clone, Copy)]
pub(super) struct Viewport {
    /// The camera that shows the whole track.
    pub whole: Camera,
    pub chosen_car: DVec2,
    pub unit: f64,
}

impl Framing {
    /// All of the track.
    pub const WHOLE: Self = Self::Track { zoom: 1.0, offset: DVec2::ZERO };
    /// The chosen car, at the usual scale.
    pub const FOLLOW: Self = Self::Follow { zoom: 1.0 };

    pub(super) fn camera(self, viewport: Viewport) -> Camera {
        let (target, scale) = match self {
            Self::Track { zoom, offset } => {
                (viewport.whole.target + offset, zoom * viewport.whole.scale)
            }
            Self::Follow { zoom } => (viewport.chosen_car, zoom * FOLLOWING_SCALE * viewport.unit),
        };
        Camera { target, scale: viewport.clamp(scale), ..viewport.whole }
    }

    /// Zooms in by `factor`. Unless a car is followed, what is at the pixel `fixed` stays there.
    pub(super) fn zoomed(self, factor: f64, fixed: DVec2, viewport: Viewport) -> Self {
        let before = self.camera(viewport);
        let after = Camera { scale: viewport.clamp(before.scale * factor), ..before };
        match self {
            Self::Follow { .. } => {
                Self::Follow { zoom: after.scale / (FOLLOWING_SCALE * viewport.unit) }
            }
            Self::Track { .. } => {
                Self::fixed(after, before.world(fixed) - after.world(fixed), viewport)
            }
        }
    }

    /// Slides the picture by some pixels, and stops following any car.
    pub(super) fn panned(self, pixels: DVec2, viewport: Viewport) -> Self {
        let camera = self.camera(viewport);
        Self::fixed(camera, camera.world(DVec2::ZERO) - camera.world(pixels), viewport)
    }

    fn fixed(camera: Camera, shift: DVec2, Viewport { whole, .. }: Viewport) -> Self {
        Self::Track {
            zoom: camera.scale / whole.scale,
            offset: camera.target + shift - whole.target,
        }
    }
}

impl Viewport {
    fn clamp(self, scale: f64) -> f64 {
        scale.min((CLOSEST_SCALE * self.unit).max(self.whole.scale)).max(self.whole.scale / 2.0)
    }
}
