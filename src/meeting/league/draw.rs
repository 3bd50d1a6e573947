//! Choosing the next heats: where, who meets whom, and who starts in which slot.

use std::f64::consts::PI;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::Ratings;

/// A round has at least this many heats if so many are needed, so that threads have work.
const MIN_ROUND: usize = 12;
/// A turn gives each waiting entry one heat. Ratings settle, so a round gains a turn for each so
/// many races that the entries have had.
const RACES_PER_TURN: usize = 5;
/// The share of a pair's gain that is left once a heat with both has been drawn.
const REPEAT_SHARE: f64 = 0.8;
/// Times that every exchange of two cars is tried.
const SWEEPS: usize = 3;

/// One race of a league.
#[derive(Clone, Debug, PartialEq)]
pub struct Heat {
    /// Which of the league's tracks the heat is on.
    pub track: usize,
    /// The entry in each grid slot.
    pub grid: Vec<usize>,
}

/// What each entry has had so far, from which the next heats are drawn.
#[derive(Clone, Debug)]
pub struct Draw {
    field: usize,
    races: usize,
    records: Vec<RacesHad>,
}

#[derive(Clone, Debug)]
struct RacesHad {
    races: usize,
    by_track: Vec<usize>,
    by_slot: Vec<usize>,
}

impl Draw {
    /// For heats of `field` cars, until each entry has had so many `races`, and its equal share of
    /// them on each track. There must be two entries or more, and a track.
    pub fn new(entries: usize, tracks: usize, field: usize, races: usize) -> Self {
        let field = field.min(entries);
        let record = RacesHad { races: 0, by_track: vec![0; tracks], by_slot: vec![0; field] };
        Self { field, races, records: vec![record; entries] }
    }

    /// Notes a race of an entry's. Its `track` is `None` if the league no longer goes there.
    pub fn note(&mut self, entry: usize, track: Option<usize>, slot: usize) {
        let record = &mut self.records[entry];
        record.races += 1;
        track.into_iter().for_each(|track| record.by_track[track] += 1);
        record.by_slot.get_mut(slot).into_iter().for_each(|count| *count += 1);
    }

    /// How many races each entry has still to run.
    pub fn races_to_go(&self) -> impl Iterator<Item = usize> {
        self.records.iter().map(|record| self.owed(record))
    }

    /// At least how many more heats there will be.
    pub fn heats_to_go(&self) -> usize {
        let most = self.races_to_go().max().unwrap_or(0);
        self.races_to_go().sum::<usize>().div_ceil(self.field).max(most)
    }

