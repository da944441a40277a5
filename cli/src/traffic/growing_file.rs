//! Reads a file that another process is still writing.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The most bytes that are read again to see that the file is the same.
const CHECKED_BYTES: usize = 256;

/// A file at whose end a read waits for more. It ends only if the file is overwritten.
pub(super) struct GrowingFile<'a> {
    file: &'a File,
    last_read: Vec<u8>,
    has_ended: bool,
}

impl<'a> GrowingFile<'a> {
    pub(super) fn new(file: &'a File) -> Self {
        Self { file, last_read: Vec::new(), has_ended: false }
    }

    /// The length would not show this, since the new contents may already be longer than the old.
    fn is_overwritten(&mut self) -> io::Result<bool> {
        let mut again = Vec::new();
        self.file.seek_relative(-(self.last_read.len() as i64))?;
        self.file.take(self.last_read.len() as u64).read_to_end(&mut again)?;
        Ok(again != self.last_read)
    }
}

impl Read for GrowingFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.has_ended = self.has_ended || self.is_overwritten()?;
            if self.has_ended || buffer.is_empty() {
                return Ok(0);
            }
            let count = self.file.read(buffer)?;
            if count > 0 {
                self.last_read.extend(&buffer[..count]);
                self.last_read.drain(..self.last_read.len().saturating_sub(CHECKED_BYTES));
                return Ok(count);
            }
            std::thread::sleep(POLL_INTERVAL);
        }
    }
}
