//! Racing among other cars, learned by self-play in the real simulator.
//!
//! A [`RacecraftSetup`] says what to train on. [`RacecraftTask`] draws [`SelfPlayEpisode`]s, in
//! which several cars share the network that is learning, and are paid by a [`RacecraftReward`]. A
//! policy is judged by the [`RacecraftScores`] of its [`TestRaces`], and races as an
//! [`Ace`](crate::driver::Ace).

mod episode;
mod reward;
mod setup;
mod test;

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

pub use episode::SelfPlayEpisode;
pub use reward::RacecraftReward;
pub use setup::RacecraftSetup;
pub use test::{RacecraftScores, TestRaces};

use super::racer::training_track;
use crate::cockpit::racecraft::INPUTS;
use crate::driver::ace::{ChampionLines, Pacer};
use crate::driver::{Conditions, Entrant, Field, Hazard, PlanRequest};
use crate::env::{EnvError, EpisodeRules, check_range};
use crate::learn::ppo::{Game, OPTIONS, PolicyNetwork};
use crate::learn::{Assessment, Rng};
use crate::sim::{Settings, Simulator, Surface};
use crate::stop::StopToken;
use crate::track::{Catalogue, Layout, PitLane, Pose, Shape, Track};

/// The task: every track of a setup, planned for the learners and for their fixed rivals.
pub struct RacecraftTask {
    setup: RacecraftSetup,
    tracks: Vec<RacecraftTrack>,
    test: TestRaces,
    stop: StopToken,
    failure: OnceLock<EnvError>,
}

impl RacecraftTask {
    /// Plans for a `setup` that has passed its [check](RacecraftSetup::check), with an entrant for
    /// each of its rivals. If a rival cannot be run, the task sets `stop`.
    pub fn new(
        setup: &RacecraftSetup,
        rivals: &[Arc<dyn Entrant>],
        stop: &StopToken,
    ) -> Result<Self, EnvError> {
        check_range("rivals", rivals.len(), setup.rivals.len()..=setup.rivals.len())?;
        let mut tracks = named_tracks(setup);
        tracks.extend((0..setup.generated as u64).map(|number| Arc::new(generated_track(number))));
        let cars = setup.largest_field();
        let pacers = Pacer::KINDS.map(|pacer| Arc::new(pacer) as _);
        let hazards = Hazard::ALL.map(|hazard| Arc::new(hazard) as _);
        let rivals = [&pacers[..], &hazards, rivals].concat();
        Ok(Self {
            tracks: RacecraftTrack::plan_each(tracks, setup.surface, &rivals, cars, stop)?,
            test: TestRaces::new(setup, stop)?,
            setup: setup.clone(),
            stop: stop.clone(),
            failure: OnceLock::new(),
        })
    }

    /// The error for which the task stopped the run, if any.
    pub fn failure(self) -> Option<EnvError> {
        self.failure.into_inner()
    }

    fn fail(&self, cause: EnvError) {
        self.failure.get_or_init(|| cause);
        self.stop.stop();
    }
}

impl Game for RacecraftTask {
    type Episode<'a> = SelfPlayEpisode<'a>;

    const INPUTS: usize = INPUTS;

    /// Mostly on the line and at its pace, so that a learner races from the first episode.
    const PRIOR: [[f32; OPTIONS]; 2] =
        [[0.32, 0.24, 0.13, 0.13, 0.09, 0.09], [0.74, 0.08, 0.08, 0.05, 0.035, 0.015]];

    fn episode(&self, place: f64, rng: &mut Rng) -> Option<SelfPlayEpisode<'_>> {
        SelfPlayEpisode::draw(self, place, rng).map_err(|cause| self.fail(cause)).ok()
    }

    fn assess(&self, policy: &PolicyNetwork) -> Assessment {
        let RacecraftScores { score, races, pack_wins, duel_wins, contacts, median_damage, .. } =
            self.test.figures(policy);
        let note = format!(
            "wins {pack_wins}/{} in a pack, {duel_wins}/{} duels; {:.1} contacts a race, damage {median_damage}",
            races.div_ceil(2),
            races / 2,
            f64::from(contacts) / races as f64,
        );
        Assessment { score, merit: score, note }
    }
}

/// A track, with the learners' lines and the rivals' plans.
struct RacecraftTrack {
    track: Arc<Track>,
    rivals: Field,
    surface: Surface,
    lines: ChampionLines,
}

impl RacecraftTrack {
    /// Refuses a track that has no room for so many `cars`.
    fn plan_each(
        tracks: Vec<Arc<Track>>,
        surface: Surface,
        rivals: &[Arc<dyn Entrant>],
        cars: usize,
        stop: &StopToken,
    ) -> Result<Vec<Self>, EnvError> {
        for track in &tracks {
            Simulator::new(Arc::clone(track), Settings::race(cars, 1))?;
        }
        let conditions = Conditions { surface, random_traction: true };
        let plan = |track: Arc<Track>| {
            let cache = &Default::default();
            let request = PlanRequest { track: &track, conditions, has_company: true, cache, stop };
            let lines = ChampionLines::plan(request)?;
            let rivals = Field::plan_for(rivals, &track, conditions, true, stop)?;
            Ok(Self { track, rivals, surface, lines })
        };
        tracks.into_par_iter().map(plan).collect()
    }

    /// The rules of a race that takes at least so many `seconds`.
    fn rules(&self, seconds: f64) -> EpisodeRules {
        let laps = (seconds / self.lines.route().line.lap_time()).ceil() as u32;
        let mut rules = EpisodeRules { off_road_limit_ft: None, ..EpisodeRules::new(laps) };
        rules.regulations.surface = self.surface;
        rules
    }
}

fn named_tracks(setup: &RacecraftSetup) -> Vec<Arc<Track>> {
    if setup.tracks.is_empty() {
        let load = |source: crate::track::Source| source.load().expect("a built-in track loads");
        return Catalogue::built_in().map(load).map(Arc::new).collect();
    }
    setup.tracks.iter().cloned().map(Arc::new).collect()
}

/// The racer task's tracks, and ovals, where passing is hardest.
fn generated_track(number: u64) -> Track {
    if number % 5 != 4 {
        return training_track(number);
    }
    let rng = &mut Rng::seed_from_u64(number);
    let width = f64::from(rng.random_range(60..=130));
    let straight = Shape { radius: 0.0, size: rng.random_range(500.0..2500.0) };
    let turn = Shape { radius: width + 120.0 + 900.0 * rng.random::<f64>().powi(2), size: PI };
    let layout = Layout {
        width,
        start: Pose::default(),
        finish_fraction: 0.5,
        cars_per_row: rng.random_range(2..=3),
        pit: PitLane::default(),
        shapes: vec![straight, turn, straight, turn],
    };
    Track::new(format!("oval-{number}.trk"), layout).expect("an oval is a track")
}
