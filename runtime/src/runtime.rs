//! The private directory in which one user's processes find their secrets and one another.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

/// `POSSE_RUNTIME_DIR`, or a directory of this user's under the temporary one. It is made if need be.
pub fn directory() -> anyhow::Result<PathBuf> {
    let home = std::env::var_os("POSSE_RUNTIME_DIR").map_or_else(usual_directory, PathBuf::from);
    make_private(&home).with_context(|| {
        format!("cannot use {}; set POSSE_RUNTIME_DIR to another directory", home.display())
    })?;
    Ok(home)
}

/// A new directory in `home` that only this user can enter, since `home` may be readable by others.
pub(crate) fn private_subdirectory(home: &Path, prefix: &str) -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir_in(home)
}

#[cfg(unix)]
fn usual_directory() -> PathBuf {
    std::env::temp_dir().join(format!("posse-{}", rustix::process::geteuid().as_raw()))
}

#[cfg(not(unix))]
fn usual_directory() -> PathBuf {
    std::env::temp_dir().join("posse")
}

/// The temporary directory is shared, so somebody else may have made the path first.
#[cfg(unix)]
fn make_private(directory: &Path) -> anyhow::Result<()> {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};

    fs::DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    let owner = fs::symlink_metadata(directory)?.uid();
    anyhow::ensure!(owner == rustix::process::geteuid().as_raw(), "it belongs to another user");
    // Whoever can write there can plant a secret, or the address of a world.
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
