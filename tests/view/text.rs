//! Names, times and gaps.

use chicane::replay::Sample;
use chicane::text::{clock, clock_to, nearest, printable, spreadsheet_cell};
use chicane::view::race::gap;
use chicane::view::{Colour, TextStyle};

#[test]
fn names_stay_text() {
    assert_eq!(printable("é\x1b[2J"), "é\\u{1b}[2J");
    assert_eq!(spreadsheet_cell("=1+1"), "'=1+1");
    assert_eq!(spreadsheet_cell("spa"), "spa");
}

#[test]
fn only_a_close_name_is_suggested() {
    assert_eq!(nearest("KIDNY", ["hook", "kidney"]), Some("kidney"));
    assert_eq!(nearest("zzz", ["hook", "kidney"]), None);
}

#[test]
fn a_long_name_keeps_both_its_ends() {
    let style = TextStyle::new(14.0, Colour::WHITE);
    let fitted = style.fit("exec:python3 drivers/very/long/path/mine.py #2", 120.0);
    assert!(fitted.starts_with("exec:") && fitted.ends_with("py #2"), "{fitted}");
    assert!(style.width(&fitted) <= 120.0);
    assert_eq!(style.fit("novice", 120.0), "novice");
}

#[test]
fn gaps_are_in_seconds_until_a_car_is_lapped() {
    let at = |progress, gap| Sample { progress, gap, ..Sample::default() };
    let winner = Sample { laps: 3, has_finished: true, ..at(3900.0, 0.0) };
    assert_eq!(gap(&at(500.0, 0.0), &at(500.0, 0.0), 1000.0), "+0.00");
    assert_eq!(gap(&at(400.0, 9.0), &at(2500.0, 0.0), 1000.0), "+2 laps");
    assert_eq!(gap(&at(2500.0, 12.345), &winner, 1000.0), "+12.35");
    assert_eq!(gap(&Sample { laps: 2, ..winner }, &winner, 1000.0), "+1 lap");
}

#[test]
fn rounding_carries_into_the_minutes() {
    assert_eq!([clock(9.5), clock(59.9996), clock(3725.25)], ["9.500", "1:00.000", "1:02:05.250"]);
    assert_eq!([clock_to(65.04, 1), clock_to(119.5, 0)], ["1:05.0", "2:00"]);
}
