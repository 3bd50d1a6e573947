//! The site that a league and a season share.

use std::fs;

use crate::scratch::{Scratch, assert_has, in_repository};

fn page_of(scratch: &Scratch, entry: &str) -> String {
    let mut pages =
        scratch.files("out/pages").into_values().map(|page| String::from_utf8(page).unwrap());
    pages.find(|page| page.contains(&format!("<h1><bdi>{entry}</bdi>"))).unwrap()
}

/// Every link of every page leads to a file, and to a part of it or a car.
fn assert_no_dead_link(scratch: &Scratch) {
    let pages = scratch.files("out").into_iter().filter(|(path, _)| !path.starts_with("replays"));
    for (path, page) in pages {
        for link in String::from_utf8_lossy(&page).split("<a href=\"").skip(1) {
            let link = link.split('"').next().unwrap();
            let (file, part) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let target = scratch.read(&format!("out/{}", target.display()));
            let is_there = part.is_empty() || target.contains(&format!("id=\"{part}\""));
            assert!(is_there || part.starts_with("car="), "{link}");
        }
    }
}

#[test]
fn a_season_has_a_site_and_keeps_its_title() {
    let scratch = Scratch::new();
    let command = "season oval -d novice -d k1999 --laps 1 --out out";
    scratch.run(&format!("{command} --replays --title '<b>Final'"));
    assert_eq!(scratch.json(&format!("{command} --races 51"))["title"], "<b>Final");
    for page in ["out/index.html", "out/report.html"] {
        assert_has(&scratch.read(page), &["<h1><bdi>&lt;b&gt;Final", "Points through"]);
    }
    assert_has(&page_of(&scratch, "novice"), &["It loses most at", "01.html#car=0"]);
    assert_has(&page_of(&scratch, "k1999"), &["quickest lap on every track", "01.html#car=1"]);
    assert_has(&scratch.read("out/pages/races-1-2.html"), &["from race 51"]);
    assert_no_dead_link(&scratch);
    scratch.run("season --out out --title Other");
    assert_has(&scratch.run("season --out out"), &["Other: 51 races"]);
}

#[test]
fn places_count_only_the_entries_that_are_left() {
    let scratch = Scratch::new();
    let command = "league out oval -d A=novice -d B=novice --laps 1 --races 4 --seed 1";
    scratch.run(&format!("{command} -d k1999"));
    let league = scratch.json(command);
    let wins =
        league["ratings"].as_array().unwrap().iter().map(|row| row["wins"].as_u64().unwrap());
    assert_eq!((wins.sum::<u64>(), &league["races"]), (4, &4.into()));
    assert!(
        page_of(&scratch, "A").contains(" of 2<") && !page_of(&scratch, "A").contains(" of 3<")
    );
    assert_has(&scratch.read("out/pages/races-1-1.html"), &["k1999", "has changed or left"]);
    assert_has(&scratch.read("out/index.html"), &["count only today's entries"]);
    assert_no_dead_link(&scratch);
}

#[test]
fn a_later_track_has_a_replay_that_follows_each_entry() {
    let scratch = Scratch::new();
    scratch.write("later.trk", scratch.read("oval.trk"));
    let field = "-d A=novice -d B=novice -d C=novice -d D=novice --field 2 --laps 1 --seed 1";
    scratch.run(&format!("league out oval {field} --races 4"));
    scratch.run(&format!("league out oval later {field} --races 8"));
    assert!(scratch.files("out/replays").len() < 2 * scratch.files("out/races").len());
    for entry in ["A", "B", "C", "D"] {
        let page = page_of(&scratch, entry);
        let (before, after) = page.split_once("-later.html#car=").unwrap();
        let replay = format!("out/{}-later.replay", before.rsplit("../").next().unwrap());
        let replay = chicane::replay::Replay::open(&scratch.path(&replay)).unwrap();
        assert_eq!(replay.header().names[after[..1].parse::<usize>().unwrap()], entry);
    }
}

#[test]
fn an_entry_with_races_to_run_is_provisional() {
    let scratch = Scratch::new();
    let command = "league out oval -d A=novice -d B=novice -d C=novice -d D=novice --field 2 \
                   --laps 1 --races 2 --seed 1 --no-replays";
    assert!(!scratch.run(command).contains("provisional"));
    assert!(!scratch.read("out/index.html").contains("provisional"));
    fs::remove_file(scratch.path("out/races/0001-004-oval.json")).unwrap();
    assert_eq!(scratch.run("league out").matches("provisional").count(), 2);
    assert_eq!(scratch.read("out/index.html").matches(">provisional<").count(), 2);
}

#[cfg(unix)]
#[test]
fn one_cause_of_retirement_is_one_row_with_links_to_its_races() {
    let scratch = Scratch::new();
    let script = r#"read -r session; echo '{"tick": -1, "protocol": 1}'; read -r tick
        echo "KeyError: $$" >&2; exit 1"#;
    scratch.write("ant.sh", script);
    scratch.write("later.trk", scratch.read("oval.trk"));
    scratch.run("season oval later -d 'exec:sh ant.sh' -d novice --laps 1 --out out");
    let page = page_of(&scratch, "ant");
    let [_, after] = page.split("KeyError").collect::<Vec<_>>()[..] else { panic!("{page}") };
    assert_has(after.split("</tr>").next().unwrap(), &["#race-1.1", "#race-2.1", "<td>2</td>"]);
}

#[test]
fn a_name_is_whole_and_cannot_reverse_text_or_be_invisible() {
    let scratch = Scratch::new();
    for (entry, name) in ["Fast /Furious", "ab\u{202e}cd", "\u{200b}"].iter().enumerate() {
        scratch.write(&format!("in/{entry}.toml"), format!("name = '{name}'\ndriver = 'novice'"));
    }
    let table = scratch.run("league out oval --entries in --laps 1 --races 1 --no-replays");
    for shown in [table, scratch.read("out/index.html")] {
        assert_has(&shown, &["Fast /Furious", "ab\\u{202e}cd", "its name cannot be seen"]);
        assert!(!shown.contains(['\u{202e}', '\u{200b}']));
    }
    scratch.refuses("race oval -d in/2.toml", 1, &["invisible"]);
}

#[test]
fn a_released_league_knows_the_entries_whose_names_it_hid_in_part() {
    let scratch = Scratch::new();
    scratch.copy(&in_repository("tests/league/samples/hidden-words"), "out");
    scratch.write("ff.toml", "name = 'Fast /Furious'\ndriver = 'novice'");
    let races = scratch.files("out/races");
    let notes = scratch.notes("league out -d novice -d ff.toml");
    assert!(!notes.contains("dropped") && scratch.files("out/races") == races, "{notes}");
    assert_has(&scratch.read("out/index.html"), &["Fast /Furious"]);
}
