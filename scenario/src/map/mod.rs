//! Map files, recognised by their content.

mod moving_ai;

use std::path::Path;

use posse_common::grid::Grid;

use crate::load::{LoadError, read_text};

/// Reads a text map or a Moving AI `.map` file.
pub fn read_map(path: &Path) -> Result<Grid, LoadError> {
    let text = read_text(path)?;
    let grid = if moving_ai::recognises(&text) { moving_ai::parse(&text) } else { text.parse() };
    grid.map_err(|problem| LoadError::new(path.display(), problem))
}
