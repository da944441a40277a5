//! Reads a scenario's TOML into a JSON document, on which the drawing and the overrides then work.

use std::path::Path;

use posse_common::spec::Invalid;
use serde_json::Value;

use crate::error::LoadError;
use crate::file::{FIRST_VERSION, VERSION};

/// The document in `text`, once its syntax and version are known to be right.
pub fn read_document(text: &str, path: &Path) -> Result<Value, LoadError> {
    let document = read_toml(text, path)?;
    check_version(&document).map_err(|problem| LoadError::new(path.display(), problem).at_key(text))?;
    Ok(document)
}

pub(crate) fn read_toml(text: &str, path: &Path) -> Result<Value, LoadError> {
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let advice =
            if error.message().contains("escape") { "; write a path with / or in single quotes" } else { "" };
        let problem = Invalid::new(error.message().replace('\n', "; ") + advice);
        LoadError::new(path.display(), problem).at(text, error.span().unwrap_or_default())
    })?;
    to_json(toml::Value::Table(table)).map_err(|problem| LoadError::new(path.display(), problem).at_key(text))
}

/// In TOML, a key that follows a table's header belongs to that table.
pub fn explain_stray_key(problem: Invalid) -> Invalid {
    match ["version", "seed", "preset"]
        .iter()
        .find(|key| problem.problem().starts_with(&format!("unknown key `{key}`")))
    {
        Some(key) => Invalid::new(format!("`{key}` belongs at the top of the file, above the first table"))
            .under(problem.key()),
        None => problem,
    }
}

pub fn check_version(document: &Value) -> Result<(), Invalid> {
    match document.get("version") {
        Some(version) if *version == FIRST_VERSION || *version == VERSION => Ok(()),
        Some(version) => Err(Invalid::new(format!(
            "this build reads versions {FIRST_VERSION} and {VERSION}, not {version}"
        ))
        .under("version")),
        None => Err(Invalid::new(format!("a scenario must start with `version = {VERSION}`"))),
    }
}

/// Parameters travel as JSON values, which have no dates and no numbers that are not finite.
pub fn to_json(value: toml::Value) -> Result<Value, Invalid> {
    Ok(match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Boolean(truth) => truth.into(),
        // `5.0` will do for a count, as `5` does for a speed.
        toml::Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
        toml::Value::Float(number) if (number as f32).is_finite() => number.into(),
        toml::Value::Float(number) => return Err(Invalid::new(format!("{number:e} is not a usable number"))),
        toml::Value::Datetime(date) => {
            return Err(Invalid::new(format!("no key takes a date such as {date}")));
        }
        toml::Value::Array(items) => {
            let item = |(index, item)| to_json(item).map_err(|bad| bad.under(format!("[{index}]")));
            Value::Array(items.into_iter().enumerate().map(item).collect::<Result<_, _>>()?)
        }
        toml::Value::Table(table) => {
            let entry = |(key, item): (String, _)| {
                Ok((key.clone(), to_json(item).map_err(|bad| bad.under(key.escape_debug()))?))
            };
            Value::Object(table.into_iter().map(entry).collect::<Result<_, Invalid>>()?)
        }
    })
}
