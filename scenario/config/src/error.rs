//! [`LoadError`], which locates a problem by file, line and key, and helpers for dotted keys.

use std::fmt;

use posse_common::spec::Invalid;
use serde_json::Value;
use toml::de::{DeTable, DeValue};

/// An error in a scenario or a map. The error prints as one line that names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct LoadError {
    origin: String,
    location: Option<Box<Location>>,
    problem: Invalid,
}

/// The position of an error in a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Location {
    /// The line number, from 1.
    line: usize,
    /// The column, in characters from 1.
    column: usize,
    /// The text of the whole line.
    text: String,
    /// The number of characters to underline.
    length: usize,
}

impl LoadError {
    #[doc(hidden)]
    pub fn new(origin: impl ToString, problem: Invalid) -> Self {
        Self { origin: origin.to_string().replace(char::is_control, "?"), location: None, problem }
    }

    /// Locates the error at the byte range `span` of `text`.
    pub(crate) fn at(self, text: &str, span: std::ops::Range<usize>) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let start = before.rsplit('\n').next().unwrap_or_default();
        let rest = after.lines().next().unwrap_or_default();
        let length = rest.char_indices().take_while(|&(offset, _)| offset < span.len()).count().max(1);
        let location = Location {
            line: before.split('\n').count(),
            column: start.chars().count() + 1,
            text: format!("{start}{rest}"),
            length,
        };
        Self { location: Some(Box::new(location)), ..self }
    }

    /// Locates the error at the problem's key in the TOML `text`, or else at the innermost enclosing table that exists.
    #[doc(hidden)]
    pub fn at_key(self, text: &str) -> Self {
        let Ok(root) = DeTable::parse(text) else { return self };
        let root = DeValue::Table(root.into_inner());
        let mut span = None;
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
            span = Some(own);
            value = item.get_ref();
        }
        match span {
            Some(span) => self.at(text, span),
            None => self,
        }
    }

    /// The source line with the error underlined, or `None` if the error has no position.
    pub fn excerpt(&self) -> Option<String> {
        let Location { line, column, text, length } = self.location.as_deref()?;
        let gutter = " ".repeat(line.to_string().len());
        let text = text.replace(char::is_control, " ");
        Some(format!("{line} | {text}\n{gutter} | {}{}", " ".repeat(column - 1), "^".repeat(*length)))
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location.as_deref() {
            Some(Location { line, column, .. }) => {
                write!(f, "{}: line {line}, column {column}: {}", self.origin, self.problem)
            }
            None => write!(f, "{}: {}", self.origin, self.problem),
        }
    }
}

/// The names and indices in a key such as `guards[0].speed`.
pub fn parts(key: &str) -> impl Iterator<Item = &str> {
    key.split(['.', '[', ']']).filter(|part| !part.is_empty())
}

/// The value at a dotted key such as `guards[0].speed`.
pub fn lookup<'a>(document: &'a Value, key: &str) -> Option<&'a Value> {
    let mut value = document;
    for part in parts(key) {
        value = match value.get(part) {
            Some(member) => member,
            None => value.get(part.parse::<usize>().ok()?)?,
        };
    }
    Some(value)
}
