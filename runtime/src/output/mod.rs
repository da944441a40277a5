//! Output files. A command claims each file before its work starts, and the old contents are discarded only once there
//! are new ones to write.

mod writers;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::exit::BadInput;
use crate::stdio::{self, Stream};

/// How many leading bytes of a file are read to recognise its kind.
const HEAD_BYTES: u64 = 128;

/// A kind of output file, such as a recording or a picture.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// The name of the kind in error messages.
    pub noun: &'static str,
    /// Whether the given leading bytes belong to a file of this kind. No other file is overwritten.
    pub is_start_of_one: fn(&[u8]) -> bool,
}

/// An output file or stream that this process has claimed as its only writer.
#[derive(Debug)]
pub struct Output {
    file: File,
    path: PathBuf,
    kind: Kind,
    destination: Destination,
    /// Declared after `file`, since Windows does not remove a file that is open.
    placeholder: Option<Placeholder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Destination {
    /// An ordinary file, whose contents are replaced.
    File,
    /// A pipe, a device or a descriptor that the calling process opened. Output is only appended.
    Stream,
    Standard(Stream),
}

/// An empty file that was created only to claim its path. Dropping the placeholder removes the file.
#[derive(Debug)]
struct Placeholder(Option<PathBuf>);

impl Output {
    /// Claims `path` without changing an existing file. Fails if writing there would destroy data, such as one of
    /// `inputs`, the files from which the command read its `source`.
    pub fn claim(path: &Path, kind: Kind, source: &str, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        if let Some(input) = inputs.iter().find(|input| is_same_file(input, path)) {
            let problem = format!(
                "the {} would overwrite the {source}, which is read from {}",
                kind.noun,
                input.display()
            );
            return Err(BadInput::in_file(path, problem));
        }
        let refuse = |error: io::Error| BadInput::error(format!("{}: {error}", unwritable(path, kind)));
        let is_new = path.symlink_metadata().is_err();
        let (file, destination) = open(path).map_err(refuse)?;
        if destination == Destination::File {
            check_replaceable(&file, kind).map_err(refuse)?;
        }
        let placeholder = is_new.then(|| Placeholder(Some(path.to_owned())));
        Ok(Self { file, path: path.to_owned(), kind, destination, placeholder })
    }

    /// Whether `other` is a path to the same file as this output.
    pub fn is_at(&self, other: &Path) -> bool {
        let metadata = self.file.metadata().ok().zip(other.metadata().ok());
        is_same_file(&self.path, other) || metadata.is_some_and(|(own, other)| stdio::is_same(&own, &other))
    }

    /// Whether this output is the process's standard output.
    pub fn is_standard_output(&self) -> bool {
        is_standard_output(&self.path)
    }

    /// Whether this output is the process's standard error, where the log goes.
    pub fn is_standard_error(&self) -> bool {
        self.destination == Destination::Standard(Stream::Error)
    }

    /// Returns the path as the user gave it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the prefix of an error message about a failed write to this output.
    pub fn unwritable(&self) -> String {
        unwritable(&self.path, self.kind)
    }

    /// Discards the old contents of an ordinary file, and returns a handle for writing.
    pub fn begin(&mut self) -> io::Result<File> {
        if self.destination == Destination::File {
            self.file.set_len(0)?;
            io::Seek::rewind(&mut self.file)?;
        }
        if let Some(placeholder) = &mut self.placeholder {
            placeholder.keep();
        }
        self.file.try_clone()
    }

    /// Replaces the contents atomically, so that a full disk leaves the old contents intact.
    pub fn replace(self, contents: &[u8]) -> anyhow::Result<()> {
        let context = self.unwritable();
        self.try_replace(contents).map_err(|error| BadInput::error(format!("{context}: {error}")))
    }

    fn try_replace(mut self, contents: &[u8]) -> io::Result<()> {
        if self.destination != Destination::File {
            return self.file.write_all(contents);
        }
        // Resolve the path, so that the rename replaces the target of a symbolic link and not the link.
        let target = self.path.canonicalize()?;
        let mut temporary = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        temporary.as_file_mut().write_all(contents)?;
        temporary.as_file().set_permissions(self.file.metadata()?.permissions())?;
        temporary.as_file().sync_all()?;
        drop(self.file);
        temporary.persist(target)?;
        if let Some(placeholder) = &mut self.placeholder {
            placeholder.keep();
        }
        Ok(())
    }
}

impl Placeholder {
    fn keep(&mut self) {
        self.0 = None;
    }
}

impl Drop for Placeholder {
    fn drop(&mut self) {
        if let Some(path) = self.0.take() {
            let _at_worst_an_empty_file_stays = fs::remove_file(path);
        }
    }
}

/// Whether `path` is a name for this process's standard output.
pub fn is_standard_output(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| Stream::Output.leads_to(&metadata))
}

fn unwritable(path: &Path, kind: Kind) -> String {
    format!("{}: cannot write the {}", path.display(), kind.noun)
}

/// Whether two paths name one ordinary file. Other kinds of file are not compared, since opening a pipe could block for
/// ever.
fn is_same_file(one: &Path, other: &Path) -> bool {
    one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false)
}

fn open(path: &Path) -> io::Result<(File, Destination)> {
    let metadata = path.metadata().ok();
    for stream in [Stream::Error, Stream::Output] {
        if metadata.as_ref().is_some_and(|metadata| stream.leads_to(metadata))
            && let Some(file) = stream.duplicate()
        {
            return Ok((file, Destination::Standard(stream)));
        }
    }
    let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd");
    if is_descriptor || metadata.is_some_and(|metadata| !metadata.is_file()) {
        return Ok((File::options().append(true).open(path)?, Destination::Stream));
    }
    Ok((writers::open_as_only_writer(path)?, Destination::File))
}

fn check_replaceable(file: &File, kind: Kind) -> io::Result<()> {
    let mut head = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut head)?;
    if head.is_empty() || (kind.is_start_of_one)(&head) {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it would overwrite a file that is not a {} of Posse's; remove that or choose another name",
        kind.noun
    )))
}
