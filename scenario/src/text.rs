//! Text as editors save it.

use posse_common::spec::Invalid;

/// UTF-8, or UTF-16 with a byte-order mark. The mark is dropped, and every line ends in a line feed.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, Invalid> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16(&units).map_err(|_| Invalid::new("it is not valid UTF-16 text"))
    };
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = sound.split(|&byte| byte == b'\n').count();
            Invalid::new(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        })?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}
