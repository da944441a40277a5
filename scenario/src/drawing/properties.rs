//! Converts a marker's custom properties into scenario keys.

use posse_common::spec::{Invalid, Params};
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
    "items",
    "actions",
    "sensors",
    "layers",
    "sensor",
    "range",
    "angle",
    "sweep",
];
/// The settings sections whose keys a guard may also have as properties, such as `belief.tau`.
const SECTIONS: [&str; 3] = ["belief", "radio", "teaming"];
/// The properties that hold names, and so are not parsed as TOML even if they look like numbers.
const NAME_PROPERTIES: [&str; 4] = ["role", "sensor", "guard", "target"];

/// Converts a marker's properties to a table. An unknown property is only a warning, since it may be the game's own.
pub(super) fn read(marker: &Marker, warnings: &mut Vec<String>) -> Result<Params, Invalid> {
    let known = match marker.role {
        Role::Guard | Role::Device => GUARD_PROPERTIES,
        Role::Route => &["guard"],
        Role::Intruder => &["speed", "linger", "evades"],
        Role::Objective => &["target"],
        Role::Muster => &[],
    };
    let is_guard_or_device = matches!(marker.role, Role::Guard | Role::Device);
    let mut table = Params::new();
    for (name, given) in &marker.properties {
        if is_guard_or_device
            && let Some((section, key)) = name.split_once('.')
            && SECTIONS.contains(&section)
        {
            let value = parse_value(name, given)?;
            table.entry(section).or_insert(json!({}))[key] = value;
        } else if known.contains(&name.as_str()) {
            table.insert(name.clone(), parse_value(name, given)?);
        } else {
            let unknown = Invalid::unknown("property", name, known.iter().copied());
            warnings.push(format!("{}: ignoring the {unknown}", describe(marker)));
        }
    }
    if is_guard_or_device {
        expand_shorthands(&mut table, marker.role == Role::Device)?;
    }
    Ok(table)
}

/// A property's value as trimmed text, without quotes.
pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

/// Parses a property's value. Editors store most values as text and have no lists, so text is read as TOML, and `items`
/// and `actions` may be separated by commas.
fn parse_value(name: &str, given: &Value) -> Result<Value, Invalid> {
    match given.as_str().map(str::trim) {
        Some(list) if matches!(name, "items" | "actions") && !list.starts_with('[') => {
            Ok(list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
        }
        Some(text) if !NAME_PROPERTIES.contains(&name) => read_value(text).map_err(|bad| bad.under(name)),
        _ => Ok(given.clone()),
    }
}

/// Expands `sensor`, `range`, `angle` and `sweep` into the `sensors` and `layers` lists. By default a device is a
/// stationary camera.
fn expand_shorthands(table: &mut Params, is_device: bool) -> Result<(), Invalid> {
    let kind = table.remove("sensor").map(|kind| text(&kind).to_lowercase());
    let mut sensor = Params::new();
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
    let heading = heading.and_then(Value::as_f64).unwrap_or_default();
    match arc.as_f64() {
        Some(360.0) if is_device => Ok(json!({ "kind": "sweep" })),
        Some(arc @ 0.0..360.0) if is_device => {
            Ok(json!({ "kind": "sweep", "between": [heading - arc / 2.0, heading + arc / 2.0] }))
        }
        _ => Err(Invalid::new("it is for a device, and is an arc of 0 to 360 degrees").under("sweep")),
    }
}
