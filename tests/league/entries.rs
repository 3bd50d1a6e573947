//! Names, entry files, and folders as people send them.

use chicane::entry::{DriverSpec, EntryFile};

use crate::scratch::Scratch;

const NOVICE: &str = "driver = 'novice'\n";

/// The names in a race, by entry.
fn names(scratch: &Scratch, drivers: &str) -> Vec<String> {
    let race = scratch.json(&format!("race oval --laps 1 --seed 1 {drivers}"));
    let mut cars = race["cars"].as_array().unwrap().clone();
    cars.sort_by_key(|car| car["entry"].as_u64());
    cars.iter().map(|car| car["driver"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn folders_work_as_students_send_them() {
    let scratch = Scratch::new();
    scratch.write("in/Zoe\u{308} Roy/final/entry.toml", "\u{feff}driver = \"novice\"\r\n");
    scratch.write("in/Zoe\u{308} Roy/__MACOSX/final/._entry.toml", [0, 5, 22]);
    scratch.write("in/bee/entry.toml", format!("name = 'The Bee'\n{NOVICE}"));
    scratch.write("in/bee/pyvenv.cfg", "");
    scratch.write("in/Zoe\u{308} Roy/pyvenv.cfg", "");
    scratch.write("in/Zoe\u{308} Roy/bin/activate_this.py", "");
    scratch.write("in/venv/pyvenv.cfg", "");
    scratch.write("in/venv/lib/six.py", "");
    scratch.write("in/cat/entry.toml", r"driver = 'src\cat.toml'");
    scratch.write("in/cat/src/cat.toml", NOVICE);
    for litter in ["in/.DS_Store", "in/__MACOSX/._bee", "in/README.md", "in/bee.zip"] {
        scratch.write(litter, "");
    }
    assert_eq!(names(&scratch, "-d Me=novice --entries in"), ["Me", "Zoë Roy", "The Bee", "cat"]);
    assert_eq!(names(&scratch, "-d in/bee/ -d X=in/cat/src/cat.toml"), ["The Bee", "X"]);
}

#[test]
fn namesakes_are_told_apart_by_their_paths() {
    let scratch = Scratch::new();
    for student in ["alice", "bob"] {
        scratch.write(&format!("{student}/driver.toml"), NOVICE);
        scratch.write(&format!("in/{student}/entry.toml"), format!("name = 'Ant'\n{NOVICE}"));
    }
    scratch.write("in/novice.toml", NOVICE);
    assert_eq!(
        names(&scratch, "-d alice/driver.toml -d bob/driver.toml -d novice --entries in"),
        ["alice/driver", "bob/driver", "novice", "Ant (alice)", "Ant (bob)", "in/novice"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn every_entry_that_fails_is_named_with_its_cause() {
    let scratch = Scratch::new();
    let cases = [
        ("two/a.py", "", "could be a.py or b.py"),
        ("two/b.py", "", "ambiguous"),
        ("none/notes.txt", "", "no driver file"),
        ("packed.zip", "", "unpack it"),
        ("typo/entry.toml", "driver = 'novice'\n[param]", "line 2: unknown field `param`"),
        ("slash.toml", r#"driver = "src\ant.py""#, "line 1: write a path with /"),
        ("word.toml", "driver = “novice”", "line 1: use straight quotes"),
        ("loop.toml", "driver = 'loop.toml'", "names itself"),
        ("plain.toml", "driver = 'novice'\nparams.x = 1", "plain: novice has no parameters"),
        ("text.toml", "driver = 'champion'\nparams.touch_cost = '2'", "must be a number"),
        ("zed.toml", "driver = 'ann'", "call this ann-zed.toml"),
        ("annabel.toml", "driver = 'ann'", "call this ann-annabel.toml"),
        ("yan.toml", "driver = 'plain.toml'", "plain.toml is another entry's"),
        ("wild.toml", "driver = 'champion'\nparams.touch_cost = -1", "touch_cost must be from"),
        ("thief/entry.toml", "driver = '../two/a.py'", "outside the entry"),
        ("snoop.toml", "driver = 'exec:cat plain.toml'", "could be another entry's"),
        ("reader/entry.toml", "driver = 'exec:cat ../two/a.py'", "outside the entry"),
    ];
    scratch.write("in/ann/entry.toml", NOVICE);
    scratch.write("in/ann-bold.toml", "driver = 'ann'");
    cases.iter().for_each(|(file, text, _)| scratch.write(&format!("in/{file}"), text));
    let causes = cases.map(|(.., cause)| cause);
    scratch.refuses("race oval --entries in", 1, &causes);
    let (printed, message) = scratch.ends("driver check novice --entries in --track oval", 1);
    crate::scratch::assert_has(&printed, &causes);
    crate::scratch::assert_has(&message, &["16 of 19 drivers failed: annabel, loop, none"]);
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_out_is_not_followed() {
    let scratch = Scratch::new();
    scratch.write("secret/entry.toml", NOVICE);
    scratch.write("in/inner/notes.txt", "");
    for (target, link) in [("secret/entry.toml", "in/inner/entry.toml"), ("secret", "in/outer")] {
        std::os::unix::fs::symlink(scratch.path(target), scratch.path(link)).unwrap();
    }
    let causes = ["entry.toml: it is a link that leads outside", "outer: it is a link"];
    scratch.refuses("race oval --entries in", 1, &causes);
}

#[test]
fn an_entry_written_elsewhere_is_the_same_driver_with_other_parameters() {
    let scratch = Scratch::new();
    scratch.write("ant/entry.toml", "driver = 'champion'\n[params]\ntouch_cost = 2\nverge = 3");
    scratch.write("out/other", "");
    let (entry, path) = (
        DriverSpec::parse(scratch.path("ant").to_str().unwrap()).unwrap(),
        scratch.path("out/bold.toml"),
    );
    let bold = entry.clone().with_params([("verge", 4.5)]);
    scratch.write("out/bold.toml", bold.to_file(&path).to_toml().unwrap());
    assert_eq!(EntryFile::read(&path).unwrap().driver.unwrap(), "../ant");
    let read = DriverSpec::parse(path.to_str().unwrap()).unwrap();
    let [entry, bold, read] = [entry, bold, read]
        .map(|entry| entry.load(&[], &Default::default()).unwrap().fingerprint());
    assert!(bold == read && bold != entry);
}
