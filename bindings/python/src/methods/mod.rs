//! Users' Python classes as fusion rules, planners, layers, motion models and sensors.
//!
//! Each of these calls an adapter in `python/posse/_adapters.py`, which checks all that the user's class returns.

mod adapter;
mod fusion_rule;
mod grid_cache;
mod layer;
mod motion_model;
mod planner;
mod sensor;
mod situation;

use posse_agent_core::Registries;
use pyo3::prelude::*;

use self::adapter::Adapter;
use crate::errors::bad_input;

/// The role, the kind's name, and a function that makes an adapter from parameters in JSON.
pub(crate) type RawMethod = (String, String, Py<PyAny>);

/// The built-in kinds, and `methods`.
pub(crate) fn registries_with(methods: Vec<RawMethod>) -> PyResult<Registries> {
    let mut registries = Registries::default();
    for (role, kind, factory) in methods {
        if kinds_of(&registries, &role).contains(&kind.as_str()) {
            return Err(bad_input(format!(
                "Posse has a {role} called `{kind}` already; give the class another `kind`"
            )));
        }
        let make = move |params: &_| Adapter::new(&factory, params);
        match role.as_str() {
            "fusion rule" => {
                registries.fusion_rules.register(&kind, move |params| Ok(fusion_rule::build(make(params)?)))
            }
            "planner" => registries.planners.register(&kind, move |params| Ok(planner::build(make(params)?))),
            "layer" => registries.layers.register(&kind, move |params, _| layer::build(make(params)?)),
            "motion model" => {
                registries.motion_models.register(&kind, move |params| Ok(motion_model::build(make(params)?)))
            }
            _ => registries.sensors.register(&kind, move |params| Ok(sensor::build(make(params)?))),
        };
    }
    Ok(registries)
}

fn kinds_of<'a>(registries: &'a Registries, role: &str) -> Vec<&'a str> {
    match role {
        "fusion rule" => registries.fusion_rules.kinds().map(|(kind, _)| kind).collect(),
        "planner" => registries.planners.kinds().map(|(kind, _)| kind).collect(),
        "layer" => registries.layers.kinds().map(|(kind, _)| kind).collect(),
        "motion model" => registries.motion_models.kinds().map(|(kind, _)| kind).collect(),
        _ => registries.sensors.kinds().map(|(kind, _)| kind).collect(),
    }
}
