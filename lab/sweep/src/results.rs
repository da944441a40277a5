//! A finished sweep, and the ways of grouping its cells that every output shares.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::error::SweepError;
use crate::folder::Folder;
use crate::manifest::Manifest;
use crate::measure::{self, CAPTURE, CAUGHT, Measure, TRAFFIC};
use crate::run::Run;
use crate::shard::Shard;
use crate::survival::Wait;
use crate::{report, sheets};

/// All the runs of an experiment, or of one shard. It prints as a table, followed by what won.
#[derive(Debug)]
pub struct Results {
    pub(crate) manifest: Manifest,
    pub(crate) measures: Vec<Measure>,
    pub(crate) folder: Folder,
}

/// The cells in which one key has one value.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) value: String,
    pub(crate) cells: Vec<usize>,
}

impl Results {
    pub(crate) fn new(manifest: Manifest, folder: Folder) -> Self {
        Self { measures: Measure::all(&manifest, &folder.runs), manifest, folder }
    }

    /// Writes `runs.csv` and, unless this is a shard, `means.csv`, the plots and the report, whose path it returns.
    pub fn save(&self) -> Result<Option<PathBuf>, SweepError> {
        self.folder.save("runs.csv", sheets::runs(self))?;
        if self.manifest.shard != Shard::WHOLE {
            return Ok(None);
        }
        self.folder.save("means.csv", sheets::means(self))?;
        report::save(self).map(Some)
    }

    /// The runs that were played, failed or not.
    pub fn count(&self) -> usize {
        self.folder.runs.len()
    }

    /// Why each run that failed did.
    pub fn failures(&self) -> impl Iterator<Item = &str> {
        self.runs().filter_map(|run| run.error.as_deref())
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.folder.runs.values()
    }

    pub(crate) fn runs_of(&self, cell: usize) -> impl Iterator<Item = &Run> {
        self.folder.runs.range((cell, 0)..=(cell, u64::MAX)).map(|(_, run)| run)
    }

    pub(crate) fn waits(&self, cell: usize, event: &str) -> Vec<Wait> {
        self.runs_of(cell).filter_map(|run| measure::wait(&self.manifest, run, event)).collect()
    }

    pub(crate) fn measure(&self, name: &str) -> Option<&Measure> {
        self.measures.iter().find(|measure| measure.name == name)
    }

    /// The columns of the table. The first decides what won.
    pub(crate) fn chosen(&self) -> Vec<&Measure> {
        let asked: Vec<_> = self.manifest.metrics.iter().filter_map(|name| self.measure(name)).collect();
        let up_to_traffic =
            self.measures.iter().position(|measure| measure.name == TRAFFIC).map_or(0, |last| last + 1);
        let shown = self.measures[..up_to_traffic]
            .iter()
            .filter(|measure| measure.varies() || measure.name == TRAFFIC);
        let mut usual: Vec<_> = shown.collect();
        // If the runs are of several lengths, the shortest would decide how far times are compared.
        let horizon = self.measure(CAPTURE).and_then(|measure| measure.horizon);
        if horizon.is_some() && self.runs().any(|run| run.number(CAPTURE) > horizon) {
            usual.sort_by_key(|measure| measure.name != CAUGHT);
        }
        if asked.is_empty() { usual } else { asked }
    }

    /// The number of the key whose values are compared, and get a colour each: the fusion rule if it varies, or else
    /// the first whose values are words. Maps are seldom rivals.
    pub(crate) fn rival_key(&self) -> Option<usize> {
        let varied = &self.manifest.varied;
        (0..varied.len()).min_by_key(|&key| {
            let name = posse_scenario::full_key(&varied[key].key);
            (varied[key].values.len() == 1, name != "belief.fusion", name == "map", self.is_numeric(key))
        })
    }

    pub(crate) fn is_numeric(&self, key: usize) -> bool {
        self.manifest.varied[key]
            .values
            .iter()
            .all(|value| value.parse::<f64>().is_ok() || value == "unlimited")
    }

    /// Whether every value of `key` gave the same summaries, and so the same state hashes, seed for seed.
    pub(crate) fn changes_nothing(&self, key: usize) -> bool {
        let summaries = |group: &Group| -> Vec<_> {
            let runs = group.cells.iter().flat_map(|&cell| self.runs_of(cell));
            runs.map(|run| &run.summary).collect()
        };
        let groups = self.split(&self.all_cells(), Some(key));
        let is_whole = self.manifest.shard == Shard::WHOLE && self.failures().next().is_none();
        is_whole
            && groups.len() > 1
            && groups.windows(2).all(|pair| summaries(&pair[0]) == summaries(&pair[1]))
    }

    pub(crate) fn all_cells(&self) -> Vec<usize> {
        (0..self.manifest.cells.len()).collect()
    }

    /// `cells` by their value of `key`, or all together if there is none.
    pub(crate) fn split(&self, cells: &[usize], key: Option<usize>) -> Vec<Group> {
        let Some(key) = key else {
            return vec![Group { value: "all runs".to_owned(), cells: cells.to_vec() }];
        };
        let mut by_value = BTreeMap::<usize, Vec<usize>>::new();
        for &cell in cells {
            by_value.entry(self.manifest.value_index(cell, key)).or_default().push(cell);
        }
        let values = &self.manifest.varied[key].values;
        by_value.into_iter().map(|(index, cells)| Group { value: values[index].clone(), cells }).collect()
    }

    /// As in `averaged over map and radio.loss`, for the keys that vary and are not among `shown`.
    pub(crate) fn averaged_over(&self, shown: &[Option<usize>]) -> Option<String> {
        let keys = self.manifest.varied.iter().enumerate();
        let hidden = keys.filter(|(key, varied)| !shown.contains(&Some(*key)) && varied.values.len() > 1);
        let names: Vec<&str> = hidden.map(|(_, varied)| &*varied.key).collect();
        (!names.is_empty()).then(|| format!("averaged over {}", names.join(" and ")))
    }
}
