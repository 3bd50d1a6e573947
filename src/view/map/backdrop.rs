//! The track and its grass, as the ground for one frame after another.

use std::collections::HashMap;

use glam::{DVec2, dvec2};

use super::{Camera, TrackMap};
use crate::track::FEET_PER_MILE;
use crate::view::Canvas;

/// A longer track can put more road in view than a frame has time to draw.
const MAX_UNTILED_LENGTH: f64 = 15.0 * FEET_PER_MILE;
/// Above this many pixels a foot, little road is in view, and tiles would pass by too fast to pay.
const CLOSE_UP: f64 = 5.0;
/// A tile's side in pixels.
const TILE: u32 = 192;

/// Keeps the picture of a long track as tiles, so that only what comes into view is drawn.
#[derive(Default)]
pub struct Backdrop {
    scale: f64,
    /// The tiles by column and row, from the track's origin.
    tiles: HashMap<[i64; 2], Canvas>,
}

impl Backdrop {
    /// Fills the canvas. `map` must be the same each time.
    pub fn draw(&mut self, map: &TrackMap, camera: &Camera, canvas: &mut Canvas) {
        if map.track.length() <= MAX_UNTILED_LENGTH || camera.scale > CLOSE_UP {
            return map.draw_with_grass(camera, canvas);
        }
        let mut old = std::mem::take(&mut self.tiles);
        if std::mem::replace(&mut self.scale, camera.scale) != camera.scale {
            old.clear();
        }
        let (origin, side) = (camera.pixel(DVec2::ZERO).round(), f64::from(TILE));
        let [first, last] =
            [DVec2::ZERO, canvas.area().max - 1.0].map(|pixel| ((pixel - origin) / side).floor());
        for row in first.y as i64..=last.y as i64 {
            for column in first.x as i64..=last.x as i64 {
                let corner = side * dvec2(column as f64, row as f64);
                let tile = old.remove(&[column, row]).unwrap_or_else(|| {
                    let mut tile = Canvas::new(TILE, TILE);
                    let camera = Camera { target: DVec2::ZERO, focus: -corner, ..*camera };
                    map.draw_with_grass(&camera, &mut tile);
                    tile
                });
                canvas.paste(&tile, origin + corner);
                self.tiles.insert([column, row], tile);
            }
        }
    }
}
