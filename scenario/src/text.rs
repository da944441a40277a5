//! Reading users' files as editors save them.

use std::io::Read;
use std::path::Path;

use posse_common::spec::Invalid;

/// The most that is read from a pipe or a device, which may never end, and from an ordinary file.
const MAX_STREAM_BYTES: u64 = 64 << 20;
const MAX_FILE_BYTES: u64 = 512 << 20;

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, Invalid> {
    let unreadable = |error| Invalid::new(format!("cannot read it: {error}"));
    let too_large = |limit: u64| Invalid::new(format!("it is larger than {} MiB", limit >> 20));
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large(MAX_FILE_BYTES));
    }
    let (limit, mut bytes) = (size.max(MAX_STREAM_BYTES), Vec::with_capacity(size as usize));
    let length = file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if length as u64 > limit { Err(too_large(limit)) } else { Ok(bytes) }
}

pub(crate) fn read_text(path: &Path) -> Result<String, Invalid> {
    decode(read_bytes(path)?)
}

/// UTF-8, or UTF-16 with a byte-order mark. The mark is dropped, and every line ends in a line feed.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, Invalid> {
    let wide = |unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16(&units).map_err(|_| Invalid::new("it is not valid UTF-16 text"))
    };
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] => wide(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] => wide(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = sound.split(|&byte| byte == b'\n').count();
            Invalid::new(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        })?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// The file that `name` means in `owner`. One that was written on Windows may have backslashes.
pub(crate) fn beside(owner: &Path, name: &str) -> std::path::PathBuf {
    let folder = owner.parent().unwrap_or(Path::new(""));
    Some(folder.join(name))
        .filter(|path| path.exists())
        .unwrap_or_else(|| folder.join(name.replace('\\', "/")))
}
