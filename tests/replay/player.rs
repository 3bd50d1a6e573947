//! Keys and drawing, with no display.

use chicane::replay::LiveRecorder;
use chicane::sim::model::TICK;
use chicane::sim::{Settings, Simulator};
use chicane::track::{Catalogue, Layout, Shape, Track};
use chicane::view::race::{Framing, Player};
use chicane::view::{Area, Canvas, Colour, Input, Key, Scene, theme};
use glam::{DVec2, dvec2};

use crate::replay::races::eventful;

fn player(time: f64) -> Player {
    Player::new(eventful().replay(), time)
}

fn on_grid(track: Track, cars: usize) -> Player {
    let sim = Simulator::new(track.into(), Settings::race(cars, 1)).unwrap();
    Player::new(LiveRecorder::start(&sim, &vec!["twin"; cars], 0).1, 0.0)
}

fn type_in(player: &mut Player, text: &str) {
    text.chars().for_each(|character| player.handle(Input::Character(character)));
}

fn picture(player: &mut Player) -> Canvas {
    let mut canvas = Canvas::new(1280, 720);
    player.draw(&mut canvas);
    canvas
}

fn shows(canvas: &Canvas, area: Area, colour: Colour) -> bool {
    let place = |at: usize| dvec2((at % 1280) as f64, (at / 1280) as f64);
    let mut pixels = canvas.pixels().iter().enumerate();
    pixels.any(|(at, pixel)| pixel[..3] == colour.rgb && area.contains(place(at)))
}

#[test]
fn time_runs_pauses_steps_and_reverses() {
    let mut player = player(10.0);
    assert!(player.advance(1.0));
    type_in(&mut player, "]]r");
    player.advance(0.5);
    assert_eq!(player.playback.time, 9.0);
    type_in(&mut player, " ");
    assert!(!player.advance(1.0));
    type_in(&mut player, "...,");
    assert_eq!(player.playback.time, 166.0 * TICK);

    type_in(&mut player, "]]]]]]]] ");
    assert_eq!(player.playback.speed, 64.0);
    player.advance(1.0);
    assert!(player.playback.time == 0.0 && player.playback.is_paused);
    type_in(&mut player, "[[[[[[[[[[[[");
    assert_eq!(player.playback.speed, 0.125);
}

#[test]
fn jumps_go_to_laps_and_stay_within_the_replay() {
    let mut player = player(0.0);
    let laps: Vec<_> = player.replay.laps(player.chosen).map(|lap| lap.end).collect();
    let end = player.replay.duration();
    let keys = [
        Key::Left,
        Key::Right,
        Key::PageDown,
        Key::PageDown,
        Key::PageUp,
        Key::End,
        Key::Right,
        Key::Home,
    ];
    let times = keys.map(|key| {
        player.handle(Input::Key(key));
        player.playback.time
    });
    assert_eq!(times, [0.0, 5.0, laps[0], laps[1], laps[0], end, end, 0.0]);
}

#[test]
fn the_pointer_scrubs_the_timeline_and_chooses_cars() {
    let mut player = player(0.0);
    player.handle(Input::Press(dvec2(578.5, 703.0)));
    player.advance(1.0);
    assert!((player.playback.time / player.replay.duration() - 0.5).abs() < 1e-9);
    player.handle(Input::Drag(dvec2(-50.0, 10.0)));
    player.handle(Input::Release(DVec2::ZERO));
    assert_eq!(player.playback.time, 0.0);

    player.handle(Input::Press(dvec2(100.0, 142.0)));
    assert_eq!(player.chosen, 2);
    player.handle(Input::Key(Key::Up));
    assert_eq!(player.chosen, 1);
    player.handle(Input::Press(player.camera().pixel(player.replay.sample(0, 4).position)));
    assert_eq!(player.chosen, 4);
}

#[test]
fn the_camera_zooms_at_the_pointer_pans_and_follows() {
    let (mut player, at) = (player(20.0), dvec2(800.0, 300.0));
    let before = player.camera();
    player.handle(Input::Scroll { at, notches: 3.0 });
    assert!(player.camera().scale > 1.9 * before.scale);
    assert!(player.camera().world(at).abs_diff_eq(before.world(at), 1e-6));
    player.handle(Input::Press(at));
    player.handle(Input::Drag(at + 40.0));
    assert!(player.camera().world(at + 40.0).abs_diff_eq(before.world(at), 1e-6));

    type_in(&mut player, "F");
    player.advance(3.0);
    assert_eq!(player.camera().target, player.replay.sample_at(23.0, player.chosen).position);
    type_in(&mut player, &"+".repeat(100));
    assert_eq!(player.camera().scale, 16.0);
    type_in(&mut player, "0");
    assert_eq!(player.camera(), before);
}

#[test]
fn each_switch_changes_the_picture_and_changes_it_back() {
    let mut player = player(20.0);
    let plain = picture(&mut player);
    for switch in ["f", "n", "t", "l", "h", " "] {
        type_in(&mut player, switch);
        assert!(picture(&mut player).pixels() != plain.pixels(), "{switch}");
        type_in(&mut player, switch);
        assert!(picture(&mut player).pixels() == plain.pixels(), "{switch}");
    }
}

#[test]
fn each_of_32_cars_has_its_own_colour_on_the_board_and_on_the_road() {
    let mut player = on_grid(Catalogue::default().load("lemniscate").unwrap(), 32);
    (player.framing, player.shows_names) = (Framing::FOLLOW, false);
    for entry in 0..32 {
        player.chosen = entry;
        let (canvas, colour) = (picture(&mut player), theme::series(entry));
        assert!((0..entry).all(|other| theme::series(other) != colour));
        assert!(shows(&canvas, Area::new(0.0, 0.0, 60.0, 680.0), colour));
        assert!(shows(&canvas, Area::around([player.camera().focus]).inset(-10.0), colour));
    }
}

#[test]
fn the_whole_road_is_drawn_on_any_track() {
    let kidney = Catalogue::default().load("kidney").unwrap();
    let [straight, turn] = [(0.0, 190_000.0), (3000.0, std::f64::consts::PI)]
        .map(|(radius, size)| Shape { radius, size });
    let shapes = vec![straight, turn, straight, turn];
    let huge = Track::new("76 miles", Layout { shapes, ..kidney.layout().clone() }).unwrap();
    for track in Catalogue::built_in().map(|source| source.load().unwrap()).chain([huge]) {
        let mut player = on_grid(track.clone(), 1);
        player.shows_names = false;
        let canvas = picture(&mut player);
        // Not at the start, where the car is, nor half way, where a figure of eight passes it.
        for part in (3..48).chain(53..98) {
            let middle =
                track.pose_at(track.length() * f64::from(part) / 100.0, track.width() / 2.0);
            let colour = canvas.colour_at(player.camera().pixel(middle.position));
            assert_eq!(colour, Some(Colour::hex(0x353a43)), "{} at {part}%", track.name());
        }
    }
}

#[test]
fn any_size_of_window_is_filled() {
    let mut player = player(40.0);
    type_in(&mut player, "fh");
    let unpainted = Colour::hex(0xff00ff);
    for (width, height) in [(1, 1), (30, 900), (900, 30), (320, 200), (640, 360), (2560, 1440)] {
        let mut canvas = Canvas::new(width, height);
        canvas.clear(unpainted);
        player.draw(&mut canvas);
        assert!(canvas.pixels().iter().all(|pixel| pixel[..3] != unpainted.rgb && pixel[3] == 255));
    }
}
