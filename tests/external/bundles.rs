//! Which files are a driver's, and who a driver is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::symlink;
use std::thread;
use std::time::Duration;

use chicane::entry::{self, DriverId, EntrySource};
use chicane::external::{Options, Trust};
use chicane::sim::Settings;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::external::{fixture, logs};
use crate::scratch::{Scratch, assert_has};

const RACE: &str = "race oval --laps 1";

/// Writes `NAME.toml`, and a `NAME.sh` that does `deed` and then drives for three ticks.
fn named(scratch: &Scratch, name: &str, deed: &str, more: &str) {
    let script = format!("{}.sh", name.rsplit('/').next().unwrap());
    let driver = super::exec(["sh", &format!("./{script}")]);
    scratch.write(&format!("{name}.toml"), format!("driver = {}\n{more}", json!(driver)));
    let mock = fs::read_to_string(fixture("mock.sh")).unwrap();
    scratch.write(&format!("{name}.sh"), format!("{deed}\nset -- exit\n{mock}"));
}

fn touch(scratch: &Scratch, names: &str) {
    names.split(' ').for_each(|name| scratch.write(name, format!("<{name}>\n")));
}

/// The bundle of each driver in a field, by the driver's name.
fn bundles(sources: &[EntrySource]) -> BTreeMap<String, Vec<String>> {
    let field = entry::load_all(sources, &Options::default()).into_iter().flatten();
    let files = |entrant| entry::bundle_of(entrant).iter().map(|path| path.display().to_string());
    let field: Vec<_> = field.collect();
    field.iter().map(|entrant| (entrant.name().into(), files(&**entrant).collect())).collect()
}

fn typed(scratch: &Scratch, name: &str) -> EntrySource {
    EntrySource::Typed(scratch.path(name).to_str().unwrap().into())
}

#[test]
fn a_named_file_has_its_stem_its_literals_and_what_is_listed() {
    let scratch = Scratch::new();
    let literals =
        r#"# "gains.csv" 'Data\\x.dat' "%s.txt" ".csv" ".key" "../up.txt" "D:/runs/a.csv""#;
    named(&scratch, "a/ant", literals, "files = ['lines', '../maps/m.bin']");
    touch(&scratch, "a/ant.dat a/ant/net.bin a/gains.csv a/data/x.dat a/lines/1.csv maps/m.bin");
    touch(&scratch, "a/ant2.dat a/ant.v2.dat a/ant.sh~ a/lines/Thumbs.db a/marks.csv a/notes.txt");
    touch(&scratch, "a/.key up.txt a/D:/runs/a.csv");
    let expected =
        "../maps/m.bin ant/net.bin ant.dat ant.sh ant.toml data/x.dat gains.csv lines/1.csv";
    assert_eq!(bundles(&[typed(&scratch, "a/ant.toml")])["ant"].join(" "), expected);

    let (table, _) = scratch.ends("driver check a/ant.toml --track oval", 1);
    assert_has(&table, &[&format!("Bundle: {}", expected.replace(' ', ", "))]);
    let (document, _) = scratch.ends("driver check a/ant.toml --track oval --json", 1);
    let document: serde_json::Value = serde_json::from_str(&document).unwrap();
    assert_eq!(document["bundle"], json!(expected.split(' ').collect::<Vec<_>>()));
}

#[test]
fn a_driver_that_reads_a_neighbour_stops_the_command() {
    let scratch = Scratch::new();
    touch(&scratch, "a/ant_line.txt a/lines/oval.csv a/.gains maps/m.bin");
    for (deed, file, listed) in [
        ("n=ant; [ -s ${n}_line.txt ] && cat ${n}_line.txt >&2", "ant_line.txt", "ant_line.txt"),
        ("cat */*.csv >&2", "lines/oval.csv", "lines"),
        ("exec 5< '.gains'; head -1 <&5 >&2", ".gains", ".gains"),
        ("cat '../maps/m.bin' >&2 || exit 1", "../maps/m.bin", "../maps"),
        ("d='maps'; cat ../$d/* >&2", "../maps/m.bin", "../maps"),
        ("cat *.txt >&2; echo new > ant_line.txt", "ant_line.txt", "."),
    ] {
        named(&scratch, "a/ant", deed, "");
        let words = [&format!("ant: it opened {file},"), "`files`", "folder", "--trust"];
        scratch.refuses(&format!("{RACE} -d a/ant.toml -d novice"), 1, &words);

        let _ = fs::remove_dir_all(scratch.path("cache/logs"));
        named(&scratch, "a/ant", deed, &format!("files = ['{listed}']"));
        scratch.run(&format!("{RACE} -d a/ant.toml"));
        assert_has(&logs(&scratch), &[&format!("{}>", file.trim_start_matches("../"))]);
    }
    named(&scratch, "a/ant", "cat *.txt", "");
    scratch.refuses("driver check a/ant.toml --track oval", 1, &["it opened ant_line.txt"]);
    named(&scratch, "a/ant", "", "files = ['*.txt']");
    scratch.refuses(&format!("{RACE} -d a/ant.toml"), 1, &["'*.txt' is not there"]);
}

