//! Saving what `--png` asks for.

use std::path::Path;

use crate::exit::BadInput;

/// Writes the result of `draw` to `png`, unless that is `source`, which the error then calls `what`.
pub fn save(
    png: &Path,
    source: &Path,
    what: &str,
    draw: impl FnOnce() -> anyhow::Result<Vec<u8>>,
) -> anyhow::Result<()> {
    if png.canonicalize().ok() == source.canonicalize().ok() {
        return Err(BadInput::in_file(png, format!("the picture would overwrite the {what}")));
    }
    std::fs::write(png, draw()?)
        .map_err(|error| BadInput::in_file(png, format!("cannot write the picture: {error}")))
}
