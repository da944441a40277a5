//! Finds which units and positions a scenario uses, before anything is converted.

use posse_agent_core::Registries;
use posse_common::geometry::Point;
use posse_common::survey::Survey;
use posse_common::units::{Dimension, Quantity};
use serde_json::Value;

use super::convert::read_position;
use super::walk::{dimension_of, is_position, walk};

/// The keys that say how far a guard or an intruder senses.
const RANGE_KEYS: [&str; 3] = ["range", "size", "sight"];

/// What a scenario gives with units, and where it places things.
#[derive(Debug, Default)]
pub struct Usage {
    /// Some value has a unit.
    pub has_quantity: bool,
    /// Some length or speed has a unit.
    pub has_metres: bool,
    /// Some speed has a unit.
    pub has_speed: bool,
    /// The shortest range that has a unit, in metres.
    pub shortest_range: Option<f64>,
    /// The positions, as they are written.
    positions: Vec<Value>,
}

impl Usage {
    pub fn of(document: &Value, registries: &Registries) -> Self {
        let mut usage = Self::default();
        let mut visit = |key: &str, schema: &Value, value: &mut Value| {
            usage.add(key, schema, value);
            Ok(())
        };
        walk(registries, "scenario", &mut document.clone(), &mut visit).expect("the visitor never fails");
        usage
    }

    /// The positions that can be read, in cells.
    pub fn positions(&self, survey: Option<Survey>) -> Vec<Point> {
        self.positions.iter().filter_map(|position| read_position(position, &survey).ok()).collect()
    }

    fn add(&mut self, key: &str, schema: &Value, value: &Value) {
        let dimension = dimension_of(schema);
        if is_position(schema) {
            self.positions.push(value.clone());
        } else if dimension.is_none() {
            return;
        }
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        for text in values.iter().filter_map(Value::as_str) {
            let Ok(quantity) = text.parse::<Quantity>() else { continue };
            self.has_quantity = true;
            self.has_metres |= quantity.is_spatial();
            self.has_speed |= dimension == Some(Dimension::Speed);
            if let Ok(metres) = Quantity::read_metres(text)
                && RANGE_KEYS.contains(&key)
            {
                self.shortest_range = Some(self.shortest_range.map_or(metres, |other| other.min(metres)));
            }
        }
    }
}
