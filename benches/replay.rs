//! Replays of 12 cars over 200 miles: their size, and the time to open, seek and draw them.
//!
//! `cargo bench --bench replay [-- TRACK…]` fails if a target is missed. Times are the CPU's.
//! It needs Chromium, and the tools that `.ci/browser` installs.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use chicane::driver::Field;
use chicane::meeting::Session;
use chicane::replay::{Recorder, Replay};
use chicane::report::page;
use chicane::sim::Settings;
use chicane::track::Catalogue;
use chicane::view::race::{Framing, Player};
use chicane::view::{Canvas, Scene};
use glam::DVec2;

const CARS: usize = 12;
const FRAMES: u32 = 200;
const FRAME_MS: f64 = 8.0;

fn main() -> anyhow::Result<()> {
    let mut tracks: Vec<_> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if tracks.is_empty() {
        tracks = vec!["parkland".into(), "harbour".into()];
    }
    let folder = tempfile::tempdir()?;
    let (path, mut misses) = (folder.path().join("race.replay"), 0);
    let mut report = |what: &str, measured: f64, target: f64| {
        let verdict = if measured <= target { "" } else { "  MISSED" };
        println!("  {what:<44}{measured:>8.2}  (at most {target}){verdict}");
        misses += usize::from(measured > target);
    };
    for track in tracks {
        let ticks = record(&track, &path)?;
        println!("{track}: {ticks} ticks");
        let bytes = std::fs::metadata(&path)?.len() as f64;
        report("bytes a car and tick", bytes / (CARS as u64 * ticks) as f64, 24.0);

        let start = cpu_ms();
        let mut player = Player::new(Replay::open(&path)?, 0.0);
        black_box(player.replay.incidents());
        report("opening and finding incidents, ms", cpu_ms() - start, 1000.0);

        let page = folder.path().join("race.html");
        let start = cpu_ms();
        let (view, stop) = Default::default();
        std::fs::write(&page, page::race(&player.replay, &view, page::MAX_BYTES, &stop, |_| {})?)?;
        println!("  making the page: {:.0} ms", cpu_ms() - start);
        let bytes = std::fs::metadata(&page)?.len() as f64;
        report("the page, bytes a car and tick", bytes / (CARS as u64 * ticks) as f64, 4.0);
        let [first, whole, following] = browser_ms(&page)?;
        report("the page's first frame, ms", first, 1000.0);
        report("a frame of the page, whole track, ms", whole, FRAME_MS);
        report("a frame of the page, following, ms", following, FRAME_MS);

        for zoom in [0.5, 1.0, 2.0, 4.0] {
            player.framing = Framing::Track { zoom, offset: DVec2::ZERO };
            report(
                &format!("a frame of the track at zoom {zoom}, ms"),
                frame_ms(&mut player, 0.5),
                FRAME_MS,
            );
        }
        for zoom in [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0] {
            player.framing = Framing::Follow { zoom };
            report(
                &format!("a frame following at zoom {zoom}, ms"),
                frame_ms(&mut player, 0.5),
                FRAME_MS,
            );
        }
        player.framing = Framing::WHOLE;
        let far = 0.382 * player.replay.duration();
        report("a far seek and its frame, ms", frame_ms(&mut player, far), FRAME_MS);
        player.framing = Framing::FOLLOW;
        report("the same, following, ms", frame_ms(&mut player, far), FRAME_MS);
        report("peak memory of all this, MB", peak_megabytes()?, 200.0);
    }
    ensure!(misses == 0, "{misses} targets were missed");
    Ok(())
}

/// Returns the race's ticks.
fn record(track: &str, path: &Path) -> anyhow::Result<u64> {
    let track = Arc::new(Catalogue::default().load(track)?);
    let settings =
        Settings { traction_seed: Some(1), ..Settings::race(CARS, track.laps_in(200.0)) };
    let kinds = [chicane::entry::find("k1999")?, chicane::entry::find("novice")?];
    let entrants: Vec<_> = kinds.into_iter().cycle().take(CARS).collect();
    let field = Field::plan(&entrants, &track, (&settings).into());
    let mut drivers = field.drivers();
    let mut session = Session::new(track, settings, &mut drivers)?;
    let mut recorder = Recorder::create(path, session.sim(), field.names(), 1)?;
    while !session.is_over() {
        session.step();
        recorder.record(session.sim())?;
    }
    recorder.finish()?;
    Ok(session.sim().tick())
}

/// The 95th percentile of frames `step` seconds apart, each made ready for the window. They begin
/// at the start, where all the cars are in view.
fn frame_ms(player: &mut Player, step: f64) -> f64 {
    let (mut canvas, mut buffer) = (Canvas::new(1280, 720), Vec::new());
    let frame = |index: u32| {
        let start = cpu_ms();
        player.playback.time = f64::from(index) * step % player.replay.duration();
        player.draw(&mut canvas);
        canvas.copy_to(black_box(&mut buffer));
        cpu_ms() - start
    };
    let mut times: Vec<_> = (0..FRAMES).map(frame).collect();
    times.sort_by(f64::total_cmp);
    times[times.len() * 95 / 100]
}

fn cpu_ms() -> f64 {
    cpu_time::ThreadTime::now().as_duration().as_secs_f64() * 1e3
}

fn peak_megabytes() -> anyhow::Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

/// The page's time to its first frame, and for a frame of the whole track and of one car.
fn browser_ms(page: &Path) -> anyhow::Result<[f64; 3]> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut node = std::process::Command::new("node");
    node.arg(root.join("tests/browser/timing.cjs")).arg(page);
    let output = node.env("NODE_PATH", root.join("target/browser/node_modules")).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}
