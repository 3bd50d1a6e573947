//! What the camera looks at.

use glam::DVec2;

use crate::view::map::Camera;

/// Pixels for each foot, in a window of the usual size: when following starts, and at the most.
const FOLLOWING_SCALE: f64 = 1.8;
const CLOSEST_SCALE: f64 = 16.0;

/// A zoom is the scale as a multiple of the usual one for that kind of view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    /// The track, with the camera moved `offset` feet from its middle. At zoom 1 all of it fits.
    Track { zoom: f64, offset: DVec2 },
    /// The chosen car.
    Follow { zoom: f64 },
}

/// What a framing is relative to.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    /// The camera that shows the whole track.
    pub whole: Camera,
    pub chosen_car: DVec2,
    pub unit: f64,
}

impl Framing {
    pub const WHOLE: Self = Self::Track { zoom: 1.0, offset: DVec2::ZERO };
    pub const FOLLOW: Self = Self::Follow { zoom: 1.0 };

    pub(super) fn camera(self, stage: Stage) -> Camera {
        let (target, scale) = match self {
            Self::Track { zoom, offset } => (stage.whole.target + offset, zoom * stage.whole.scale),
            Self::Follow { zoom } => (stage.chosen_car, zoom * FOLLOWING_SCALE * stage.unit),
        };
        Camera { target, scale: stage.confine(scale), ..stage.whole }
    }

    /// Zooms in by `factor`. Unless a car is followed, what is at the pixel `fixed` stays there.
    pub(super) fn zoomed(self, factor: f64, fixed: DVec2, stage: Stage) -> Self {
        let before = self.camera(stage);
        let after = Camera { scale: stage.confine(before.scale * factor), ..before };
        match self {
            Self::Follow { .. } => {
                Self::Follow { zoom: after.scale / (FOLLOWING_SCALE * stage.unit) }
            }
            Self::Track { .. } => {
                Self::fixed(after, before.world(fixed) - after.world(fixed), stage)
            }
        }
    }

    /// Slides the picture by some pixels, which lets go of a car that was followed.
    pub(super) fn panned(self, pixels: DVec2, stage: Stage) -> Self {
        let camera = self.camera(stage);
        Self::fixed(camera, camera.world(DVec2::ZERO) - camera.world(pixels), stage)
    }

    fn fixed(camera: Camera, shift: DVec2, Stage { whole, .. }: Stage) -> Self {
        Self::Track {
            zoom: camera.scale / whole.scale,
            offset: camera.target + shift - whole.target,
        }
    }
}

impl Stage {
    fn confine(self, scale: f64) -> f64 {
        scale.min((CLOSEST_SCALE * self.unit).max(self.whole.scale)).max(self.whole.scale / 2.0)
    }
}
