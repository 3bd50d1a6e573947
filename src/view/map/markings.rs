//! The pit lane and the finish line.

use glam::DVec2;

use super::{ASPHALT, Camera, PAINT};
use crate::track::{PitLane, Track};
use crate::view::{Canvas, Colour};

pub(super) const PIT_ROAD: Colour = Colour::hex(0x454b56);
pub(super) const PIT_PAINT: Colour = Colour::hex(0xd9b540);

// These lengths are in feet.
const PIT_WIDTH: f64 = PitLane::OFFSET + 14.0;
const PIT_TAPER: f64 = 130.0;
const CHEQUER: f64 = 5.0;

type Tile = [DVec2; 4];

pub(super) struct Markings {
    /// Tiles of each of two colours.
    pub finish: [Vec<Tile>; 2],
    /// The pit lane's outline, and the line that parts its boxes from the road.
    pub pit_lane: Vec<DVec2>,
    pub pit_wall: Vec<DVec2>,
}

impl Markings {
    pub fn new(track: &Track) -> Self {
        let (pit_lane, pit_wall) = pit_lane(track).unwrap_or_default();
        Self { finish: finish_line(track), pit_lane, pit_wall }
    }

    pub fn draw_beside_road(&self, camera: &Camera, canvas: &mut Canvas) {
        canvas.polygon(self.pit_lane.iter().map(|&place| camera.pixel(place)), PIT_ROAD);
        let wall = self.pit_wall.iter().map(|&place| camera.pixel(place));
        canvas.line(wall, (1.2 * camera.scale).max(0.8), PIT_PAINT);
    }

    pub fn draw_on_road(&self, camera: &Camera, canvas: &mut Canvas) {
        let dark =
            if CHEQUER * camera.scale > 1.5 { ASPHALT.mix(Colour::BLACK, 0.7) } else { PAINT };
        for (tiles, colour) in self.finish.iter().zip([Colour::WHITE, dark]) {
            canvas
                .polygons(tiles.iter().map(|tile| tile.map(|corner| camera.pixel(corner))), colour);
        }
    }
}

fn finish_line(track: &Track) -> [Vec<Tile>; 2] {
    let line = track.segments()[0].pose_at(track.layout().finish_fraction, 0.0);
    let squares = (track.width() / CHEQUER).ceil();
    let (along, across) =
        (line.direction() * CHEQUER, line.direction().perp() * track.width() / squares);
    let mut tiles = [Vec::new(), Vec::new()];
    for square in 0..squares as usize {
        for row in 0..3 {
            let corner = line.position + along * row as f64 + across * square as f64;
            let tile = [corner, corner + along, corner + along + across, corner + across];
            tiles[(square + row) % 2].push(tile);
        }
    }
    tiles
}

/// The lane's outline and its wall, unless the track's numbers describe no lane.
fn pit_lane(track: &Track) -> Option<(Vec<DVec2>, Vec<DVec2>)> {
    let (lane, lap) = (track.pit(), track.length());
    let (entry, exit) =
        (PitLane::unwrapped(lane.entry, lap), lane.exit_place(lap) + PitLane::MERGE);
    if lane.side.abs() != 1.0 || lane.speed < 1.0 || !(0.0..lap).contains(&(exit - entry)) {
        return None;
    }
    let steps = ((exit - entry) / 10.0).ceil().clamp(1.0, 1000.0);
    let places = (0..=steps as u32).map(|step| entry + (exit - entry) * f64::from(step) / steps);
    let outer = places.clone().map(|place| {
        let open = ((place - entry).min(exit - place) / PIT_TAPER).clamp(0.0, 1.0);
        beside_pit_wall(track, place, PIT_WIDTH * open * open * (3.0 - 2.0 * open))
    });
    let inner = places.clone().rev().map(|place| beside_pit_wall(track, place, -1.0));
    let boxes = lane.box_place(0.0, lap)..=lane.box_place(1.0, lap);
    let wall = places.filter(|place| boxes.contains(place));
    let wall = wall.map(|place| beside_pit_wall(track, place, 12.0));
    Some((outer.chain(inner).collect(), wall.collect()))
}

/// The point `beyond` the wall on the pit side, at an [unwrapped](PitLane::unwrapped) `place`.
fn beside_pit_wall(track: &Track, place: f64, beyond: f64) -> DVec2 {
    let to_right = if track.pit().side > 0.0 { -beyond } else { track.width() + beyond };
    track.pose_at(place + track.length() / 2.0, to_right).position
}
