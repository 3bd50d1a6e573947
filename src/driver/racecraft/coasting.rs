//! Saving fuel by coasting where a loss of speed costs least, which is just before the car brakes.

use super::route::{Route, STEP, Station};

/// The most fuel that is saved, in percent.
pub const MAX_SAVING: usize = 10;

/// One way of saving fuel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coasting {
    /// The car coasts wherever speed is worth less than this.
    max_worth: f64,
    /// Seconds a lap.
    pub cost: f64,
}

impl Coasting {
    /// The cheapest ways of saving 0%, 1% and so on.
    pub fn table(route: &Route) -> [Self; MAX_SAVING + 1] {
        let thrust = |index: usize| {
            let (from, to) = (&route.stations[index], &route.stations[route.index(index, 1)]);
            let thrust = (to.speed - from.speed) / STEP + route.drag * from.speed.powi(2);
            (from, thrust.max(0.0))
        };
        let mut stations: Vec<_> = (0..route.stations.len()).map(thrust).collect();
        stations.sort_by(|a, b| worth(a.0).total_cmp(&worth(b.0)));
        let work = |&(station, thrust): &(&Station, f64)| thrust * station.speed;
        let percent = 0.01 * stations.iter().map(work).sum::<f64>();
        let (mut coasting, mut saved, mut rest) = (Self::default(), 0.0, stations.iter());
        std::array::from_fn(|saving| {
            while saved < saving as f64 * percent
                && let Some(next @ &(station, thrust)) = rest.next()
            {
                saved += work(next);
                coasting.max_worth = worth(station);
                coasting.cost += thrust * STEP * station.speed_value;
            }
            coasting
        })
    }

    pub fn applies_at(&self, station: &Station) -> bool {
        worth(station) < self.max_worth
    }
}

/// What the fuel that is burnt at a station gains, in seconds for each unit of work.
fn worth(station: &Station) -> f64 {
    station.speed_value / station.speed
}
