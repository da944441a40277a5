//! `manifest.json`, which describes the experiment that a folder's runs belong to.
//!
//! The manifest holds everything that the report needs, so no scenario or map file is read again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::shard::Shard;

use posse_common::units::Scale;

/// The limit on arms times seeds.
pub(crate) const MAX_RUNS: u64 = 10_000_000;
/// A run that only `until` can end is censored at this tick, so that one seed cannot hold up a sweep.
pub(crate) const CENSORING_TICK: u64 = 100_000;

/// A full factorial design, in which every arm is played on the same seeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) version: u32,
    pub(crate) posse_version: String,
    pub(crate) title: String,
    pub(crate) first_seed: u64,
    /// The number of consecutive seeds that each arm is played on.
    pub(crate) seeds: u64,
    pub(crate) score: bool,
    pub(crate) metrics: Vec<String>,
    pub(crate) shard: Shard,
    /// The varied keys. A `key: usize` in this crate is an index into this list.
    pub(crate) varied: Vec<Varied>,
    /// One arm for each combination of values, with the last key changing fastest.
    #[serde(rename = "cells")]
    pub(crate) arms: Vec<Arm>,
    /// The `[map]` table of each distinct map, as TOML.
    pub(crate) maps: Vec<String>,
}

/// A varied key and the names of its values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Varied {
    pub(crate) key: String,
    pub(crate) values: Vec<String>,
}

/// One combination of the varied keys' values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
// The file calls an arm a cell, so errors about the file do too.
#[serde(expecting = "struct Cell")]
pub(crate) struct Arm {
    /// The arguments that follow `posse run --seed N` to repeat a run.
    pub(crate) arguments: Vec<String>,
    /// The resolved scenario of the first seed, without its `[map]` table.
    pub(crate) scenario: String,
    /// An index into the manifest's `maps`.
    pub(crate) map: usize,
    /// The length of the round in ticks, if a run is a single round.
    pub(crate) round_ticks: Option<u64>,
    pub(crate) stops_at_detection: bool,
    /// Whether the guards are handed one another's readings directly.
    #[serde(rename = "cheats")]
    pub(crate) is_oracle: bool,
    /// The size of a cell and the length of a tick, if the scenario is written in metres or seconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) scale: Option<Scale>,
    /// A hash of the code of each of the user's Python classes that the scenario names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) fingerprints: BTreeMap<String, String>,
}

impl Manifest {
    pub(crate) const VERSION: u32 = 1;

    /// Whether the report gives times in seconds and lengths in metres.
    pub(crate) fn shows_units(&self) -> bool {
        self.arms.iter().any(|arm| arm.scale.is_some())
    }

    /// Whether the fields agree with one another. Those of an edited file may not.
    pub(crate) fn is_consistent(&self) -> bool {
        let combinations =
            self.varied.iter().try_fold(1_usize, |count, key| count.checked_mul(key.values.len()));
        combinations == Some(self.arms.len())
            && !self.arms.is_empty()
            && self.seeds > 0
            && self.seeds.saturating_mul(self.arms.len() as u64) <= MAX_RUNS
            && self.first_seed.checked_add(self.seeds - 1).is_some()
            && self.arms.iter().all(|arm| arm.map < self.maps.len())
    }

    /// Describes the first way in which `other` is a different experiment, if there is one.
    /// Titles, metrics, shards and file paths are ignored.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        for (ours, theirs) in self.design().into_iter().zip(other.design()) {
            if ours != theirs {
                return Some(format!("it has {theirs}, and not {ours}"));
            }
        }
        if self.maps != other.maps {
            return Some("it has another map".to_owned());
        }
        let is_same =
            |(ours, theirs): (&Arm, &Arm)| ours.scenario == theirs.scenario && ours.map == theirs.map;
        if self.varied != other.varied || !self.arms.iter().zip(&other.arms).all(is_same) {
            return Some("its scenario differs".to_owned());
        }
        None
    }

    /// Names a kind whose code was not the same when `other`, which is the same experiment, played one of `arms`.
    pub(crate) fn edited_kind(&self, other: &Self, mut arms: impl Iterator<Item = usize>) -> Option<String> {
        arms.find_map(|arm| {
            let (ours, theirs) = (&self.arms[arm].fingerprints, &other.arms[arm].fingerprints);
            let kind = ours.keys().chain(theirs.keys()).find(|&kind| ours.get(kind) != theirs.get(kind))?;
            Some(format!("it has runs of another version of `{kind}`"))
        })
    }

    /// The varied keys, the seeds, the scoring and the Posse version, each as a phrase for an error message.
    fn design(&self) -> [String; 4] {
        let keys: Vec<_> =
            self.varied.iter().map(|varied| format!("{}={}", varied.key, varied.values.join(","))).collect();
        [
            if keys.is_empty() { "nothing varied".to_owned() } else { keys.join(" ") },
            format!("{} seeds from {}", self.seeds, self.first_seed),
            if self.score { "scored beliefs" } else { "unscored beliefs" }.to_owned(),
            format!("Posse {}", self.posse_version),
        ]
    }

    /// The arm and seed of each run in the shard. The order is seed by seed, so that an interrupted sweep has
    /// about as many runs of every arm.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (usize, u64)> {
        let all = (0..self.seeds).flat_map(|nth| (0..self.arms.len()).map(move |arm| (arm, nth)));
        let in_shard = all.filter(|&(arm, nth)| self.shard.contains(arm, nth));
        in_shard.map(|(arm, nth)| (arm, self.first_seed + nth))
    }

    /// Whether the shard includes the run of `arm` on `seed`.
    pub(crate) fn has_run(&self, arm: usize, seed: u64) -> bool {
        let Some(nth) = seed.checked_sub(self.first_seed) else { return false };
        arm < self.arms.len() && nth < self.seeds && self.shard.contains(arm, nth)
    }

    /// The index of the value that `key` has in `arm`.
    pub(crate) fn value_index(&self, arm: usize, key: usize) -> usize {
        let stride: usize = self.varied[key + 1..].iter().map(|later| later.values.len()).product();
        arm / stride % self.varied[key].values.len()
    }

    /// The value of each varied key in `arm`.
    pub(crate) fn values(&self, arm: usize) -> impl Iterator<Item = &str> {
        self.varied.iter().enumerate().map(move |(key, varied)| &*varied.values[self.value_index(arm, key)])
    }

    /// Lists the values in `arm` of the keys that `is_wanted` accepts, as in `fusion=silent, belief.tau=0.5`.
    pub(crate) fn describe(&self, arm: usize, is_wanted: impl Fn(usize) -> bool) -> String {
        let mut assignments = Vec::new();
        for (key, value) in self.values(arm).enumerate() {
            if is_wanted(key) {
                assignments.push(format!("{}={value}", self.varied[key].key));
            }
        }
        assignments.join(", ")
    }
}
