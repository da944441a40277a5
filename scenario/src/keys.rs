//! What `KEY=VALUE` means. `--set`, `--vary` and experiment files all read it here.

use std::path::PathBuf;

use posse_common::spec::Invalid;

/// The flags that stand for one key each, with that key.
pub(crate) const SHORTHANDS: [(&str, &str); 7] = [
    ("guards", "squad.size"),
    ("particles", "belief.particles"),
    ("fusion", "belief.fusion"),
    ("preset", "preset"),
    ("seed", "seed"),
    ("ticks", "run.ticks"),
    ("until", "run.until"),
];

/// The scenario key that a flag's name stands for, as `fusion` does for `belief.fusion`. Any other is itself.
pub fn full_key(key: &str) -> &str {
    SHORTHANDS.iter().find(|(flag, _)| *flag == key.trim()).map_or(key.trim(), |(_, full)| full)
}

/// One `KEY=VALUE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment<'a> {
    /// The scenario's own key, even if a flag's name was written.
    pub key: &'a str,
    /// As it was written.
    pub value: &'a str,
}

impl<'a> Assignment<'a> {
    /// Splits `text` at its first `=`.
    pub fn parse(text: &'a str) -> Result<Self, Invalid> {
        let (key, value) = text.split_once('=').ok_or_else(|| Invalid::new("expected KEY=VALUE"))?;
        let (key, value) = (key.trim(), value.trim());
        // `guards` is both a flag, which takes a number, and a list.
        let is_list_of_guards = key == "guards" && value.starts_with('[');
        Ok(Self { key: if is_list_of_guards { key } else { full_key(key) }, value })
    }

    /// The file, if this is `map=FILE`, which means what `--map FILE` does.
    pub fn map_file(self) -> Option<PathBuf> {
        if self.key != "map" || self.value.starts_with('{') {
            return None;
        }
        match self.value.parse() {
            Ok(toml::Value::String(quoted)) => Some(quoted.into()),
            _ => Some(self.value.into()),
        }
    }
}
