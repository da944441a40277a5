//! The squad's key and the observer token. Each is kept in a file, so that it never appears in a command line, the
//! environment or a log.

use std::io::{ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use subtle::ConstantTimeEq;

use crate::exit::BadInput;
use crate::{net, runtime};

const LENGTHS: RangeInclusive<usize> = 16..=512;

/// The flag that names the file of the squad's key.
#[derive(Clone, Debug, clap::Args)]
pub struct KeyArgs {
    /// The squad's key, which joining and all calls between guards need [default: this user's own]
    #[arg(long, value_name = "FILE", env = "POSSE_KEY_FILE", global = true, help_heading = "Access")]
    key_file: Option<PathBuf>,
}

/// The flag that names the file of the observer token.
#[derive(Clone, Debug, clap::Args)]
pub struct TokenArgs {
    /// The observer token, which the truth and the controls need [default: this user's own]
    #[arg(long, value_name = "FILE", env = "POSSE_TOKEN_FILE", global = true, help_heading = "Access")]
    token_file: Option<PathBuf>,
}

impl KeyArgs {
    /// Returns the source of the key: the file that the flag names, or the default file.
    pub fn source(&self) -> Source {
        Source { kind: Kind::KEY, named: self.key_file.clone() }
    }
}

impl TokenArgs {
    /// Returns the source of the token: the file that the flag names, or the default file.
    pub fn source(&self) -> Source {
        Source { kind: Kind::TOKEN, named: self.token_file.clone() }
    }
}

#[derive(Clone, Copy, Debug)]
struct Kind {
    title: &'static str,
    flag: &'static str,
    default_name: &'static str,
}

impl Kind {
    const KEY: Self = Self { title: "the squad's key", flag: "--key-file", default_name: "squad.key" };
    const TOKEN: Self =
        Self { title: "the observer token", flag: "--token-file", default_name: "observer.token" };
}

/// The file from which a secret is loaded: a named file, or the default file in the runtime directory.
#[derive(Clone, Debug)]
pub struct Source {
    kind: Kind,
    named: Option<PathBuf>,
}

impl Source {
    /// Returns a source that reads the observer token from `file`.
    pub fn token_in(file: &Path) -> Self {
        Self { kind: Kind::TOKEN, named: Some(file.to_owned()) }
    }

    /// Reads the secret. The default file is created on first use, but a named file must exist.
    pub fn load(&self) -> anyhow::Result<Secret> {
        match &self.named {
            Some(file) => self.read(file),
            None => self.load_or_create(),
        }
    }

    /// Reads the secret for a listener at `address`. Beyond loopback a file must be named, since no other machine has
    /// the default file.
    pub fn load_for(&self, address: SocketAddr) -> anyhow::Result<Secret> {
        if self.named.is_none() && !net::is_loopback(address.ip()) {
            let Kind { title, flag, .. } = self.kind;
            return Err(BadInput::error(format!(
                "listening on {address}, beyond loopback, needs {title}: pass {flag} FILE, which `posse secrets {flag} FILE` makes"
            )));
        }
        self.load()
    }

    /// Reads the secret, first creating its file if that is missing.
    pub fn load_or_create(&self) -> anyhow::Result<Secret> {
        let file = match &self.named {
            Some(file) => file.clone(),
            None => runtime::directory()?.join(self.kind.default_name),
        };
        if !file.exists() {
            create(&file).map_err(|error| {
                BadInput::in_file(&file, format!("cannot write {}: {error}", self.kind.title))
            })?;
        }
        self.read(&file)
    }

    fn read(&self, file: &Path) -> anyhow::Result<Secret> {
        let Kind { title, flag, .. } = self.kind;
        let mut bytes = Vec::new();
        let read = std::fs::File::open(file)
            .and_then(|file| file.take(2 * *LENGTHS.end() as u64).read_to_end(&mut bytes));
        read.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                BadInput::in_file(file, format!("{title} is missing; `posse secrets {flag} FILE` makes one"))
            }
            _ => BadInput::in_file(file, format!("cannot read {title}: {error}")),
        })?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        if !LENGTHS.contains(&text.len()) || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            let (least, most) = LENGTHS.into_inner();
            return Err(BadInput::in_file(
                file,
                format!("{title} must be one line of {least} to {most} ASCII characters, with no spaces"),
            ));
        }
        Ok(Secret { kind: self.kind, file: std::path::absolute(file)?.into(), text: text.into() })
    }
}

/// Returns 256 random bits, in hexadecimal.
pub fn random_token() -> std::io::Result<String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(std::io::Error::other)?;
    Ok(random.map(|byte| format!("{byte:02x}")).concat())
}

/// Whether `offered` equals `secret`, compared in constant time.
pub fn matches(secret: &str, offered: &[u8]) -> bool {
    secret.as_bytes().ct_eq(offered).into()
}

/// Writes a new secret to `file`, readable only by its owner. If several processes race, one writes the file and all
/// read the same secret.
fn create(file: &Path) -> std::io::Result<()> {
    let whole = std::path::absolute(file)?;
    let mut temporary = tempfile::NamedTempFile::new_in(whole.parent().unwrap_or(&whole))?;
    writeln!(temporary, "{}", random_token()?)?;
    match temporary.persist_noclobber(file) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

/// A squad's key or an observer token. The type has no `Debug` or `Display`, so that it cannot be printed.
#[derive(Clone)]
pub struct Secret {
    kind: Kind,
    file: Arc<Path>,
    text: Arc<str>,
}

impl Secret {
    /// Returns the name of this kind of secret, for messages.
    pub fn title(&self) -> &'static str {
        self.kind.title
    }

    /// Returns the path of the secret's file.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Returns the flag that passes the secret's file to a child process.
    pub fn to_arg(&self) -> std::ffi::OsString {
        [self.kind.flag.as_ref(), "=".as_ref(), self.file.as_os_str()].into_iter().collect()
    }

    /// Whether `offered` equals this secret, compared in constant time.
    pub fn matches(&self, offered: &[u8]) -> bool {
        matches(&self.text, offered)
    }

    /// Fails if this secret equals `other`, since the holder of one would then have both.
    pub fn check_differs_from(&self, other: &Secret) -> anyhow::Result<()> {
        if self.matches(other.text.as_bytes()) {
            let problem = format!("{} must differ from {}", self.title(), other.title());
            return Err(BadInput::in_file(&self.file, problem));
        }
        Ok(())
    }

    pub(crate) fn authorization(&self) -> String {
        format!("Bearer {}", self.text)
    }
}
