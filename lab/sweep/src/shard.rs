//! One part of an experiment, for one machine.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Part I of N. Part 0 is part N, so that a scheduler may count from either 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// From 1 to `count`.
    number: u64,
    count: u64,
}

impl Shard {
    /// The whole experiment.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Every part gets some seeds of every cell, so that all take about as long.
    pub(crate) fn has(self, cell: usize, nth_seed: u64) -> bool {
        (cell as u64 + nth_seed) % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok())) {
            Some((0, count @ 1..)) => Ok(Self { number: count, count }),
            Some((number @ 1.., count)) if number <= count => Ok(Self { number, count }),
            _ => Err("expected I/N with I from 1 to N, such as 2/8".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
