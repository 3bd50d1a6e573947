//! Which of a file's lines is the circuit.

use super::lap::SourceLap;
use super::polyline::perimeter;
use super::read::{Role, SourceLine};
use super::{ImportError, MIN_LAP};
use crate::text::printable;
use crate::track::FEET_PER_MILE;

struct Candidate<'a> {
    number: usize,
    lap: SourceLap,
    line: &'a SourceLine,
    length: f64,
}

impl Candidate<'_> {
    /// From 0 for the likeliest to be a circuit, to 3 for a path whose ends are far apart.
    fn rank(&self) -> usize {
        match self.lap.gap {
            Some(gap) if gap > 0.15 * self.length => 3,
            None if self.length >= MIN_LAP => usize::from(self.line.role == Role::Aside),
            None => 2,
            Some(_) => 1,
        }
    }

    /// The length of a raceway that does not close, which may be a piece of a broken circuit.
    fn loose_raceway(&self) -> Option<f64> {
        self.lap.gap.filter(|_| self.line.role == Role::Raceway).map(|gap| self.length - gap)
    }

    fn describe(&self) -> String {
        let open = if self.lap.gap.is_some() { "an open path of " } else { "" };
        let (miles, name) = (self.length / FEET_PER_MILE, printable(&self.line.name));
        let text =
            format!("{}: {open}{miles:.2} miles ({:.0} ft)  {name:.80}", self.number, self.length);
        text.trim_end().into()
    }
}

/// The lap that is `wanted`, or else the only likely one, with its line. Circuits that are passed
/// over are added to the `notes`.
pub fn choose<'a>(
    lines: &'a [SourceLine],
    wanted: Option<&str>,
    notes: &mut Vec<String>,
) -> Result<(SourceLap, &'a SourceLine), ImportError> {
    let laps = lines.iter().flat_map(|line| {
        SourceLap::all_in(&line.points, line.is_drawn).into_iter().map(move |lap| (lap, line))
    });
    let candidate = |((lap, line), number): ((SourceLap, _), _)| Candidate {
        number,
        length: perimeter(&lap.points),
        lap,
        line,
    };
    let all: Vec<_> = laps.zip(1..).map(candidate).collect();
    let is_wanted = |Candidate { number, line, .. }: &&Candidate| {
        let mut names = line.name.split(", ").chain([line.name.as_str()]);
        wanted.is_none_or(|wanted| match wanted.parse::<usize>() {
            Ok(wanted) => wanted == *number,
            Err(_) => names.any(|name| name.to_lowercase() == wanted.to_lowercase()),
        })
    };
    let wanted_ones: Vec<_> = all.iter().filter(is_wanted).collect();
    // A line gives way to a likelier one, unless it is much longer and might be a circuit too.
    let longest_above = [0, 1, 2, 3].map(|rank| {
        let likelier = wanted_ones.iter().filter(|other| other.rank() < rank);
        likelier.map(|other| other.length).reduce(f64::max)
    });
    let broken: f64 = wanted_ones.iter().filter_map(|one| one.loose_raceway()).sum();
    let (rivals, others): (Vec<&Candidate>, Vec<_>) = wanted_ones.iter().partition(|one| {
        let leads_away = one.lap.gap.is_some_and(|gap| gap > 0.3 * one.length);
        let claim = match one.loose_raceway() {
            Some(_) => broken.max(if leads_away { 0.0 } else { one.length }),
            None if leads_away && longest_above[1].is_some() => 0.0,
            None => one.length,
        };
        longest_above[one.rank()].is_none_or(|length| claim > 1.15 * length)
    });
    match rivals[..] {
        [] => Err(ImportError::NoSuchPath(all.iter().map(Candidate::describe).collect())),
        [chosen] => {
            let alike = others.iter().filter(|other| other.length > 0.8 * chosen.length);
            notes.extend(
                alike.take(3).map(|other| format!("passed over path {}", other.describe())),
            );
            let mut lap = chosen.lap.clone();
            if chosen.line.has_no_start {
                lap.start_on_a_straight();
            }
            Ok((lap, chosen.line))
        }
        _ => Err(ImportError::Several(rivals.iter().map(|rival| rival.describe()).collect())),
    }
}
