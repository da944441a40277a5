//! A temporary file of entries. Following or drawing messages takes several passes, which a pipe does not allow.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};

use crate::entry::Entry;
use crate::runs::Epoch;

#[derive(Debug)]
pub(crate) struct Spool(BufWriter<File>);

impl Spool {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self(BufWriter::new(tempfile::tempfile()?)))
    }

    pub(crate) fn push(&mut self, epoch: Epoch, entry: &Entry) -> io::Result<()> {
        serde_json::to_writer(&mut self.0, &(epoch, entry))?;
        self.0.write_all(b"\n")
    }

    /// Calls `visit` with each entry, in the order in which they were pushed.
    pub(crate) fn scan(&mut self, visit: &mut dyn FnMut(Epoch, Entry)) -> io::Result<()> {
        self.0.rewind()?;
        for line in BufReader::new(self.0.get_ref()).lines() {
            let (epoch, entry) = serde_json::from_str(&line?)?;
            visit(epoch, entry);
        }
        self.0.seek(SeekFrom::End(0)).map(drop)
    }
}
