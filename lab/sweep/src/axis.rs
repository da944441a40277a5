//! One thing that an experiment varies.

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
pub(crate) struct Variant {
    pub(crate) name: String,
    /// Each is `KEY=VALUE`.
    pub(crate) assignments: Vec<String>,
}

impl Axis {
    pub(crate) fn new(key: &str, variants: Vec<Variant>) -> Result<Self, String> {
        let mut names = BTreeSet::new();
        if key.is_empty() {
            Err("the key to vary is empty".to_owned())
        } else if variants.is_empty() || variants.iter().any(|variant| variant.name.is_empty()) {
            Err(format!("`{key}` is missing a value"))
        } else if let Some(repeat) = variants.iter().find(|variant| !names.insert(&variant.name)) {
            Err(format!("`{key}` has the value `{}` twice", repeat.name))
        } else {
            Ok(Self { key: key.to_owned(), variants })
        }
    }

    pub(crate) fn of_values(key: &str, values: impl Iterator<Item = String>) -> Result<Self, String> {
        let variant = |value| Variant { assignments: vec![format!("{key}={value}")], name: value };
        Self::new(key, values.map(variant).collect())
    }

    /// Whether it sets `key`, a table around it or a key within it. A map's options do not replace its file.
    pub(crate) fn touches(&self, key: &str) -> bool {
        let is_within = |inner: &str, outer: &str| {
            outer != "map" && inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        self.keys_set().any(|own| own == key || is_within(own, key) || is_within(key, own))
    }

    /// The scenario keys that it sets.
    pub(crate) fn keys_set(&self) -> impl Iterator<Item = &str> {
        let assignments = self.variants.iter().flat_map(|variant| &variant.assignments);
        assignments.filter_map(|assignment| Some(Assignment::parse(assignment).ok()?.key))
    }
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, values) = text.split_once('=').ok_or("expected KEY=A,B,C")?;
        Self::of_values(key.trim(), split_values(values).into_iter().map(|value| value.trim().to_owned()))
    }
}

/// Splits at the commas that are outside brackets and quotes. An apostrophe within a word opens no quote.
fn split_values(text: &str) -> Vec<&str> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, ',');
    let is_separator = |letter: char| {
        let is_escaped = previous == '\\' && quote == Some('"');
        match (quote, letter) {
            (Some(open), _) if open == letter && !is_escaped => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(letter),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        previous = if is_escaped { ' ' } else { letter };
        letter == ',' && depth == 0 && quote.is_none()
    };
    text.split(is_separator).collect()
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
