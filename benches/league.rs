//! How well a league's ratings and heats do on known strengths, and what a large one costs to refit.
//!
//! `cargo bench --bench league`. A further word (`accuracy`, `refit` or `growth`) picks one part. It
//! fails if a target is missed.

#[path = "../tests/season/drivers.rs"]
mod drivers;
#[path = "../tests/league/simulated.rs"]
mod simulated;

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use chicane::entry::EntrySource;
use chicane::meeting::Length;
use chicane::meeting::league::{Admission, League, LeagueFolder, LeagueRequest, Replays};
use chicane::meeting::series::{Calendar, SeriesOptions};
use chicane::report::league::save_site;
use chicane::track::{Catalogue, Track};
use cpu_time::ProcessTime;
use drivers::{Cruiser, oval};
use simulated::{FIELD, Simulation, mean_score};

fn main() -> ExitCode {
    let words: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_met = match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["accuracy"] => accuracy(),
        ["refit"] => refit(),
        ["growth"] => growth(),
        ["read", folder] => read(folder.as_ref()),
        _ => accuracy() & refit() & growth(),
    };
    ExitCode::from(u8::from(!is_met))
}

fn report(figure: String, target: &str, is_met: bool) -> bool {
    println!("{figure} (target: {target}){}", if is_met { "" } else { "  MISSED" });
    is_met
}

fn accuracy() -> bool {
    const LEAGUES: u64 = 100;
    const RACES: usize = 20;
    let of_spread = |spread: f64| {
        let league = |seed| Simulation::new(60, spread, seed);
        let (coverage, error) = mean_score(LEAGUES, |seed| league(seed).by_choice(RACES));
        let random = |races| mean_score(LEAGUES, |seed| league(seed).at_random(races));
        let (random_coverage, random_error) = random(RACES);
        let needed =
            (RACES..3 * RACES).find(|&races| random(races).1 <= error).unwrap_or(3 * RACES);
        let figure = format!(
            "spread {spread}: {:.1}% covered ({:.1}% with random heats); error {error:.1} points \
             ({random_error:.1}), for which random heats need {needed} races each",
            100.0 * coverage,
            100.0 * random_coverage
        );
        report(
            figure,
            "93% to 97%, and over 20",
            (0.93..=0.97).contains(&coverage) && needed > RACES,
        )
    };
    ![1.0, 2.0, 3.0].map(of_spread).contains(&false)
}

/// Whole leagues with their sites, in heats of one lap, so that the racing hides little.
fn growth() -> bool {
    let cpu_s = |entries: usize| {
        let (out, track) = (tempfile::tempdir().unwrap(), Catalogue::default().load("bullring"));
        let request = LeagueRequest {
            folder: out.path().into(),
            sources: (0..entries)
                .map(|entry| EntrySource::Typed(format!("e{entry}=novice")))
                .collect(),
            replays: Replays::None,
            options: SeriesOptions {
                seed: Some(1),
                calendar: Some(Calendar(vec![Some(track.unwrap().into())])),
                programme: &|mut programme| {
                    programme.regulations.length = Length::Laps(1);
                    programme
                },
                ..Default::default()
            },
            ..Default::default()
        };
        let used = ProcessTime::now();
        save_site(out.path(), &request.run().unwrap().results, &Default::default()).unwrap();
        used.elapsed().as_secs_f64()
    };
    let [small, large] = [50, 500].map(cpu_s);
    let figure =
        format!("500 entries take {large:.2} CPU s, {:.1} times what 50 do", large / small);
    report(figure, "15 times", large <= 15.0 * small)
}

/// Runs a league of 200 entries and 20,000 races, and has a fresh process read it.
fn refit() -> bool {
    let out = tempfile::tempdir().unwrap();
    let mut league = League::new(vec![Track::clone(&oval("oval.trk"))], 1);
    (league.races, league.programme.regulations.length) = (20_000 * FIELD / 200, Length::Laps(1));
    let entrant = |entry: u32| {
        let name = format!("entry {entry}").leak();
        Cruiser { name, whim: 0.1, ..Cruiser::at(40.0 + 0.04 * f64::from(entry)) }.enter()
    };
    let admission = Admission::of((0..200).map(entrant));
    let mut folder = LeagueFolder::open(out.path(), league, &Default::default()).unwrap();
    folder.run(&admission, Replays::None, Default::default()).unwrap();
    drop(folder);
    Command::new(env::current_exe().unwrap())
        .arg("read")
        .arg(out.path())
        .status()
        .unwrap()
        .success()
}

fn read(path: &Path) -> bool {
    let (started, used) = (Instant::now(), ProcessTime::now());
    let league = LeagueFolder::league_at(path).unwrap().unwrap();
    let results = LeagueFolder::open(path, league, &Default::default()).unwrap().results().unwrap();
    let (wall_s, cpu_s) = (started.elapsed().as_secs_f64(), used.elapsed().as_secs_f64());
    let status = fs::read_to_string("/proc/self/status").expect("only Linux gives the peak memory");
    let peak = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next());
    let peak_mb = peak.unwrap().parse::<f64>().unwrap() / 1024.0;
    let figure = format!(
        "{} entries and {} races read and fitted in {wall_s:.2} s, {cpu_s:.2} CPU s and {peak_mb:.0} MB",
        results.names.len(),
        results.races.len()
    );
    report(figure, "1 s and 100 MB", wall_s.min(cpu_s) <= 1.0 && peak_mb <= 100.0)
}
