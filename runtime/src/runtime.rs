//! The runtime directory: a private directory where one user's processes keep their secrets and find one another.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

/// Returns `POSSE_RUNTIME_DIR`, or else a per-user directory under the temporary directory. Creates the directory if it
/// is missing.
pub fn directory() -> anyhow::Result<PathBuf> {
    let runtime_dir = std::env::var_os("POSSE_RUNTIME_DIR").map_or_else(default_directory, PathBuf::from);
    make_private(&runtime_dir).with_context(|| {
        format!("cannot use {}; set POSSE_RUNTIME_DIR to another directory", runtime_dir.display())
    })?;
    Ok(runtime_dir)
}

/// Creates a subdirectory of `parent` that only this user can enter, since other users may be able to read `parent`.
pub(crate) fn private_subdirectory(parent: &Path, prefix: &str) -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir_in(parent)
}

#[cfg(unix)]
fn default_directory() -> PathBuf {
    std::env::temp_dir().join(format!("posse-{}", rustix::process::geteuid().as_raw()))
}

#[cfg(not(unix))]
fn default_directory() -> PathBuf {
    std::env::temp_dir().join("posse")
}

/// Creates `directory`, and checks its owner and mode. The temporary directory is shared, so another user may have
/// created the path first.
#[cfg(unix)]
fn make_private(directory: &Path) -> anyhow::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    let owner = fs::symlink_metadata(directory)?.uid();
    anyhow::ensure!(owner == rustix::process::geteuid().as_raw(), "it belongs to another user");
    // A user with write access could plant a secret or the address of a world.
    anyhow::ensure!(
        fs::metadata(directory)?.mode() & 0o022 == 0,
        "other users can write in it, which `chmod go-w` would stop"
    );
    Ok(())
}

#[cfg(not(unix))]
fn make_private(directory: &Path) -> anyhow::Result<()> {
    Ok(fs::create_dir_all(directory)?)
}
