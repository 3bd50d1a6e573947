//! A line at even steps of time, with the room on each side of it: the frame in which cars race.

use glam::DVec2;

use super::{Envelope, Gate, Line, Node};
use crate::sim::Car;

/// The seconds between two stations, for a car on the line.
pub const STEP: f64 = 0.15;
/// The share of a turn that carries back into the previous station's `bend`.
const BEND_KEPT: f64 = 0.93;

#[derive(Clone, Copy, Debug, Default)]
pub struct Station {
    pub position: DVec2,
    pub tangent: DVec2,
    /// Feet of line to the next station.
    pub length: f64,
    /// Feet of line from the first station.
    pub distance: f64,
    pub speed: f64,
    pub limit_squared: f64,
    /// The line's curvature, and the share of grip that it takes.
    pub curvature: f64,
    pub cornering: f64,
    /// The radians that the line turns left from here on, with distant turns discounted.
    pub bend: f64,
    /// The offsets to the left of the line between which there is road.
    pub low: f64,
    pub high: f64,
    /// The offset of the middle of the road.
    pub middle: f64,
    /// The seconds lost by the next corner for each ft/s of speed that is missing here.
    pub speed_value: f64,
}

impl Station {
    /// The nearest offset that is on the road.
    pub fn on_road(&self, offset: f64) -> f64 {
        offset.max(self.low).min(self.high)
    }

    #[inline]
    pub fn point(&self, offset: f64) -> DVec2 {
        self.position + self.tangent.perp() * offset
    }

    /// How much longer than the line a path at this offset is.
    #[inline]
    pub fn stretch(&self, offset: f64) -> f64 {
        (1.0 - self.curvature * offset).max(0.3)
    }
}

/// A car's place in the corridor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// The station behind the car, and the car's share of the way to the next.
    pub station: usize,
    pub fraction: f64,
    /// Feet to the left of the line, and the offset's rate of change.
    pub offset: f64,
    pub drift: f64,
    /// The velocity's part along the line.
    pub speed: f64,
}

pub struct Corridor {
    /// The largest acceleration that the line uses.
    pub grip: f64,
    pub line: Line,
    pub stations: Vec<Station>,
    station_of_node: Vec<usize>,
}

impl Corridor {
    /// Cuts `line` into stations, whose room ends `wall_margin` feet from the walls.
    pub fn new(line: Line, envelope: &Envelope, wall_margin: f64) -> Self {
        let nodes = line.nodes();
        let count = (line.lap_time() / STEP).round().max(8.0);
        let (mut stations, mut station_of_node) = (Vec::new(), Vec::new());
        let mut clock = 0.0;
        for (index, node) in nodes.iter().enumerate() {
            let next = &nodes[(index + 1) % nodes.len()];
            let duration = node.length / node.speed.midpoint(next.speed) * count / line.lap_time();
            station_of_node.push((clock as usize).min(count as usize - 1));
            while (stations.len() as f64) < (clock + duration).min(count) {
                let mut station = between(node, next, (stations.len() as f64 - clock) / duration);
                measure_road(&mut station, line.gates(), index, node, wall_margin);
                stations.push(station);
            }
            clock += duration;
        }
        let count = stations.len();
        for index in (0..count).rev().cycle().take(2 * count) {
            let (next, station) = (stations[(index + 1) % count], &mut stations[index]);
            station.length = station.position.distance(next.position).max(0.01);
            station.curvature = station.tangent.perp_dot(next.tangent) / station.length;
            station.bend = station.curvature * station.length + BEND_KEPT * next.bend;
            station.cornering =
                (station.curvature.abs() * station.speed.powi(2) / envelope.grip).min(1.0);
            // A lack of speed fades as the engine pulls harder, and is forgotten where the car
            // brakes.
            let fading = (envelope.power() / station.speed + 2.0 * envelope.drag(station.speed))
                * STEP
                / station.speed;
            let is_braking = station.speed.powi(2) >= 0.999 * station.limit_squared
                && next.speed < station.speed;
            station.speed_value = if is_braking {
                0.0
            } else {
                STEP / station.speed + next.speed_value * (1.0 - fading).max(0.0)
            };
        }
        for index in 1..count {
            stations[index].distance = stations[index - 1].distance + stations[index - 1].length;
        }
        Self { grip: envelope.grip, stations, station_of_node, line }
    }

    /// The index of the station that lies `ahead` of another, round the lap.
    #[inline]
    pub fn index(&self, station: usize, ahead: usize) -> usize {
        let index = station + ahead;
        if index < self.stations.len() { index } else { index % self.stations.len() }
    }

