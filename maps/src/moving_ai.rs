//! Imports the `.map` format of Sturtevant's Moving AI pathfinding benchmarks.

use posse_common::grid::{Grid, Terrain};
use posse_common::spec::Invalid;

use crate::raster::Raster;

pub(super) fn parse(text: &str) -> Result<Raster, Invalid> {
    let mut lines = text.lines().map(str::trim).zip(1_usize..).filter(|(line, _)| !line.is_empty());
    let (width, height) = header(&mut lines)?;
    Grid::check_size(width, height)?;
    let mut terrain = Vec::new();
    let mut rows = 0;
    for (row, line) in lines {
        for (symbol, column) in row.chars().zip(1..) {
            let unknown =
                || Invalid::new(format!("line {line}, column {column}: {symbol:?} is no Moving AI terrain"));
            terrain.push(terrain_of(symbol).ok_or_else(unknown)?);
        }
        if row.len() as u64 != width {
            return Err(Invalid::new(format!(
                "line {line} has {} cells, but the header says {width}",
                row.len()
            )));
        }
        rows += 1;
    }
    if rows != height {
        return Err(Invalid::new(format!("there are {rows} rows, but the header says {height}")));
    }
    Ok(Raster { width: width as u32, height: height as u32, terrain })
}

/// Reads the header, up to the `map` line, and returns the width and height in cells.
fn header<'a>(lines: &mut impl Iterator<Item = (&'a str, usize)>) -> Result<(u64, u64), Invalid> {
    let mut width = None;
    let mut height = None;
    for (text, line) in lines {
        let number = |word: &str| {
            word.strip_suffix(".0")
                .unwrap_or(word)
                .parse()
                .map_err(|_| Invalid::new(format!("line {line}: {word:?} is not a size")))
        };
        match text.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["type", _] => {}
            ["width", word] if width.is_none() => width = Some(number(word)?),
            ["height", word] if height.is_none() => height = Some(number(word)?),
            [key @ ("width" | "height"), _] => {
                return Err(Invalid::new(format!("line {line}: `{key}` is given twice")));
            }
            ["map"] => {
                return width
                    .zip(height)
                    .ok_or_else(|| Invalid::new("the header needs a width and a height"));
            }
            _ => {
                return Err(Invalid::new(format!(
                    "line {line}: expected `type`, `height`, `width` or `map`"
                )));
            }
        }
    }
    Err(Invalid::new("the header has no `map` line"))
}

/// The terrain for a symbol. In the benchmarks, swamp (`S`) can be entered from ordinary ground and water (`W`) cannot.
fn terrain_of(symbol: char) -> Option<Terrain> {
    match symbol {
        '.' | 'G' | 'S' => Some(Terrain::FLOOR),
        '@' | 'O' | 'T' => Some(Terrain::WALL),
        'W' => Some(Terrain::SEE_THROUGH),
        _ => None,
    }
}
