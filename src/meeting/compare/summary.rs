//! From pairs to figures and a verdict.

use std::cmp::Ordering;

use serde::Serialize;

use super::interval::{self, Estimate, Moments};
use super::pair::Pair;
use super::{Company, Comparison};

/// The 5% chance of naming a winner between equals is shared by the two ways to become one.
const WIN_RATE_RISK: f64 = 0.04;
const TIE_BREAK_RISK: f64 = 0.01;
/// The chance that a reported lap-time interval misses.
const LAP_TIME_RISK: f64 = 0.05;
/// Lap times within this many per cent of each other are level.
const LAP_TIME_MARGIN: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    A,
    B,
    /// Win rate and lap time are both surely within their margins.
    Equal,
    Undecided,
}

/// What made the winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    WinRate,
    /// The win rate is level.
    LapTime,
}

/// All that a comparison has shown.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub seed: u64,
    pub a: String,
    pub b: String,
    pub solo: bool,
    pub rivals: Vec<String>,
    pub verdict: Verdict,
    pub basis: Option<Basis>,
    /// Whether nothing was random and each track's pairs were all alike: more would show no more.
    pub exact: bool,
    #[serde(flatten)]
    pub overall: Figures,
    /// Why each first retired, if it ever did.
    pub a_first_retirement: Option<String>,
    pub b_first_retirement: Option<String>,
    pub tracks: Vec<TrackFigures>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrackFigures {
    pub track: String,
    #[serde(flatten)]
    pub figures: Figures,
}

/// How A did against B.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figures {
    pub pairs: u64,
    pub won: u64,
    pub split: u64,
    pub lost: u64,
    /// The share of races in which A finished ahead, a dead heat counting a half.
    pub win_rate: Option<Estimate>,
    /// The pairs in which neither retired. Only they count towards lap times.
    pub timed_pairs: u64,
    /// How much longer A's mean lap and best lap took than B's.
    pub lap_time_diff_pct: Option<Estimate>,
    pub lap_time_diff_s: Option<Estimate>,
    pub best_lap_diff_pct: Option<Estimate>,
    pub a_retirements: u64,
    pub b_retirements: u64,
}

/// The pairs on one track.
#[derive(Clone, Default)]
pub(super) struct Tally {
    /// Lost, split and won.
    outcomes: [u64; 3],
    lap_pct: Moments,
    lap_s: Moments,
    best_lap_pct: Moments,
    retirements: [u64; 2],
    first_retirement: [Option<String>; 2],
    first: Option<Pair>,
    has_varied: bool,
}

impl Tally {
    pub fn add(&mut self, pair: Pair) {
        self.outcomes[(pair.outcome as i8 + 1) as usize] += 1;
        if let Some([a, b]) = pair.times {
            // Relative to their mean, so that swapping the drivers changes only the sign.
            let percent = |a: f64, b: f64| 200.0 * (a - b) / (a + b);
            self.lap_pct.add(percent(a.mean_lap, b.mean_lap));
            self.lap_s.add(a.mean_lap - b.mean_lap);
            self.best_lap_pct.add(percent(a.best_lap, b.best_lap));
        }
        for (side, reasons) in pair.retirements.iter().enumerate() {
            self.retirements[side] += reasons.len() as u64;
            let known = self.first_retirement[side].take();
            self.first_retirement[side] = known.or_else(|| reasons.first().cloned());
        }
        self.has_varied |= *self.first.get_or_insert_with(|| pair.clone()) != pair;
    }

    fn pairs(&self) -> u64 {
        self.outcomes.iter().sum()
    }
}

