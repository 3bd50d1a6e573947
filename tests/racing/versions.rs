//! Fixed races, which force a new version whenever the rules or a driver's code change a race.
//!
//! `versions.txt` has the digest of each version's races, and only ever gains lines. A digest
//! covers its version, and is printed only for a version that has no line, so the way to mend a
//! failure is to raise the version.

use std::collections::HashSet;
use std::sync::Arc;

use chicane::driver::learned::{Agent, Learned};
use chicane::driver::{Ace, BUILT_IN, Driver, Entrant};
use chicane::entry::find;
use chicane::session::Session;
use chicane::sim::{self, Controls, PitOrder, RULES_VERSION, Settings, Situation, Stage, Surface};
use chicane::track::Track;
use sha2::{Digest, Sha256};

use crate::racing::races::{Script, drivers, noisy, track};

pub const RECORD: &str = include_str!("versions.txt");

/// Every car's state on every tick of some sessions, and what those sessions held.
#[derive(Default)]
struct Races {
    numbers: Vec<f64>,
    has_contact: bool,
    has_pit_stop: bool,
}

impl Races {
    /// Runs a session. Early in a race, car 1 is dropped on the nose of car 0.
    fn run(&mut self, track: &Arc<Track>, settings: Settings, drivers: Vec<Box<dyn Driver>>) {
        let has_traffic = settings.grid.len() > 1;
        let mut session = Session::owning(Arc::clone(track), settings, drivers).unwrap();
        while !session.is_over() {
            if has_traffic && session.sim().tick() == 100 {
                let car = session.sim().cars()[0].clone();
                let (distance, speed) = (car.road.distance + 15.0, 0.8 * car.speed);
                session.sim_mut().car_mut(1).place(track, distance, car.road.to_right, speed);
            }
            session.observe();
            session.ask(|driver, situation| {
                self.add_view(situation);
                driver.drive(situation)
            });
            session.advance();
        }
        for car in session.sim().cars() {
            self.numbers.extend([car.place as f64, car.status.code().into(), car.pit.total_time]);
        }
        let car = &session.sim().cars()[0];
        self.has_contact |= car.contacts > 0;
        self.has_pit_stop |= car.pit.total_time > 0.0;
    }

    fn add_view(&mut self, Situation { me, nearby, .. }: &Situation) {
        let road = &me.road;
        self.numbers.extend([me.position.x, me.position.y, me.speed, me.fuel, me.damage.into()]);
        self.numbers.extend([road.distance, road.to_end, road.to_left, road.cross_speed]);
        self.numbers.extend([me.timing.last_lap, me.place as f64, me.dead_ahead.into()]);
        self.numbers.extend(nearby.iter().flat_map(|car| [car.offset.x, car.relative_velocity.y]));
    }

    fn digest(&self, subject: &str) -> String {
        assert!(self.has_contact, "the races of {subject} need a contact");
        assert!(self.has_pit_stop, "the races of {subject} need a pit stop");
        digest(&Vec::from_iter(self.numbers.iter().flat_map(|x| x.to_le_bytes())))
    }
}

fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A driver that shares no code with the built-in ones, and heeds no other car.
fn cruiser(top_speed: f64) -> Box<dyn Driver> {
    Box::new(Script(move |&Situation { me, .. }: &Situation| {
        let off_centre = me.road.to_right - me.road.to_left;
        let alpha = -0.004 * off_centre - me.road.cross_speed / me.speed.max(1.0);
        let cruising = Controls::new(alpha, top_speed.min(me.speed + 6.0));
        Controls {
            pit: (me.pit.stops == 0).then_some(PitOrder { fuel: 5.0, repair: 200 }),
            side_vision: true,
            fuel: 30.0,
            ..sim::recover(me).unwrap_or(cruising)
        }
    }))
}

fn races_of_the_rules() -> String {
    let (track, mut races) = (track("kidney"), Races::default());
    // The quickest car leaves the road, and is led back.
    let field = || [50.0, 40.0, 55.0, 130.0].map(cruiser).into();
    for surface in [Surface::Loose, Surface::Hard, Surface::Asphalt] {
        races.run(&track, Settings { surface, ..noisy(4, 2) }, field());
    }
    races.run(&track, Settings { stage: Stage::Practice, ..Settings::race(4, 1) }, field());
    let qualifying = Settings { stage: Stage::Qualifying, ..Settings::race(1, 1) };
    races.run(&track, qualifying, vec![cruiser(50.0)]);
    races.digest("the rules")
}

