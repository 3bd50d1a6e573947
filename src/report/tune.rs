//! What a search for parameters found, for people.

use super::{compare, or_dash, table};
use crate::meeting::compare::Verdict;
use crate::meeting::tune::{ParamRange, Tuned};
use crate::text::{counted, printable};

/// A row for each parameter, the closing comparison, and what it means.
pub fn render(tuned: &Tuned) -> String {
    let row = |(range, importance): (&ParamRange, Option<f64>)| {
        let (name, (low, high)) = (range.name(), range.ends());
        vec![
            name.to_owned(),
            format!("{low}..{high}"),
            or_dash(tuned.start.get(name).map(f64::to_string)),
            tuned.best[name].to_string(),
            or_dash(importance.map(|share| format!("{:.0}%", 100.0 * share))),
        ]
    };
    let headings = ["<Parameter", "Range", "Start", "Best found", "Importance"];
    let parameters = table(&headings, tuned.by_importance().into_iter().map(row));
    let mut lines = vec![format!("{}: {}", printable(&tuned.check.b), effort(tuned))];
    lines.push(format!("\n{parameters}\n"));

    let candidates = || tuned.generations.iter().flat_map(|generation| &generation.candidates);
    let reasons: Vec<_> = candidates().filter_map(|one| one.retirement.as_deref()).collect();
    if let Some(first) = reasons.first() {
        let (retired, all) = (reasons.len(), candidates().count());
        lines.push(format!(
            "{retired} of {all} candidates retired. The first: {}\n",
            printable(first)
        ));
    }
    if !tuned.has_effect {
        lines.push("No value changed any race. Does the driver read these parameters?\n".into());
    }
    lines.push(format!("The check, on fresh seeds. {}\n", compare::render(&tuned.check)));
    lines.push(conclusion(tuned));
    lines.join("\n")
}

/// How much was searched.
fn effort(tuned: &Tuned) -> String {
    let generations = counted(tuned.generations.len(), "generation");
    format!("{} in {generations}, seed {}", counted(tuned.races, "race"), tuned.seed)
}

fn conclusion(tuned: &Tuned) -> String {
    match tuned.check.verdict {
        Verdict::A => "The gain is confirmed, so the entry has the best values found.",
        Verdict::Undecided => "The check is undecided, so the entry keeps the start's values.",
        _ => "No gain is confirmed, so the entry keeps the start's values.",
    }
    .into()
}
