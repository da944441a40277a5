//! The files that a command reads. Each is read once, so that a pipe works, every run of a batch plays the same
//! level, and no output can be written over one.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use posse_common::spec::Invalid;
use serde::{Deserialize, Serialize};

use crate::text;

/// The most that is read from a pipe or a device, which may never end, and from an ordinary file.
const MAX_STREAM_BYTES: u64 = 64 << 20;
const MAX_FILE_BYTES: u64 = 512 << 20;

/// What the disk held when it was first asked. Clones share it.
#[derive(Clone, Default)]
pub struct Inputs(Arc<Mutex<Known>>);

#[derive(Default)]
struct Known {
    contents: BTreeMap<PathBuf, Arc<[u8]>>,
    /// A tileset that appears halfway through a batch would change the level too.
    exists: BTreeMap<PathBuf, bool>,
}

/// [`Known`] as JSON can hold it, with the contents in base64.
#[derive(Serialize, Deserialize)]
struct Packed {
    contents: Vec<(OsString, String)>,
    exists: Vec<(OsString, bool)>,
}

impl Inputs {
    /// The text of a file, with line feeds for its line endings.
    pub fn read_text(&self, path: &Path) -> Result<String, Invalid> {
        text::decode(&self.read_bytes(path)?)
    }

    /// The files that have been read so far.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.known().contents.keys().cloned().collect()
    }

    /// Everything that is known, for a child process to [`unpack`](Self::unpack).
    pub fn pack(&self) -> Vec<u8> {
        let Known { contents, exists } = &*self.known();
        let packed = Packed {
            contents: contents
                .iter()
                .map(|(path, bytes)| (path.into(), BASE64_STANDARD.encode(bytes)))
                .collect(),
            exists: exists.iter().map(|(path, &exists)| (path.into(), exists)).collect(),
        };
        serde_json::to_vec(&packed).expect("it is plain data")
    }

    /// What another process had read.
    pub fn unpack(bytes: &[u8]) -> Result<Self, Invalid> {
        let packed: Packed =
            serde_json::from_slice(bytes).map_err(|error| Invalid::new(error.to_string()))?;
        let mut known = Known::default();
        known.exists.extend(packed.exists.into_iter().map(|(path, exists)| (path.into(), exists)));
        for (path, base64) in packed.contents {
            let bytes = BASE64_STANDARD.decode(base64).map_err(|error| Invalid::new(error.to_string()))?;
            known.contents.insert(path.into(), bytes.into());
        }
        Ok(Self(Arc::new(Mutex::new(known))))
    }

    pub(crate) fn read_bytes(&self, path: &Path) -> Result<Arc<[u8]>, Invalid> {
        let mut known = self.known();
        if let Some(bytes) = known.contents.get(path) {
            return Ok(bytes.clone());
        }
        let bytes: Arc<[u8]> = read_within_limits(path)?.into();
        known.contents.insert(path.to_owned(), bytes.clone());
        known.exists.insert(path.to_owned(), true);
        Ok(bytes)
    }

    /// Whether `path` existed when it was first asked about.
    pub fn exists(&self, path: &Path) -> bool {
        *self.known().exists.entry(path.to_owned()).or_insert_with(|| path.exists())
    }

    /// The file that `name` means in `owner`. One that was written on Windows may have backslashes.
    pub fn beside(&self, owner: &Path, name: &str) -> PathBuf {
        let folder = owner.parent().unwrap_or(Path::new(""));
        let as_written = folder.join(name);
        if self.exists(&as_written) { as_written } else { folder.join(name.replace('\\', "/")) }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Inputs").field(&self.paths()).finish()
    }
}

fn read_within_limits(path: &Path) -> Result<Vec<u8>, Invalid> {
    let unreadable = |error| Invalid::new(format!("cannot read it: {error}"));
    let too_large = |limit: u64| Invalid::new(format!("it is larger than {} MiB", limit >> 20));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large(MAX_FILE_BYTES));
    }
    let (limit, mut bytes) = (size.max(MAX_STREAM_BYTES), Vec::with_capacity(size as usize));
    let length = file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if length as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}
