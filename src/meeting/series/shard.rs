//! One machine's share of a season.

use std::str::FromStr;

/// Share `index` of `count`, from 1. A shard takes every `count`th piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub(super) fn takes(self, piece: usize) -> bool {
        piece % self.count == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').map(|(index, count)| (index.parse(), count.parse()));
        match numbers {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err("give I/N with I from 1 to N, such as 2/8"),
        }
    }
}
