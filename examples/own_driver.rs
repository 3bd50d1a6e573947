//! A driver of your own, raced against the built-in novice: `cargo run --release --example own_driver`.

use std::sync::Arc;

use chicane::driver::{Crew, Driver, Failure, Novice, Tyres, traffic};
use chicane::line::{Envelope, Line, Margins, k1999};
use chicane::meeting::Session;
use chicane::sim::{self, Controls, Settings, Situation, Surface};
use chicane::track::Catalogue;
use glam::DVec2;

/// Follows a planned line, with grip and road to spare.
struct Follower {
    line: Line,
    tyres: Tyres,
    crew: Crew,
}

impl Driver for Follower {
    fn drive(&mut self, situation: &Situation) -> Result<Controls, Failure> {
        let me = situation.me;
        let mut controls = sim::recover(me).unwrap_or_else(|| {
            let path = self.line.deviation(me);
            let safe =
                traffic::safe_speed(situation, |other| self.line.node_at(&other.road).to_right);
            let forward = 8.0 * (path.limit_squared.sqrt().min(safe) - me.speed);
            let left = me.speed.powi(2) * path.curvature
                - 6.0 * path.offset.clamp(-8.0, 8.0)
                - 5.0 * path.drift;
            self.tyres.controls(me, DVec2::new(forward.max(-30.0), left))
        });
        self.crew.attend(situation, self.line.lap_time(), &mut controls);
        Ok(controls)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let track = Arc::new(Catalogue::default().load("heath")?);
    let line = k1999::plan(&track, &Envelope::new(Surface::Hard, 0.8), Margins::even(6.0));
    let follower = Follower { line, tyres: Tyres::new(Surface::Hard), crew: Crew::default() };

    let mut drivers: [Box<dyn Driver>; 2] = [Box::new(follower), Box::new(Novice::default())];
    let mut session = Session::new(track, Settings::race(2, 3), &mut drivers)?;
    session.run();
    for car in session.result(&["follower", "novice"], 0).cars {
        println!(
            "{}. {}: laps of {:.2?} s, damage {}",
            car.place, car.driver, car.lap_times_s, car.damage
        );
    }
    Ok(())
}
