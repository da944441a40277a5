//! The conversions of the shared types, and helpers for the rest.

mod belief;
mod json;
mod map;
mod peer;
mod reply;
mod report;
mod team;
mod world;

use posse_common::geometry::Point;
use posse_common::ids::{Identity, Incarnation, RunId, check_name};
use posse_common::layer::{LayerSpec, Transfer};
use posse_common::spec::{Invalid, Spec, length_within};

use crate::v1;

/// Converts a field that must be present.
fn required<Wire, T: TryFrom<Wire, Error = Invalid>>(key: &str, field: Option<Wire>) -> Result<T, Invalid> {
    field.ok_or_else(|| Invalid::new("is missing")).and_then(T::try_from).map_err(|bad| bad.under(key))
}

/// Converts a field that may be absent.
fn optional<Wire, T: TryFrom<Wire, Error = Invalid>>(
    key: &str,
    field: Option<Wire>,
) -> Result<Option<T>, Invalid> {
    field.map(T::try_from).transpose().map_err(|bad| bad.under(key))
}

/// Converts a list of at most `limit` items.
fn bounded<Wire, T: TryFrom<Wire, Error = Invalid>>(
    key: &str,
    items: Vec<Wire>,
    limit: usize,
) -> Result<Vec<T>, Invalid> {
    length_within(key, items.len(), 0..=limit)?;
    items.into_iter().map(|item| T::try_from(item).map_err(|bad| bad.under(key))).collect()
}

/// Converts the number of an enum's value.
fn known<T: TryFrom<i32>>(key: &str, number: i32) -> Result<T, Invalid> {
    T::try_from(number).map_err(|_| Invalid::new(format!("{number} is no known kind")).under(key))
}

/// Checks the name of a layer.
fn name(key: &str, name: String) -> Result<String, Invalid> {
    check_name(&name).map_err(|bad| bad.under(key))?;
    Ok(name)
}

fn all<'a, T, Wire: From<&'a T>>(items: &'a [T]) -> Vec<Wire> {
    items.iter().map(Wire::from).collect()
}

fn names(items: impl IntoIterator<Item: ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

impl From<&Identity> for v1::Identity {
    fn from(identity: &Identity) -> Self {
        Self {
            run: Some(identity.run.0),
            guard: identity.guard.to_string(),
            incarnation: identity.incarnation.0,
        }
    }
}

impl TryFrom<v1::Identity> for Identity {
    type Error = Invalid;

    fn try_from(wire: v1::Identity) -> Result<Self, Invalid> {
        let run = RunId(wire.run.ok_or_else(|| Invalid::new("is missing").under("run"))?);
        Ok(Self {
            run,
            guard: required("guard", Some(wire.guard))?,
            incarnation: Incarnation(wire.incarnation),
        })
    }
}

impl From<Point> for v1::Point {
    fn from(Point { x, y }: Point) -> Self {
        Self { x, y }
    }
}

impl TryFrom<v1::Point> for Point {
    type Error = Invalid;

    fn try_from(v1::Point { x, y }: v1::Point) -> Result<Self, Invalid> {
        let point = Point::new(x, y);
        if !point.is_finite() {
            return Err(Invalid::new("is not finite"));
        }
        Ok(point)
    }
}

impl From<&Spec> for v1::Spec {
    fn from(spec: &Spec) -> Self {
        Self { kind: spec.kind.clone(), params: Some(json::to_struct(&spec.params)) }
    }
}

impl TryFrom<v1::Spec> for Spec {
    type Error = Invalid;

    fn try_from(wire: v1::Spec) -> Result<Self, Invalid> {
        Ok(Self { kind: wire.kind, params: json::from_struct(wire.params.unwrap_or_default())? })
    }
}

impl From<&LayerSpec> for v1::Layer {
    fn from(layer: &LayerSpec) -> Self {
        let transfer = match layer.transfer {
            Transfer::Never => v1::Transfer::Never,
            Transfer::Copy => v1::Transfer::Copy,
            Transfer::Move => v1::Transfer::Move,
        };
        Self {
            name: layer.name.clone(),
            behavior: Some((&layer.behavior).into()),
            transfer: transfer.into(),
            priority: layer.priority,
            requires: Some((&layer.requires).into()),
            cooldown: layer.cooldown,
            copies: layer.copies,
        }
    }
}

impl TryFrom<v1::Layer> for LayerSpec {
    type Error = Invalid;

    fn try_from(wire: v1::Layer) -> Result<Self, Invalid> {
        let transfer = match known("transfer", wire.transfer)? {
            v1::Transfer::Unspecified | v1::Transfer::Never => Transfer::Never,
            v1::Transfer::Copy => Transfer::Copy,
            v1::Transfer::Move => Transfer::Move,
        };
        let mut layer = LayerSpec::new(required("behavior", wire.behavior)?);
        layer.name = wire.name;
        layer.transfer = transfer;
        layer.priority = wire.priority;
        layer.cooldown = wire.cooldown;
        layer.copies = wire.copies;
        layer.requires =
            team::requirements(wire.requires.unwrap_or_default()).map_err(|bad| bad.under("requires"))?;
        layer.validate()?;
        Ok(layer)
    }
}
