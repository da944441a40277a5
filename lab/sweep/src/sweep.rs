//! Playing whichever of a plan's runs its folder still lacks.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::error::SweepError;
use crate::folder::Folder;
use crate::plan::Plan;
use crate::results::Results;
use crate::run::Run;

/// A plan and its folder.
#[derive(Debug)]
pub struct Sweep {
    plan: Plan,
    folder: Folder,
}

impl Sweep {
    /// Takes up what `folder` holds of the plan. It fails if the folder holds anything else, or is in use.
    pub fn open(plan: Plan, folder: &Path) -> Result<Self, SweepError> {
        Ok(Self { folder: Folder::open(folder, &plan.manifest)?, plan })
    }

    /// The runs in the folder.
    pub fn done(&self) -> u64 {
        self.folder.runs.len() as u64
    }

    /// The runs that it is to have.
    pub fn total(&self) -> u64 {
        self.plan.manifest.runs().count() as u64
    }

    /// Plays the rest on the present thread pool of rayon, until `is_stopped`. Each is saved before `on_run` hears of it.
    pub fn play(
        &mut self,
        is_stopped: impl Fn() -> bool + Sync,
        on_run: impl Fn() + Sync,
    ) -> Result<(), SweepError> {
        let missing: Vec<_> =
            self.plan.manifest.runs().filter(|run| !self.folder.runs.contains_key(run)).collect();
        let (plan, folder) = (&self.plan, Mutex::new(&mut self.folder));
        missing.into_iter().take_while(|_| !is_stopped()).par_bridge().try_for_each(|(cell, seed)| {
            let Some(run) = Run::play(plan, cell, seed, &is_stopped) else { return Ok(()) };
            folder.lock().unwrap_or_else(PoisonError::into_inner).add(run).map(|()| on_run())
        })
    }

    /// What it came to, if every run has been played.
    pub fn results(self) -> Option<Results> {
        (self.done() == self.total()).then(|| Results::new(self.plan.manifest, self.folder))
    }
}

#[cfg(test)]
mod tests {
    use posse_scenario::ScenarioSource;

    use super::*;
    use crate::{Experiment, Shard};

    fn experiment(scenario: &Path) -> Experiment {
        Experiment::new(ScenarioSource::new(scenario.to_str().unwrap())).unwrap()
    }

    #[test]
    fn a_run_that_fails_gets_a_row_and_the_rest_are_played() {
        let (folder, mut experiment) = (tempfile::tempdir().unwrap(), experiment("search".as_ref()));
        (experiment.base, experiment.seeds) = (experiment.base.with("particles=5"), 2);
        experiment.vary(vec!["ticks=3,4".parse().unwrap()]);
        let mut plan = Plan::new(&experiment, Shard::WHOLE).unwrap();
        plan.arguments[0] = plan.arguments[0].with("radio.loss=2");
        let mut sweep = Sweep::open(plan, folder.path()).unwrap();
        sweep.play(|| false, || ()).unwrap();
        let report = sweep.results().unwrap().save().unwrap().unwrap();
        let rows = std::fs::read_to_string(folder.path().join("runs.csv")).unwrap();
        let failed: Vec<bool> =
            rows.lines().skip(1).map(|row| row.contains("radio.loss: must be from 0 to 1")).collect();
        assert_eq!(failed, [true, true, false, false]);
        assert!(std::fs::read_to_string(report).unwrap().contains("2 failed"));
    }

    #[test]
    fn every_run_plays_the_files_that_were_planned() {
        let folder = tempfile::tempdir().unwrap();
        let (yaml, picture) = (folder.path().join("m.yaml"), folder.path().join("m.pgm"));
        let keys = "image: m.pgm\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.6\nfree_thresh: 0.2";
        std::fs::write(&yaml, keys).unwrap();
        let play = |out: &str, picture_meanwhile: &str| {
            std::fs::write(&picture, "P2 6 1 255 255 255 255 255 255 255").unwrap();
            let mut experiment = experiment(&yaml);
            (experiment.base, experiment.seeds) = (experiment.base.with("particles=5").with("ticks=5"), 2);
            let plan = Plan::new(&experiment, Shard::WHOLE).unwrap();
            std::fs::write(&picture, picture_meanwhile).unwrap();
            let mut sweep = Sweep::open(plan, &folder.path().join(out)).unwrap();
            sweep.play(|| false, || ()).unwrap();
            sweep.folder.runs
        };
        let (edited, untouched) =
            (play("a", "P2 2 1 255 255 255"), play("b", "P2 6 1 255 255 255 255 255 255 255"));
        assert_eq!(edited, untouched);
        assert!(edited.len() == 2 && edited.values().all(|run| run.error.is_none()));
    }

    #[test]
    fn every_shipped_experiment_can_be_planned() {
        let (shipped, copy) =
            (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../experiments"), tempfile::tempdir().unwrap());
        std::fs::create_dir(copy.path().join("maps")).unwrap();
        for map in ["den312d", "lak303d", "warehouse-10-20-10-2-1"] {
            let stand_in = "type octile\nheight 2\nwidth 4\nmap\n....\n....\n";
            std::fs::write(copy.path().join(format!("maps/{map}.map")), stand_in).unwrap();
        }
        let files =
            shipped.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|file| file.is_file());
        let planned = files.map(|file| {
            let beside_maps = copy.path().join(file.file_name().unwrap());
            std::fs::copy(&file, &beside_maps).unwrap();
            Plan::new(&experiment(&beside_maps), Shard::WHOLE).unwrap().manifest.cells.len()
        });
        assert!(planned.min() > Some(1));
    }
}
