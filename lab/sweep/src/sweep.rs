//! Plays, in parallel, the runs of a plan that its folder does not yet hold.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::error::SweepError;
use crate::folder::Folder;
use crate::plan::Plan;
use crate::play::play;
use crate::results::Results;
use crate::run::{Run, Runs};

/// A plan that is being played into a folder.
#[derive(Debug)]
pub struct Sweep {
    plan: Plan,
    folder: Folder,
    /// The runs in the folder's journal.
    runs: Runs,
}

impl Sweep {
    /// Starts or resumes `plan` in `folder`. Fails if the folder holds anything else, or another sweep is using it.
    pub fn open(plan: Plan, folder: &Path) -> Result<Self, SweepError> {
        let (folder, runs) = Folder::open(folder, &plan.manifest)?;
        Ok(Self { plan, folder, runs })
    }

    /// The number of runs that the folder holds.
    pub fn done(&self) -> u64 {
        self.runs.len() as u64
    }

    /// The number of runs that the folder holds once the sweep has finished.
    pub fn total(&self) -> u64 {
        self.plan.manifest.runs().count() as u64
    }

    /// The arm and the seed of each run that the folder does not hold.
    pub fn missing(&self) -> Vec<(usize, u64)> {
        self.plan.manifest.runs().filter(|key| !self.runs.contains_key(key)).collect()
    }

    /// Saves a run that [`Plan::play`] returned, perhaps in another process.
    pub fn add(&mut self, played: &str) -> Result<(), SweepError> {
        let run: Run = serde_json::from_str(played).map_err(SweepError::bad)?;
        self.folder.append(&run)?;
        self.runs.insert(run.key(), run);
        Ok(())
    }

    /// Plays the missing runs on the current rayon thread pool, until `is_stopped` returns true.
    /// `on_run` is called after each run has been saved.
    pub fn play(
        &mut self,
        is_stopped: impl Fn() -> bool + Sync,
        on_run: impl Fn() + Sync,
    ) -> Result<(), SweepError> {
        let missing = self.missing();
        let plan = &self.plan;
        let output = Mutex::new((&mut self.folder, &mut self.runs));
        let queue = missing.into_iter().take_while(|_| !is_stopped());
        queue.par_bridge().try_for_each(|(arm, seed)| {
            let Some(run) = play(plan, arm, seed, &is_stopped) else { return Ok(()) };
            let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
            let (folder, runs) = &mut *output;
            folder.append(&run)?;
            runs.insert(run.key(), run);
            on_run();
            Ok(())
        })
    }

    /// The sweep's results, or `None` if some runs are still missing.
    pub fn results(self) -> Option<Results> {
        if self.done() != self.total() {
            return None;
        }
        Some(Results::new(self.plan.manifest, self.runs, self.folder))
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
        let folder = tempfile::tempdir().unwrap();
        let mut experiment = experiment("search".as_ref());
        experiment.base = experiment.base.with("particles=5");
        experiment.seeds = 2;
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
        let yaml = folder.path().join("m.yaml");
        let picture = folder.path().join("m.pgm");
        let keys = "image: m.pgm\nresolution: 1\norigin: [0, 0, 0]\noccupied_thresh: 0.6\nfree_thresh: 0.2";
        std::fs::write(&yaml, keys).unwrap();
        let play = |out: &str, picture_meanwhile: &str| {
            std::fs::write(&picture, "P2 6 1 255 255 255 255 255 255 255").unwrap();
            let mut experiment = experiment(&yaml);
            experiment.base = experiment.base.with("particles=5").with("ticks=5");
            experiment.seeds = 2;
            let plan = Plan::new(&experiment, Shard::WHOLE).unwrap();
            std::fs::write(&picture, picture_meanwhile).unwrap();
            let mut sweep = Sweep::open(plan, &folder.path().join(out)).unwrap();
            sweep.play(|| false, || ()).unwrap();
            sweep.runs
        };
        let edited = play("a", "P2 2 1 255 255 255");
        let untouched = play("b", "P2 6 1 255 255 255 255 255 255 255");
        assert_eq!(edited, untouched);
        assert!(edited.len() == 2 && edited.values().all(|run| run.error.is_none()));
    }

    #[test]
    fn every_shipped_experiment_can_be_planned() {
        let shipped = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../experiments");
        let copy = tempfile::tempdir().unwrap();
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
            Plan::new(&experiment(&beside_maps), Shard::WHOLE).unwrap().manifest.arms.len()
        });
        assert!(planned.min() > Some(1));
    }
}
