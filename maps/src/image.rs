//! Decodes images, and imports a greyscale image as an occlusion map, after Klaas et al.
//!
//! The ROS importer uses the same decoder.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::Path;

use image::codecs::pnm::PnmDecoder;
use image::{DynamicImage, GenericImageView, ImageDecoder, ImageReader};
use posse_common::grid::{Grid, Terrain};
use posse_common::spec::Invalid;

use crate::format::Format;
use crate::map::Map;
use crate::raster::Raster;

/// The least occlusion, in percent, at which a pixel is a wall.
const WALL_OCCLUSION: u8 = 95;

/// A decoded image that is no larger than the largest map.
pub(super) struct Picture(DynamicImage);

impl Picture {
    /// Decodes an image. The size is checked before any pixel is decompressed.
    pub(super) fn decode(bytes: &[u8]) -> Result<Self, Invalid> {
        let damaged = |error: &dyn std::error::Error| {
            Invalid::new(format!("it is not a whole PNG, PGM, BMP, GIF, JPEG or TIFF picture: {error}"))
        };
        let bytes = align_pixels(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))?;
        let reader =
            ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| damaged(&error))?;
        let decoder = reader.into_decoder().map_err(|error| damaged(&error))?;
        let (width, height) = decoder.dimensions();
        Grid::check_size(width.into(), height.into())?;
        DynamicImage::from_decoder(decoder).map(Self).map_err(|error| damaged(&error))
    }

    pub(super) fn width(&self) -> u32 {
        self.0.width()
    }

    pub(super) fn has_alpha(&self) -> bool {
        self.0.has_alpha()
    }

    pub(super) fn has_colour(&self) -> bool {
        self.0.color().has_color()
    }

    /// The pixels in row-major order, each as `[red, green, blue, alpha]`.
    pub(super) fn pixels(&self) -> impl Iterator<Item = [u8; 4]> {
        self.0.pixels().map(|(.., pixel)| pixel.0)
    }

    /// Converts each pixel to one cell.
    pub(super) fn to_raster(&self, terrain_of: impl FnMut([u8; 4]) -> Terrain) -> Raster {
        let terrain = self.pixels().map(terrain_of).collect();
        Raster { width: self.0.width(), height: self.0.height(), terrain }
    }
}

/// Checks the length of a binary PGM or PPM, and removes the line feed of a header that ends in CRLF.
///
/// Only the length shows whether the pixels start where the header says. The decoder does not check the length, and
/// would read that line feed as the first pixel.
fn align_pixels(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Invalid> {
    let (Ok(decoder), [b'P', b'5' | b'6', ..]) = (PnmDecoder::new(bytes), bytes) else {
        return Ok(bytes.into());
    };
    let (width, height) = decoder.dimensions();
    Grid::check_size(width.into(), height.into())?;
    let expected = decoder.total_bytes() as usize;
    let pixels = decoder.into_inner().0;
    let header = &bytes[..bytes.len() - pixels.len()];
    let skipped =
        usize::from(header.ends_with(b"\r") && pixels.starts_with(b"\n") && pixels.len() > expected);
    if pixels.iter().skip(skipped + expected).any(|byte| !byte.is_ascii_whitespace()) {
        return Err(Invalid::new(format!(
            "it has {} bytes of pixels, but its size of {width}x{height} needs {expected}",
            pixels.len()
        )));
    }
    Ok(if skipped == 0 { bytes.into() } else { [header, &pixels[1..]].concat().into() })
}

/// A pixel's grey level, from 0 to 255: the mean of red, green and blue.
pub(super) fn grey([red, green, blue, _]: [u8; 4]) -> f64 {
    (f64::from(red) + f64::from(green) + f64::from(blue)) / 3.0
}

/// A pixel's darkness, from 0 to 1: `(1 - grey / 255) * alpha / 255`.
pub(super) fn darkness(pixel @ [.., alpha]: [u8; 4]) -> f64 {
    (1.0 - grey(pixel) / 255.0) * f64::from(alpha) / 255.0
}

/// Imports an image as an occlusion map, in which a cell's occlusion is its pixel's darkness.
pub(super) fn import(bytes: &[u8], path: &Path) -> Result<Map, Invalid> {
    let mut coloured = 0;
    let raster = Picture::decode(bytes)?.to_raster(|pixel @ [red, green, blue, alpha]| {
        coloured += usize::from(alpha > 0 && (red != green || green != blue));
        match (100.0 * darkness(pixel)).round() as u8 {
            WALL_OCCLUSION.. => Terrain::WALL,
            percent => Terrain::foliage(percent),
        }
    });
    let mut map =
        Map::new(Format::Image, raster, "black; grey is foliage, and white or transparent is floor");
    if coloured > 0 {
        map.warnings
            .push(format!("{coloured} pixels are coloured, and are read as the mean of red, green and blue"));
    }
    let yaml_paths = ["yaml", "yml"].map(|extension| path.with_extension(extension));
    if let Some(yaml) = yaml_paths.iter().find(|yaml| yaml.is_file()) {
        map.warnings.push(format!(
            "its greys are read as foliage; if it is a ROS map, open {} instead",
            yaml.display()
        ));
    }
    Ok(map)
}