/// Alone with too little fuel to finish, from the back of a slow field, and in a pack of its own kind.
fn races_of(driver: &str, track_name: &str) -> String {
    let (track, mut races) = (track(track_name), Races::default());
    let alone = Settings { fuel: Some(2.0), ..Settings::race(1, 6) };
    let from_behind = Settings { grid: vec![1, 2, 0], ..noisy(3, 10) };
    for (copies, settings) in [(1, alone), (1, from_behind), (6, noisy(6, 6))] {
        let mut drivers = drivers(&track, &vec![driver; copies], &settings);
        drivers.extend([45.0, 55.0].map(cruiser).into_iter().take(settings.entries - copies));
        races.run(&track, settings, drivers);
    }
    races.digest(driver)
}

/// Checks the digest of some `races` against the line that `record` has for their `version`.
pub fn check(record: &str, version: &str, constant: &str, races: &str) -> Result<(), String> {
    let digest = digest(format!("{version} {races}").as_bytes());
    let is_of_version = |&(known, _): &(&str, &str)| known == version;
    match record.lines().filter_map(|line| line.split_once(": ")).find(is_of_version) {
        Some((_, recorded)) if recorded == digest => Ok(()),
        Some(_) => Err(format!("the races of \"{version}\" have changed: raise {constant}")),
        None => Err(format!("add this line to tests/racing/versions.txt:\n{version}: {digest}")),
    }
}

#[test]
fn races_change_only_with_a_version() {
    let rules = format!("rules {RULES_VERSION}");
    // Other rules change every driver's races, so the rules are settled first.
    check(RECORD, &rules, "sim::RULES_VERSION", &races_of_the_rules())
        .unwrap_or_else(|problem| panic!("{problem}"));

    let check_driver = |name: &str, version: u32, constant: &str, races: String| {
        check(RECORD, &format!("{name} {version}, {rules}"), constant, &races).err()
    };
    let built_in = BUILT_IN.iter().map(|driver| {
        let constant = format!("the version of {} in driver::BUILT_IN", driver.name);
        check_driver(driver.name, driver.version, &constant, races_of(driver.name, "kidney"))
    });
    let files = [
        ("Learned", Learned::VERSION, "tests/released/654e5be/racer-thesis.policy", "hook"),
        (
            "Learned with a line",
            Learned::VERSION,
            "tests/released/654e5be/racer-line.policy",
            "hook",
        ),
        ("Ace", Ace::VERSION, "drivers/ace.policy", "hook"),
        ("Agent", Agent::VERSION, "tests/env/network-1.policy", "bullring"),
    ];
    let files = files.map(|(name, version, file, track)| {
        let constant = format!("{}::VERSION", name.split(' ').next().unwrap());
        let path = format!("{}/{file}", env!("CARGO_MANIFEST_DIR"));
        check_driver(name, version, &constant, races_of(&path, track))
    });
    let problems: Vec<_> = built_in.chain(files).flatten().collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn changed_races_are_mended_only_by_a_new_version() {
    let new_line = |record, version, races| {
        let problem = check(record, version, "VERSION", races).unwrap_err();
        problem.split_once('\n').unwrap().1.to_owned()
    };
    let first = new_line("", "a 1", "old");
    assert_eq!(check(&first, "a 1", "VERSION", "old"), Ok(()));
    let refusal = Err("the races of \"a 1\" have changed: raise VERSION".into());
    assert_eq!(check(&first, "a 1", "VERSION", "new"), refusal);

    let second = new_line(&first, "a 2", "new");
    assert_eq!(check(&format!("{first}\n{second}"), "a 2", "VERSION", "new"), Ok(()));
    assert_eq!(check(&second.replace("a 2", "a 1"), "a 1", "VERSION", "new"), refusal);
}

#[test]
fn a_fingerprint_holds_the_true_name_and_the_version() {
    let mut seen = HashSet::new();
    for driver in BUILT_IN {
        assert!(driver.fingerprint().starts_with(&format!("{} {}", driver.name, driver.version)));
        assert!(seen.insert(find(&format!("Ann={}", driver.name)).unwrap().fingerprint()));
    }
}
