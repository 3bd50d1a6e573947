//! `train racecraft`, and `eval` of what it writes.

use chicane::learn::TrainedFile;
use chicane::learn::ppo::PolicyNetwork;

use crate::scratch::{Scratch, assert_has, in_repository, succeed};

const TRAIN: &str = "train racecraft --track oval --cars 2,3 -d novice --episodes 2 --width 16 --layers 1 --test-races 2";

#[test]
#[ignore = "slow"]
fn neither_threads_nor_the_processor_nor_resuming_change_the_file() {
    let scratch = Scratch::new();
    scratch.run(&format!("{TRAIN} --trials 4 --threads 1 -o whole"));
    let mut plain = scratch.command(&format!("{TRAIN} --trials 2 --threads 3 -o parts"));
    plain.env("CHICANE_NO_SIMD", "1");
    succeed(plain);
    scratch.run("train racecraft --resume --trials 4 --threads 2 -o parts");
    assert!(scratch.bytes("whole") == scratch.bytes("parts"));
}

#[test]
fn what_is_trained_is_scored_and_races() {
    let scratch = Scratch::new();
    let notes = scratch.notes(&format!("{TRAIN} --trials 2 --contact 4 -o mine.policy"));
    assert_has(&notes, &["in a pack", "duels", "contacts a race"]);
    let report = scratch.json("eval mine.policy --weights mine.npz");
    assert_eq!((&report["races"], &report["setup"]["reward"]["contact"]), (&2.into(), &4.0.into()));
    assert!(report["wins"].is_u64() && report["contacts"].is_u64());
    assert_eq!(report["score"], report["last_score"]);
    assert!(scratch.bytes("mine.npz").starts_with(b"PK"));
    let race = scratch.json("race oval -d novice -d mine.policy --laps 1 --seed 1");
    assert!(race["cars"].as_array().unwrap().iter().all(|car| car["status"] == "finished"));
    scratch.refuses("train racecraft --resume --passing 1 -o mine.policy", 2, &["passing 9"]);
}

#[test]
fn scenes_and_full_fields_change_what_is_learned() {
    let scratch = Scratch::new();
    let weights = ["", "--scene-share 0.5", "--crowd-share 0.5"].map(|flags| {
        scratch.run(&format!("{TRAIN} --trials 2 {flags} --force -o mine.policy"));
        TrainedFile::load(&scratch.path("mine.policy")).unwrap().policy::<PolicyNetwork>().unwrap()
    });
    let [plain, scenes, crowds] = weights.each_ref().map(PolicyNetwork::weights);
    assert!(plain != scenes && plain != crowds && scenes != crowds);
}

#[test]
fn named_tracks_and_entries_replace_those_of_the_file_that_it_starts_from() {
    let scratch = Scratch::new();
    scratch.write("rivals/slow.toml", "driver = \"novice\"");
    scratch.run(
        "train racecraft --from ace --track oval --entries rivals --rival-share 1 --episodes 2 \
         --trials 2 --test-races 2 -o mine.policy",
    );
    let setup = &scratch.json("eval mine.policy")["setup"];
    assert_eq!((&setup["generated"], &setup["rivals"][0]), (&0.into(), &"entry slow".into()));
    scratch.refuses("train racecraft --resume -o mine.policy", 2, &["name its rivals again"]);
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let scratch = Scratch::new();
    for (flags, phrase) in [
        ("--cars 2,0", "--cars must be from 1 to 16"),
        ("--width 20", "--width must be a multiple of 16"),
        ("--rival-share 1.5", "--rival-share"),
        ("--scene-share 0.6 --crowd-share 0.5", "--crowd-share is more than is left"),
        ("--off-road nan", "--off-road"),
        ("--preset thesis", "only --preset fast"),
    ] {
        scratch.refuses(&format!("train racecraft -o out {flags}"), 2, &[phrase]);
    }
}

#[test]
fn a_file_cannot_have_its_rivals_run() {
    let scratch = Scratch::new();
    let mut file = chicane::learn::TrainedFile::load(&in_repository("drivers/ace.policy")).unwrap();
    file.header.setup = file.header.setup.replace("champion", "exec:touch ran");
    scratch.write("other.policy", file.to_bytes());
    scratch.refuses("train racecraft --from other.policy -o out", 2, &["name its rivals again"]);
    assert!(!scratch.path("ran").exists());
}
