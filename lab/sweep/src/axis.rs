//! An axis of an experiment: one varied key and its values, which is a factor of the factorial design.

use std::collections::BTreeSet;
use std::str::FromStr;

use posse_scenario::Assignment;

/// A key with the values to try, as in `belief.tau=0.5,0.9`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    pub(crate) key: String,
    pub(crate) variants: Vec<Variant>,
}

/// One value of an axis.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    /// The name of the value in tables and plots.
    pub name: String,
    /// The scenario overrides that select this value, each as `KEY=VALUE`.
    pub assignments: Vec<String>,
}

impl Axis {
    /// Creates an axis. Its values must have names that differ.
    pub fn new(key: &str, variants: Vec<Variant>) -> Result<Self, String> {
        if key.is_empty() {
            return Err("the key to vary is empty".to_owned());
        }
        if variants.is_empty() || variants.iter().any(|variant| variant.name.is_empty()) {
            return Err(format!("`{key}` is missing a value"));
        }
        let mut names = BTreeSet::new();
        for variant in &variants {
            if !names.insert(&variant.name) {
                return Err(format!("`{key}` has the value `{}` twice", variant.name));
            }
        }
        Ok(Self { key: key.to_owned(), variants })
    }

    pub(crate) fn from_values(key: &str, values: impl Iterator<Item = String>) -> Result<Self, String> {
        let variant = |value| Variant { assignments: vec![format!("{key}={value}")], name: value };
        Self::new(key, values.map(variant).collect())
    }

    /// Whether the axis sets `key`, a table that contains `key`, or a key inside `key`.
    /// `map` does not overlap the keys inside it, since a map's options do not replace its file.
    pub(crate) fn overlaps(&self, key: &str) -> bool {
        let is_within = |inner: &str, outer: &str| {
            outer != "map" && inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        self.assigned_keys().any(|own| own == key || is_within(own, key) || is_within(key, own))
    }

    /// The scenario keys that the axis's variants set.
    pub(crate) fn assigned_keys(&self) -> impl Iterator<Item = &str> {
        let assignments = self.variants.iter().flat_map(|variant| &variant.assignments);
        assignments.filter_map(|assignment| Some(Assignment::parse(assignment).ok()?.key))
    }
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, values) = text.split_once('=').ok_or("expected KEY=A,B,C")?;
        Self::from_values(key.trim(), split_values(values).into_iter().map(|value| value.trim().to_owned()))
    }
}

/// Splits `text` at each comma that is outside brackets and quotes. An apostrophe inside a word opens no quote.
fn split_values(text: &str) -> Vec<&str> {
    let mut values = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut quote = None;
    let mut previous = ',';
    for (index, letter) in text.char_indices() {
        let is_escaped = previous == '\\' && quote == Some('"');
        match (quote, letter) {
            (Some(open), _) if open == letter && !is_escaped => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(letter),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => {
                values.push(&text[start..index]);
                start = index + 1;
            }
            _ => {}
        }
        // An escaped backslash must not escape the next character.
        previous = if is_escaped { ' ' } else { letter };
    }
    values.push(&text[start..]);
    values
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn value() -> impl Strategy<Value = String> {
        let leaf = prop_oneof![
            "[a-z]('s)?[a-z0-9./]{0,4}",
            r#"'[a-z,\]{"]{0,4}'"#,
            r#""([a-z,\['}]|\\"|\\\\){0,4}""#
        ];
        leaf.prop_recursive(3, 12, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(|items| format!("[{}]", items.join(","))),
                inner.prop_map(|item| format!("{{a={item},b=1}}")),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_list_splits_into_the_values_that_made_it(values in prop::collection::vec(value(), 1..5)) {
            let list = values.join(",");
            prop_assert_eq!(split_values(&list), values);
        }
    }
}