    /// The heats that are to be run before the ratings are fitted again; none if all have been.
    pub fn round(mut self, ratings: &Ratings, seed: u64) -> Vec<Heat> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut gains = PairGains::new(ratings, self.records.len());
        let mut heats = Vec::new();
        let owing = self.records.iter().filter(|record| self.owed(record) > 0);
        let mut turns = owing.map(|record| record.races).min().unwrap_or(0) / RACES_PER_TURN;
        while (heats.len() < MIN_ROUND || turns > 0)
            && let Some(track) = self.next_track()
        {
            turns = turns.saturating_sub(1);
            let mut entries: Vec<_> = (0..self.records.len()).collect();
            entries.shuffle(&mut random);
            for cars in self.group_into_heats(entries, track, &gains) {
                gains.note(&cars);
                let grid = self.assign_slots(cars);
                for (slot, &entry) in grid.iter().enumerate() {
                    self.note(entry, Some(track), slot);
                }
                heats.push(Heat { track, grid });
            }
        }
        heats
    }

    fn quota(&self, record: &RacesHad) -> usize {
        self.races / record.by_track.len()
    }

    fn owed_to_tracks(&self, record: &RacesHad) -> usize {
        record.by_track.iter().map(|&had| self.quota(record).saturating_sub(had)).sum()
    }

    fn owed(&self, record: &RacesHad) -> usize {
        self.owed_to_tracks(record).max(self.races.saturating_sub(record.races))
    }

    /// Whether a race on this track would leave the entry one fewer to run.
    fn wants(&self, record: &RacesHad, track: usize) -> bool {
        record.by_track[track] < self.quota(record)
            || self.owed(record) > self.owed_to_tracks(record)
    }

    /// The track that the entries who want it have seen least.
    fn next_track(&self) -> Option<usize> {
        let seen = |track: usize| {
            let wanting = self.records.iter().filter(|record| self.wants(record, track));
            let counts: Vec<_> = wanting.map(|record| record.by_track[track] as f64).collect();
            (!counts.is_empty()).then(|| (counts.iter().sum::<f64>() / counts.len() as f64, track))
        };
        let tracks = (0..self.records[0].by_track.len()).filter_map(seen);
        tracks.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, track)| track)
    }

    /// Puts each entry that wants the track in one heat. Other entries fill the last heat.
    fn group_into_heats(
        &self,
        entries: Vec<usize>,
        track: usize,
        gains: &PairGains,
    ) -> Vec<Vec<usize>> {
        let (mut wanting, mut others): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(|&entry| self.wants(&self.records[entry], track));
        // A few who are left over wait for the next turn, unless they are behind the rest.
        wanting.sort_by_key(|&entry| std::cmp::Reverse(self.owed(&self.records[entry])));
        if wanting.len() > self.field {
            wanting.truncate(wanting.len() - wanting.len() % self.field);
        }
        while wanting.len() < self.field {
            let worth = |entry: usize| {
                gains.with(entry, &wanting) / (1 + self.records[entry].by_track[track]) as f64
            };
            let best =
                (0..others.len()).max_by(|&a, &b| worth(others[a]).total_cmp(&worth(others[b])));
            wanting.push(others.swap_remove(best.expect("the field is no more than the entries")));
        }
        let heat =
            |index: usize| index - index % self.field..index - index % self.field + self.field;
        for _ in 0..SWEEPS {
            for a in 0..wanting.len() {
                for b in heat(a).end..wanting.len() {
                    let worth = |cars: &[usize]| {
                        gains.with(cars[a], &cars[heat(a)]) + gains.with(cars[b], &cars[heat(b)])
                    };
                    let before = worth(&wanting);
                    wanting.swap(a, b);
                    if worth(&wanting) <= before {
                        wanting.swap(a, b);
                    }
                }
            }
        }
        wanting.chunks(self.field).map(<[usize]>::to_vec).collect()
    }

    /// Gives each car a slot that it has seldom had, towards the end that it has had less of.
    fn assign_slots(&self, mut grid: Vec<usize>) -> Vec<usize> {
        let offset = |slot: usize| 2.0 * slot as f64 / (self.field - 1) as f64 - 1.0;
        let cost = |entry: usize, slot: usize| {
            let had = &self.records[entry].by_slot;
            let lean: f64 = (0..self.field).map(|slot| had[slot] as f64 * offset(slot)).sum();
            had[slot] as f64 + lean * offset(slot)
        };
        for _ in 0..SWEEPS {
            for a in 0..grid.len() {
                for b in a + 1..grid.len() {
                    if cost(grid[a], b) + cost(grid[b], a) < cost(grid[a], a) + cost(grid[b], b) {
                        grid.swap(a, b);
                    }
                }
            }
        }
        grid
    }
}

/// For each pair, how much their next meeting would lower the sum of all the ratings' variances
/// (A-optimal design). The gain is high for close rivals, and for pairs that link loose parts of the
/// field. A round is chosen all at once, so the square root spreads its heats over more pairs.
struct PairGains {
    entries: usize,
    pairs: Vec<f64>,
}

impl PairGains {
    fn new(ratings: &Ratings, entries: usize) -> Self {
        let gain = |a: usize, b: usize| {
            let (gap, variance) = ratings.gap(a, b);
            // The logistic function's mean over the gap's uncertainty, by the probit approximation.
            let chance = 1.0 / (1.0 + libm::exp(-gap / (1.0 + PI * variance / 8.0).sqrt()));
            (chance * (1.0 - chance) * ratings.leverage(a, b)).sqrt()
        };
        let mut pairs = vec![0.0; entries * entries];
        for (a, b) in (0..entries).flat_map(|a| (0..a).map(move |b| (a, b))) {
            pairs[a * entries + b] = gain(a, b);
            pairs[b * entries + a] = pairs[a * entries + b];
        }
        Self { entries, pairs }
    }

    fn with(&self, entry: usize, rivals: &[usize]) -> f64 {
        rivals.iter().map(|rival| self.pairs[entry * self.entries + rival]).sum()
    }

    fn note(&mut self, cars: &[usize]) {
        for a in cars {
            cars.iter().for_each(|b| self.pairs[a * self.entries + b] *= REPEAT_SHARE);
        }
    }
}
