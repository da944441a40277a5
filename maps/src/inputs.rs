//! A cache of the files that a command reads.
//!
//! Each file is read once, so that pipes work and every run of a batch plays the same level. The cache also lists the
//! input paths, so that a command can refuse to overwrite one.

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

/// The most that is read from a pipe or a device, which may never end.
const MAX_STREAM_BYTES: u64 = 64 << 20;
/// The most that is read from a regular file.
const MAX_FILE_BYTES: u64 = 512 << 20;

/// A cache of input files, each as it was when first read. Clones share one cache.
#[derive(Clone, Default)]
pub struct Inputs(Arc<Mutex<Cache>>);

#[derive(Default)]
struct Cache {
    contents: BTreeMap<PathBuf, Arc<[u8]>>,
    /// Existence is cached too, since a tileset that appeared halfway through a batch would change the level.
    exists: BTreeMap<PathBuf, bool>,
    /// The results of [`Inputs::nearest_files`], by its arguments.
    nearest: BTreeMap<(PathBuf, String), Vec<PathBuf>>,
}

/// The version of [`Packed`]. Users keep that form, inside the files that `posse compose` writes.
const PACKED_VERSION: u32 = 1;

/// The serialised form of [`Cache`], with the file contents in base64.
#[derive(Serialize, Deserialize)]
struct Packed {
    version: u32,
    contents: Vec<(PackedPath, String)>,
    exists: Vec<(PackedPath, bool)>,
    nearest: Vec<(PackedPath, String, Vec<PackedPath>)>,
}

/// A path as text, which every platform reads, unless it is not Unicode.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum PackedPath {
    Text(String),
    Native(OsString),
}

impl From<&PathBuf> for PackedPath {
    fn from(path: &PathBuf) -> Self {
        path.to_str().map_or_else(|| Self::Native(path.into()), |text| Self::Text(text.to_owned()))
    }
}

impl From<PackedPath> for PathBuf {
    fn from(path: PackedPath) -> Self {
        match path {
            PackedPath::Text(text) => text.into(),
            PackedPath::Native(native) => native.into(),
        }
    }
}

impl Inputs {
    /// The text of a file, with line feeds for its line endings.
    pub fn read_text(&self, path: &Path) -> Result<String, Invalid> {
        text::decode(&self.read_bytes(path)?)
    }

    /// The files that have been read so far.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.cache().contents.keys().cloned().collect()
    }

    /// The size of the files that have been read so far.
    pub fn total_bytes(&self) -> usize {
        self.cache().contents.values().map(|bytes| bytes.len()).sum()
    }

    /// Serialises the cache, for another process to [`unpack`](Self::unpack).
    pub fn pack(&self) -> String {
        let Cache { contents, exists, nearest } = &*self.cache();
        let packed = Packed {
            version: PACKED_VERSION,
            contents: contents
                .iter()
                .map(|(path, bytes)| (path.into(), BASE64_STANDARD.encode(bytes)))
                .collect(),
            exists: exists.iter().map(|(path, &exists)| (path.into(), exists)).collect(),
            nearest: nearest
                .iter()
                .map(|((owner, suffix), files)| {
                    (owner.into(), suffix.clone(), files.iter().map(Into::into).collect())
                })
                .collect(),
        };
        serde_json::to_string(&packed).expect("it is plain data")
    }

    /// Restores a cache that another process serialised with [`pack`](Self::pack).
    pub fn unpack(bytes: &[u8]) -> Result<Self, Invalid> {
        let packed: Packed =
            serde_json::from_slice(bytes).map_err(|error| Invalid::new(error.to_string()))?;
        if packed.version != PACKED_VERSION {
            let version = packed.version;
            return Err(Invalid::new(format!(
                "it has version {version}, and this build reads version {PACKED_VERSION}; upgrade Posse"
            )));
        }
        let mut cache = Cache::default();
        cache.exists.extend(packed.exists.into_iter().map(|(path, exists)| (path.into(), exists)));
        for (owner, suffix, files) in packed.nearest {
            cache.nearest.insert((owner.into(), suffix), files.into_iter().map(Into::into).collect());
        }
        for (path, base64) in packed.contents {
            let bytes = BASE64_STANDARD.decode(base64).map_err(|error| Invalid::new(error.to_string()))?;
            cache.contents.insert(path.into(), bytes.into());
        }
        Ok(Self(Arc::new(Mutex::new(cache))))
    }

    pub(crate) fn read_bytes(&self, path: &Path) -> Result<Arc<[u8]>, Invalid> {
        let mut cache = self.cache();
        if let Some(bytes) = cache.contents.get(path) {
            return Ok(bytes.clone());
        }
        let bytes: Arc<[u8]> = read_within_limits(path)?.into();
        cache.contents.insert(path.to_owned(), bytes.clone());
        cache.exists.insert(path.to_owned(), true);
        Ok(bytes)
    }

    /// Whether `path` existed when this cache first checked it.
    pub fn exists(&self, path: &Path) -> bool {
        *self.cache().exists.entry(path.to_owned()).or_insert_with(|| path.exists())
    }

    /// Resolves the path `name` relative to the folder of `owner`, the file that mentions it. If no such file exists,
    /// backslashes are read as separators, since `owner` may have been written on Windows.
    pub fn beside(&self, owner: &Path, name: &str) -> PathBuf {
        let folder = owner.parent().unwrap_or(Path::new(""));
        let as_written = folder.join(name);
        if self.exists(&as_written) { as_written } else { folder.join(name.replace('\\', "/")) }
    }

    /// The files whose names end in `suffix`, in the folder of `owner` or else in the nearest folder above it that has
    /// any. The files are sorted, and are those that existed when this cache first looked.
    pub(crate) fn nearest_files(&self, owner: &Path, suffix: &str) -> Vec<PathBuf> {
        let search = || {
            let folder = Path::new(".").join(owner.parent()?).canonicalize().ok()?;
            folder.ancestors().map(|folder| files_ending_in(folder, suffix)).find(|files| !files.is_empty())
        };
        let key = (owner.to_owned(), suffix.to_owned());
        self.cache().nearest.entry(key).or_insert_with(|| search().unwrap_or_default()).clone()
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Inputs").field(&self.paths()).finish()
    }
}

/// A folder that cannot be listed has no files. The `._` files that macOS leaves beside copies are skipped.
fn files_ending_in(folder: &Path, suffix: &str) -> Vec<PathBuf> {
    let is_wanted = |name: &str| name.ends_with(suffix) && !name.starts_with("._");
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let named = entries.filter(|entry| is_wanted(&entry.file_name().to_string_lossy()));
    let mut files: Vec<PathBuf> = named.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    files.sort();
    files
}

fn read_within_limits(path: &Path) -> Result<Vec<u8>, Invalid> {
    let unreadable = |error| Invalid::new(format!("cannot read it: {error}"));
    let too_large = |limit: u64| Invalid::new(format!("it is larger than {} MiB", limit >> 20));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large(MAX_FILE_BYTES));
    }
    let limit = size.max(MAX_STREAM_BYTES);
    let mut bytes = Vec::with_capacity(size as usize);
    let length = file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if length as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}
