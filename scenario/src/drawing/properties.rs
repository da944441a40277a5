//! Converts a marker's custom properties into scenario keys.

mod settings;

use posse_common::spec::{Invalid, Params, nearest};
use posse_common::units::{Dimension, Quantity, Scale};
use posse_maps::{Marker, Role};
use serde_json::{Value, json};

use super::describe;
use crate::overrides::read_value;

const GUARD_PROPERTIES: &[&str] = &[
    "role",
    "heading",
    "speed",
    "turn_rate",
    "notice",
    "reach",
    "items",
    "actions",
    "sensors",
    "layers",
    "sensor",
    "range",
    "angle",
    "sweep",
];
/// The properties that hold lists.
const LIST_PROPERTIES: [&str; 5] = ["items", "actions", "sensors", "layers", "teaming.ask_when"];
/// The properties that hold names, and so are not parsed as TOML even if they look like numbers.
const NAME_PROPERTIES: [&str; 7] = ["role", "sensor", "sensor.kind", "guard", "target", "key", "loot"];

/// Converts a marker's properties to a table. An unknown property is only a warning, since it may be the game's own.
pub(super) fn read(marker: &Marker, warnings: &mut Vec<String>) -> Result<Params, Invalid> {
    let known = match marker.role {
        Role::Guard | Role::Device => GUARD_PROPERTIES,
        Role::Route => &["guard"],
        Role::Intruder => &["speed", "linger", "evades", "items"],
        Role::Objective => &["target", "loot"],
        Role::Prior => &["target", "weight"],
        Role::Door => &["open", "key", "by_hand", "swings"],
        Role::Lamp => &["radius", "brightness", "on", "by_hand", "switches"],
        Role::LightRegion => &["level"],
        Role::Muster | Role::Area | Role::Locker | Role::Vent => &[],
    };
    let is_guard_or_device = matches!(marker.role, Role::Guard | Role::Device);
    let mut table = Params::new();
    for (name, given) in &marker.properties {
        match key_path(name, known, is_guard_or_device) {
            Some(path) => {
                let key = path.join(".");
                insert(&mut table, &path, parse_value(&key, given).map_err(|bad| bad.under(&key))?);
            }
            None => warnings.push(format!("{}: ignoring the {}", describe(marker), unknown(name, known))),
        }
    }
    if is_guard_or_device {
        expand_shorthands(&mut table, marker.role == Role::Device)?;
    }
    Ok(table)
}

/// The keys that lead to the place of the property `name` in its marker's table, or `None` if the property is unknown.
fn key_path(name: &str, known: &[&str], is_guard_or_device: bool) -> Option<Vec<String>> {
    if let Some(key) = known.iter().find(|key| letters_and_digits(key) == letters_and_digits(name)) {
        return Some(vec![(*key).to_owned()]);
    }
    if !is_guard_or_device {
        return None;
    }
    match name.split_once('.') {
        Some(("sensor", key)) => Some(vec!["sensor".to_owned(), key.to_owned()]),
        _ => settings::path(name),
    }
}

/// Describes an unknown property, with the known property or the setting that it resembles.
fn unknown(name: &str, known: &[&str]) -> Invalid {
    let settings = settings::field_names();
    let setting = nearest(name, settings.iter().map(String::as_str)).filter(|_| known == GUARD_PROPERTIES);
    Invalid::unknown("property", name, known.iter().copied().chain(setting))
}

/// Sets the value at `path`. A name that is in the way, as `belief.motion` is for `belief.motion.sigma`, becomes the
/// `kind` of a table.
fn insert(table: &mut Params, path: &[String], value: Value) {
    let Some((last, parents)) = path.split_last() else { return };
    let mut table = table;
    for key in parents {
        let inner = table.entry(key).or_insert(json!({}));
        if !inner.is_object() {
            *inner = json!({ "kind": inner.take() });
        }
        table = inner.as_object_mut().expect("it was just made a table");
    }
    table.insert(last.clone(), value);
}

