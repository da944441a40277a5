//! A fusion rule's part of a snapshot.

use std::collections::BTreeMap;

use posse_common::spec::{Invalid, parse};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Named values that a fusion rule stores in a snapshot. Keys that start with `posse.` are those of the built-in rules.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SavedState(BTreeMap<String, Value>);

impl SavedState {
    /// Stores `value` under `key`.
    ///
    /// # Panics
    ///
    /// If `value` would not read back from JSON, which has no infinity or NaN, and only strings and numbers as keys.
    #[track_caller]
    pub fn put<T: Serialize + DeserializeOwned>(&mut self, key: &str, value: &T) {
        self.put_unchecked(key, value);
        if let Err(problem) = self.get::<T>(key) {
            panic!("a saved value would not read back, perhaps because it is infinite or NaN: {problem}");
        }
    }

    pub(crate) fn put_unchecked(&mut self, key: &str, value: &impl Serialize) {
        self.0.insert(key.to_owned(), json!(value));
    }

    /// The value under `key`, or `None` if the snapshot has none, as when it was taken under another rule.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Invalid> {
        self.0.get(key).map(|value| parse(value.clone()).map_err(|problem| problem.under(key))).transpose()
    }

    /// Stores the part that a rule has for each target.
    pub(crate) fn put_per_target<T, Stored: Serialize>(
        &mut self,
        key: &str,
        parts: &[T],
        save: impl Fn(&T) -> Stored,
    ) {
        self.put_unchecked(key, &parts.iter().map(save).collect::<Vec<_>>());
    }

    /// Replaces the part that a rule has for each target, if the snapshot has that key. `restore` may refuse a part.
    pub(crate) fn get_per_target<T, Stored: DeserializeOwned>(
        &self,
        key: &str,
        parts: &mut Vec<T>,
        restore: impl Fn(Stored) -> Option<T>,
    ) -> Result<(), Invalid> {
        let Some(stored) = self.get::<Vec<Stored>>(key)? else { return Ok(()) };
        match stored.into_iter().map(restore).collect::<Option<Vec<T>>>() {
            Some(restored) if restored.len() == parts.len() => *parts = restored,
            _ => return Err(Invalid::new("it does not fit this kit and these targets").under(key)),
        }
        Ok(())
    }
}
