//! The shape of a scenario file, and reading its TOML.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use posse_common::ability::Ability;
use posse_common::fault::Fault;
use posse_common::geometry::Point;
use posse_common::ids::GuardId;
use posse_common::motion::Motion;
use posse_common::spec::{Invalid, Params, Spec};
use posse_world_core::{Evasion, Until};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::error::LoadError;
use crate::preset::Preset;

/// The version of the format that this build reads.
pub(crate) const VERSION: u64 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(deserialize_with = "seed")]
    pub(crate) seed: Option<u64>,
    pub(crate) preset: Option<Preset>,
    /// Read apart, since the rest depends on what is drawn on it.
    #[serde(rename = "map")]
    _map: IgnoredAny,
    pub(crate) run: Run,
    pub(crate) belief: Params,
    pub(crate) radio: Params,
    pub(crate) teaming: Params,
    pub(crate) squad: Squad,
    pub(crate) roles: BTreeMap<String, Member>,
    pub(crate) guards: Vec<Member>,
    pub(crate) routes: Vec<Route>,
    pub(crate) targets: Option<Vec<Target>>,
    pub(crate) doors: Vec<Door>,
    pub(crate) noises: Vec<Noise>,
    pub(crate) objects: Vec<Objects>,
    pub(crate) faults: Vec<Fault>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Route {
    pub(crate) name: String,
    pub(crate) points: Vec<Point>,
    pub(crate) guard: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Run {
    pub(crate) tick_rate: Option<f64>,
    pub(crate) round_ticks: Option<u64>,
    pub(crate) ticks: Option<u64>,
    pub(crate) until: Option<Until>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Squad {
    pub(crate) size: Option<usize>,
    pub(crate) muster: Option<Point>,
    #[serde(default)]
    pub(crate) tactics: crate::tactics::Tactics,
}

/// A guard or a role. Whatever it leaves out, it inherits.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Member {
    pub(crate) name: Option<GuardId>,
    pub(crate) role: Option<String>,
    pub(crate) at: Option<Point>,
    pub(crate) heading: Option<f32>,
    pub(crate) speed: Option<f32>,
    pub(crate) turn_rate: Option<f32>,
    pub(crate) notice: Option<f32>,
    pub(crate) actions: Option<BTreeSet<Ability>>,
    pub(crate) items: Option<BTreeSet<String>>,
    pub(crate) sensors: Option<Vec<Spec>>,
    pub(crate) layers: Option<Vec<Spec>>,
    pub(crate) belief: Params,
    pub(crate) radio: Params,
    pub(crate) teaming: Params,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Target {
    pub(crate) name: Option<String>,
    pub(crate) at: Option<Point>,
    pub(crate) entries: Vec<Point>,
    pub(crate) motion: Option<Motion>,
    pub(crate) objective: Option<Point>,
    pub(crate) speed: Option<f32>,
    pub(crate) linger: Option<u64>,
    pub(crate) absent: bool,
    pub(crate) evades: Option<bool>,
    pub(crate) evasion: Option<Evasion>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Objects {
    pub(crate) kind: String,
    pub(crate) at: Option<Point>,
    pub(crate) count: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Door {
    pub(crate) name: String,
    pub(crate) at: Point,
    pub(crate) to: Option<Point>,
    #[serde(default)]
    pub(crate) open: bool,
    #[serde(default)]
    pub(crate) swings: Vec<u64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Noise {
    pub(crate) tick: u64,
    pub(crate) at: Point,
    pub(crate) loudness: Option<f32>,
    pub(crate) target: Option<String>,
}

/// TOML has no integer for the upper half of the seeds, so those are written in quotes.
fn seed<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let seed = value.as_u64().or_else(|| value.as_str()?.parse().ok());
    seed.map(Some)
        .ok_or_else(|| serde::de::Error::custom(format!("expected a whole number from 0, not {value}")))
}

/// The document in `text`, once its syntax and version are known to be right.
pub(crate) fn read_document(text: &str, path: &Path) -> Result<Value, LoadError> {
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let advice =
            if error.message().contains("escape") { "; write a path with / or in single quotes" } else { "" };
        let problem = Invalid::new(error.message().replace('\n', "; ") + advice);
        LoadError::new(path.display(), problem).at(text, error.span().unwrap_or_default())
    })?;
    let document =
        to_json(toml::Value::Table(table)).and_then(|document| check_version(&document).map(|()| document));
    document.map_err(|problem| LoadError::new(path.display(), problem).at_key(text))
}

/// In TOML, a key that follows a table's header belongs to that table.
pub(crate) fn explain_stray_key(problem: Invalid) -> Invalid {
    match ["version", "seed", "preset"]
        .iter()
        .find(|key| problem.problem().starts_with(&format!("unknown key `{key}`")))
    {
        Some(key) => Invalid::new(format!("`{key}` belongs at the top of the file, above the first table"))
            .under(problem.key()),
        None => problem,
    }
}

pub(crate) fn check_version(document: &Value) -> Result<(), Invalid> {
    match document.get("version") {
        Some(version) if *version == VERSION => Ok(()),
        Some(version) => {
            Err(Invalid::new(format!("this build reads version {VERSION}, not {version}")).under("version"))
        }
        None => Err(Invalid::new(format!("a scenario must start with `version = {VERSION}`"))),
    }
}

/// Parameters travel as JSON values, which have no dates and no numbers that are not finite.
pub(crate) fn to_json(value: toml::Value) -> Result<Value, Invalid> {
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
