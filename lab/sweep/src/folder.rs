//! A sweep's folder: the manifest, and a journal to which each run adds one line as it ends.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::error::SweepError;
use crate::manifest::Manifest;
use crate::migration;
use crate::run::Run;

const MANIFEST: &str = "manifest.json";
const JOURNAL: &str = "journal.jsonl";
const DRAFT: &str = ".draft";

/// By cell and seed.
pub(crate) type Runs = BTreeMap<(usize, u64), Run>;

/// A folder that this process alone writes in.
#[derive(Debug)]
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    pub(crate) runs: Runs,
    /// Locked for as long as it is open.
    journal: File,
}

impl Folder {
    /// Opens a folder that is missing, is empty or holds this very experiment.
    pub(crate) fn open(path: &Path, manifest: &Manifest) -> Result<Self, SweepError> {
        let unusable =
            |error: std::io::Error| SweepError::in_file(path, format!("cannot keep a sweep there: {error}"));
        fs::create_dir_all(path).map_err(unusable)?;
        // Once so as to leave nothing in a stranger's folder, and again in case another sweep was just starting.
        check_suits(path, manifest)?;
        let mut journal = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path.join(JOURNAL))
            .map_err(unusable)?;
        if let Err(TryLockError::WouldBlock) = journal.try_lock() {
            return Err(SweepError::in_file(path, "another sweep is writing there"));
        }
        check_suits(path, manifest)?;
        let runs = read_journal(&journal, manifest).map_err(unusable)?;
        end_line(&mut journal).map_err(unusable)?;
        let folder = Self { path: path.to_owned(), runs, journal };
        folder.save(MANIFEST, serde_json::to_vec_pretty(manifest).expect("it is plain data"))?;
        Ok(folder)
    }

    pub(crate) fn add(&mut self, run: Run) -> Result<(), SweepError> {
        let line = serde_json::to_string(&run).expect("it is plain data") + "\n";
        self.journal
            .write_all(line.as_bytes())
            .map_err(|error| SweepError::unwritable(&self.path.join(JOURNAL), error))?;
        self.runs.insert((run.cell, run.seed), run);
        Ok(())
    }

    /// Replaces a file in one step, so that a kill leaves no half of one.
    pub(crate) fn save(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), SweepError> {
        let (draft, file) = (self.path.join(DRAFT), self.path.join(name));
        fs::create_dir_all(file.parent().unwrap_or(&self.path))
            .and_then(|()| fs::write(&draft, contents))
            .and_then(|()| fs::rename(&draft, &file))
            .map_err(|error| SweepError::unwritable(&file, error))
    }
}

/// What a folder holds, without changing it.
pub(crate) fn read(path: &Path) -> Result<(Manifest, Runs), SweepError> {
    let manifest = read_manifest(path)?.ok_or_else(|| {
        SweepError::in_file(path, format!("it is no sweep's folder, since it has no {MANIFEST}"))
    })?;
    let runs = File::open(path.join(JOURNAL)).and_then(|journal| read_journal(&journal, &manifest));
    Ok((manifest, runs.map_err(|error| SweepError::in_file(&path.join(JOURNAL), error))?))
}

fn check_suits(path: &Path, wanted: &Manifest) -> Result<(), SweepError> {
    let problem = match read_manifest(path)? {
        Some(held) => match wanted.difference(&held) {
            Some(difference) => format!("it holds another experiment: {difference}"),
            None if held.shard != wanted.shard => {
                format!("it holds shard {}, and not {}", held.shard, wanted.shard)
            }
            None => return Ok(()),
        },
        None if is_unused(path) => return Ok(()),
        None => "it is not empty, and holds no sweep".to_owned(),
    };
    Err(SweepError::in_file(path, format!("{problem}; choose another --out")))
}

/// Whether it has no more than a sweep leaves that is killed before its manifest is written.
fn is_unused(path: &Path) -> bool {
    fs::read_dir(path).into_iter().flatten().flatten().all(|entry| {
        entry.file_name() == DRAFT
            || entry.file_name() == JOURNAL && entry.metadata().is_ok_and(|file| file.len() == 0)
    })
}

fn read_manifest(path: &Path) -> Result<Option<Manifest>, SweepError> {
    let file = path.join(MANIFEST);
    let bytes = match fs::read(&file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        outcome => outcome.map_err(|error| SweepError::in_file(&file, error))?,
    };
    let damaged = |cause: &dyn std::fmt::Display| {
        SweepError::in_file(&file, format!("it is not a sweep's manifest: {cause}"))
    };
    let document: serde_json::Value = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
    if let Some(version) =
        document["version"].as_u64().filter(|&version| version != u64::from(Manifest::VERSION))
    {
        let problem = format!("it has version {version}, and this build reads version {}", Manifest::VERSION);
        return Err(SweepError::in_file(&file, problem));
    }
    let mut manifest: Manifest = serde_json::from_value(document).map_err(|error| damaged(&error))?;
    migration::upgrade_manifest(&mut manifest);
    if manifest.is_sound() {
        Ok(Some(manifest))
    } else {
        Err(damaged(&"its cells and seeds do not fit together"))
    }
}

/// A line that a kill has torn is passed over, so its run is played again.
fn read_journal(journal: &File, manifest: &Manifest) -> std::io::Result<Runs> {
    let mut runs = Runs::new();
    for line in BufReader::new(journal).split(b'\n') {
        let belongs = |run: &Run| {
            let nth = run.seed.checked_sub(manifest.first_seed).filter(|&nth| nth < manifest.seeds);
            run.cell < manifest.cells.len() && nth.is_some_and(|nth| manifest.shard.has(run.cell, nth))
        };
        if let Some(run) = serde_json::from_slice(&line?).ok().filter(belongs) {
            let cell = &manifest.cells[run.cell];
            runs.insert((run.cell, run.seed), migration::upgrade_run(run, cell));
        }
    }
    Ok(runs)
}

/// So that the next run does not join a torn line.
fn end_line(journal: &mut File) -> std::io::Result<()> {
    let mut last = [b'\n'];
    if journal.metadata()?.len() > 0 {
        journal.seek(SeekFrom::End(-1))?;
        journal.read_exact(&mut last)?;
    }
    if last == *b"\n" { Ok(()) } else { journal.write_all(b"\n") }
}
