//! Divides an experiment's runs into shards, so that several machines can share the work.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Shard I of N, written `I/N`. Shard 0 means shard N, so that a scheduler may count from either 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// The one-based number of the shard, at most `count`.
    number: u64,
    count: u64,
}

impl Shard {
    /// The single shard that holds every run of an experiment.
    pub const WHOLE: Self = Self { number: 1, count: 1 };

    /// Whether the shard includes the run of `arm` on the zero-based `nth_seed`. Runs are assigned round-robin, so
    /// every shard gets some seeds of every arm and all shards take about as long.
    pub(crate) fn contains(self, arm: usize, nth_seed: u64) -> bool {
        (arm as u64 + nth_seed) % self.count + 1 == self.number
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || "expected I/N with I from 1 to N, such as 2/8".to_owned();
        let (number, count) = text.split_once('/').ok_or_else(invalid)?;
        let number: u64 = number.parse().map_err(|_| invalid())?;
        let count: u64 = count.parse().map_err(|_| invalid())?;
        if count == 0 || number > count {
            return Err(invalid());
        }
        Ok(Self { number: if number == 0 { count } else { number }, count })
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
