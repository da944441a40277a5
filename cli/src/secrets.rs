//! `posse secrets`: creates the squad's key, the observer token and the TLS certificates, and prints their paths.

use std::path::PathBuf;

use posse_runtime::exit::print_line;
use posse_runtime::secret::{KeyArgs, Secret, Source, TokenArgs};

use crate::certificates;

#[derive(Debug, clap::Args)]
pub(crate) struct SecretsArgs {
    #[command(flatten)]
    files: SecretFiles,
    /// Also make the certificates for TLS in DIR, unless they are there
    #[arg(long, value_name = "DIR", help_heading = "Access")]
    certificates: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub(crate) struct SecretFiles {
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    token: TokenArgs,
}

impl SecretFiles {
    /// Loads the key and the token with `load`, and checks that they differ.
    pub(crate) fn provide(
        &self,
        load: fn(&Source) -> anyhow::Result<Secret>,
    ) -> anyhow::Result<(Secret, Secret)> {
        let key = load(&self.key.source())?;
        let token = load(&self.token.source())?;
        token.check_differs_from(&key)?;
        Ok((key, token))
    }
}

pub(crate) fn secrets(args: &SecretsArgs) -> anyhow::Result<()> {
    // The certificates come first, since the key and the token may belong in the directory that this step creates.
    if let Some(directory) = &args.certificates {
        certificates::provide(directory)?;
    }
    let (key, token) = args.files.provide(Source::load_or_create)?;
    print_line(format!("key    {}\ntoken  {}", key.file().display(), token.file().display()))?;
    if let Some(directory) = &args.certificates {
        for (name, purpose) in certificates::FILES {
            print_line(format!("tls    {}  ({purpose})", directory.join(name).display()))?;
        }
    }
    Ok(())
}
