//! Read-only queries over a finished sweep's runs and metrics, shared by every output.

use std::collections::BTreeMap;

use crate::manifest::Manifest;
use crate::metric::{self, CAUGHT, Metric, TRAFFIC};
use crate::run::{CAPTURE, Run, Runs};
use crate::shard::Shard;
use crate::survival::SurvivalTime;

use posse_common::units::Quantity;

/// A sweep's manifest and runs, with the metrics computed from them.
#[derive(Debug)]
pub(crate) struct Analysis {
    manifest: Manifest,
    runs: Runs,
    metrics: Vec<Metric>,
}

/// The arms in which one key has one value.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) value: String,
    pub(crate) arms: Vec<usize>,
}

impl Analysis {
    pub(crate) fn new(manifest: Manifest, runs: Runs) -> Self {
        let metrics = Metric::all(&manifest, &runs);
        Self { manifest, runs, metrics }
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Every run, failed or not, in order of arm and then seed.
    pub(crate) fn runs(&self) -> impl ExactSizeIterator<Item = &Run> {
        self.runs.values()
    }

    pub(crate) fn runs_of(&self, arm: usize) -> impl Iterator<Item = &Run> {
        self.runs.range((arm, 0)..=(arm, u64::MAX)).map(|(_, run)| run)
    }

    /// The error message of each failed run.
    pub(crate) fn failures(&self) -> impl Iterator<Item = &str> {
        self.runs().filter_map(|run| run.error.as_deref())
    }

    pub(crate) fn survival_times(&self, arm: usize, event: &str) -> Vec<SurvivalTime> {
        self.runs_of(arm).filter_map(|run| metric::survival_time(&self.manifest, run, event)).collect()
    }

    /// The times at which the event happened, over all runs.
    pub(crate) fn event_times(&self, event: &str) -> impl Iterator<Item = f64> {
        let times = self.runs().filter_map(move |run| metric::survival_time(&self.manifest, run, event));
        times.filter(|time| !time.is_censored).map(|time| time.elapsed)
    }

    /// The name of the metric that the report shows for `name`, which is in ticks.
    pub(crate) fn shown(&self, name: &'static str) -> &'static str {
        metric::shown(&self.manifest, name)
    }

    /// Every metric that has a value in at least one run, most important first.
    pub(crate) fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    pub(crate) fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }

    /// The metrics that the table shows: the requested ones that have values, or else the defaults.
    pub(crate) fn table_metrics(&self) -> Vec<&Metric> {
        let requested: Vec<_> = self.manifest.metrics.iter().filter_map(|name| self.metric(name)).collect();
        if requested.is_empty() { self.default_metrics() } else { requested }
    }

    /// Traffic, preceded by each more important metric that varies between runs.
    fn default_metrics(&self) -> Vec<&Metric> {
        let Some(traffic) = self.metrics.iter().position(|metric| metric.name == self.shown(TRAFFIC)) else {
            return Vec::new();
        };
        let mut metrics: Vec<_> = self.metrics[..traffic].iter().filter(|metric| metric.varies()).collect();
        metrics.push(&self.metrics[traffic]);
        // When runs differ in length, the shortest sets the horizon and hides later captures, so `caught` goes first.
        let horizon = self.metric(self.shown(CAPTURE)).and_then(|metric| metric.horizon);
        if horizon.is_some() && self.event_times(self.shown(CAPTURE)).any(|time| Some(time) > horizon) {
            metrics.sort_by_key(|metric| metric.name != CAUGHT);
        }
        metrics
    }

    /// The key whose values are ranked and get a colour each.
    ///
    /// This is the fusion rule if that varies, or else the first key with non-numeric values. `map` comes after the
    /// other keys, since an experiment seldom ranks maps.
    pub(crate) fn compared_key(&self) -> Option<usize> {
        let varied = &self.manifest.varied;
        (0..varied.len()).min_by_key(|&key| {
            let name = posse_scenario::full_key(&varied[key].key);
            (varied[key].values.len() == 1, name != "belief.fusion", name == "map", self.is_numeric(key))
        })
    }

    /// Whether every value of `key` is a number, a quantity or `unlimited`.
    pub(crate) fn is_numeric(&self, key: usize) -> bool {
        let values = &self.manifest.varied[key].values;
        values.iter().all(|value| {
            value.parse::<f64>().is_ok()
                || value.trim_matches('"').parse::<Quantity>().is_ok()
                || value == "unlimited"
        })
    }

    /// Whether every value of `key` gave the same summaries, and so the same state hashes, seed for seed.
    pub(crate) fn has_no_effect(&self, key: usize) -> bool {
        if self.manifest.shard != Shard::WHOLE || self.failures().next().is_some() {
            return false;
        }
        let summaries = |group: &Group| -> Vec<_> {
            let runs = group.arms.iter().flat_map(|&arm| self.runs_of(arm));
            runs.map(|run| &run.summary).collect()
        };
        let groups = self.group_by(&self.all_arms(), Some(key));
        groups.len() > 1 && groups.windows(2).all(|pair| summaries(&pair[0]) == summaries(&pair[1]))
    }

    pub(crate) fn all_arms(&self) -> Vec<usize> {
        (0..self.manifest.arms.len()).collect()
    }

    /// Groups `arms` by their value of `key`. With no key, all the arms form one group.
    pub(crate) fn group_by(&self, arms: &[usize], key: Option<usize>) -> Vec<Group> {
        let Some(key) = key else {
            return vec![Group { value: "all runs".to_owned(), arms: arms.to_vec() }];
        };
        let mut by_value = BTreeMap::<usize, Vec<usize>>::new();
        for &arm in arms {
            by_value.entry(self.manifest.value_index(arm, key)).or_default().push(arm);
        }
        let values = &self.manifest.varied[key].values;
        by_value.into_iter().map(|(index, arms)| Group { value: values[index].clone(), arms }).collect()
    }

    /// Names the keys that have several values and are not in `shown`, as in `averaged over map and radio.loss`.
    pub(crate) fn averaged_over(&self, shown: &[Option<usize>]) -> Option<String> {
        let mut names = Vec::new();
        for (key, varied) in self.manifest.varied.iter().enumerate() {
            if varied.values.len() > 1 && !shown.contains(&Some(key)) {
                names.push(varied.key.as_str());
            }
        }
        if names.is_empty() { None } else { Some(format!("averaged over {}", names.join(" and "))) }
    }
}
