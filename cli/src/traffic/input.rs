//! Reads a log or a recording, from a file or a pipe.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytes;
use posse_common::limits::MAX_LOG_LINE_BYTES;
use posse_recording::{MAGIC, Recording};
use posse_runtime::exit::{BadInput, remark};

use super::growing_file::GrowingFile;
use super::{Shared, classify};

pub(super) struct Input {
    name: String,
    source: Source,
}

enum Source {
    File(File),
    GrowingFile(File),
    Pipe(Box<dyn Read + Send>),
}

impl Input {
    /// Opens every input, so that a wrong name is reported before anything is read. No paths means standard input.
    pub(super) fn open_all(paths: &[PathBuf], follow: bool) -> anyhow::Result<Vec<Self>> {
        if follow && paths.len() > 1 {
            return Err(BadInput::error(
                "--follow reads one log; for several, use `tail -qf -n +1 FILE... | posse traffic`",
            ));
        }
        if paths.is_empty() && io::stdin().is_terminal() {
            return Err(BadInput::error(
                "name a log or a recording, or pipe one in, as in `docker compose logs | posse traffic`",
            ));
        }
        if paths.is_empty() {
            return Ok(vec![Self::standard()]);
        }
        paths.iter().map(|path| Self::open(path, follow)).collect()
    }

    fn standard() -> Self {
        Self { name: "standard input".to_owned(), source: Source::Pipe(Box::new(io::stdin())) }
    }

    fn open(path: &Path, follow: bool) -> anyhow::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::standard());
        }
        let file =
            File::open(path).map_err(|error| BadInput::in_file(path, format!("cannot read it: {error}")))?;
        let source = match (path.is_file(), follow) {
            (true, true) => Source::GrowingFile(file),
            (true, false) => Source::File(file),
            (false, _) => Source::Pipe(Box::new(file)),
        };
        Ok(Self { name: path.display().to_string(), source })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn is_pipe(&self) -> bool {
        matches!(self.source, Source::Pipe(_))
    }

    /// Reads to the end. A growing file has none. A recording is refused unless it `is_alone`.
    pub(super) fn read_into(self, analysis: &Shared, is_alone: bool) -> anyhow::Result<()> {
        let Self { name, source } = self;
        let outcome = match source {
            Source::File(file) => read_file(file, &name, analysis, is_alone),
            Source::GrowingFile(file) => follow_file(file, analysis),
            Source::Pipe(pipe) => read_pipe(pipe, &name, analysis, is_alone),
        };
        outcome.map_err(|error| match error.downcast::<posse_traffic::Error>() {
            Ok(error) => classify(error),
            Err(error) if error.is::<io::Error>() => {
                BadInput::error(format!("{name}: cannot read it: {error}"))
            }
            Err(error) => BadInput::error(format!("{name}: {error}")),
        })
    }
}

fn read_file(mut file: File, name: &str, analysis: &Shared, is_alone: bool) -> anyhow::Result<()> {
    let head = head_of(&mut file)?;
    if is_recording(&head, is_alone)? {
        read_recording(file, name, analysis)
    } else {
        read_log(head.chain(file), analysis)
    }
}

fn read_pipe(mut pipe: impl Read, name: &str, analysis: &Shared, is_alone: bool) -> anyhow::Result<()> {
    let head = head_of(&mut pipe)?;
    if !is_recording(&head, is_alone)? {
        return read_log(head.chain(pipe), analysis);
    }
    // A recording is read by seeking.
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut head.chain(pipe), &mut copy)?;
    read_recording(copy, name, analysis)
}

/// Starts afresh whenever the file is overwritten, as it is when a shell redirects another run to it.
fn follow_file(mut file: File, analysis: &Shared) -> anyhow::Result<()> {
    loop {
        let mut growing = GrowingFile::new(&file);
        let head = head_of(&mut growing)?;
        if head == MAGIC {
            anyhow::bail!(
                "--follow is for logs; without it, a recording is read as far as it has been written"
            );
        }
        read_log(head.chain(growing), analysis)?;
        analysis.lock().clear()?;
        file.rewind()?;
    }
}

fn is_recording(head: &[u8], is_alone: bool) -> anyhow::Result<bool> {
    anyhow::ensure!(
        head != MAGIC || is_alone,
        "a recording holds a whole run, so it is read without other files"
    );
    Ok(head == MAGIC)
}

fn head_of(input: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    input.take(MAGIC.len() as u64).read_to_end(&mut head)?;
    Ok(head)
}

fn read_log(input: impl Read, analysis: &Shared) -> anyhow::Result<()> {
    let mut input = BufReader::new(DecodeReaderBytes::new(input));
    let mut line = Vec::new();
    while input.by_ref().take(MAX_LOG_LINE_BYTES as u64).read_until(b'\n', &mut line)? > 0 {
        // A longer line is not ours.
        if line.len() == MAX_LOG_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            analysis.lock().skip_line();
        } else {
            analysis.lock().add_line(&String::from_utf8_lossy(&line))?;
        }
        line.clear();
    }
    Ok(())
}

fn read_recording(file: File, name: &str, analysis: &Shared) -> anyhow::Result<()> {
    let mut recording = Recording::open(file)?;
    if !recording.is_whole() {
        remark(format!(
            "warning: {name}: the recording is unfinished, and is read up to tick {}",
            recording.ticks().end()
        ));
    }
    for tick in recording.ticks() {
        for event in recording.frame(tick)?.iter().flat_map(|frame| &frame.events) {
            analysis.lock().add_event(event)?;
        }
    }
    Ok(())
}
