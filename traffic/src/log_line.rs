//! Parses one line of a log, in either format, behind whatever prefix Compose or another tool has given it.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::entry::Entry;

const LEVELS: [&str; 5] = ["ERROR", "WARN", "INFO", "DEBUG", "TRACE"];

impl Entry {
    /// The event on `line`, or `None` if the line is not one of Posse's events.
    pub fn from_line(line: &str) -> Option<Self> {
        let line = without_colour(line);
        let text_start = line.find(" tick=").unwrap_or(usize::MAX);
        let fields = match line.find("{\"") {
            Some(start) if start < text_start => json_fields(&line[start..])?,
            _ => text_fields(&line, text_start)?,
        };
        fields.finish()
    }
}

/// The container that Compose's prefix names, or nothing if `line` has no such prefix.
pub(crate) fn container(line: &str) -> &str {
    let Some((prefix, _)) = line.split_once("| ") else { return "" };
    let is_in_event = prefix.contains(" tick=") || prefix.contains("{\"");
    if is_in_event { "" } else { prefix.split_whitespace().next_back().unwrap_or_default() }
}

pub(crate) fn without_colour(line: &str) -> Cow<'_, str> {
    if line.contains('\x1b') { anstream::adapter::strip_str(line).to_string().into() } else { line.into() }
}

#[derive(Default)]
struct Fields {
    entry: Entry,
    has_tick: bool,
    level: Option<&'static str>,
}

impl Fields {
    /// Returns `None` if a number is not one.
    fn set(&mut self, key: &str, value: Cow<'_, str>) -> Option<()> {
        let entry = &mut self.entry;
        match key {
            "level" => self.level = LEVELS.into_iter().find(|level| *level == value),
            "tick" => {
                entry.tick = value.parse().ok()?;
                self.has_tick = true;
            }
            "guard" => entry.guard = value.into(),
            "event" => entry.event = value.into(),
            "id" => entry.id = value.into(),
            "peer" => entry.peer = value.into(),
            "kind" => entry.kind = value.into(),
            "payload" => entry.payload = value.into(),
            "reason" | "outcome" | "stimulus" => entry.reason = value.into(),
            "layer" => entry.layer = value.into(),
            "request" => entry.request = value.into(),
            "origin" => entry.origin = value.into(),
            "target" => entry.target = value.into(),
            "run" => entry.run = value.into(),
            "omits" => entry.omits = value.into(),
            "bytes" => entry.bytes = Some(value.parse().ok()?),
            "age" => entry.age = Some(value.parse().ok()?),
            "copy" => entry.copy = Some(value.parse().ok()?),
            "since" => entry.since = Some(value.parse().ok()?),
            "incarnation" => entry.incarnation = Some(value.parse().ok()?),
            "repeat" => entry.repeat = value == "true",
            _ => {}
        }
        Some(())
    }

    fn finish(self) -> Option<Entry> {
        let Self { mut entry, has_tick, level } = self;
        // Only its level tells a repeated request or refusal from the first.
        entry.repeat |= entry.family() == "layer" && level == Some("DEBUG");
        if has_tick { entry.validated() } else { None }
    }
}

fn json_fields(text: &str) -> Option<Fields> {
    let mut fields = Fields::default();
    for (key, value) in serde_json::from_str::<Map<String, Value>>(text).ok()? {
        match value {
            Value::String(text) => fields.set(&key, text.into())?,
            Value::Null => {}
            other => fields.set(&key, other.to_string().into())?,
        }
    }
    Some(fields)
}

/// Reads `LEVEL key=value key="quoted value"`. The first key is at `start`.
fn text_fields(line: &str, start: usize) -> Option<Fields> {
    let (before, mut rest) = line.split_at_checked(start)?;
    let level = LEVELS.into_iter().find(|level| before.trim_end().ends_with(level))?;
    let mut fields = Fields { level: Some(level), ..Fields::default() };
    while !rest.trim_start().is_empty() {
        let (key, tail) = rest.trim_start().split_once('=')?;
        let (value, tail) = match tail.strip_prefix('"') {
            Some(quoted) => unquote(quoted).map(|(value, tail)| (Cow::Owned(value), tail))?,
            None => {
                let (value, tail) = tail.split_once(char::is_whitespace).unwrap_or((tail, ""));
                (Cow::Borrowed(value), tail)
            }
        };
        fields.set(key, value)?;
        rest = tail;
    }
    Some(fields)
}

/// Undoes Rust's debug quoting, which the text format uses. Returns the value, and what follows its closing quote.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut rest = text.chars();
    loop {
        value.push(match rest.next()? {
            '"' => return Some((value, rest.as_str())),
            '\\' => match rest.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                '0' => '\0',
                'u' => {
                    let (digits, tail) = rest.as_str().strip_prefix('{')?.split_once('}')?;
                    rest = tail.chars();
                    char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
                }
                itself => itself,
            },
            itself => itself,
        });
    }
}
