//! Kerbs, the pit lane and the finish line.

use glam::DVec2;

use super::{ASPHALT, Camera, PAINT};
use crate::track::{PitLane, Segment, Track};
use crate::view::{Canvas, Colour};

const KERB_RED: Colour = Colour::hex(0xd8423c);
const PIT_ROAD: Colour = Colour::hex(0x454b56);
const PIT_PAINT: Colour = Colour::hex(0xd9b540);

// All in feet.
const KERB_WIDTH: f64 = 6.0;
const KERB_STRIPE: f64 = 14.0;
/// Gentler turns have no kerbs.
const KERB_RADIUS: f64 = 900.0;
const PIT_WIDTH: f64 = PitLane::OFFSET + 14.0;
const PIT_TAPER: f64 = 130.0;
const CHEQUER: f64 = 5.0;

type Tile = [DVec2; 4];

pub(super) struct Markings {
    /// Tiles of each of two colours.
    kerbs: [Vec<Tile>; 2],
    finish: [Vec<Tile>; 2],
    /// The pit lane's outline, and the line that parts its boxes from the road.
    pub pit_lane: Vec<DVec2>,
    pit_wall: Vec<DVec2>,
}

impl Markings {
    pub fn new(track: &Track) -> Self {
        let mut kerbs = [Vec::new(), Vec::new()];
        for (index, segment) in track.segments().iter().enumerate() {
            if !segment.is_straight() && segment.inner_radius < KERB_RADIUS {
                let is_exit = track.segment_after(index, 1).turn != segment.turn;
                add_kerbs(segment, track.width(), is_exit, &mut kerbs);
            }
        }
        let (pit_lane, pit_wall) = pit_lane(track).unwrap_or_default();
        Self { kerbs, finish: finish_line(track), pit_lane, pit_wall }
    }

    pub fn draw_beside_road(&self, camera: &Camera, canvas: &mut Canvas) {
        canvas.polygon(self.pit_lane.iter().map(|&place| camera.pixel(place)), PIT_ROAD);
        let wall = self.pit_wall.iter().map(|&place| camera.pixel(place));
        canvas.line(wall, (1.2 * camera.scale).max(0.8), PIT_PAINT);
        if KERB_STRIPE * camera.scale > 2.0 {
            draw_tiles(&self.kerbs, [KERB_RED, PAINT], camera, canvas);
        }
    }

    pub fn draw_on_road(&self, camera: &Camera, canvas: &mut Canvas) {
        let dark =
            if CHEQUER * camera.scale > 1.5 { ASPHALT.mix(Colour::BLACK, 0.7) } else { PAINT };
        draw_tiles(&self.finish, [Colour::WHITE, dark], camera, canvas);
    }
}

fn draw_tiles(tiles: &[Vec<Tile>; 2], colours: [Colour; 2], camera: &Camera, canvas: &mut Canvas) {
    let view = camera.view(canvas.area()).inset(-3.0 * KERB_STRIPE);
    for (tiles, colour) in tiles.iter().zip(colours) {
        let shown = tiles.iter().filter(|tile| view.contains(tile[0]));
        canvas.polygons(shown.map(|tile| tile.map(|corner| camera.pixel(corner))), colour);
    }
}

/// A kerb along the inside of a turn, and one on the outside where cars run wide out of it.
fn add_kerbs(segment: &Segment, width: f64, is_exit: bool, kerbs: &mut [Vec<Tile>; 2]) {
    let inside = if segment.turn > 0.0 { width } else { 0.0 };
    let mut add = |wall: f64, outwards: f64, from: f64| {
        let length = (1.0 - from) * segment.shape.size * (segment.shape.radius - wall).abs();
        let stripes = 2.0 * (length / KERB_STRIPE / 2.0).round();
        for stripe in 0..stripes as usize {
            let corner = |along: usize, across: f64| {
                let fraction = from + (1.0 - from) * (stripe + along) as f64 / stripes;
                segment.pose_at(fraction, wall + across * outwards).position
            };
            // The road hides the inner corners, and with them the gap between chord and arc.
            kerbs[stripe % 2].push([
                corner(0, -0.3),
                corner(1, -0.3),
                corner(1, 1.0),
                corner(0, 1.0),
            ]);
        }
    };
    add(inside, segment.turn * KERB_WIDTH.min(segment.inner_radius), 0.0);
    if is_exit {
        add(width - inside, -segment.turn * KERB_WIDTH, 0.6);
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
    Some((
        outer.chain(inner).collect(),
        wall.map(|place| beside_pit_wall(track, place, 12.0)).collect(),
    ))
}

/// The point `beyond` the wall on the pit side, at an [unwrapped](PitLane::unwrapped) `place`.
fn beside_pit_wall(track: &Track, place: f64, beyond: f64) -> DVec2 {
    let to_right = if track.pit().side > 0.0 { -beyond } else { track.width() + beyond };
    track.pose_at(place + track.length() / 2.0, to_right).position
}
