//! From feet on the track, with y up, to pixels, with y down.

use glam::{DVec2, dvec2};

use crate::view::Area;

/// Which part of a track shows where, and how large.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The place on the track that is looked at.
    pub target: DVec2,
    /// The pixel at which the target shows.
    pub focus: DVec2,
    /// Pixels for each foot.
    pub scale: f64,
}

impl Camera {
    /// Shows all of `bounds`, in the middle of `area`.
    pub fn fitting(bounds: Area, area: Area) -> Self {
        let scale = (area.size().max(DVec2::ONE) / bounds.size().max(DVec2::ONE)).min_element();
        Self { target: bounds.centre(), focus: area.centre(), scale }
    }

    /// Where a place on the track shows.
    pub fn pixel(&self, place: DVec2) -> DVec2 {
        self.focus + (place - self.target) * dvec2(self.scale, -self.scale)
    }

    /// The place on the track that shows at a pixel.
    pub fn world(&self, pixel: DVec2) -> DVec2 {
        self.target + (pixel - self.focus) / dvec2(self.scale, -self.scale)
    }

    /// The part of the track that shows in `area`.
    pub fn view(&self, area: Area) -> Area {
        Area::around([area.min, area.max].map(|corner| self.world(corner)))
    }
}
