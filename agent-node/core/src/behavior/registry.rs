//! From a layer's definition to its behaviours.

use posse_common::grid::Grid;
use posse_common::ids::check_name;
use posse_common::layer::LayerSpec;
use posse_common::limits::{MAX_GROUP_DEPTH, MAX_PARTS};
use posse_common::spec::{Invalid, Params, Registry, Spec, count_within, parse, parse_params};
use serde::Deserialize;

use super::{
    Layer, collect, cut_off, hold, investigate, last_known, look_at, patrol, pursue, return_to_duty, revive,
    search, sweep, wander,
};

/// The kind of a hierarchical layer.
const GROUP: &str = "group";

/// Builds a layer from its parameters, for one map.
pub type LayerBuilder = fn(&Params, &Grid) -> Result<Box<dyn Layer>, Invalid>;

/// A behaviour, with its path inside its top-level layer. The path of a layer that is no group is empty.
pub(super) type Leaf = (String, Box<dyn Layer>);

/// Layer builders by kind. The default holds the standard ones.
#[derive(Clone, Debug)]
pub struct LayerRegistry(Registry<LayerBuilder>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    /// Lowest first.
    layers: Vec<Spec>,
}

impl Default for LayerRegistry {
    fn default() -> Self {
        let kinds: &[(&str, LayerBuilder)] = &[
            ("collect", collect::build),
            ("cut-off", cut_off::build),
            // Listed so that errors suggest it. `gather` opens a group before any builder is looked up.
            (GROUP, |_, _| Err(Invalid::new("a group has no builder"))),
            ("hold", hold::build),
            ("investigate", investigate::build),
            ("last-known", last_known::build),
            ("look-at", look_at::build),
            ("patrol", patrol::build),
            ("pursue", pursue::build),
            ("return", return_to_duty::build),
            ("revive", revive::build),
            ("search", search::build),
            ("sweep", sweep::build),
            ("wander", wander::build),
        ];
        Self(Registry::new("layer kind", kinds))
    }
}

impl LayerRegistry {
    /// Adds a kind, or replaces the one of that name. `group` cannot be replaced.
    pub fn register(&mut self, kind: &str, builder: LayerBuilder) {
        self.0.register(kind, builder);
    }

    /// Checks that the layer that `spec` defines can be built on `grid`.
    pub fn check(&self, spec: &LayerSpec, grid: &Grid) -> Result<(), Invalid> {
        self.build(spec, grid).map(drop)
    }

    /// Its behaviours, lowest first. Subsumption within a group is the same as outside, so they can be a flat list.
    pub(super) fn build(&self, spec: &LayerSpec, grid: &Grid) -> Result<Vec<Leaf>, Invalid> {
        spec.validate()?;
        let mut leaves = Vec::new();
        self.gather(&spec.behavior, &[], grid, &mut leaves).map(|()| leaves)
    }

    fn gather(&self, spec: &Spec, path: &[&str], grid: &Grid, leaves: &mut Vec<Leaf>) -> Result<(), Invalid> {
        if spec.kind != GROUP {
            let path = path.join("/");
            if leaves.iter().any(|(taken, _)| *taken == path) {
                return Err(Invalid::new(format!("two layers are called `{path}`; give one a `name`")));
            }
            leaves.push((path, self.0.builder(&spec.kind)?(&spec.params, grid)?));
            return count_within("layers in a group", leaves.len(), 1..=MAX_PARTS);
        }
        let Group { layers } = parse_params(&spec.params)?;
        count_within("nested groups", path.len() + 1, 1..=MAX_GROUP_DEPTH)?;
        count_within("layers in a group", layers.len(), 1..=MAX_PARTS)?;
        layers.into_iter().enumerate().try_for_each(|(index, member)| {
            self.gather_member(member, path, grid, leaves)
                .map_err(|bad| bad.under(format!("layers[{index}]")))
        })
    }

    fn gather_member(
        &self,
        mut member: Spec,
        path: &[&str],
        grid: &Grid,
        leaves: &mut Vec<Leaf>,
    ) -> Result<(), Invalid> {
        if member.params.contains_key("transfer") {
            return Err(
                Invalid::new("a group is transferred as one, so this belongs on the group").under("transfer")
            );
        }
        let name: String = member
            .params
            .remove("name")
            .map_or(Ok(member.kind.clone()), parse)
            .map_err(|bad| bad.under("name"))?;
        check_name(&name).map_err(|bad| bad.under("name"))?;
        self.gather(&member, &[path, &[&name]].concat(), grid, leaves)
    }
}
