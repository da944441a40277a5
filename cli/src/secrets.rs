//! `posse secrets`.

use posse_shell::exit::print_line;
use posse_shell::secret::{KeyArgs, Secret, TokenArgs};

#[derive(Debug, clap::Args)]
pub(crate) struct SecretsArgs {
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    token: TokenArgs,
}

impl SecretsArgs {
    /// The key and the token. A file that is missing is made, and one that exists is left as it is.
    pub(crate) fn provide(&self) -> anyhow::Result<(Secret, Secret)> {
        let (key, token) = (self.key.source().load_or_create()?, self.token.source().load_or_create()?);
        token.check_differs_from(&key).map(|()| (key, token))
    }
}

pub(crate) fn secrets(args: &SecretsArgs) -> anyhow::Result<()> {
    let (key, token) = args.provide()?;
    print_line(format!("key    {}\ntoken  {}", key.file().display(), token.file().display()))
}
