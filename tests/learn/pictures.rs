//! What `eval` draws, and what the window's keys do.

use chicane::task::thesis::Trained;
use chicane::view::learning::{Playground, TrainingScene};
use chicane::view::{Canvas, Input, Key, Scene, theme};

use crate::learn::files::sample;
use crate::scratch::Scratch;

fn playground(name: &str) -> Playground {
    let file = sample(name);
    Playground::new(&file, Trained::open(&file).unwrap())
}

#[test]
fn eval_writes_a_picture_and_an_animation_beside_its_figures() {
    let scratch = Scratch::empty();
    scratch.write("f", sample("pendulum").to_bytes());
    let figures = scratch.json("eval f --png a.png --gif a.gif");
    assert!(figures["score"].as_f64() > Some(0.68) && figures["upright_s"].as_f64() > Some(7.0));
    assert!(scratch.bytes("a.png").starts_with(b"\x89PNG"));
    let gif = scratch.bytes("a.gif");
    assert_eq!(gif::Decoder::new(&gif[..]).unwrap().into_iter().count(), 250);
    scratch.refuses("eval f --png no/such/folder.png", 1, &["cannot write"]);
    // Other systems always have a display.
    if cfg!(target_os = "linux") {
        scratch.refuses("eval f --watch", 1, &["no display"]);
    }
}

#[test]
fn an_arrow_pushes_the_pole_and_the_policy_recovers() {
    for (name, angle, speed) in [("pendulum", 0, 1), ("cartpole", 1, 3), ("acrobot", 1, 3)] {
        let mut scene = playground(name);
        scene.advance(15.0);
        let before = scene.state()[speed];
        scene.handle(Input::Key(Key::Right));
        assert!(scene.state()[speed] < before, "{name} did not move");
        scene.advance(20.0);
        assert!(scene.state()[angle].abs() < 0.2, "{name} did not recover");
    }
}

#[test]
fn the_swimmer_goes_where_the_arrows_say() {
    let mut swimmer = playground("swimmer");
    for (key, axis, way) in [(Key::Right, 0, 1.0), (Key::Left, 0, -1.0), (Key::Up, 1, 1.0)] {
        let before = swimmer.state()[axis];
        swimmer.handle(Input::Key(key));
        swimmer.advance(15.0);
        assert!(way * (swimmer.state()[axis] - before) > 15.0, "{key:?}");
    }
}

#[test]
fn space_pauses_and_r_starts_again() {
    let mut scene = playground("pendulum");
    let start = scene.state().to_vec();
    scene.advance(1.0);
    assert_ne!(scene.state(), start);
    "r ".chars().for_each(|key| scene.handle(Input::Character(key)));
    scene.advance(1.0);
    assert_eq!(scene.state(), start);
}

#[test]
fn the_training_window_draws_at_any_size() {
    for name in ["cartpole", "swimmer"] {
        let mut scene = TrainingScene::default();
        scene.update(&sample(name));
        for (width, height) in [(1, 1), (900, 20), (300, 200), (1100, 640)] {
            let mut canvas = Canvas::new(width, height);
            scene.draw(&mut canvas);
            let has_body = canvas.pixels().iter().any(|pixel| pixel[..3] == theme::ACCENT.rgb);
            assert!(has_body || height < 100, "{name} at {width} × {height}");
        }
    }
}
