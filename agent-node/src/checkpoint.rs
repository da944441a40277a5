//! A guard's state on disk: `POSSECKP`, a version and a checksum, then the snapshot in CBOR.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use posse_agent_core::Snapshot;
use posse_common::ids::GuardId;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 8] = b"POSSECKP";
/// The version of the header. The snapshot inside has a version of its own.
const VERSION: u32 = 1;

/// Removes the checkpoint of `guard`, if there is one.
pub fn forget_checkpoint(directory: &Path, guard: &GuardId) -> std::io::Result<()> {
    match std::fs::remove_file(Checkpoint::new(directory, guard).path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// One guard's checkpoint file.
#[derive(Clone, Debug)]
pub(crate) struct Checkpoint {
    pub(crate) path: PathBuf,
}

impl Checkpoint {
    pub(crate) fn new(directory: &Path, guard: &GuardId) -> Self {
        // A name may hold a slash, and two names may differ only in a case that the file system ignores.
        let escape = |byte: u8| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let stem: String = guard.as_str().bytes().map(escape).collect();
        Self { path: directory.join(format!("{stem}.checkpoint")) }
    }

    /// The snapshot, or `None` if there is no file.
    pub(crate) fn read(&self) -> anyhow::Result<Option<Snapshot>> {
        match std::fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => decode_checkpoint(&bytes.context("it cannot be read")?).map(Some),
        }
    }

    /// Replaces the file in one step, so that a kill at any moment leaves the old one or the new. There is
    /// no sync: a power cut ends the run too, and the checksum catches what it leaves.
    pub(crate) fn write(&self, snapshot: &Snapshot) -> anyhow::Result<()> {
        let draft = self.path.with_extension("checkpoint.draft");
        std::fs::write(&draft, encode_checkpoint(snapshot)?)?;
        Ok(std::fs::rename(&draft, &self.path)?)
    }
}

/// The bytes of a checkpoint file.
pub fn encode_checkpoint(snapshot: &Snapshot) -> anyhow::Result<Vec<u8>> {
    let mut body = Vec::new();
    ciborium::into_writer(snapshot, &mut body)?;
    Ok([&MAGIC[..], &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat())
}

/// The snapshot in the bytes of a checkpoint file.
pub fn decode_checkpoint(bytes: &[u8]) -> anyhow::Result<Snapshot> {
    let damaged = || anyhow!("it is damaged");
    let (version, rest) =
        bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
    let version = u32::from_le_bytes(*version);
    ensure!(version == VERSION, "it has version {version}, and this build reads version {VERSION}");
    match rest.split_first_chunk() {
        Some((checksum, body)) if u64::from_le_bytes(*checksum) == xxh3_64(body) => {
            ciborium::from_reader(body).map_err(|error| match error {
                // The checksum is right, so this is a snapshot that the build cannot use, such as a newer one.
                ciborium::de::Error::Semantic(_, reason) => anyhow!(reason),
                _ => damaged(),
            })
        }
        _ => bail!(damaged()),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use posse_agent_core::Agent;
    use posse_common::briefing::{Briefing, Kit};
    use posse_common::ids::{Identity, Incarnation, RunId, Tick};

    use super::*;

    fn snapshot() -> Snapshot {
        let identity = Identity { run: RunId(1), guard: "ada".parse().unwrap(), incarnation: Incarnation(1) };
        let mut briefing = Briefing::new(identity, Arc::new("....".parse().unwrap()), Kit::default());
        briefing.kit.settings.belief.particles = 5;
        let mut agent = Agent::new(briefing, Default::default()).unwrap();
        agent.step(Tick(7), &Default::default(), Vec::new());
        agent.snapshot()
    }

    #[test]
    fn any_name_stays_inside_the_directory_and_reads_back() {
        let directory = tempfile::tempdir().unwrap();
        let checkpoint = Checkpoint::new(directory.path(), &"../Ada".parse().unwrap());
        assert!(checkpoint.read().unwrap().is_none());
        checkpoint.write(&snapshot()).unwrap();
        assert_eq!(checkpoint.read().unwrap().unwrap().tick(), Tick(7));
        assert_eq!(checkpoint.path, directory.path().join("%2E%2E%2F%41da.checkpoint"));
    }

    #[test]
    fn every_truncation_and_every_flipped_byte_is_noticed() {
        let bytes = encode_checkpoint(&snapshot()).unwrap();
        for index in 0..bytes.len() {
            let mut flipped = bytes.clone();
            flipped[index] ^= 1;
            assert!(
                decode_checkpoint(&flipped).is_err() && decode_checkpoint(&bytes[..index]).is_err(),
                "byte {index}"
            );
        }
    }
}
