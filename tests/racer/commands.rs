//! Training, scoring and racing from the command line.

use crate::scratch::{Scratch, succeed};

#[test]
fn a_trained_file_is_scored_drawn_and_raced() {
    let scratch = Scratch::new();
    let train = "train racer --track kidney -o mine.policy --anneal 8000 --assess-every 2000";
    assert!(scratch.notes(train).contains("mph; excursions"));

    let score = scratch.json("eval mine.policy --png path.png")["score"].as_f64().unwrap();
    assert!(scratch.bytes("path.png").starts_with(b"\x89PNG"));
    let results = &scratch.json("bench kidney -d mine.policy -d k1999")["results"];
    assert_eq!(results[0]["driver"], "mine");
    assert_eq!(results[0]["best_mph"], score);
    assert!(score > 0.95 * results[1]["best_mph"].as_f64().unwrap(), "{results}");

    let race = |rest: &str| scratch.notes(&format!("race -d mine.policy --laps 1 {rest}"));
    assert!(!race("kidney").contains("trained for"));
    assert!(race("hook").contains("trained for kidney.trk only"));
    assert!(race("kidney --surface 2").contains("trained for surface 1, not 2"));
}

#[test]
fn resuming_and_threads_change_no_byte() {
    let scratch = Scratch::new();
    scratch.run("train racer --features ahead --generated 2 -o whole --trials 400 --threads 2");
    scratch.run("train racer --features ahead --generated 2 -o parts --trials 200 --threads 1");
    scratch.run("train racer -o parts --resume --trials 400");
    let [whole, parts] = ["whole", "parts"].map(|name| scratch.bytes(name));
    assert!(whole == parts);
    scratch.refuses("train racer -o parts --resume --features line", 2, &["cannot be resumed"]);
}

#[test]
fn a_refusal_to_resume_names_the_tracks() {
    let scratch = Scratch::new();
    scratch.run("train racer --features dac --track oval.trk hook --trials 0 -o f");
    let names = "with tracks oval.trk, hook.trk, and cannot be resumed with kidney.trk\n";
    scratch.refuses("train racer --resume --track kidney -o f", 2, &[names]);
    scratch.run("track generate --seed 1 -o other.trk");
    scratch.write("oval.trk", scratch.read("other.trk"));
    scratch.refuses("train racer --resume --track oval.trk hook -o f", 2, &["another oval.trk,"]);
}

#[test]
fn defaults_follow_from_the_flags_given() {
    let scratch = Scratch::new();
    let setup = |flags: &str| {
        scratch.run(&format!("train racer {flags} --trials 0 --force -o f"));
        scratch.json("eval f")["setup"].take()
    };
    let (fast, thesis) = (setup("--track hook"), setup("--track hook --preset thesis"));
    assert_eq!(thesis["features"], "dac");
    assert_eq!(thesis["settings"]["approximator"], "cascade");
    assert_eq!(thesis["settings"]["hamiltonian"], "interval");
    for flags in ["--method td", "--approximator cascade"] {
        let td = setup(&format!("--track hook {flags}"));
        assert_eq!(td["reward"], thesis["reward"]);
        assert_eq!(td["settings"]["method"], "td");
        assert_eq!(td["settings"]["costate_weight"], 0.0);
    }
    assert_eq!(setup("--generated 1")["settings"], fast["settings"]);
    assert_eq!(setup("--track hook --generated 3")["settings"]["anneal"], 100_000);
    let crossed = setup("--track hook --preset thesis --method fast --features line");
    assert_eq!(crossed["settings"], fast["settings"]);
}

#[test]
fn a_share_of_the_generated_tracks_is_narrow() {
    let scratch = Scratch::empty();
    scratch.run("train racer --features dac --generated 3 --narrow 0.6 --trials 0 -o f");
    let report = scratch.json("eval f");
    let names = [0, 1, 2].map(|index| report["results"][index]["track"].as_str().unwrap());
    assert_eq!(names, ["training-0.trk", "flowing-0.trk", "narrow-1.trk"]);
    scratch.refuses("train racer --track hook --narrow 1 -o g", 2, &["only to generated tracks"]);
}

#[test]
fn what_cannot_be_trained_or_raced_is_refused() {
    let scratch = Scratch::new();
    scratch.refuses("train racer --features plain -o f", 2, &["exactly one --track"]);
    scratch.refuses("train racer --generated 0 -o f", 2, &["1 to 1000 tracks"]);
    scratch.refuses("train racer --track kidny -o f", 1, &["kidney"]);
    scratch.run("train pendulum --trials 1 -o swing.policy");
    scratch.refuses("race -d swing.policy", 1, &["trained on the task pendulum"]);
}

#[test]
fn vector_instructions_change_no_byte_of_a_race_or_of_training() {
    let commands = [
        "race bullring --laps 4 --seed 1 -d neural -d td -d k1999 -d champion --record out",
        "train racer --features ahead --generated 1 --trials 20 -o out",
        "train pendulum --preset thesis --side-by-side true --rate 0.1 --trials 64 -o out",
        "train swimmer --width 16 --lanes 32 --trials 5 -o out",
    ];
    for arguments in commands {
        let (with, without) = (Scratch::new(), Scratch::new());
        let mut plain = without.command(arguments);
        plain.env("CHICANE_NO_SIMD", "1");
        assert_eq!(with.run(arguments), succeed(plain));
        assert!(with.files("") == without.files(""), "{arguments}");
    }
}
