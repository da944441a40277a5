//! `posse secrets`.

use posse_shell::exit::print_line;
use posse_shell::secret::{KeyArgs, Secret, Source, TokenArgs};

#[derive(Debug, clap::Args)]
pub(crate) struct SecretsArgs {
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    token: TokenArgs,
}

impl SecretsArgs {
    /// The key and the token, each got by `load`.
    pub(crate) fn provide(
        &self,
        load: fn(&Source) -> anyhow::Result<Secret>,
    ) -> anyhow::Result<(Secret, Secret)> {
        let (key, token) = (load(&self.key.source())?, load(&self.token.source())?);
        token.check_differs_from(&key).map(|()| (key, token))
    }
}

pub(crate) fn secrets(args: &SecretsArgs) -> anyhow::Result<()> {
    let (key, token) = args.provide(Source::load_or_create)?;
    print_line(format!("key    {}\ntoken  {}", key.file().display(), token.file().display()))
}