#[test]
fn drivers_that_start_together_and_open_nothing_are_not_stopped() {
    let scratch = Scratch::new();
    named(&scratch, "ant", "", "");
    (0..40).for_each(|number| scratch.write(&format!("{number}.txt"), ""));
    let (ant, track) =
        (super::entrant(&scratch, scratch.path("ant.toml").to_str().unwrap()), super::kidney());
    let start = |_| entry::check_start(&*ant, &track, &Settings::race(1, 1)).unwrap();
    thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| (0..15).for_each(start)))));
}

#[test]
fn a_named_driver_never_holds_another_entered_drivers_files() {
    let scratch = Scratch::new();
    named(&scratch, "ann", "# 'bob.sh' 'bob.dat' 'bob/net' 'cat/gains' 'shared.csv'", "");
    named(&scratch, "bob", "", "");
    scratch.write("cat/entry.toml", "driver = 'novice'");
    touch(&scratch, "bob.dat bob/net cat/gains shared.csv");
    let field = ["ann.toml", "bob.toml", "cat"].map(|name| typed(&scratch, name));
    assert_eq!(bundles(&field)["ann"], ["ann.sh", "ann.toml", "shared.csv"]);
    assert_eq!(bundles(&field[..1])["ann"].len(), 7);

    let race = format!("{RACE} -d ann.toml -d bob.toml");
    named(&scratch, "ann", "cat 'bob.dat' >&2", "");
    scratch.refuses(&race, 1, &["bob.dat, which is another entered driver's"]);
    named(&scratch, "ann", "", "files = ['bob.dat']");
    scratch.refuses(&race, 1, &["bob.dat: it is another entered driver's"]);
}

#[test]
fn what_a_driver_writes_stays_if_it_is_trusted_and_is_otherwise_said_to_be_dropped() {
    let scratch = Scratch::new();
    named(&scratch, "a/ant", "echo lap > $0.log; cat $0.log >&2", "");
    let race = format!("{RACE} -d a/ant.toml -d a/ant.toml");
    // The mock fails, and only a driver that ends well has finished writing.
    scratch.write("a/ant.sh", scratch.read("a/ant.sh").replace("set -- exit", ""));
    assert!(!scratch.notes(&format!("{race} --trust")).contains("dropped"));
    assert_eq!(scratch.read("a/ant.sh.log"), "lap\n");

    scratch.write("a/ant.sh.log", "old");
    let notes = scratch.notes(&race);
    assert_has(&notes, &["ant wrote ant.sh.log", "--driver-data"]);
    assert_eq!((notes.matches("dropped").count(), scratch.read("a/ant.sh.log")), (1, "old".into()));
    assert!(!scratch.notes(&format!("{race} --driver-data kept")).contains("dropped"));
}

#[test]
#[ignore = "needs python3"]
fn python_has_its_imports_and_stops_at_a_glob() {
    let scratch = Scratch::new();
    let ann = "import glob\nif True: import helper\nfrom parts.tyres import GRIP\n__file__.replace('.py', '.dat')";
    scratch.write("ann.py", ann);
    scratch.write("helper.py", "from pathlib import Path\n(Path('data') / 'x.csv').read_text()");
    scratch.write("parts/tyres.py", "GRIP = 1");
    touch(&scratch, "bob.py bob.dat data/x.csv data/y.csv");
    let expected = ["ann.py", "data/x.csv", "helper.py", "parts/tyres.py"];
    assert_eq!(bundles(&[typed(&scratch, "ann.py")])["ann"], expected);
    scratch.write("ann.py", format!("{ann}\n[open(name).read() for name in glob.glob('*.dat')]"));
    scratch.refuses(&format!("{RACE} -d ann.py"), 1, &["it opened bob.dat"]);
}

#[test]
#[ignore = "needs python3"]
fn a_folder_is_its_bundle_whichever_entry_file_in_it_names_the_driver() {
    let scratch = Scratch::new();
    touch(&scratch, "marks.csv in/ann/lines.csv");
    scratch.write("in/ann/entry.toml", "driver = 'tuned/bold.toml'");
    scratch.write("in/ann/tuned/bold.toml", "driver = '../a.py'");
    scratch.write("in/ann/a.py", "open('link')");
    symlink(scratch.path("marks.csv"), scratch.path("in/ann/link")).unwrap();
    let held = bundles(&EntrySource::all_in(&scratch.path("in")).unwrap());
    assert_eq!(held["ann"], ["a.py", "entry.toml", "lines.csv", "tuned/bold.toml"]);
}

