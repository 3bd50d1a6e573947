//! From pairs to figures and a verdict.

use std::cmp::Ordering;

use serde::Serialize;

use super::interval::{self, Estimate, Moments};
use super::pair::Pair;
use super::{Company, Comparison, NotedRace};

/// The 5% chance of naming a winner between equals is shared by the two ways to become one.
const WIN_RATE_RISK: f64 = 0.04;
const TIE_BREAK_RISK: f64 = 0.01;
/// The chance that a reported lap-time interval misses.
const LAP_TIME_RISK: f64 = 0.05;
/// Lap times within this many per cent of each other are level.
const LAP_TIME_MARGIN: f64 = 0.1;

/// Which driver is the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The first driver is the better.
    A,
    /// The second driver is the better.
    B,
    /// Win rate and lap time are both surely within their margins.
    Equal,
    /// The pairs do not show; the summary has the [`Cause`].
    Undecided,
}

/// What made the winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The winner finishes ahead more often.
    WinRate,
    /// The win rate is level, and the winner laps faster.
    LapTime,
}

/// Why there is no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// Some tracks have had no pair.
    NoWholeRound,
    /// The intervals are still too wide.
    TooFewPairs,
    /// The win rate is level, and every pair had a retirement.
    NoTimedPair,
    /// The win rate is level, and retirements left a track with too few timed pairs.
    UntimedTrack,
}

/// All that a comparison has shown.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The comparison's seed.
    pub seed: u64,
    /// The name of the driver in question.
    pub a: String,
    /// The name of the driver that A is measured against.
    pub b: String,
    /// Whether each driver ran alone.
    pub solo: bool,
    /// The names of the others in each race.
    pub rivals: Vec<String>,
    /// Which is the better.
    pub verdict: Verdict,
    /// What made the winner, if there is one.
    pub basis: Option<Basis>,
    /// Why the verdict is undecided, if it is.
    pub cause: Option<Cause>,
    /// The pairs in whole rounds. The verdict and the overall estimates rest on no others.
    pub judged_pairs: u64,
    /// Whether nothing was random and each track's pairs were all alike: more would show no more.
    pub exact: bool,
    /// All tracks together.
    #[serde(flatten)]
    pub overall: PairFigures,
    /// Why A first retired, if it ever did.
    pub a_first_retirement: Option<String>,
    /// Why B first retired, if it ever did.
    pub b_first_retirement: Option<String>,
    /// Each track by itself.
    pub tracks: Vec<TrackFigures>,
    /// At the end: each retirement of A or B, then A's three worst losses, the worst first.
    #[serde(skip)]
    pub races: Vec<NotedRace>,
}

/// How A did against B on one track.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrackFigures {
    /// The track's name.
    pub track: String,
    /// The pairs on the track.
    #[serde(flatten)]
    pub figures: PairFigures,
}

/// How A did against B.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PairFigures {
    /// The pairs that were run.
    pub pairs: u64,
    /// The pairs that A won.
    pub won: u64,
    /// The pairs that were split, or a dead heat.
    pub split: u64,
    /// The pairs that B won.
    pub lost: u64,
    /// The share of races in which A finished ahead, a dead heat counting a half.
    pub win_rate: Option<Estimate>,
    /// The pairs in which neither driver retired. No others count towards lap times.
    pub timed_pairs: u64,
    /// How much longer A's mean lap took than B's, in per cent.
    pub lap_time_diff_pct: Option<Estimate>,
    /// How much longer A's mean lap took than B's, in seconds.
    pub lap_time_diff_s: Option<Estimate>,
    /// How much longer A's best lap of a race took than B's, in per cent.
    pub best_lap_diff_pct: Option<Estimate>,
    /// The races from which A retired.
    pub a_retirements: u64,
    /// The races from which B retired.
    pub b_retirements: u64,
    /// All the damage that A took, with repairs not subtracted.
    pub a_damage_taken: u64,
    /// All the damage that B took.
    pub b_damage_taken: u64,
    /// How often A touched another car.
    pub a_contacts: u64,
    /// How often B touched another car.
    pub b_contacts: u64,
}

/// The pairs on one track.
#[derive(Clone, Default)]
pub(super) struct Tally {
    /// How many pairs A lost, split and won.
    outcomes: [u64; 3],
    lap_pct: Moments,
    lap_s: Moments,
    best_lap_pct: Moments,
    retirements: [u64; 2],
    damage: [u64; 2],
    contacts: [u64; 2],
    first_retirement: [Option<String>; 2],
    first: Option<Pair>,
    has_varied: bool,
}

impl Tally {
    pub fn add(&mut self, pair: Pair) {
        self.outcomes[(pair.outcome as i8 + 1) as usize] += 1;
        if let Some([a, b]) = pair.times {
            // Relative to the mean of both times, so that swapping the drivers changes only the sign.
            let percent = |a: f64, b: f64| 200.0 * (a - b) / (a + b);
            self.lap_pct.add(percent(a.mean_lap, b.mean_lap));
            self.lap_s.add(a.mean_lap - b.mean_lap);
            self.best_lap_pct.add(percent(a.best_lap, b.best_lap));
        }
        for (side, reasons) in pair.retirements.iter().enumerate() {
            self.retirements[side] += reasons.len() as u64;
            self.damage[side] += pair.damage[side];
            self.contacts[side] += pair.contacts[side];
            let known = self.first_retirement[side].take();
            self.first_retirement[side] = known.or_else(|| reasons.first().cloned());
        }
        self.has_varied |= *self.first.get_or_insert_with(|| pair.clone()) != pair;
    }