    /// How many stations `other` is ahead of `station`, or behind it if that is nearer.
    #[inline]
    pub fn lead(&self, station: usize, other: usize) -> isize {
        let count = self.stations.len() as isize;
        let lead = other as isize - station as isize;
        if 2 * lead > count {
            lead - count
        } else if 2 * lead < -count {
            lead + count
        } else {
            lead
        }
    }

    /// Feet of line in a lap.
    #[inline]
    pub fn length(&self) -> f64 {
        self.stations.last().map_or(0.0, |last| last.distance + last.length)
    }

    /// Feet of line from the first station to a `place`.
    #[inline]
    pub fn distance(&self, place: &Place) -> f64 {
        let station = &self.stations[place.station];
        station.distance + place.fraction * station.length
    }

    /// Interpolates a `value` of the stations at a `place`.
    #[inline]
    pub fn between(&self, place: &Place, value: impl Fn(&Station) -> f64) -> f64 {
        let from = value(&self.stations[place.station]);
        from + place.fraction * (value(&self.stations[self.index(place.station, 1)]) - from)
    }

    /// Feet of room to the left of a `place` (x), and to its right (y).
    #[inline]
    pub fn room(&self, place: &Place) -> DVec2 {
        let (high, low) = (self.between(place, |at| at.high), self.between(place, |at| at.low));
        DVec2::new(high - place.offset, place.offset - low)
    }

    /// Finds the foot of the perpendicular from a car to the line, starting from its gate.
    #[inline]
    pub fn locate(&self, car: &Car) -> Place {
        let past = |index: usize| {
            (car.position - self.stations[index].position).dot(self.stations[index].tangent)
        };
        let mut station = self.station_of_node[self.line.node_behind(&car.road)];
        for _ in 0..12 {
            if past(station) < 0.0 {
                station = station.checked_sub(1).unwrap_or(self.stations.len() - 1);
            } else if past(self.index(station, 1)) >= 0.0 {
                station = self.index(station, 1);
            } else {
                break;
            }
        }
        let next = self.index(station, 1);
        let fraction = (past(station) / (past(station) - past(next)).max(1e-9)).clamp(0.0, 1.0);
        let (from, to) = (&self.stations[station], &self.stations[next]);
        let tangent = from.tangent.lerp(to.tangent, fraction);
        let bulge =
            0.5 * from.length * from.tangent.perp_dot(to.tangent) * fraction * (1.0 - fraction);
        Place {
            station,
            fraction,
            offset: tangent.perp_dot(car.position - from.position.lerp(to.position, fraction))
                + bulge,
            drift: tangent.perp_dot(car.velocity),
            speed: tangent.dot(car.velocity),
        }
    }
}

fn between(node: &Node, next: &Node, fraction: f64) -> Station {
    let (bulge, slope) = node.arc_to(next, fraction);
    let mix = |from: f64, to: f64| from + fraction * (to - from);
    Station {
        position: node.position + node.direction.rotate(DVec2::new(fraction * node.length, bulge)),
        tangent: node.direction.rotate(DVec2::new(1.0, slope).normalize()),
        speed: mix(node.speed, next.speed),
        limit_squared: mix(node.speed_limit.powi(2), next.speed_limit.powi(2)),
        ..Station::default()
    }
}

/// Finds the room on each side of a station, from the ends of the gates that lie abreast of it.
fn measure_road(
    station: &mut Station,
    gates: &[Gate],
    index: usize,
    node: &Node,
    wall_margin: f64,
) {
    const SEARCH: usize = 24;
    let own = &gates[index];
    let squareness = station.tangent.perp_dot(own.across).max(0.3);
    station.middle = (own.middle() - node.to_right) * squareness;
    let (mut left, mut right) = (
        (own.high - node.to_right) / squareness + 5.0,
        (node.to_right - own.low) / squareness + 5.0,
    );
    let abreast = (0.5 * STEP * station.speed).max(8.0);
    let each_way = SEARCH.min(gates.len() / 4);
    for gate in gates.iter().cycle().skip(index + gates.len() - each_way).take(2 * each_way) {
        for (wall, side, room) in [(gate.high, 1.0, &mut left), (gate.low, -1.0, &mut right)] {
            let offset = gate.point(wall) - station.position;
            let along = offset.dot(station.tangent);
            let across =
                side * (station.tangent.perp_dot(offset) - 0.5 * node.curvature * along * along);
            if along.abs() < abreast && across > -2.0 {
                *room = room.min(across);
            }
        }
    }
    // Towards the centre of a turn the stations' normals meet.
    let inside = 0.5 / node.curvature.abs();
    station.high =
        (left - wall_margin).min(if node.curvature > 0.0 { inside } else { left }).max(0.0);
    station.low =
        -(right - wall_margin).min(if node.curvature < 0.0 { inside } else { right }).max(0.0);
}
