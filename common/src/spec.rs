//! Specs, which name a registered kind and its parameters, and parsing of outside data with errors that name the key.

use std::fmt;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::limits::MAX_TEXT_BYTES;

/// The parameters of one sensor, motion model, layer, planner or fusion rule.
pub type Params = serde_json::Map<String, Value>;

/// The parameters of a kind that has none. Parsing it refuses any key.
#[derive(Clone, Copy, Debug, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoParams {}

/// A kind and its parameters, written `{ kind = "cone", range = 14 }` in files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    /// The name under which the kind's builder is registered.
    pub kind: String,
    /// The kind's parameters: every key but `kind`.
    #[serde(flatten)]
    pub params: Params,
}

impl Spec {
    /// The kind with its default parameters.
    pub fn new(kind: &str) -> Self {
        Self { kind: kind.to_owned(), params: Params::new() }
    }

    /// Sets one parameter.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.params.insert(key.to_owned(), value.into());
        self
    }
}

/// Serialises a [`Spec`] that has no parameters as its bare kind, as in `fusion = "mixture"`, and reads either form.
#[doc(hidden)]
pub mod name_or_table {
    use std::collections::BTreeMap;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use serde_json::Value;

    use super::Spec;

    /// Writes the kind alone if there are no parameters.
    pub fn serialize<S: Serializer>(spec: &Spec, serializer: S) -> Result<S::Ok, S::Error> {
        if spec.params.is_empty() { spec.kind.serialize(serializer) } else { spec.serialize(serializer) }
    }

    /// A [`Spec`] that is read in either form.
    #[derive(Deserialize)]
    struct Either(#[serde(deserialize_with = "deserialize")] Spec);

    /// Reads an optional spec in either form.
    pub fn optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Spec>, D::Error> {
        Ok(Option::<Either>::deserialize(deserializer)?.map(|either| either.0))
    }

    /// Reads a table of specs, each in either form.
    pub fn by_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, Spec>, D::Error> {
        let specs = BTreeMap::<String, Either>::deserialize(deserializer)?;
        Ok(specs.into_iter().map(|(name, either)| (name, either.0)).collect())
    }

    /// Reads a kind, or a table with a kind and its parameters.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Spec, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(kind) => Ok(Spec::new(&kind)),
            table @ Value::Object(_) => Spec::deserialize(table).map_err(D::Error::custom),
            other => Err(D::Error::custom(format!("expected a name or a table with a `kind`, not {other}"))),
        }
    }
}

/// An error in outside data: the key at fault, and the problem with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    key: String,
    problem: String,
}

impl Invalid {
    /// A problem that has no key yet.
    pub fn new(problem: impl Into<String>) -> Self {
        Self { key: String::new(), problem: problem.into() }
    }

    /// Puts `parent` in front of the key, as the error travels outwards.
    pub fn under(mut self, parent: impl fmt::Display) -> Self {
        let dot = if self.key.is_empty() || self.key.starts_with('[') { "" } else { "." };
        self.key = format!("{parent}{dot}{}", self.key);
        self
    }

    /// The path of the key, such as `guards[0].speed`, which may be empty.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// What is wrong with the key's value.
    pub fn problem(&self) -> &str {
        &self.problem
    }

    /// The index of `name` in `known`, or else [`Invalid::unknown`].
    #[doc(hidden)]
    pub fn find<'a>(
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<usize, Self> {
        known.clone().position(|other| other == name).ok_or_else(|| Self::unknown(what, name, known))
    }

    /// The error for a `name` that is not in `known`. It suggests the closest known name, or lists them all.
    #[doc(hidden)]
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let hint = match nearest(name, known.iter().copied()) {
            Some(close) => format!("did you mean `{close}`?"),
            None if known.is_empty() => "there are none".to_owned(),
            None => format!("expected one of {}", known.join(", ")),
        };
        Self::new(format!("unknown {what} `{}`; {hint}", name.escape_debug()))
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.key.is_empty() {
            f.write_str(&self.problem)
        } else {
            write!(f, "{}: {}", self.key, self.problem)
        }
    }
}

