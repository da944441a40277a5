//! A sweep's folder on disk: the manifest, and an append-only journal with one line for each finished run.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::SweepError;
use crate::manifest::Manifest;
use crate::migration;
use crate::run::{Run, Runs};

const MANIFEST: &str = "manifest.json";
const JOURNAL: &str = "journal.jsonl";
const TEMPORARY: &str = ".draft";

/// Exclusive write access to a sweep's folder.
#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    /// Holds a file lock, which keeps other sweeps out until the `Folder` is dropped.
    journal: File,
}

impl Folder {
    /// Locks the folder, and returns it with the runs already in its journal.
    /// The folder must be missing, be empty or hold the experiment and shard of `manifest`.
    pub(crate) fn open(path: &Path, manifest: &Manifest) -> Result<(Self, Runs), SweepError> {
        let unusable =
            |error: io::Error| SweepError::in_file(path, format!("cannot keep a sweep there: {error}"));
        fs::create_dir_all(path).map_err(unusable)?;
        // Checked before the journal is created, so that an unrelated folder is left untouched.
        check_compatible(path, manifest)?;
        let mut journal = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path.join(JOURNAL))
            .map_err(unusable)?;
        if let Err(TryLockError::WouldBlock) = journal.try_lock() {
            return Err(SweepError::in_file(path, "another sweep is writing there"));
        }
        // Checked again under the lock, in case another sweep was starting at the same time.
        let held = check_compatible(path, manifest)?;
        let runs = read_journal(&journal, manifest).map_err(unusable)?;
        if let Some(problem) =
            held.and_then(|held| manifest.edited_kind(&held, runs.keys().map(|&(arm, _)| arm)))
        {
            return Err(SweepError::in_file(path, format!("{problem}; delete it, or choose another --out")));
        }
        terminate_last_line(&mut journal).map_err(unusable)?;
        let folder = Self { path: path.to_owned(), journal };
        folder.save(MANIFEST, serde_json::to_vec_pretty(manifest).expect("it is plain data"))?;
        Ok((folder, runs))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Appends `run` to the journal.
    pub(crate) fn append(&mut self, run: &Run) -> Result<(), SweepError> {
        let line = serde_json::to_string(run).expect("it is plain data") + "\n";
        self.journal
            .write_all(line.as_bytes())
            .map_err(|error| SweepError::unwritable(&self.path.join(JOURNAL), error))
    }

    /// Replaces the file `name` atomically, by a write and a rename, so that a kill leaves no partial file.
    pub(crate) fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), SweepError> {
        let temporary = self.path.join(TEMPORARY);
        let file = self.path.join(name);
        let unwritable = |error: io::Error| SweepError::unwritable(&file, error);
        fs::create_dir_all(file.parent().unwrap_or(&self.path)).map_err(unwritable)?;
        fs::write(&temporary, contents).map_err(unwritable)?;
        fs::rename(&temporary, &file).map_err(unwritable)
    }
}

/// Reads a folder's manifest and runs, without locking or changing the folder.
pub(crate) fn read(path: &Path) -> Result<(Manifest, Runs), SweepError> {
    let Some(manifest) = read_manifest(path)? else {
        return Err(SweepError::in_file(
            path,
            format!("it is no sweep's folder, since it has no {MANIFEST}"),
        ));
    };
    let file = path.join(JOURNAL);
    let unreadable = |error: io::Error| SweepError::in_file(&file, error);
    let journal = File::open(&file).map_err(unreadable)?;
    let runs = read_journal(&journal, &manifest).map_err(unreadable)?;
    Ok((manifest, runs))
}

/// Returns the manifest that the folder holds, if it has one.
fn check_compatible(path: &Path, wanted: &Manifest) -> Result<Option<Manifest>, SweepError> {
    let problem = match read_manifest(path)? {
        Some(held) => match wanted.difference(&held) {
            Some(difference) => format!("it holds another experiment: {difference}"),
            None if held.shard != wanted.shard => {
                format!("it holds shard {}, and not {}", held.shard, wanted.shard)
            }
            None => return Ok(Some(held)),
        },
        None if is_unused(path) => return Ok(None),
        None => "it is not empty, and holds no sweep".to_owned(),
    };
    Err(SweepError::in_file(path, format!("{problem}; choose another --out")))
}

/// Whether the folder holds at most what a sweep leaves when it is killed before writing its manifest.
fn is_unused(path: &Path) -> bool {
    let Ok(entries) = fs::read_dir(path) else { return true };
    entries.flatten().all(|entry| {
        let name = entry.file_name();
        let is_empty_journal = name == JOURNAL && entry.metadata().is_ok_and(|file| file.len() == 0);
        name == TEMPORARY || is_empty_journal
    })
}

fn read_manifest(path: &Path) -> Result<Option<Manifest>, SweepError> {
    let file = path.join(MANIFEST);
    let bytes = match fs::read(&file) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(SweepError::in_file(&file, error)),
    };
    let damaged = |cause: &dyn std::fmt::Display| {
        SweepError::in_file(&file, format!("it is not a sweep's manifest: {cause}"))
    };
    let document: serde_json::Value = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    if let Some(version) = document["version"].as_u64()
        && version != u64::from(Manifest::VERSION)
    {
        let problem = format!("it has version {version}, and this build reads version {}", Manifest::VERSION);
        return Err(SweepError::in_file(&file, problem));
    }
    let mut manifest: Manifest = serde_json::from_value(document).map_err(|error| damaged(&error))?;
    migration::upgrade_manifest(&mut manifest);
    if !manifest.is_consistent() {
        return Err(damaged(&"its cells and seeds do not fit together"));
    }
    Ok(Some(manifest))
}

/// Reads the runs that belong to `manifest`. A line truncated by a kill is skipped, so its run is played again.
fn read_journal(journal: &File, manifest: &Manifest) -> io::Result<Runs> {
    let mut runs = Runs::new();
    for line in BufReader::new(journal).split(b'\n') {
        let Ok(run) = serde_json::from_slice::<Run>(&line?) else { continue };
        if manifest.has_run(run.arm, run.seed) {
            let arm = &manifest.arms[run.arm];
            let run = migration::upgrade_run(run, arm);
            runs.insert(run.key(), run);
        }
    }
    Ok(runs)
}

/// Adds a newline after a truncated last line, so that the next run starts on a line of its own.
fn terminate_last_line(journal: &mut File) -> io::Result<()> {
    if journal.metadata()?.len() == 0 {
        return Ok(());
    }
    let mut last = [0];
    journal.seek(SeekFrom::End(-1))?;
    journal.read_exact(&mut last)?;
    if last != *b"\n" {
        journal.write_all(b"\n")?;
    }
    Ok(())
}
