//! The outputs of a finished sweep: the files that it saves and the text that it prints.

use std::fmt;
use std::path::PathBuf;

use posse_common::spec::Params;

use crate::analysis::Analysis;
use crate::error::SweepError;
use crate::folder::Folder;
use crate::manifest::Manifest;
use crate::ranking::Ranking;
use crate::run::Runs;
use crate::shard::Shard;
use crate::table::{self, Table};
use crate::{csv, report};

type Row<'a> = (u64, Vec<(&'a str, &'a str)>, &'a Params, Option<&'a str>);

/// All the runs of an experiment, or of one shard. `Display` prints the table of means and the ranking.
#[derive(Debug)]
pub struct Results {
    analysis: Analysis,
    folder: Folder,
}

impl Results {
    pub(crate) fn new(manifest: Manifest, runs: Runs, folder: Folder) -> Self {
        Self { analysis: Analysis::new(manifest, runs), folder }
    }

    /// Writes `runs.csv`, `means.csv`, the plots and the report, and returns the report's path.
    /// A shard writes only `runs.csv`, and returns `None`.
    pub fn save(&self) -> Result<Option<PathBuf>, SweepError> {
        self.folder.save("runs.csv", csv::runs(&self.analysis))?;
        if self.analysis.manifest().shard != Shard::WHOLE {
            return Ok(None);
        }
        self.folder.save("means.csv", csv::means(&self.analysis))?;
        report::save(&self.analysis, &self.folder).map(Some)
    }

    /// Each run's seed, the values of the varied keys, its summary and its error.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let manifest = self.analysis.manifest();
        let keys = || manifest.varied.iter().map(|varied| varied.key.as_str());
        let runs = self.analysis.runs();
        runs.map(|run| {
            (run.seed, keys().zip(manifest.values(run.arm)).collect(), &run.summary, run.error.as_deref())
        })
        .collect()
    }

    /// The number of runs played, including those that failed.
    pub fn count(&self) -> usize {
        self.analysis.runs().len()
    }

    /// The error message of each failed run.
    pub fn failures(&self) -> impl Iterator<Item = &str> {
        self.analysis.failures()
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = Table::new(&self.analysis, |metric| metric.name);
        write!(f, "{table}\n{}", table::footnotes(&self.analysis).join("\n"))?;
        if let Some(Ranking { heading, lines }) = Ranking::new(&self.analysis) {
            write!(f, "\n\n{heading}\n  {}", lines.join("\n  "))?;
        }
        Ok(())
    }
}
