//! What a folder's runs are runs of. It has all that a report needs, so no scenario or map file is read again.

use serde::{Deserialize, Serialize};

use crate::shard::Shard;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) version: u32,
    pub(crate) posse_version: String,
    pub(crate) title: String,
    pub(crate) first_seed: u64,
    pub(crate) seeds: u64,
    pub(crate) score: bool,
    pub(crate) metrics: Vec<String>,
    pub(crate) shard: Shard,
    pub(crate) varied: Vec<Varied>,
    /// Every combination, with the last key changing fastest.
    pub(crate) cells: Vec<Cell>,
    /// The `[map]` table of each different map, as TOML.
    pub(crate) maps: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Varied {
    pub(crate) key: String,
    pub(crate) values: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cell {
    /// What follows `posse run --seed N`.
    pub(crate) arguments: Vec<String>,
    /// The resolved scenario of the first seed, but for its map.
    pub(crate) scenario: String,
    /// Its place in `maps`.
    pub(crate) map: usize,
    /// The length of the round, if a run is one round.
    pub(crate) round_ticks: Option<u64>,
    pub(crate) stops_at_detection: bool,
    /// Its guards are handed one another's readings.
    pub(crate) cheats: bool,
}

impl Manifest {
    pub(crate) const VERSION: u32 = 1;

    /// Whether its parts fit one another, which those of an edited file may not.
    pub(crate) fn is_sound(&self) -> bool {
        let combinations =
            self.varied.iter().try_fold(1_usize, |count, key| count.checked_mul(key.values.len()));
        combinations == Some(self.cells.len())
            && !self.cells.is_empty()
            && self.seeds > 0
            && self.seeds.saturating_mul(self.cells.len() as u64) <= crate::plan::MAX_RUNS
            && self.first_seed.checked_add(self.seeds - 1).is_some()
            && self.cells.iter().all(|cell| cell.map < self.maps.len())
    }

    /// How `other` is another experiment, if it is. Titles, metrics, shards and where files lie do not count.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        let seeds = |it: &Self| format!("{} seeds from {}", it.seeds, it.first_seed);
        let keys = |it: &Self| {
            let keys: Vec<_> =
                it.varied.iter().map(|key| format!("{}={}", key.key, key.values.join(","))).collect();
            if keys.is_empty() { "nothing varied".to_owned() } else { keys.join(" ") }
        };
        let scoring = |it: &Self| if it.score { "scored beliefs" } else { "unscored beliefs" }.to_owned();
        let build = |it: &Self| format!("Posse {}", it.posse_version);
        let aspects: [&dyn Fn(&Self) -> String; 4] = [&keys, &seeds, &scoring, &build];
        let is_same_game =
            |(own, other): (&Cell, &Cell)| (&own.scenario, own.map) == (&other.scenario, other.map);
        match aspects
            .into_iter()
            .map(|aspect| (aspect(self), aspect(other)))
            .find(|(own, other)| own != other)
        {
            Some((own, other)) => Some(format!("it has {other}, and not {own}")),
            None if self.maps != other.maps => Some("it has another map".to_owned()),
            None if self.varied == other.varied && self.cells.iter().zip(&other.cells).all(is_same_game) => {
                None
            }
            None => Some("its scenario differs".to_owned()),
        }
    }

    /// The cell and seed of each of its shard's runs, seed by seed, so that a sweep that is cut short is balanced.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (usize, u64)> {
        let all = (0..self.seeds).flat_map(|nth| (0..self.cells.len()).map(move |cell| (cell, nth)));
        all.filter(|&(cell, nth)| self.shard.has(cell, nth)).map(|(cell, nth)| (cell, self.first_seed + nth))
    }

    /// Which of its values the key number `key` has in `cell`.
    pub(crate) fn value_index(&self, cell: usize, key: usize) -> usize {
        let stride: usize = self.varied[key + 1..].iter().map(|later| later.values.len()).product();
        cell / stride % self.varied[key].values.len()
    }

    /// The value of each varied key in `cell`.
    pub(crate) fn values(&self, cell: usize) -> impl Iterator<Item = &str> {
        self.varied.iter().enumerate().map(move |(key, varied)| &*varied.values[self.value_index(cell, key)])
    }

    /// As in `fusion=silent, belief.tau=0.5`, for the keys whose numbers `is_wanted` accepts.
    pub(crate) fn describe(&self, cell: usize, is_wanted: impl Fn(usize) -> bool) -> String {
        let pairs = self.varied.iter().zip(self.values(cell)).enumerate().filter(|&(key, _)| is_wanted(key));
        pairs.map(|(_, (varied, value))| format!("{}={value}", varied.key)).collect::<Vec<_>>().join(", ")
    }
}
