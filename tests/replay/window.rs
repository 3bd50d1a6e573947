//! A real window, on an X server of the test's own.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use chicane::replay::{self, Verification};
use chicane::view::race::Player;
use chicane::view::{Canvas, Input, Key, Scene, theme};
use glam::dvec2;
use tiny_skia::Pixmap;

use crate::replay::commands::with_replay;
use crate::replay::races::eventful;
use crate::scratch::Scratch;

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// The program, with its window filling the screen.
struct Desktop {
    program: Running,
    window: String,
    display: String,
    _server: Running,
}

impl Desktop {
    fn start(program: Command) -> Self {
        Self::start_as("--name Chicane", program)
    }

    /// `query` is how `xdotool` finds the window.
    fn start_as(query: &str, mut program: Command) -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset".split(' '));
        let mut server = Running(server.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next();
        let display = format!(":{}", number.unwrap().unwrap());
        let program =
            Running(program.env("DISPLAY", &display).stdout(Stdio::piped()).spawn().unwrap());
        let mut desktop = Self { program, window: String::new(), display, _server: server };
        desktop.window = eventually("a window", || {
            let id = desktop.tool("xdotool", &format!("search --onlyvisible {query}"));
            String::from_utf8(id).ok()?.lines().next().map(String::from)
        });
        desktop.send("windowmove WINDOW 0 0 mousemove 600 400");
        desktop
    }

    fn tool(&self, name: &str, line: &str) -> Vec<u8> {
        let line = line.replace("WINDOW", &self.window);
        let output =
            Command::new(name).args(line.split(' ')).env("DISPLAY", &self.display).output();
        output.expect("xdotool and ImageMagick are installed").stdout
    }

    fn send(&self, line: &str) {
        self.tool("xdotool", line);
    }

    fn screenshot(&self) -> Vec<u8> {
        let png = self.tool("import", "-window WINDOW -quality 10 png24:-");
        Pixmap::decode_png(&png).unwrap().take()
    }

    /// Waits for the window to show, pixel for pixel, what `twin` draws.
    fn expect(&self, twin: &mut impl Scene, (width, height): (u32, u32), what: &str) {
        let mut canvas = Canvas::new(width, height);
        twin.draw(&mut canvas);
        eventually(what, || (self.screenshot() == canvas.pixels().as_flattened()).then_some(()));
    }
}

impl Running {
    /// Waits for the program to end well, and returns what it printed.
    fn output(mut self) -> String {
        assert!(eventually("the end", || self.0.try_wait().unwrap()).success());
        let mut text = String::new();
        self.0.stdout.take().unwrap().read_to_string(&mut text).unwrap();
        text
    }
}

fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn keys_pointer_and_resizing_change_the_window_as_they_do_a_player() {
    let here = with_replay();
    let desktop = Desktop::start(here.command("replay race.replay"));
    let mut twin = Player::new(eventful().replay(), 0.0);
    let (typed, pressed, at) = (Input::Character, Input::Key, dvec2(600.0, 400.0));
    let steps: [(&str, &[Input]); 8] = [
        ("key space Home", &[typed(' ')]),
        ("key Right Right period", &[pressed(Key::Right), pressed(Key::Right), typed('.')]),
        ("key Down f plus", &[pressed(Key::Down), typed('f'), typed('+')]),
        ("key bracketright question", &[typed(']'), typed('?')]),
        ("key h 0", &[typed('h'), typed('0')]),
        ("click 4", &[Input::Scroll { at, notches: 1.0 }]),
        ("mousemove 500 703 mousedown 1", &[Input::Press(dvec2(500.0, 703.0))]),
        ("mousemove 700 600", &[Input::Drag(dvec2(700.0, 600.0))]),
    ];
    // Windows leaves room on the screen for a frame.
    let size = (1280, (desktop.screenshot().len() / (4 * 1280)) as u32);
    for (line, inputs) in steps {
        desktop.send(line);
        inputs.iter().for_each(|&input| twin.handle(input));
        desktop.expect(&mut twin, size, line);
    }
    desktop.send("mouseup 1 windowsize WINDOW 900 640");
    desktop.expect(&mut twin, (900, 640), "the new size");
    desktop.send("key q");
    assert_eq!(desktop.program.output(), "");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn a_watched_race_moves_waits_while_paused_and_finishes_when_closed() {
    let here = Scratch::empty();
    let line = "race kidney -d novice -d novice --laps 30 --watch --record live.replay";
    let mut desktop = Desktop::start(here.command(line));
    let is_moving = |desktop: &Desktop| {
        let before = desktop.screenshot();
        std::thread::sleep(Duration::from_millis(500));
        desktop.screenshot() != before
    };
    for _ in 0..2 {
        eventually("the cars to move", || is_moving(&desktop).then_some(()));
    }
    desktop.send("key space");
    eventually("the pause", || (!is_moving(&desktop)).then_some(()));
    assert!(desktop.program.0.try_wait().unwrap().is_none());
    desktop.send("key Escape");
    assert!(desktop.program.output().contains("30 laps"));
    assert!(matches!(
        replay::verify(&here.path("live.replay")).unwrap().1,
        Verification::Genuine(_)
    ));
}

/// Weston runs as a window on the X server, where it draws no title bars for its clients.
#[test]
#[ignore = "needs Weston, Xvfb, xdotool and ImageMagick"]
fn on_wayland_stdout_stays_clean_and_the_wheel_turns_the_same_way() {
    let here = with_replay();
    let weston = "--backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --no-config \
                  --width=1280 --height=720 --socket=weston";
    let mut weston = here.start("weston", weston);
    weston.env("XDG_RUNTIME_DIR", here.path(".")).stderr(Stdio::null());
    let desktop = Desktop::start_as("--class weston", weston);
    eventually("the compositor", || here.path("weston").exists().then_some(()));
    let mut replay = here.command("replay race.replay --at 5");
    replay.env("XDG_RUNTIME_DIR", here.path(".")).env("WAYLAND_DISPLAY", "weston");
    let replay = Running(replay.stdout(Stdio::piped()).spawn().unwrap());

    let has_footer = |pixels: Vec<u8>| pixels[pixels.len() - 4..][..3] == theme::BACKGROUND.rgb;
    eventually("a picture", || has_footer(desktop.screenshot()).then_some(()));
    let mut twin = Player::new(eventful().replay(), 0.0);
    desktop.send("mousemove 601 400 mousemove 600 400 key space Home click 4");
    twin.handle(Input::Character(' '));
    twin.handle(Input::Scroll { at: dvec2(600.0, 400.0), notches: 1.0 });
    let mut canvas = Canvas::new(1280, 720);
    twin.draw(&mut canvas);
    eventually("the zoom", || {
        let screenshot = desktop.screenshot();
        let pairs = screenshot.chunks(4).zip(canvas.pixels());
        // Weston draws the pointer into the picture.
        (pairs.filter(|(shown, drawn)| shown != drawn).count() < 1000).then_some(())
    });
    desktop.send("key q");
    assert_eq!(replay.output(), "");
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn a_watched_track_is_redrawn_when_its_file_is_saved() {
    let here = crate::scratch::Scratch::new();
    let read = || chicane::track::Track::read(&here.path("oval.trk")).unwrap();
    let desktop = Desktop::start(here.command("track show oval.trk --watch"));
    desktop.send("windowsize WINDOW 900 640");
    let mut twin = chicane::view::sheet::TrackSheet::new(&read());
    desktop.expect(&mut twin, (900, 640), "the track");

    here.write("oval.trk", "");
    let fault = chicane::track::Track::parse("oval.trk", b"").unwrap_err();
    twin.show_error(&format!("oval.trk: {fault}"));
    desktop.expect(&mut twin, (900, 640), "the error");

    here.write("oval.trk", include_str!("../../tracks/hook.trk"));
    twin.show(&read());
    desktop.expect(&mut twin, (900, 640), "the new track");
    desktop.send("key q");
    assert!(desktop.program.output().contains("does not close"));
}

#[test]
#[ignore = "needs Xvfb, xdotool and ImageMagick"]
fn the_arrow_keys_drive_the_human_car() {
    let here = Scratch::empty();
    let desktop =
        Desktop::start(here.command("race speedway -d human --laps 1 --record own.replay"));
    eventually("the grid", || here.path("own.replay").exists().then_some(()));
    // The power stays on through the turns, as a car that coasts on the grass soon stands.
    for keys in
        ["keydown Down", "keyup Down keydown Up", "keydown Left", "keyup Left keydown Right"]
    {
        desktop.send(&format!("{keys} sleep 1"));
        // On a busy machine that second may hold few ticks, but each new frame has some.
        for _ in 0..5 {
            let before = desktop.screenshot();
            eventually("a new frame", || (desktop.screenshot() != before).then_some(()));
        }
    }
    desktop.send("key q");
    assert!(desktop.program.output().contains("the window was closed"));
    assert!(here.run("replay own.replay --verify").contains("genuine"));

    let replay = replay::Replay::open(&here.path("own.replay")).unwrap();
    let mut grips = (1..replay.ticks()).map(|frame| replay.sample(frame, 0).grip);
    for way in [dvec2(-1.0, 0.0), dvec2(1.0, 0.0), dvec2(0.0, 1.0), dvec2(0.0, -1.0)] {
        assert!(grips.any(|grip| grip.dot(way) > 0.3), "the tyres never pushed towards {way}");
    }
}
