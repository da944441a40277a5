//! Errors that say which file, which line and which key.

use std::fmt;

use posse_common::spec::Invalid;
use posse_maps::MapError;
use serde_json::Value;
use toml::de::{DeTable, DeValue};

/// A scenario or map that cannot be used. It prints as one line that names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LoadError {
    origin: String,
    place: Option<Box<Place>>,
    problem: Invalid,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    /// Both count from 1.
    line: usize,
    column: usize,
    text: String,
    /// The letters to underline.
    length: usize,
}

impl LoadError {
    pub(crate) fn new(origin: impl ToString, problem: Invalid) -> Self {
        Self { origin: origin.to_string().replace(char::is_control, "?"), place: None, problem }
    }

    /// Points at the bytes `span` of `text`.
    pub(crate) fn at(self, text: &str, span: std::ops::Range<usize>) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let (start, rest) =
            (before.rsplit('\n').next().unwrap_or_default(), after.lines().next().unwrap_or_default());
        let length = rest.char_indices().take_while(|&(offset, _)| offset < span.len()).count().max(1);
        let place = Place {
            line: before.split('\n').count(),
            column: start.chars().count() + 1,
            text: format!("{start}{rest}"),
            length,
        };
        Self { place: Some(Box::new(place)), ..self }
    }

    /// Points at the problem's key in `text`, or at the nearest table around it that is there.
    pub(crate) fn at_key(self, text: &str) -> Self {
        let Ok(root) = DeTable::parse(text) else { return self };
        let (root, mut span) = (DeValue::Table(root.into_inner()), None);
        let mut value = &root;
        for part in parts(self.problem.key()) {
            let found = match value {
                DeValue::Table(table) => {
                    table.iter().find(|(key, _)| key.get_ref() == part).map(|(key, item)| (key.span(), item))
                }
                DeValue::Array(items) => part
                    .parse()
                    .ok()
                    .and_then(|index: usize| items.get(index))
                    .map(|item| (item.span(), item)),
                _ => None,
            };
            let Some((own, item)) = found else { break };
            (span, value) = (Some(own), item.get_ref());
        }
        span.into_iter().fold(self, |error, span| error.at(text, span))
    }

    /// The line at fault, with the place underlined, if the error has one.
    pub fn excerpt(&self) -> Option<String> {
        let Place { line, column, text, length } = self.place.as_deref()?;
        let (gutter, text) = (" ".repeat(line.to_string().len()), text.replace(char::is_control, " "));
        Some(format!("{line} | {text}\n{gutter} | {}{}", " ".repeat(column - 1), "^".repeat(*length)))
    }
}

impl From<MapError> for LoadError {
    fn from(error: MapError) -> Self {
        Self::new(error.file.display(), error.problem)
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place.as_deref() {
            Some(Place { line, column, .. }) => {
                write!(f, "{}: line {line}, column {column}: {}", self.origin, self.problem)
            }
            None => write!(f, "{}: {}", self.origin, self.problem),
        }
    }
}

/// The names and indices in a key such as `guards[0].speed`.
pub(crate) fn parts(key: &str) -> impl Iterator<Item = &str> {
    key.split(['.', '[', ']']).filter(|part| !part.is_empty())
}

/// What a document has under a key.
pub(crate) fn lookup<'a>(document: &'a Value, key: &str) -> Option<&'a Value> {
    parts(key)
        .try_fold(document, |value, part| value.get(part).or_else(|| value.get(part.parse::<usize>().ok()?)))
}
