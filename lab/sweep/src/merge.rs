//! Joining the shards of one experiment.

use std::path::{Path, PathBuf};

use crate::error::SweepError;
use crate::folder::{self, Folder};
use crate::results::Results;
use crate::shard::Shard;

/// Makes `out` the folder that an unsharded sweep would have left. Nothing is written unless `parts` are of one
/// experiment, and have all its runs between them.
pub fn merge(parts: &[PathBuf], out: &Path) -> Result<Results, SweepError> {
    let (first, rest) = parts.split_first().ok_or_else(|| SweepError::bad("there is no folder to merge"))?;
    let (mut manifest, mut runs) = folder::read(first)?;
    for part in rest {
        let (theirs, more) = folder::read(part)?;
        let clash =
            more.iter().find(|&(key, run)| runs.get(key).is_some_and(|known| known.summary != run.summary));
        let clash = clash.map(|((_, seed), _)| format!("seed {seed} has another result there"));
        if let Some(difference) = manifest.difference(&theirs).or(clash) {
            let problem = format!("it is from another experiment than {}: {difference}", first.display());
            return Err(SweepError::in_file(part, problem));
        }
        runs.extend(more);
    }
    manifest.shard = Shard::WHOLE;
    let total = manifest.runs().count();
    if runs.len() < total {
        let missing = total - runs.len();
        return Err(SweepError::bad(format!(
            "{missing} of the {total} runs are missing; name every shard, and finish any that was stopped"
        )));
    }
    let mut folder = Folder::open(out, &manifest)?;
    runs.retain(|key, _| !folder.runs.contains_key(key));
    runs.into_values().try_for_each(|run| folder.add(run))?;
    Ok(Results::new(manifest, folder))
}
