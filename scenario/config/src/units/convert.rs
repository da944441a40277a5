//! Replaces each quantity in a scenario by its number of cells and ticks.

use posse_agent_core::Registries;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::schema::widen;
use posse_common::spec::{Invalid, parse};
use posse_common::survey::Survey;
use posse_common::units::{Dimension, Quantity, Scale};
use serde::Deserialize;
use serde_json::{Value, json};

use super::walk::{dimension_of, is_position, walk};

/// Relates a map's cells to the metres in which a scenario gives positions.
pub trait MapFrame {
    fn to_cells(&self, metres: [f64; 2]) -> Point;

    /// Returns `None` if the map has no metres of its own.
    fn to_metres(&self, point: Point) -> Option<[f64; 2]>;

    /// Moves `point` out of a wall that only the size of the cells has put on it.
    fn uncovered(&self, point: Point) -> Point {
        point
    }
}

impl MapFrame for Option<Survey> {
    fn to_cells(&self, metres: [f64; 2]) -> Point {
        Survey::locate(*self, metres)
    }

    fn to_metres(&self, point: Point) -> Option<[f64; 2]> {
        self.map(|survey| survey.to_metres(point))
    }
}

/// Converts a scenario for one map.
pub struct Converter<'a> {
    /// The true size of a cell and length of a tick.
    pub scale: Scale,
    pub grid: &'a Grid,
    pub frame: &'a dyn MapFrame,
    /// Whether the map replaces the scenario's own, so that a position that does not fit is no error.
    pub is_foreign: bool,
    /// Whether the author cannot know the map's cells, so that a length or a position without a unit is a mistake.
    pub needs_units: bool,
    /// The factor by which the loader chose to coarsen the map. Nobody can know the new cells in advance, so a position
    /// in cells is then in those of the map file.
    pub chosen_factor: u32,
    /// The positions that are not in the map file's cells: those that are drawn, or were written for another map.
    pub fixed: &'a [Point],
}