/// The letters and digits of `name` in lower case, which are all that editors keep alike.
pub(super) fn letters_and_digits(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A property's value as trimmed text, without quotes.
pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

/// Parses the value of `key`. Editors store most values as text, so text is read as TOML. Text that is not TOML, such
/// as `4 m`, stays as it is.
fn parse_value(key: &str, given: &Value) -> Result<Value, Invalid> {
    if LIST_PROPERTIES.contains(&key) {
        return parse_list(key, given);
    }
    match given.as_str() {
        Some(text) if !NAME_PROPERTIES.contains(&key) => read_value(text),
        _ => Ok(given.clone()),
    }
}

/// Parses a list, which may be the editor's own, TOML, or names separated by commas.
fn parse_list(key: &str, given: &Value) -> Result<Value, Invalid> {
    let entries: Vec<Value> = match (given, given.as_str().map(str::trim)) {
        (Value::Array(entries), _) => entries.clone(),
        (_, Some(toml)) if toml.starts_with('[') => return read_value(toml),
        (_, Some(names)) if !names.starts_with('{') => names.split(',').map(Value::from).collect(),
        (only, _) => vec![only.clone()],
    };
    let entries = entries.into_iter().filter(|entry| !text(entry).is_empty());
    let parse_entry = |entry: Value| match entry.as_str().map(str::trim) {
        Some(toml) if toml.starts_with('{') => read_value(toml),
        Some(kind) if matches!(key, "sensors" | "layers") => Ok(json!({ "kind": kind })),
        Some(name) => Ok(name.into()),
        None => Ok(entry),
    };
    entries.map(parse_entry).collect()
}

/// Expands `sensor`, `range`, `angle` and `sweep` into the `sensors` and `layers` lists. By default a device is a
/// stationary camera.
fn expand_shorthands(table: &mut Params, is_device: bool) -> Result<(), Invalid> {
    let mut sensor = match table.remove("sensor") {
        Some(Value::Object(keys)) => keys,
        kind => kind.map(|kind| ("kind".to_owned(), kind)).into_iter().collect(),
    };
    let kind = sensor.remove("kind").map(|kind| text(&kind).to_lowercase());
    for key in ["range", "angle"] {
        if let Some(value) = table.remove(key) {
            sensor.insert(key.to_owned(), value);
        }
    }
    let is_given = kind.is_some() || !sensor.is_empty();
    if is_given && table.contains_key("sensors") {
        return Err(Invalid::new("give `sensors`, or else `sensor`, `range` and `angle`"));
    }
    let kind = kind.unwrap_or(if is_device { "camera" } else { "cone" }.to_owned());
    let is_directional = matches!(kind.as_str(), "camera" | "cone");
    sensor.insert("kind".to_owned(), kind.into());
    if is_given || is_device {
        table.entry("sensors").or_insert(json!([sensor]));
    }
    let mut layers = Vec::new();
    if let Some(arc) = table.remove("sweep") {
        layers.push(sweep_layer(&arc, table.get("heading"), is_device)?);
    }
    if is_directional {
        layers.push(json!({ "kind": "look-at" }));
    }
    if is_device {
        table.entry("speed").or_insert(0.into());
        table.entry("layers").or_insert(layers.into());
    }
    Ok(())
}

/// The `sweep` layer for a device that scans an arc of `arc` degrees, centred on its heading.
fn sweep_layer(arc: &Value, heading: Option<&Value>, is_device: bool) -> Result<Value, Invalid> {
    let heading = heading.map_or(Ok(0.0), degrees).map_err(|bad| bad.under("heading"))?;
    match degrees(arc).ok() {
        Some(360.0) if is_device => Ok(json!({ "kind": "sweep" })),
        Some(arc @ 0.0..360.0) if is_device => {
            Ok(json!({ "kind": "sweep", "between": [heading - arc / 2.0, heading + arc / 2.0] }))
        }
        _ => Err(Invalid::new("it is for a device, and is an arc of 0 to 360 degrees").under("sweep")),
    }
}

/// An angle in degrees, from a number or from text such as `90 deg` or `1.5 rad`.
fn degrees(angle: &Value) -> Result<f64, Invalid> {
    let text = text(angle);
    text.trim().parse().or_else(|_| Quantity::read(&text, Dimension::Angle, Scale::DEFAULT))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantity_passes_through_as_text() {
        for key in ["speed", "heading", "range", "linger", "radio.range"] {
            for quantity in ["0.5 m/s", "4m", "90 deg", "2 s"] {
                assert_eq!(parse_value(key, &quantity.into()), Ok(quantity.into()));
            }
        }
    }
}
