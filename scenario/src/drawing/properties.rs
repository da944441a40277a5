//! From an object's custom properties to scenario keys.

use posse_common::spec::{Invalid, Params};
use serde_json::{Value, json};

use super::describe;
use crate::overrides::read_value;
use posse_maps::{Marker, Role};

const OF_A_GUARD: &[&str] = &[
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
/// A guard may also have any key of these, as in `belief.tau`.
const SECTIONS: [&str; 3] = ["belief", "radio", "teaming"];
/// Those that stay as they were typed, even if they look like numbers.
const NAMES: [&str; 4] = ["role", "sensor", "guard", "target"];

/// A game's own properties may be there too, so an unknown one earns only a warning.
pub(super) fn read(marker: &Marker, warnings: &mut Vec<String>) -> Result<Params, Invalid> {
    let known = match marker.role {
        Role::Guard | Role::Device => OF_A_GUARD,
        Role::Route => &["guard"],
        Role::Intruder => &["speed", "linger", "evades"],
        Role::Objective => &["target"],
        Role::Muster => &[],
    };
    let mut table = Params::new();
    for (name, given) in &marker.properties {
        match name.split_once('.').filter(|(section, _)| known == OF_A_GUARD && SECTIONS.contains(section)) {
            Some((section, key)) => table.entry(section).or_insert(json!({}))[key] = value(name, given)?,
            None if known.contains(&name.as_str()) => drop(table.insert(name.clone(), value(name, given)?)),
            None => warnings.push(format!(
                "{}: ignoring the {}",
                describe(marker),
                Invalid::unknown("property", name, known.iter().copied())
            )),
        }
    }
    if known == OF_A_GUARD {
        equip(&mut table, marker.role == Role::Device)?;
    }
    Ok(table)
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

/// Editors keep most values as text, and have no lists.
fn value(name: &str, given: &Value) -> Result<Value, Invalid> {
    match given.as_str().map(str::trim) {
        Some(list) if matches!(name, "items" | "actions") && !list.starts_with('[') => {
            Ok(list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect())
        }
        Some(text) if !NAMES.contains(&name) => read_value(text).map_err(|bad| bad.under(name)),
        _ => Ok(given.clone()),
    }
}

/// Turns the shorthands for one sensor into lists. A device is a camera unless it says otherwise.
fn equip(table: &mut Params, is_device: bool) -> Result<(), Invalid> {
    let kind = table.remove("sensor").map(|kind| text(&kind).to_lowercase());
    let mut sensor: Params =
        ["range", "angle"].into_iter().filter_map(|key| table.remove_entry(key)).collect();
    let is_given = kind.is_some() || !sensor.is_empty();
    if is_given && table.contains_key("sensors") {
        return Err(Invalid::new("give `sensors`, or else `sensor`, `range` and `angle`"));
    }
    let kind = kind.unwrap_or(if is_device { "camera" } else { "cone" }.to_owned());
    let turns = matches!(kind.as_str(), "camera" | "cone");
    sensor.insert("kind".to_owned(), kind.into());
    if is_given || is_device {
        table.entry("sensors").or_insert(json!([sensor]));
    }
    let sweep = table.remove("sweep").map(|arc| sweep(&arc, table.get("heading"), is_device)).transpose()?;
    if is_device {
        table.entry("speed").or_insert(0.into());
        table
            .entry("layers")
            .or_insert(sweep.into_iter().chain(turns.then(|| json!({ "kind": "look-at" }))).collect());
    }
    Ok(())
}

fn sweep(arc: &Value, heading: Option<&Value>, is_device: bool) -> Result<Value, Invalid> {
    let heading = heading.and_then(Value::as_f64).unwrap_or_default();
    match arc.as_f64().filter(|_| is_device) {
        Some(360.0) => Ok(json!({ "kind": "sweep" })),
        Some(arc @ 0.0..360.0) => {
            Ok(json!({ "kind": "sweep", "between": [heading - arc / 2.0, heading + arc / 2.0] }))
        }
        _ => Err(Invalid::new("it is for a device, and is an arc of 0 to 360 degrees").under("sweep")),
    }
}