impl Converter<'_> {
    pub fn convert(&self, document: &mut Value, registries: &Registries) -> Result<(), Invalid> {
        walk(registries, "scenario", document, &mut |_, schema, value| match dimension_of(schema) {
            Some(dimension) => self.convert_measure(dimension, schema, value),
            None if is_position(schema) => self.convert_position(value, schema["corner"] == true),
            None => Ok(()),
        })
    }

    fn convert_measure(
        &self,
        dimension: Dimension,
        schema: &Value,
        value: &mut Value,
    ) -> Result<(), Invalid> {
        match value {
            Value::Array(items) => items.iter_mut().enumerate().try_for_each(|(index, item)| {
                let converted = self.convert_measure(dimension, &schema["items"], item);
                converted.map_err(|bad| bad.under(format!("[{index}]")))
            }),
            Value::String(text) => {
                *value = self.read(text, dimension, schema)?;
                Ok(())
            }
            Value::Number(number) if self.needs_units && number.as_f64() != Some(0.0) => match dimension {
                Dimension::Length => Err(needs_a_unit(&format!("\"{number} m\""))),
                Dimension::Speed => Err(needs_a_unit(&format!("\"{number} m/s\""))),
                Dimension::Duration => {
                    Err(Invalid::new(format!("a bare number counts ticks; write \"{number} s\"")))
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn read(&self, text: &str, dimension: Dimension, schema: &Value) -> Result<Value, Invalid> {
        let exact = Quantity::read(text, dimension, self.scale)?;
        let (least, most) = bounds(schema);
        let number = match dimension {
            // A long tick or a large cell must not turn something brief or small into an error.
            _ if schema["type"] == "integer" && exact > 0.0 => exact.round().max(least),
            Dimension::Length | Dimension::Duration if exact > 0.0 && exact < least => least,
            // A body that can turn half a circle in a tick can face any way.
            Dimension::AngleRate | Dimension::StepAngle if exact > most => most,
            _ => widen(exact as f32),
        };
        if (least..=most).contains(&number) && number.is_finite() {
            return Ok(to_number(number));
        }
        let limit = if number < least { format!("at least {least}") } else { format!("at most {most}") };
        Err(Invalid::new(format!(
            "`{}` comes to {} with cells of {} m and ticks of {} s, and it must be {limit}",
            text.trim(),
            exact as f32,
            self.scale.cell_metres() as f32,
            self.scale.tick_seconds(),
        )))
    }

    /// The corner of a box of cells may lie in a wall, and is never moved.
    fn convert_position(&self, value: &mut Value, is_corner: bool) -> Result<(), Invalid> {
        let in_cells = Point::deserialize(&*value).ok();
        let point = match in_cells {
            Some(Point { x, y }) if self.needs_units => {
                return Err(needs_a_unit(&format!(r#"["{x} m", "{y} m"]"#)));
            }
            Some(point) if self.chosen_factor == 1 || self.fixed.contains(&point) => return Ok(()),
            Some(point) => {
                Point::new(point.x / self.chosen_factor as f32, point.y / self.chosen_factor as f32)
            }
            None => read_position(value, self.frame)?,
        };
        let point = if is_corner { point } else { self.frame.uncovered(point) };
        if in_cells.is_none() && !self.is_foreign {
            self.check_in_metres(point, is_corner)?;
        }
        *value = json!([point.x, point.y].map(|coordinate| to_number(widen(coordinate))));
        Ok(())
    }

    /// Later checks would answer in cells, which mean nothing to somebody who wrote metres.
    fn check_in_metres(&self, point: Point, is_corner: bool) -> Result<(), Invalid> {
        if self.frame.to_metres(point).is_none() {
            return Ok(());
        }
        let written = |point: Point| {
            let [x, y] = self.frame.to_metres(point).unwrap_or_default();
            format!(r#"["{x:.2} m", "{y:.2} m"]"#)
        };
        if self.grid.check_inside(point).is_err() {
            let [width, height] = [self.grid.width(), self.grid.height()].map(|side| side as f32);
            let y_of = |row| self.frame.to_metres(Point::new(0.0, row)).unwrap_or_default()[1];
            let [least, most] = if y_of(0.0) < y_of(height) { [0.0, height] } else { [height, 0.0] };
            let [first, second] = [Point::new(0.0, least), Point::new(width, most)].map(written);
            return Err(Invalid::new(format!("it is outside the map, which runs from {first} to {second}")));
        }
        if is_corner || self.grid.is_walkable(point.cell()) {
            return Ok(());
        }
        let advice =
            self.grid.floor_near(point, 16.0).map(|near| format!("; the nearest is at {}", written(near)));
        Err(Invalid::new(format!("it is not on walkable ground{}", advice.unwrap_or_default())))
    }
}

fn needs_a_unit(example: &str) -> Invalid {
    Invalid::new(format!("a bare number counts cells, and this level is in metres; write {example}"))
}

/// Reads `[x, y]` in cells, or in metres. Metres are in the map's own frame if it has a resolution.
pub fn read_position(value: &Value, frame: &dyn MapFrame) -> Result<Point, Invalid> {
    match value.as_array().map(Vec::as_slice) {
        Some([Value::String(x), Value::String(y)]) => {
            let read = |index: usize, text| {
                Quantity::read_metres(text).map_err(|bad| bad.under(format!("[{index}]")))
            };
            let point = frame.to_cells([read(0, x)?, read(1, y)?]);
            let is_finite = point.x.is_finite() && point.y.is_finite();
            if is_finite { Ok(point) } else { Err(Invalid::new("it is outside the map")) }
        }
        Some([Value::String(_), Value::Number(_)] | [Value::Number(_), Value::String(_)]) => {
            Err(Invalid::new("give both x and y with a unit, or both in cells"))
        }
        Some([Value::String(_), ..]) => Err(Invalid::new("a position is [x, y]")),
        _ => parse(value.clone()),
    }
}

/// The seconds in `run.tick`. A bare number is seconds too.
pub fn read_tick(value: &Value) -> Result<f64, Invalid> {
    let seconds = match value {
        Value::Null => Scale::DEFAULT.tick_seconds(),
        Value::String(text) => Quantity::read_seconds(text)?,
        other => parse(other.clone())?,
    };
    let scale =
        Scale::new(1.0, seconds).map_err(|bad| Invalid::new(format!("in seconds, it {}", bad.problem())));
    scale.map(Scale::tick_seconds)
}

/// The least and the greatest value that `schema` allows.
pub(super) fn bounds(schema: &Value) -> (f64, f64) {
    // Larger whole numbers are not exact as an `f64`.
    const LARGEST: f64 = 1e15;
    (schema["minimum"].as_f64().unwrap_or(-LARGEST), schema["maximum"].as_f64().unwrap_or(LARGEST))
}

/// A whole number becomes an integer, as it does when a file is read.
pub(super) fn to_number(number: f64) -> Value {
    if number.fract() == 0.0 { (number as i64).into() } else { number.into() }
}
