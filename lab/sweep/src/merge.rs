//! Merges the shards of one experiment into a single folder.

use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use crate::error::SweepError;
use crate::folder::{self, Folder};
use crate::results::Results;
use crate::run::Runs;
use crate::shard::Shard;

/// Merges the folders `parts` into `out`, giving the folder that an unsharded sweep would have written.
///
/// Nothing is written unless the parts belong to one experiment and together hold all of its runs.
pub fn merge(parts: &[PathBuf], out: &Path) -> Result<Results, SweepError> {
    let (first, rest) = parts.split_first().ok_or_else(|| SweepError::bad("there is no folder to merge"))?;
    let (mut manifest, mut runs) = folder::read(first)?;
    for part in rest {
        let (part_manifest, part_runs) = folder::read(part)?;
        let difference = manifest
            .difference(&part_manifest)
            .or_else(|| manifest.edited_kind(&part_manifest, part_runs.keys().map(|&(arm, _)| arm)))
            .or_else(|| conflict(&runs, &part_runs));
        if let Some(difference) = difference {
            let problem = format!("it is from another experiment than {}: {difference}", first.display());
            return Err(SweepError::in_file(part, problem));
        }
        runs.extend(part_runs);
    }
    manifest.shard = Shard::WHOLE;
    let total = manifest.runs().count();
    if runs.len() < total {
        let missing = total - runs.len();
        return Err(SweepError::bad(format!(
            "{missing} of the {total} runs are missing; name every shard, and finish any that was stopped"
        )));
    }
    let (mut folder, mut saved) = Folder::open(out, &manifest)?;
    for (key, run) in runs {
        if let Entry::Vacant(entry) = saved.entry(key) {
            folder.append(&run)?;
            entry.insert(run);
        }
    }
    Ok(Results::new(manifest, saved, folder))
}

/// Describes the first run of `new` that has a different summary in `known`, if there is one.
fn conflict(known: &Runs, new: &Runs) -> Option<String> {
    for (key, run) in new {
        if known.get(key).is_some_and(|earlier| earlier.summary != run.summary) {
            return Some(format!("seed {} has another result there", run.seed));
        }
    }
    None
}
