//! The text map format: one line for each row, and one character for each cell.

use std::str::FromStr;

use super::{Grid, Terrain};
use crate::spec::Invalid;

impl FromStr for Grid {
    type Err = Invalid;

    /// Blank lines around the map and spaces around a row are ignored, so a map can be indented.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        let numbered = text.trim_end().lines().map(str::trim).zip(1..);
        let rows: Vec<(&str, usize)> = numbered.skip_while(|(row, _)| row.is_empty()).collect();
        let Some(width) = rows.first().map(|(row, _)| row.chars().count()) else {
            return Err(Invalid::new("the map is empty"));
        };
        Grid::check_size(width as u64, rows.len() as u64)?;
        let mut terrain = Vec::new();
        for &(row, line) in &rows {
            let start = terrain.len();
            for (symbol, column) in row.chars().zip(1..) {
                terrain.push(terrain_of(symbol).ok_or_else(|| unknown_symbol(symbol, line, column))?);
            }
            let length = terrain.len() - start;
            if length != width {
                return Err(Invalid::new(format!(
                    "line {line} has {length} cells, but the first row has {width}"
                )));
            }
        }
        Grid::new(width as u32, rows.len() as u32, terrain)
    }
}

fn terrain_of(symbol: char) -> Option<Terrain> {
    match symbol {
        '#' => Some(Terrain::WALL),
        '.' => Some(Terrain::FLOOR),
        '~' => Some(Terrain::SEE_THROUGH),
        '1'..='9' => Some(Terrain::foliage((symbol as u8 - b'0') * 10)),
        _ => None,
    }
}

fn unknown_symbol(symbol: char, line: usize, column: usize) -> Invalid {
    Invalid::new(format!("line {line}, column {column}: {symbol:?} is no map symbol; use # . ~ or 1 to 9"))
}

impl Terrain {
    /// The text map symbol that best approximates this terrain.
    pub fn symbol(self) -> char {
        match (self.is_walkable(), (self.occlusion() + 5) / 10) {
            (true, 0) => '.',
            (true, tenths) => char::from(b'0' + tenths.min(9)),
            (false, 0..5) => '~',
            (false, _) => '#',
        }
    }
}
