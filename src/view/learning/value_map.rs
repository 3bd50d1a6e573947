//! The value function over a plane of the state space.

use glam::{DVec2, dvec2};

use crate::task::thesis::{System, Trained};
use crate::view::{Area, Canvas, Chart, ColourScale, Plot};

/// Samples along each side.
const SIDE: usize = 240;

pub(super) struct ValueMap {
    plane: Plane,
    /// The sampled values, by rows from the top.
    values: Vec<f64>,
    scale: ColourScale,
}

/// The states in which two numbers vary, out to ±`range`, and the others are zero.
struct Plane {
    title: &'static str,
    labels: [&'static str; 2],
    /// Each varying number's indices in a state. A swimmer's heading is all of its angles.
    places: [Vec<usize>; 2],
    range: DVec2,
}

impl Plane {
    fn of(system: System) -> Self {
        let pole = ["θ (rad)", "dθ/dt (rad/s)"];
        let (title, labels, places, speed) = match system {
            System::Pendulum => ("Value", pole, [vec![0], vec![1]], 10.0),
            System::CartPole => ("Value, cart at rest", pole, [vec![1], vec![3]], 10.0),
            System::Acrobot => {
                ("Value, legs straight up", ["θ₁ (rad)", "dθ₁/dt (rad/s)"], [vec![0], vec![2]], 8.0)
            }
            System::Swimmer { segments } => {
                let places = [(2..2 + segments).collect(), vec![2 + segments]];
                ("Value, body straight", ["heading (rad)", "dx/dt (m/s)"], places, 5.0)
            }
        };
        Self { title, labels, places, range: dvec2(std::f64::consts::PI, speed) }
    }
}

impl ValueMap {
    pub fn new(Trained { setup, simulation, policy }: &mut Trained) -> Self {
        let plane = Plane::of(setup.system);
        let mut state = vec![0.0; simulation.ranges().count()];
        let sample = |index: usize| {
            let share = (dvec2((index % SIDE) as f64, (index / SIDE) as f64) + 0.5) / SIDE as f64;
            let point = (2.0 * share - 1.0) * plane.range * dvec2(1.0, -1.0);
            for (places, number) in plane.places.iter().zip(point.to_array()) {
                places.iter().for_each(|&place| state[place] = number);
            }
            policy.value(simulation, &state)
        };
        let values: Vec<_> = (0..SIDE * SIDE).map(sample).collect();
        let extreme = |pick: fn(f64, f64) -> f64| values.iter().copied().fold(values[0], pick);
        Self { scale: ColourScale::sequential(extreme(f64::min), extreme(f64::max)), plane, values }
    }

    /// Where a state falls on the map, as seen along the numbers that the map leaves out.
    pub fn project(&self, state: &[f64]) -> DVec2 {
        DVec2::from(self.plane.places.each_ref().map(|places| state[places[0]]))
    }

    pub fn draw(&self, area: Area, canvas: &mut Canvas) -> Plot {
        let Plane { title, labels: [x, y], range, .. } = self.plane;
        let (x_range, y_range) = (Some((-range.x, range.x)), Some((-range.y, range.y)));
        let plot = Chart { x_range, y_range, ..Chart::new(title, x, y) }.draw(area, canvas);
        canvas.shade(plot.area, |share| self.scale.colour(self.interpolate(share)));
        let width = (0.35 * plot.area.width()).min(200.0);
        let legend = Area::new(plot.area.max.x - width, plot.area.min.y - 36.0, width, 9.0);
        self.scale.draw_legend(legend, canvas);
        plot
    }

    fn interpolate(&self, share: DVec2) -> f64 {
        let place =
            (share * SIDE as f64 - 0.5).clamp(DVec2::ZERO, DVec2::splat(SIDE as f64 - 1.001));
        let (corner, rest) = (place.y as usize * SIDE + place.x as usize, place.fract());
        let along =
            |left: usize| self.values[left] + rest.x * (self.values[left + 1] - self.values[left]);
        along(corner) + rest.y * (along(corner + SIDE) - along(corner))
    }
}