impl std::error::Error for Invalid {}

/// `text`, cut to [`MAX_TEXT_BYTES`].
#[doc(hidden)]
pub fn clipped(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
    text
}

/// The name in `known` that is closest to `name` by edit distance, if `name` could be a misspelling of it.
#[doc(hidden)]
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |candidate: &&str| strsim::osa_distance(name, candidate);
    known.into_iter().min_by_key(distance).filter(|closest| distance(closest) <= (name.len() / 3).max(1))
}

/// Checks that the value of `key` is in `range`. NaN is in no range.
pub fn within<T: PartialOrd + fmt::Display>(
    key: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Invalid> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(Invalid::new(format!("must be from {} to {}, not {value}", range.start(), range.end())).under(key))
}

/// Checks that the list under `key` has a `length` in `range`.
#[doc(hidden)]
pub fn length_within(key: &str, length: usize, range: RangeInclusive<usize>) -> Result<(), Invalid> {
    count_within("entries", length, range).map_err(|bad| bad.under(key))
}

/// Checks a total that belongs to no one key. `things` is what was counted, in the plural.
#[doc(hidden)]
pub fn count_within<T: PartialOrd + fmt::Display>(
    things: &str,
    count: T,
    range: RangeInclusive<T>,
) -> Result<(), Invalid> {
    within("", count, range).map_err(|bad| Invalid::new(format!("the number of {things} {}", bad.problem)))
}

/// Reads `value` as a `T`. An error names the key, and suggests a spelling for an unknown one.
pub fn parse<T: DeserializeOwned>(value: Value) -> Result<T, Invalid> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let problem = reword(&error.inner().to_string());
        match error.path().to_string().as_str() {
            "." => problem,
            key => problem.under(key.escape_debug()),
        }
    })
}

/// Reads a kind's parameters as a `T`.
pub fn parse_params<T: DeserializeOwned>(params: &Params) -> Result<T, Invalid> {
    parse(Value::Object(params.clone()))
}

/// Turns serde's vocabulary into that of a scenario file.
fn reword(problem: &str) -> Invalid {
    let mut quoted = problem.split('`').skip(1).step_by(2);
    for (prefix, what) in [("unknown field", "key"), ("unknown variant", "value")] {
        if problem.starts_with(prefix) {
            let name = quoted.next().unwrap_or_default();
            return Invalid::unknown(what, name, quoted);
        }
    }
    let plain = [
        ("missing field", "missing key"),
        (
            "map, expected a sequence",
            "a table, expected a list; write its header with double brackets, as in [[guards]]",
        ),
        ("expected struct Spec", "expected a table such as { kind = \"cone\" }"),
        ("expected fewer elements in array", "expected fewer numbers; a position is [x, y]"),
        ("expected f32", "expected a number"),
        ("expected f64", "expected a number"),
        ("expected usize", "expected a whole number from 0"),
        ("expected u64", "expected a whole number from 0"),
        ("expected u32", "expected a whole number from 0"),
    ];
    Invalid::new(plain.iter().fold(problem.to_owned(), |text, (from, to)| text.replace(from, to)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Lamp {
        #[serde(rename = "range")]
        _range: f32,
    }

    fn problem(value: Value) -> String {
        parse::<Vec<Lamp>>(value).unwrap_err().under("lamps").to_string()
    }

    #[test]
    fn errors_name_the_key_and_suggest_a_spelling() {
        assert_eq!(
            problem(json!([{"rnage": 1}])),
            "lamps[0].rnage: unknown key `rnage`; did you mean `range`?"
        );
        assert_eq!(
            problem(json!([{"colour": 1}])),
            "lamps[0].colour: unknown key `colour`; expected one of range"
        );
        assert_eq!(
            problem(json!([{"range": true}])),
            "lamps[0].range: invalid type: boolean `true`, expected a number"
        );
    }

    #[test]
    fn nan_is_in_no_range() {
        assert_eq!(
            within("tau", f32::NAN, 0.0..=1.0).unwrap_err().to_string(),
            "tau: must be from 0 to 1, not NaN"
        );
    }
}
