//! A picture as a PNG file. It names its maker, so that `--png` can tell it from a map's or a tileset's own.

use posse_runtime::output::Kind;
use tiny_skia::Pixmap;

const MAKER: (&str, &str) = ("Software", "Posse");

/// What `--png` writes.
pub const PICTURE: Kind = Kind { noun: "picture", is_start_of_one };

pub(super) fn encode(pixmap: &Pixmap) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixmap.width(), pixmap.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.add_text_chunk(MAKER.0.to_owned(), MAKER.1.to_owned())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixmap.clone().take_demultiplied())?;
    writer.finish().map(|()| bytes)
}

/// The text comes straight after the header.
fn is_start_of_one(head: &[u8]) -> bool {
    let chunk = format!("tEXt{}\0{}", MAKER.0, MAKER.1);
    head.starts_with(b"\x89PNG") && head.windows(chunk.len()).any(|bytes| bytes == chunk.as_bytes())
}
