//! Tracks seen from above.
//!
//! A [`TrackMap`] is a track made ready for drawing, and a [`Camera`] says which part of it is in
//! view. Paths and cars are drawn over it through the same camera. A [`Backdrop`] saves
//! drawing a long track again for every frame.

mod backdrop;
mod camera;
mod kerbs;
mod layers;
mod markings;
mod road;

pub use backdrop::Backdrop;
pub use camera::Camera;
use glam::{DVec2, dvec2};
pub(crate) use layers::svg_path;

use super::chart::Ticks;
use super::{Area, Canvas, Colour, TextStyle, theme};
use crate::track::Track;
use kerbs::Kerbs;
use markings::Markings;
use road::{RoadOutline, Stretch};

const GRASS: [Colour; 2] = [Colour::hex(0x1d3b2a), Colour::hex(0x1f3f2d)];
const VERGE: Colour = Colour::hex(0x285037);
const ASPHALT: Colour = Colour::hex(0x353a43);
const PAINT: Colour = Colour::hex(0xdfe3e8);
/// Feet of mown grass beside the road.
const VERGE_WIDTH: f64 = 26.0;
/// A road that would be narrower than this many pixels is drawn as a line of this width.
const THINNEST_ROAD: f64 = 6.0;

/// A track's road, kerbs and markings, ready to draw.
pub struct TrackMap {
    track: Track,
    road: RoadOutline,
    kerbs: Kerbs,
    markings: Markings,
    bounds: Area,
}

impl TrackMap {
    /// Works out the outlines.
    pub fn new(track: &Track) -> Self {
        let (road, markings) = (RoadOutline::new(track), Markings::new(track));
        let bounds = Area::around(road.walls().chain(markings.pit_lane.iter().copied()));
        Self { track: track.clone(), road, kerbs: Kerbs::new(track), markings, bounds }
    }

    /// A camera that shows all of the track in `area`.
    pub fn whole(&self, area: Area) -> Camera {
        Camera::fitting(self.bounds, area)
    }

    /// Fills the whole canvas with grass, and draws the track on it.
    pub fn draw_with_grass(&self, camera: &Camera, canvas: &mut Canvas) {
        draw_grass(camera, canvas);
        self.draw_layers(true, camera, canvas);
    }

    /// Draws the road, kerbs, pit lane and finish line over what is there.
    pub fn draw(&self, camera: &Camera, canvas: &mut Canvas) {
        self.draw_layers(false, camera, canvas);
    }

    /// Draws the road alone, as a line that is `width` pixels wide.
    pub fn draw_outline(&self, width: f64, colour: Colour, camera: &Camera, canvas: &mut Canvas) {
        let stretches = self.road.in_view(camera, canvas.area());
        self.draw_ribbon(&stretches, width / camera.scale, colour, camera, canvas);
    }

    /// Writes round distances from the finish line beside the road, to match a chart's axis.
    pub fn draw_distances(&self, camera: &Camera, canvas: &mut Canvas) {
        let ticks = Ticks::between(0.0, self.track.length(), 14.0);
        for distance in ticks.values() {
            self.draw_label(distance, &ticks.label(distance), camera, canvas);
        }
    }

    /// Writes beside the road, at a `distance` from the finish line, on the side with more room.
    pub(crate) fn draw_label(
        &self,
        distance: f64,
        label: &str,
        camera: &Camera,
        canvas: &mut Canvas,
    ) {
        let style = TextStyle::new(12.0, theme::DIM_TEXT).centred();
        let middle = self.track.width() / 2.0;
        let clearance = (middle * camera.scale).max(THINNEST_ROAD / 2.0) + 3.0;
        let pose = self.track.pose_at(distance, middle);
        let centre = camera.pixel(pose.position);
        let side = (camera.pixel(pose.position + pose.direction().perp()) - centre).normalize();
        let reach = dvec2(style.width(label) / 2.0 + 11.0, 16.0);
        let anchor = |side: DVec2| centre + side * (reach + clearance);
        let room = |side: DVec2| self.road.distance_to(camera.world(anchor(side)));
        let side = if room(side) > room(-side) { side } else { -side };
        canvas.line([0.0, 6.0].map(|out| centre + side * (clearance + out)), 1.2, theme::DIM_TEXT);
        canvas.text(label, anchor(side), style);
    }

    /// Each layer is drawn for all the track at once, so that a crossing comes out as a junction.
    fn draw_layers(&self, has_verge: bool, camera: &Camera, canvas: &mut Canvas) {
        let (width, pixel) = (self.track.width(), camera.scale.recip());
        let stretches = self.road.in_view(camera, canvas.area());
        let ribbon = |width, colour, canvas: &mut Canvas| {
            self.draw_ribbon(&stretches, width, colour, camera, canvas);
        };
        if width < THINNEST_ROAD * pixel {
            ribbon(THINNEST_ROAD * pixel, PAINT.mix(ASPHALT, 0.35), canvas);
            ribbon((THINNEST_ROAD - 2.0) * pixel, ASPHALT, canvas);
            let line = self.track.pose_at(0.0, width / 2.0);
            let across = line.direction().perp() * THINNEST_ROAD * pixel;
            let ends = [across, -across].map(|end| camera.pixel(line.position + end));
            return canvas.line(ends, 2.5, Colour::WHITE);
        }
        if has_verge && VERGE_WIDTH > 5.0 * pixel {
            ribbon(width + 2.0 * VERGE_WIDTH, VERGE, canvas);
        }
        self.markings.draw_beside_road(camera, canvas);
        ribbon(width + (1.8 * pixel).max(2.4), PAINT, canvas);
        self.kerbs.draw(camera, canvas);
        ribbon(width, ASPHALT, canvas);
        self.markings.draw_on_road(camera, canvas);
    }

    /// Fills a band of `width` feet along the centre line.
    fn draw_ribbon(
        &self,
        stretches: &[Stretch],
        width: f64,
        colour: Colour,
        camera: &Camera,
        canvas: &mut Canvas,
    ) {
        let [right, left] = [-width, width].map(|width| (self.track.width() + width) / 2.0);
        canvas
            .polygons(stretches.iter().map(|stretch| stretch.ribbon(right, left, camera)), colour);
    }
}

/// Mown squares, which show that the camera moves where no road is in view.
fn draw_grass(camera: &Camera, canvas: &mut Canvas) {
    canvas.clear(GRASS[0]);
    let side = (64.0 / camera.scale).log2().ceil().exp2();
    let side = side * camera.scale;
    let start = camera.pixel(DVec2::ZERO).rem_euclid(DVec2::splat(2.0 * side)) - 2.0 * side;
    let counts = (canvas.area().size() - start) / side;
    for row in 0..=counts.y as u32 {
        for column in (row % 2..=counts.x as u32).step_by(2) {
            let min = start + side * dvec2(column.into(), row.into());
            canvas.rectangle(Area { min, max: min + side }, GRASS[1]);
        }
    }
}
