//! Parses the `KEY=VALUE` assignments of `--set`, `--vary` and experiment files.

use std::path::PathBuf;

use posse_common::spec::Invalid;

/// The flags that stand for one key each, with that key.
pub(crate) const SHORTHANDS: [(&str, &str); 8] = [
    ("guards", "squad.size"),
    ("particles", "belief.particles"),
    ("fusion", "belief.fusion"),
    ("planner", "squad.planner"),
    ("preset", "preset"),
    ("seed", "seed"),
    ("ticks", "run.ticks"),
    ("until", "run.until"),
];

/// Expands a flag's name to its scenario key, such as `fusion` to `belief.fusion`. Any other key is only trimmed.
pub fn full_key(key: &str) -> &str {
    SHORTHANDS.iter().find(|(flag, _)| *flag == key.trim()).map_or(key.trim(), |(_, full)| full)
}

/// A parsed `KEY=VALUE` assignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment<'a> {
    /// The full scenario key, even if a flag's name was written.
    pub key: &'a str,
    /// The value's text, trimmed but not parsed.
    pub value: &'a str,
}

impl<'a> Assignment<'a> {
    /// Splits `text` at its first `=`.
    pub fn parse(text: &'a str) -> Result<Self, Invalid> {
        let (key, value) = text.split_once('=').ok_or_else(|| Invalid::new("expected KEY=VALUE"))?;
        let key = key.trim();
        let value = value.trim();
        // `guards` is both a flag that takes a number and the scenario's list of guards.
        let is_list_of_guards = key == "guards" && value.starts_with('[');
        Ok(Self { key: if is_list_of_guards { key } else { full_key(key) }, value })
    }

    /// The path in a `map=FILE` assignment, which is equivalent to `--map FILE`. `None` for any other assignment.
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
