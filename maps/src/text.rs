//! Decodes text files, and normalises their byte-order marks and line endings.

use posse_common::spec::Invalid;

/// Decodes UTF-8, or UTF-16 with a byte-order mark. The result has no mark, and a line feed ends each line.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, Invalid> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let readable = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = readable.split('\n').count();
        return Err(Invalid::new(format!(
            "line {line} is not {} text; save the file as UTF-8",
            encoding.name()
        )));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}
