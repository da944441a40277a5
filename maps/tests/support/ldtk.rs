//! Builds small LDtk projects.

use serde_json::{Value, json};

/// A project with one level, of a size in pixels.
pub(crate) fn project([width, height]: [u32; 2], layers: &[Value]) -> String {
    let definitions: Vec<&Value> = layers.iter().filter_map(|layer| layer.get("definition")).collect();
    let level = json!({ "identifier": "Hall", "pxWid": width, "pxHei": height, "layerInstances": layers });
    json!({ "jsonVersion": "1.5.3", "defs": { "layers": definitions }, "levels": [level] }).to_string()
}

fn layer(name: &str, kind: &str, grid_size: u32) -> Value {
    json!({ "__identifier": name, "__type": kind, "__gridSize": grid_size, "__cWid": 1, "__cHei": 1 })
}

/// An IntGrid layer from rows of digits, separated by spaces. `values` names the values from 1, each as `NAME` or as
/// `GROUP/NAME`.
pub(crate) fn int_grid(name: &str, grid_size: u32, values: &[&str], rows: &str) -> Value {
    let mut definitions = Vec::new();
    let mut groups = Vec::new();
    for (value, number) in values.iter().zip(1..) {
        let (group, own) = value.split_once('/').map_or((None, *value), |(group, own)| (Some(group), own));
        definitions.push(json!({ "value": number, "identifier": own, "groupUid": number + 10 }));
        groups.push(json!({ "uid": number + 10, "identifier": group }));
    }
    let mut layer = layer(name, "IntGrid", grid_size);
    layer["definition"] =
        json!({ "identifier": name, "intGridValues": definitions, "intGridValuesGroups": groups });
    layer["__cWid"] = rows.split(' ').next().unwrap().len().into();
    layer["__cHei"] = rows.split(' ').count().into();
    layer["intGridCsv"] = rows.chars().filter_map(|digit| digit.to_digit(10)).collect();
    layer
}

/// A tile layer with a grid of 10 pixels, and a tile at each of `pixels`.
pub(crate) fn tiles(name: &str, pixels: &[[u32; 2]]) -> Value {
    let mut layer = layer(name, "Tiles", 10);
    layer["gridTiles"] = pixels.iter().map(|px| json!({ "px": px })).collect();
    layer
}

/// An entity layer with a grid of 10 pixels.
pub(crate) fn entities(name: &str, entities: &[Value]) -> Value {
    let mut layer = layer(name, "Entities", 10);
    layer["entityInstances"] = json!(entities);
    layer
}

pub(crate) fn entity(name: &str, [x, y, width, height]: [i32; 4]) -> Value {
    json!({ "__identifier": name, "px": [x, y], "width": width, "height": height, "fieldInstances": [] })
}

/// `object`, with one more key.
pub(crate) fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

/// `entity`, with one more field, of an LDtk type such as `Bool` or `LocalEnum.Role`.
pub(crate) fn with_field(mut entity: Value, name: &str, kind: &str, value: Value) -> Value {
    let field = json!({ "__identifier": name, "__type": kind, "__value": value });
    entity["fieldInstances"].as_array_mut().unwrap().push(field);
    entity
}