impl Figures {
    fn of(tallies: &[Tally], is_exact: bool) -> Self {
        let total = |count: &dyn Fn(&Tally) -> u64| tallies.iter().map(count).sum::<u64>();
        let outcomes @ [lost, split, won] =
            [0, 1, 2].map(|outcome| total(&|tally| tally.outcomes[outcome]));
        let mean = |sample: fn(&Tally) -> Moments| {
            let estimate = interval::mean(tallies.iter().map(sample), LAP_TIME_RISK)?;
            Some(if is_exact { Estimate::exactly(estimate.value) } else { estimate })
        };
        let win_rate = if is_exact {
            let halves =
                total(&|tally| (tally.outcomes[1] + 2 * tally.outcomes[2]) / tally.pairs());
            Some(Estimate::exactly(halves as f64 / (2 * tallies.len()) as f64))
        } else {
            interval::win_rate(outcomes, WIN_RATE_RISK)
        };
        Self {
            pairs: lost + split + won,
            won,
            split,
            lost,
            win_rate,
            timed_pairs: total(&|tally| tally.lap_s.count as u64),
            lap_time_diff_pct: mean(|tally| tally.lap_pct),
            lap_time_diff_s: mean(|tally| tally.lap_s),
            best_lap_diff_pct: mean(|tally| tally.best_lap_pct),
            a_retirements: total(&|tally| tally.retirements[0]),
            b_retirements: total(&|tally| tally.retirements[1]),
        }
    }
}

impl Summary {
    /// The figures so far, with a verdict only if the tracks have had fair shares of the pairs.
    pub(super) fn of(comparison: &Comparison, tallies: &[Tally], is_balanced: bool) -> Self {
        let repeats = |tally: &Tally| tally.pairs() > 1 && !tally.has_varied;
        let exact = is_balanced && comparison.ignores_seed() && tallies.iter().all(repeats);
        let overall = Figures::of(tallies, exact);
        let pace = match exact {
            true => overall.lap_time_diff_pct,
            false => interval::mean(tallies.iter().map(|tally| tally.lap_pct), TIE_BREAK_RISK),
        };
        let (verdict, basis) = (overall.win_rate.filter(|_| is_balanced))
            .and_then(|win_rate| judge(win_rate, pace, comparison.margin))
            .unwrap_or((Verdict::Undecided, None));
        let first_retirement =
            |side: usize| tallies.iter().find_map(|tally| tally.first_retirement[side].clone());
        let tracks = comparison.tracks.iter().zip(tallies.chunks(1)).map(|(track, tally)| {
            TrackFigures { track: track.name().to_owned(), figures: Figures::of(tally, exact) }
        });
        Self {
            seed: comparison.seed,
            a: comparison.drivers[0].name().to_owned(),
            b: comparison.drivers[1].name().to_owned(),
            solo: matches!(comparison.company, Company::Solo),
            rivals: comparison.rivals().iter().map(|rival| rival.name().to_owned()).collect(),
            verdict,
            basis,
            exact,
            overall,
            a_first_retirement: first_retirement(0),
            b_first_retirement: first_retirement(1),
            tracks: tracks.collect(),
        }
    }
}

/// The better driver finishes ahead more often or, if that is level, laps faster.
fn judge(
    win_rate: Estimate,
    pace: Option<Estimate>,
    margin: f64,
) -> Option<(Verdict, Option<Basis>)> {
    Some(match (side(win_rate, 0.5, margin)?, pace) {
        (Ordering::Greater, _) => (Verdict::A, Some(Basis::WinRate)),
        (Ordering::Less, _) => (Verdict::B, Some(Basis::WinRate)),
        (Ordering::Equal, None) => (Verdict::Equal, None),
        (Ordering::Equal, Some(pace)) => match side(pace, 0.0, LAP_TIME_MARGIN)? {
            Ordering::Less => (Verdict::A, Some(Basis::LapTime)),
            Ordering::Greater => (Verdict::B, Some(Basis::LapTime)),
            Ordering::Equal => (Verdict::Equal, None),
        },
    })
}

/// Whether a figure is surely above `level`, below it, or within `margin` of it.
fn side(estimate: Estimate, level: f64, margin: f64) -> Option<Ordering> {
    match estimate.interval?.map(|end| end - level) {
        [low, _] if low > 0.0 => Some(Ordering::Greater),
        [_, high] if high < 0.0 => Some(Ordering::Less),
        [low, high] => (-margin <= low && high <= margin).then_some(Ordering::Equal),
    }
}
