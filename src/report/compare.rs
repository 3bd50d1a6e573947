//! A comparison's summary, for people.

use super::{or_dash, table};
use crate::meeting::compare::{
    Basis, Cause, Estimate, NoteKind, NotedRace, PairFigures, Summary, Verdict,
};
use crate::text::{counted, printable};

/// A row for each track, how to read them, and the verdict.
pub fn render(summary: &Summary) -> String {
    render_with(summary, &[])
}

/// The [rendered](render) summary with its noted races, each followed by its line of `commands`.
pub fn render_with(summary: &Summary, commands: &[String]) -> String {
    let company = match &summary.rivals[..] {
        _ if summary.solo => "alone against the clock".into(),
        [] => "head to head".into(),
        rivals => format!("among {}", rivals.join(", ")),
    };
    let heading = format!("A = {}, B = {}: {company}, seed {}", summary.a, summary.b, summary.seed);
    let mut rows: Vec<_> = summary.tracks.iter().map(|on| row(&on.track, &on.figures)).collect();
    if rows.len() > 1 {
        rows.push(row("Overall", &summary.overall));
    }
    let headings = [
        "<Track",
        "Won-split-lost",
        "A's win rate",
        "Mean lap, A - B",
        "Best lap",
        "Retired A:B",
        "Damage",
        "Contacts",
    ];
    let remarks: Vec<_> = remarks(summary).iter().map(|line| printable(line)).collect();
    let races: String =
        summary.races.iter().zip(commands).map(|(noted, command)| race(noted, command)).collect();
    let (heading, gap) = (printable(&heading), if races.is_empty() { "" } else { "\n" });
    format!("{heading}\n\n{}\n\n{races}{gap}{}", table(&headings, rows), remarks.join("\n"))
}

fn race(race: &NotedRace, command: &str) -> String {
    let what = match &race.kind {
        NoteKind::Retirement { driver, reason } => {
            format!("{driver:?} retired on {}: {reason}", race.track)
        }
        NoteKind::Loss { behind_s } => format!("A lost by {behind_s:.2} s on {}", race.track),
    };
    let replay =
        race.replay.as_ref().map_or(String::new(), |path| format!(" (kept as {})", path.display()));
    format!("{}\n  {}\n", printable(&(what + &replay)), printable(command))
}

fn row(label: &str, figures: &PairFigures) -> Vec<String> {
    let percent = |estimate: Estimate| match estimate.interval {
        Some([low, high]) => format!("{:+.3}% ± {:.3}", estimate.value, (high - low) / 2.0),
        None => format!("{:+.3}% ±     ?", estimate.value),
    };
    vec![
        label.to_owned(),
        format!("{}-{}-{}", figures.won, figures.split, figures.lost),
        win_rate(figures),
        or_dash(figures.lap_time_diff_pct.map(percent)),
        or_dash(figures.best_lap_diff_pct.map(percent)),
        format!("{}:{}", figures.a_retirements, figures.b_retirements),
        format!("{}:{}", figures.a_damage_taken, figures.b_damage_taken),
        format!("{}:{}", figures.a_contacts, figures.b_contacts),
    ]
}

/// A's share of the wins, and its interval.
pub fn win_rate(figures: &PairFigures) -> String {
    or_dash(figures.win_rate.and_then(|rate| {
        let [low, high] = rate.interval?.map(|end| 100.0 * end);
        Some(format!("{:.1}% [{low:5.1}, {high:5.1}]", 100.0 * rate.value))
    }))
}

/// How to read the table, and last of all the verdict.
fn remarks(summary: &Summary) -> Vec<String> {
    let overall = &summary.overall;
    let mut lines = vec![match summary.exact {
        true => "Nothing was random and each track's pairs were all alike, so these figures are \
                 exact, but only for these starts."
            .to_owned(),
        false => "Intervals are 95%. A negative lap difference means that A is faster.".to_owned(),
    }];
    for (side, reason) in [("A", &summary.a_first_retirement), ("B", &summary.b_first_retirement)] {
        lines.extend(reason.as_ref().map(|reason| format!("{side} retired: {reason}")));
    }
    if overall.timed_pairs < overall.pairs {
        let (timed, pairs) = (overall.timed_pairs, overall.pairs);
        lines.push(format!("Lap times are from the {timed} of {pairs} pairs that both completed."));
    }

    if (1..overall.pairs).contains(&summary.judged_pairs) {
        let pairs = summary.judged_pairs;
        lines.push(format!(
            "The overall estimates and the verdict are from the {pairs} pairs in whole rounds."
        ));
    }

    let pace = overall.lap_time_diff_pct.and_then(|estimate| estimate.interval);
    let winner = |side: &str, name: &str, is_slower: bool| {
        let why = match summary.basis {
            Some(Basis::LapTime) => "the win rate is level, and it laps faster",
            _ if is_slower => "it finishes ahead more often, though its mean lap is slower",
            _ => "it finishes ahead more often",
        };
        format!("{side} ({name}) is better: {why}")
    };
    let verdict = match summary.verdict {
        Verdict::A => winner("A", &summary.a, pace.is_some_and(|[low, _]| low > 0.0)),
        Verdict::B => winner("B", &summary.b, pace.is_some_and(|[_, high]| high < 0.0)),
        Verdict::Equal => "equal: any difference is too small to matter".into(),
        Verdict::Undecided => format!(
            "undecided: {}",
            match summary.cause {
                Some(Cause::NoWholeRound) =>
                    "some tracks have not been raced, and a verdict takes a pair on each",
                _ if overall.timed_pairs == 0 =>
                    "every pair had a retirement, so no lap was compared",
                Some(Cause::UntimedTrack) =>
                    "the win rate is level, and retirements left a track without lap times",
                _ => "it would take more pairs to be sure",
            }
        ),
    };
    lines.push(format!("Verdict after {}: {verdict}.", counted(overall.pairs as usize, "pair")));
    lines
}
