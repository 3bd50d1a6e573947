//! `train` and `eval`, as a user runs them.

use crate::scratch::Scratch;

/// With `sample`, an underwater policy in the first version of the file format.
fn with_sample() -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("sample", include_bytes!("underwater-format-1.policy"));
    scratch
}

#[test]
fn a_stored_file_opens_scores_and_resumes() {
    let scratch = with_sample();
    let figures = scratch.json("eval sample");
    assert_eq!(figures["task"], "underwater");
    assert_eq!(format!("{:.3}", figures["teacher_score"].as_f64().unwrap()), "-9.537");
    let curve = figures["curve"].as_array().unwrap();
    let kept = curve.iter().find(|point| point["trials"] == figures["kept_after_trials"]);
    assert_eq!(figures["score"], kept.unwrap()["score"]);
    assert!(scratch.run("eval sample").contains("teacher_score"));
    assert!(
        scratch.run("train underwater -o sample --resume --trials 21").contains("of 21 trials")
    );
}

#[test]
fn a_resumed_run_ends_with_the_bytes_of_an_unbroken_one() {
    for task in ["pitch", "underwater --critic td", "turbine --conditioning supervised"] {
        let scratch = Scratch::empty();
        let start = format!("train {task} --duration 10 --seed 3 --assess-every 4");
        scratch.run(&format!("{start} -o whole --trials 6"));
        scratch.run(&format!("{start} -o parts --trials 3 --threads 1"));
        scratch.run(&format!("{start} -o parts --trials 6 --resume"));
        assert!(scratch.bytes("whole") == scratch.bytes("parts"), "{task}");
    }
}

#[test]
fn the_turbines_finest_grid_stores_only_the_cells_that_it_meets() {
    let scratch = Scratch::empty();
    scratch.run("train turbine -o f --preset paper --centres 80 --conditioning direct --trials 2");
    assert!((500..20_000).contains(&scratch.json("eval f")["cells"].as_u64().unwrap()));
}

#[test]
fn a_users_profile_replaces_the_standard_one_in_eval_and_in_train() {
    let scratch = with_sample();
    scratch.write("rest.csv", "time,speed\n0,0\n");
    assert_eq!(scratch.json("eval sample --profile rest.csv")["teacher_score"], 1.0);

    scratch.run("train underwater -o f --profile rest.csv --duration 5 --trials 1");
    scratch.write("rest.csv", "the trained file has its own copy");
    let figures = scratch.json("eval f");
    assert_eq!(figures["teacher_score"], 1.0);
    assert_eq!(figures["setup"]["practice"], "scored");
}

#[test]
fn a_bad_profile_is_refused_by_name() {
    let scratch = with_sample();
    scratch.write("bad.csv", "0,1\n2,1\n1,1\n");
    scratch.write("clock.csv", "1700000000,1\n1700000005,2\n");
    scratch.refuses("eval sample --profile bad.csv", 1, &["bad.csv: line 3"]);
    scratch.refuses("train pitch -o f --profile bad.csv", 1, &["bad.csv: line 3"]);
    scratch.refuses("eval sample --profile clock.csv", 1, &["seconds from 0"]);
}

#[test]
fn eval_writes_a_picture_and_the_steps() {
    let scratch = with_sample();
    scratch.run("eval sample --duration 3 --png p.png --csv steps.csv");
    assert!(scratch.bytes("p.png").starts_with(b"\x89PNG"));
    let steps = scratch.read("steps.csv");
    let lines: Vec<_> = steps.lines().collect();
    assert_eq!(
        lines[0],
        "time_s,set_point_m_per_s,speed_m_per_s,thrust_n,teacher_speed_m_per_s,teacher_thrust_n"
    );
    assert!(lines.len() == 101 && lines[1].starts_with("0.03,1.0,") && lines[1].ends_with(",30.0"));
}

#[test]
fn an_option_that_does_not_apply_is_bad_usage() {
    let scratch = with_sample();
    scratch.run("train pendulum -o pendulum --trials 0");
    scratch.write("p.csv", "0,1\n");
    for (line, complaint) in [
        ("train pendulum -o f --critic td", "--critic"),
        ("train pitch -o f --segments 3", "--segments"),
        ("train pitch -o f --centres 2", "--centres must be from 3"),
        ("train pitch -o f --noise NaN", "--noise must be from 0"),
        ("train pitch -o f --conditioning direct --lessons 5", "--lessons applies only"),
        ("train pitch -o f --lesson-noise 0.1", "--lesson-noise applies only"),
        ("train turbine -o f --practice constant", "only to pitch"),
        ("train turbine -o f --skip-jumps true", "does not apply to turbine"),
        ("train underwater -o sample --resume --centres 9", "cannot be resumed with 9"),
        ("train underwater -o sample --resume --noise 0.5", "with noise 0.06, and cannot"),
        ("train underwater -o sample --resume --profile p.csv", "with another profile, and"),
        ("eval pendulum --profile p.csv", "--profile does not apply to pendulum"),
    ] {
        scratch.refuses(line, 2, &[complaint]);
    }
}
