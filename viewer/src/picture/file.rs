//! Encodes a picture as a PNG file.
//!
//! A text chunk names Posse as the software, so that `--png` can tell its own files from map and tileset images.

use posse_runtime::output::Kind;
use tiny_skia::Pixmap;

const SOFTWARE_KEYWORD: &str = "Software";
const SOFTWARE: &str = "Posse";

/// The kind of output file that `--png` writes.
pub const PICTURE: Kind = Kind { noun: "picture", is_start_of_one };

pub(super) fn encode(pixmap: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_text_chunk(SOFTWARE_KEYWORD.to_owned(), SOFTWARE.to_owned())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixmap.clone().take_demultiplied())?;
    writer.finish()?;
    Ok(bytes)
}

/// Whether `head` is the start of a PNG that Posse wrote. The text chunk directly follows the PNG header.
fn is_start_of_one(head: &[u8]) -> bool {
    let chunk = format!("tEXt{SOFTWARE_KEYWORD}\0{SOFTWARE}");
    head.starts_with(b"\x89PNG") && head.windows(chunk.len()).any(|bytes| bytes == chunk.as_bytes())
}
