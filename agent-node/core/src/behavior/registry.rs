//! From a layer's definition to its behaviours.

use std::sync::Arc;

use posse_common::condition::Condition;
use posse_common::grid::Grid;
use posse_common::ids::check_name;
use posse_common::layer::LayerSpec;
use posse_common::limits::{MAX_GROUP_DEPTH, MAX_PARTS};
use posse_common::registry::{Description, Kinds};
use posse_common::schema;
use posse_common::spec::{Invalid, Params, Spec, count_within, parse, parse_params};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::gate::Gate;
use super::layer::Layer;
use crate::planning::PlannerRegistry;

/// The kind of a hierarchical layer.
const GROUP: &str = "group";

type Builder = dyn Fn(&Params, &Grid, &PlannerRegistry) -> Result<Box<dyn Layer>, Invalid> + Send + Sync;

/// A behaviour, with its path inside its top-level layer. The path of a layer that is no group is empty.
type NamedLayer = (String, Box<dyn Layer>);

/// What a layer's definition comes to.
#[derive(Default)]
pub(crate) struct Built {
    /// Lowest first. Subsumption within a group is the same as outside, so they can be a flat list.
    pub(super) leaves: Vec<NamedLayer>,
    /// One for each layer or group that has a condition.
    pub(super) gates: Vec<Gate>,
}

/// Layer builders by kind. The default holds the built-in ones.
#[derive(Clone, Debug)]
pub struct LayerRegistry(Kinds<Builder>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Group {
    /// The members, lowest first.
    #[schemars(schema_with = "members_schema")]
    layers: Vec<Spec>,
}

fn members_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "items": schema::reference("layer") })
}

impl LayerRegistry {
    /// `group` is listed so that errors and the schema name it. Its builder is never called.
    pub(super) fn with_only_groups() -> Self {
        let mut registry = Self(Kinds::new("layer kind"));
        registry
            .register(GROUP, |_, _| Err(Invalid::new("a group has no builder")))
            .describe::<Group>("Several layers that are transferred as one");
        registry
    }

    /// Adds a kind, or replaces the kind of that name. `group` cannot be replaced.
    /// The builder gets the layer's parameters and the map of the guard's briefing.
    pub fn register(
        &mut self,
        kind: &str,
        builder: impl Fn(&Params, &Grid) -> Result<Box<dyn Layer>, Invalid> + Send + Sync + 'static,
    ) -> &mut Description {
        self.register_with_planners(kind, move |params, grid, _| builder(params, grid))
    }

    /// As [`register`](Self::register), for a layer that builds a search planner.
    pub fn register_with_planners(
        &mut self,
        kind: &str,
        builder: impl Fn(&Params, &Grid, &PlannerRegistry) -> Result<Box<dyn Layer>, Invalid>
        + Send
        + Sync
        + 'static,
    ) -> &mut Description {
        self.0.insert(kind, Arc::new(builder))
    }

    /// Each kind's name and description, in alphabetical order.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &Description)> {
        self.0.iter()
    }
}

/// All that is needed to build layers for one map.
#[derive(Clone, Copy)]
pub(crate) struct LayerFactory<'a> {
    pub(crate) layers: &'a LayerRegistry,
    pub(crate) planners: &'a PlannerRegistry,
    pub(crate) grid: &'a Grid,
}

impl LayerFactory<'_> {
    pub(crate) fn build(self, spec: &LayerSpec) -> Result<Built, Invalid> {
        spec.validate()?;
        let mut built = Built::default();
        self.flatten_gated(spec.behavior.clone(), &[], &mut built)?;
        Ok(built)
    }

    fn flatten_gated(self, mut spec: Spec, path: &[&str], built: &mut Built) -> Result<(), Invalid> {
        let condition = Condition::take_from(&mut spec.params)?;
        let first = built.leaves.len();
        self.flatten(&spec, path, built)?;
        if condition != Condition::default() {
            built.gates.push(Gate { condition, leaves: first..built.leaves.len(), timer: None });
        }
        Ok(())
    }

    fn flatten(self, spec: &Spec, path: &[&str], built: &mut Built) -> Result<(), Invalid> {
        if spec.kind != GROUP {
            let leaves = &mut built.leaves;
            let path = path.join("/");
            if leaves.iter().any(|(taken, _)| *taken == path) {
                return Err(Invalid::new(format!("two layers are called `{path}`; give one a `name`")));
            }
            let builder = self.layers.0.builder_for(spec)?;
            leaves.push((path, builder(&spec.params, self.grid, self.planners)?));
            return count_within("layers in a group", leaves.len(), 1..=MAX_PARTS);
        }
        let Group { layers } = parse_params(&spec.params)?;
        count_within("nested groups", path.len() + 1, 1..=MAX_GROUP_DEPTH)?;
        count_within("layers in a group", layers.len(), 1..=MAX_PARTS)?;
        for (index, member) in layers.into_iter().enumerate() {
            self.flatten_member(member, path, built).map_err(|bad| bad.under(format!("layers[{index}]")))?;
        }
        Ok(())
    }

    fn flatten_member(self, mut member: Spec, path: &[&str], built: &mut Built) -> Result<(), Invalid> {
        if member.params.contains_key("transfer") {
            return Err(
                Invalid::new("a group is transferred as one, so this belongs on the group").under("transfer")
            );
        }
        let name: String = match member.params.remove("name") {
            Some(name) => parse(name).map_err(|bad| bad.under("name"))?,
            None => member.kind.clone(),
        };
        check_name(&name).map_err(|bad| bad.under("name"))?;
        self.flatten_gated(member, &[path, &[&name]].concat(), built)
    }
}