    fn pairs(&self) -> u64 {
        self.outcomes.iter().sum()
    }
}

impl PairFigures {
    /// The counts of `tallies`, and the estimates from the pairs that are `judged`.
    fn of(tallies: &[Tally], judged: &[Tally], is_exact: bool) -> Self {
        let total = |count: &dyn Fn(&Tally) -> u64| tallies.iter().map(count).sum::<u64>();
        let outcomes =
            |of: &[Tally]| [0, 1, 2].map(|kind| of.iter().map(|on| on.outcomes[kind]).sum());
        let [lost, split, won]: [u64; 3] = outcomes(tallies);
        let mean = |sample: fn(&Tally) -> Moments| {
            let estimate = interval::mean(judged.iter().map(sample), LAP_TIME_RISK)?;
            Some(if is_exact { Estimate::exactly(estimate.value) } else { estimate })
        };
        let win_rate = if is_exact {
            let halves =
                total(&|tally| (tally.outcomes[1] + 2 * tally.outcomes[2]) / tally.pairs());
            Some(Estimate::exactly(halves as f64 / (2 * tallies.len()) as f64))
        } else {
            interval::win_rate(outcomes(judged), WIN_RATE_RISK)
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
            a_damage_taken: total(&|tally| tally.damage[0]),
            b_damage_taken: total(&|tally| tally.damage[1]),
            a_contacts: total(&|tally| tally.contacts[0]),
            b_contacts: total(&|tally| tally.contacts[1]),
        }
    }
}

impl Summary {
    /// The figures of all the pairs so far, with the verdict of the pairs in whole rounds.
    pub(super) fn of(comparison: &Comparison, tallies: &[Tally], whole_rounds: &[Tally]) -> Self {
        let exact = comparison.pairs_to_be_exact().is_some_and(|needed| {
            whole_rounds.first().is_some_and(|tally| tally.pairs() >= needed)
                && tallies.iter().all(|tally| !tally.has_varied)
        });
        let overall = PairFigures::of(tallies, whole_rounds, exact);
        let pace = match exact {
            true => overall.lap_time_diff_pct,
            false => interval::mean(whole_rounds.iter().map(|tally| tally.lap_pct), TIE_BREAK_RISK),
        };
        // The lap times speak for all the tracks only if each has a mean and a spread.
        let is_timed = whole_rounds.iter().all(|tally| tally.lap_pct.count >= 2.0);
        let judgement = judge(overall.win_rate, pace, is_timed, comparison.margin);
        let (verdict, basis) = judgement.unwrap_or((Verdict::Undecided, None));
        let first_retirement =
            |side: usize| tallies.iter().find_map(|tally| tally.first_retirement[side].clone());
        let tracks =
            comparison.tracks.iter().zip(tallies.chunks(1)).map(|(track, tally)| TrackFigures {
                track: track.name().to_owned(),
                figures: PairFigures::of(tally, tally, exact),
            });
        Self {
            seed: comparison.seed,
            a: comparison.drivers[0].name().to_owned(),
            b: comparison.drivers[1].name().to_owned(),
            solo: matches!(comparison.company, Company::Solo),
            rivals: comparison.rivals().iter().map(|rival| rival.name().to_owned()).collect(),
            verdict,
            basis,
            cause: judgement.err(),
            judged_pairs: whole_rounds.iter().map(Tally::pairs).sum(),
            exact,
            overall,
            a_first_retirement: first_retirement(0),
            b_first_retirement: first_retirement(1),
            tracks: tracks.collect(),
            races: Vec::new(),
        }
    }
}

/// How many pairs in a row a driver must win before its win rate is surely above a half.
pub(super) fn wins_to_be_sure() -> u64 {
    let is_sure = |&won: &u64| {
        let rate = interval::win_rate([0, 0, won], WIN_RATE_RISK);
        rate.and_then(|rate| side(rate, 0.5, 0.0)).is_some()
    };
    (1..u64::MAX).find(is_sure).expect("the interval narrows with each win")
}

/// The better driver finishes ahead more often or, if that is level, laps faster.
fn judge(
    win_rate: Option<Estimate>,
    pace: Option<Estimate>,
    is_timed: bool,
    margin: f64,
) -> Result<(Verdict, Option<Basis>), Cause> {
    let win_rate = win_rate.ok_or(Cause::NoWholeRound)?;
    match (side(win_rate, 0.5, margin), pace) {
        (Some(Ordering::Greater), _) => Ok((Verdict::A, Some(Basis::WinRate))),
        (Some(Ordering::Less), _) => Ok((Verdict::B, Some(Basis::WinRate))),
        (Some(Ordering::Equal), None) => Err(Cause::NoTimedPair),
        (None, _) => Err(Cause::TooFewPairs),
        _ if !is_timed => Err(Cause::UntimedTrack),
        (_, Some(pace)) => match side(pace, 0.0, LAP_TIME_MARGIN).ok_or(Cause::TooFewPairs)? {
            Ordering::Less => Ok((Verdict::A, Some(Basis::LapTime))),
            Ordering::Greater => Ok((Verdict::B, Some(Basis::LapTime))),
            Ordering::Equal => Ok((Verdict::Equal, None)),
        },
    }
}

/// Whether a figure is surely above `level`, below it, or within `margin` of it.
fn side(estimate: Estimate, level: f64, margin: f64) -> Option<Ordering> {
    match estimate.interval?.map(|end| end - level) {
        [low, _] if low > 0.0 => Some(Ordering::Greater),
        [_, high] if high < 0.0 => Some(Ordering::Less),
        [low, high] => (-margin <= low && high <= margin).then_some(Ordering::Equal),
    }
}
