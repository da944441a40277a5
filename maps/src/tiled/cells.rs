//! Decodes a Tiled tile layer's data: a JSON list, CSV, or base64 with optional zlib, gzip or zstd compression.
//!
//! A layer is decoded each time that it is needed, so that only one is in memory at a time.

use std::borrow::Cow;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use posse_common::grid::Grid;
use posse_common::spec::Invalid;

use super::document::Layer;
use crate::lenient::Cells;

/// The bits of a cell's number that hold the global tile id (gid). The top four bits are flip and rotation flags.
pub(super) const GID_MASK: u32 = 0x0fff_ffff;
pub(super) const FLIPPED_HORIZONTALLY: u32 = 1 << 31;
pub(super) const FLIPPED_VERTICALLY: u32 = 1 << 30;
/// Swaps x and y, before the other flips. Tiled combines it with them to turn a tile.
pub(super) const FLIPPED_DIAGONALLY: u32 = 1 << 29;

/// A rectangle of cells: a whole layer, or one chunk of it.
struct Patch<'a> {
    corner: (i64, i64),
    size: (u64, u64),
    cells: &'a Cells,
}

impl Layer {
    fn patches(&self) -> impl Iterator<Item = Patch<'_>> {
        let size = (self.width.unwrap_or_default().size(), self.height.unwrap_or_default().size());
        let is_blank = |cells: &Cells| matches!(cells, Cells::Encoded(text) if text.trim().is_empty());
        let data = self.data.as_ref().filter(|cells| !is_blank(cells));
        let whole = data.map(|cells| Patch { corner: (0, 0), size, cells });
        let chunks = self.chunks.iter().map(|chunk| Patch {
            corner: (chunk.x.0, chunk.y.0),
            size: (chunk.width.size(), chunk.height.size()),
            cells: &chunk.data,
        });
        whole.into_iter().chain(chunks)
    }

    /// The number of cells that the layer declares. Fails if any patch is larger than the largest map.
    pub(super) fn area(&self) -> Result<u64, Invalid> {
        let mut area = 0;
        for Patch { size: (width, height), .. } in self.patches() {
            Grid::check_size(width, height)?;
            area += width * height;
        }
        Ok(area)
    }

    /// Calls `visit` with the column, row and number of each non-empty cell. The number includes the flip flags.
    pub(super) fn each_tile(
        &self,
        mut visit: impl FnMut(i64, i64, u32) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        for Patch { corner: (left, top), size: (width, height), cells } in self.patches() {
            let numbers = self.decode(cells, (width * height) as usize)?;
            if numbers.len() as u64 != width * height {
                return Err(Invalid::new(format!(
                    "it has {} cells, but its size is {width}x{height}",
                    numbers.len()
                )));
            }
            for (row, y) in numbers.chunks(width as usize).zip(top..) {
                for (&number, x) in row.iter().zip(left..) {
                    if number & GID_MASK != 0 {
                        visit(x, y, number)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn decode<'a>(&self, cells: &'a Cells, count: usize) -> Result<Cow<'a, [u32]>, Invalid> {
        match (cells, self.encoding.as_str()) {
            (Cells::Listed(numbers), _) => Ok(numbers.into()),
            (Cells::Encoded(text), "" | "csv") => from_csv(text).map(Into::into),
            (Cells::Encoded(text), "base64") => from_base64(text, &self.compression, count).map(Into::into),
            (_, other) => Err(Invalid::unknown("encoding", other, ["csv", "base64"])),
        }
    }
}

fn from_csv(text: &str) -> Result<Vec<u32>, Invalid> {
    let fields = text.trim().trim_end_matches(',').split(',').map(str::trim);
    fields
        .map(|field| {
            field.parse().map_err(|_| {
                Invalid::new(format!("\"{:.20}\" is not a tile's number", field.escape_debug().to_string()))
            })
        })
        .collect()
}

fn from_base64(text: &str, compression: &str, count: usize) -> Result<Vec<u32>, Invalid> {
    let damaged = |error: &dyn std::error::Error| Invalid::new(format!("its data is damaged: {error}"));
    let packed = BASE64_STANDARD
        .decode(text.split_ascii_whitespace().collect::<String>())
        .map_err(|error| damaged(&error))?;
    let stream: Box<dyn Read> = match compression {
        "" | "none" => Box::new(&packed[..]),
        "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
        "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
        "zstd" => Box::new(zstd::Decoder::with_buffer(&packed[..]).map_err(|error| damaged(&error))?),
        other => return Err(Invalid::unknown("compression", other, ["zlib", "gzip", "zstd"])),
    };
    // Reading stops one byte past the expected size, so that a decompression bomb cannot exhaust memory.
    let mut bytes = Vec::new();
    stream.take(4 * count as u64 + 1).read_to_end(&mut bytes).map_err(|error| damaged(&error))?;
    if bytes.len() > 4 * count {
        return Err(Invalid::new(format!("its data unpacks to more than the {count} cells of its size")));
    }
    Ok(bytes.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number)).collect())
}