#[test]
fn an_id_follows_the_contents_the_parameters_and_the_options() {
    let scratch = Scratch::new();
    let id = |name: &str, options: &Options| {
        let name = if name.starts_with("exec:") { name.into() } else { scratch.path(name) };
        DriverId::of(&*entry::find_with(name.to_str().unwrap(), options).unwrap())
    };
    let (usual, toml) = (Options::default(), "driver = 'exec:sh run.sh'\n");
    for (folder, more) in [("ant", ""), ("moved/bee", "name = 'Bee'"), ("bold", "params.grip = 1")]
    {
        scratch.write(&format!("{folder}/entry.toml"), format!("{toml}{more}"));
        scratch.write(&format!("{folder}/run.sh"), "exit");
    }
    touch(&scratch, "moved/bee/Thumbs.db moved/bee/run.sh~ moved/bee/.git/HEAD maps/m.bin");
    let ant = id("ant", &usual);
    assert!(!ant.reads_beyond_bundle && ant == id("moved/bee", &usual));

    let second = Duration::from_secs(1);
    let limits = chicane::external::TimeLimits { tick: second, ..usual.limits };
    let mut ids = vec![ant.clone(), id("bold", &usual)];
    for (options, reads_beyond) in [
        (Options { trust: Trust::Everything, ..usual.clone() }, true),
        (Options { grants: vec![scratch.path("maps")], ..usual.clone() }, true),
        (Options { cpu_budget: Some(second), ..usual.clone() }, false),
        (Options { limits, ..usual.clone() }, false),
    ] {
        ids.push(id("ant", &options));
        assert_eq!(ids.last().unwrap().reads_beyond_bundle, reads_beyond);
    }
    touch(&scratch, "ant/lines/oval.csv");
    ids.push(id("ant", &usual));
    let command = super::exec(["sh", scratch.path("ant/run.sh").to_str().unwrap()]);
    ids.push(id(&command, &usual));
    touch(&scratch, "ant/run.dat");
    ids.push(id(&command, &usual));
    assert!(ids.last().unwrap().reads_beyond_bundle);
    ids.extend(["k1999", "k1999-tuned"].map(|name| DriverId::of(&*entry::find(name).unwrap())));
    assert_eq!(BTreeSet::from_iter(ids.iter().map(|id| &id.digest)).len(), ids.len());

    let trusting = Options { trust: Trust::Everything, ..usual };
    assert_eq!(&DriverId::of(&*entry::find_with("K=k1999", &trusting).unwrap()), &ids[9]);
}

#[test]
fn too_many_entries_are_refused_before_any_is_loaded() {
    let scratch = Scratch::new();
    (0..100).for_each(|number| scratch.write(&format!("in/{number}.policy"), "damaged"));
    scratch.refuses(&format!("{RACE} --entries in"), 1, &["1 to 64 cars, not 100"]);
}

/// Fills `in` with entries that name, list and link to every file there. Each file holds its
/// owner's name. Gives the entries' files and folders, and the files that each must have.
fn awkward_entries(scratch: &Scratch, rng: &mut StdRng) -> BTreeMap<String, (String, Vec<String>)> {
    const NAMES: &[&str] = &[
        "ann",
        "Ann",
        "anna",
        "ann.v2",
        "ann b",
        "ann_1",
        "a",
        "student1",
        "student10",
        "student",
        "team1",
        "driver",
        "Zoë",
        "mark",
        "-x",
        "ann.sh",
        "%s",
        "{}",
    ];
    let mut owners = BTreeMap::new();
    for file in ["marks.csv", "student_marks.csv", "ann.b.csv", "solutions/ann.dat", "ann-.dat"] {
        owners.insert(file.to_owned(), "organiser");
    }
    // Each entry's main file, without its extension.
    let mut mains = BTreeMap::new();
    for &name in NAMES.sample(rng, 6) {
        // A folder called `ann.sh` would be in the way of a file.
        let kind = if name == "ann.sh" { 0 } else { rng.random_range(0..4) };
        let main = match kind {
            0 | 1 => name.to_owned(),
            2 => format!("{name}/entry"),
            _ => format!("{name}/final/entry"),
        };
        for ending in ["dat", "csv", "bin"].sample(rng, 2) {
            owners.insert(format!("{main}.{ending}"), name);
        }
        owners.insert(format!("{main}.sh"), name);
        mains.insert(name, main);
    }
    let all: Vec<_> = owners.keys().cloned().collect();
    let quoted = all.iter().map(|file| format!("# '{file}' '../{file}' '../../{file}'\n"));
    let greed = quoted.collect::<String>() + "# '%s.dat' '{}.csv' '.sh' 'solutions/'";
    owners
        .iter()
        .for_each(|(file, owner)| scratch.write(&format!("in/{file}"), format!("#{owner}")));
    let entry = |(name, main): (&str, String)| {
        let foreign = all.iter().filter(|file| owners[*file] != name).collect::<Vec<_>>();
        let target = scratch.path("in").join(foreign.choose(rng).unwrap());
        let lists = rng.random_bool(0.2);
        let more = if lists { format!("files = [{}]", json!(target)) } else { String::new() };
        named(scratch, &format!("in/{main}"), &format!("#{name}\n{greed}"), &more);
        let toml = format!("in/{main}.toml");
        scratch.write(&toml, format!("#{name}\n{}", scratch.read(&toml)));
        symlink(target, scratch.path(&format!("in/{main}.link"))).unwrap();
        let own = all.iter().filter(|file| owners[*file] == name && !lists).cloned().collect();
        (name.to_owned(), (main, own))
    };
    mains.into_iter().map(entry).collect()
}

#[test]
fn no_entry_holds_anothers_file_or_the_organisers() {
    let rng = &mut StdRng::seed_from_u64(1);
    for _ in 0..40 {
        let scratch = Scratch::empty();
        let entries = awkward_entries(&scratch, rng);
        let held = bundles(&EntrySource::all_in(&scratch.path("in")).unwrap());
        for (name, (main, own)) in &entries {
            // An entry that lists a foreign file is rejected.
            assert_eq!(held.contains_key(name), !own.is_empty(), "{name} in {entries:?}");
            let folder = &main[..main.rfind('/').map_or(0, |at| at + 1)];
            let files = held.get(name).into_iter().flatten();
            let files: Vec<_> = files.map(|file| format!("{folder}{file}")).collect();
            assert!(own.iter().all(|file| files.contains(file)), "{name} has only {files:?}");
            for file in files {
                let text = scratch.read(&format!("in/{file}"));
                assert_eq!(text.lines().next().unwrap(), format!("#{name}"), "{file}");
            }
        }
    }
}

#[test]
fn a_namesake_that_fits_in_no_bundle_stops_only_a_driver_that_opens_it() {
    let scratch = Scratch::new();
    fs::File::create(scratch.path("ant.mp4")).unwrap().set_len(300 << 20).unwrap();
    named(&scratch, "ant", "", "");
    scratch.run(&format!("{RACE} -d ant.toml"));
    named(&scratch, "ant", "cat *.mp4 >&2", "");
    scratch.refuses(&format!("{RACE} -d ant.toml"), 1, &["it opened ant.mp4"]);
}

#[test]
#[ignore = "needs python3"]
fn a_folder_to_import_from_is_withheld_if_it_holds_a_rival() {
    let scratch = Scratch::new();
    scratch.write("ann/driver.py", "import bob");
    scratch.write("course/bob.py", "raise SystemExit('bob is loaded')");
    let mut command = scratch.command(&format!("{RACE} -d ann -d course/bob.py"));
    command.env("PYTHONPATH", scratch.path("course")).output().unwrap();
    assert_has(&logs(&scratch), &["No module named 'bob'"]);
}

#[test]
#[ignore = "needs python3"]
fn a_season_notices_that_an_installed_package_has_changed() {
    let scratch = Scratch::new();
    assert!(scratch.start("python3", "-m venv --without-pip venv").status().unwrap().success());
    let library = fs::read_dir(scratch.path("venv/lib")).unwrap().next().unwrap().unwrap().path();
    let driver = "import json, sys, pace
for line in sys.stdin:
    tick = json.loads(line)['tick']
    if tick == pace.LAST: break
    reply = {'protocol': 1} if tick < 0 else {'alpha_rad': 0, 'vc_fps': 30}
    print(json.dumps({'tick': tick, **reply}), flush=True)";
    scratch.write("ant.py", driver);
    let season = |last: usize| {
        fs::write(library.join("site-packages/pace.py"), format!("LAST = {last}")).unwrap();
        let mut command = scratch.command("season oval --laps 1 -d ant.py --out out");
        command.env("PATH", scratch.path("venv/bin")).output().unwrap()
    };
    assert!(season(3).status.success());
    assert_has(&String::from_utf8_lossy(&season(40).stderr), &["ant has changed"]);
}
