//! Every kind that a guard can be given.

use posse_common::grid::Grid;
use posse_common::layer::LayerSpec;
use posse_common::models::Models;
use posse_common::motion::{MotionRegistry, builtin_motion_models};
use posse_common::sensor::{SensorRegistry, builtin_sensors};
use posse_common::settings::BeliefSettings;
use posse_common::spec::{Invalid, Spec};

use crate::behavior::{LayerFactory, LayerRegistry};
use crate::fusion::{FusionRegistry, RuleProperties, builtin_rules};
use crate::planning::{PlannerRegistry, builtin_planners};

/// The kinds that a scenario may name, each with its builder. The default has the built-in kinds, and clones are cheap.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Registries {
    /// Sensors, which a kit lists under `sensors`.
    pub sensors: SensorRegistry,
    /// Motion models, for `belief.motion` and for a wandering target.
    pub motion_models: MotionRegistry,
    /// Behaviour layers, which a kit lists under `layers`.
    pub layers: LayerRegistry,
    /// Search planners, for the `planner` of a `search` layer.
    pub planners: PlannerRegistry,
    /// Fusion rules, for `belief.fusion`.
    pub fusion_rules: FusionRegistry,
}

impl Default for Registries {
    fn default() -> Self {
        Self {
            sensors: builtin_sensors(),
            motion_models: builtin_motion_models(),
            layers: LayerRegistry::default(),
            planners: builtin_planners(),
            fusion_rules: builtin_rules(),
        }
    }
}

impl Registries {
    /// The kinds that the world needs too.
    pub fn models(&self) -> Models {
        Models { sensors: self.sensors.clone(), motion_models: self.motion_models.clone() }
    }

    /// Checks that `layer` can be built on `grid`.
    pub fn check_layer(&self, layer: &LayerSpec, grid: &Grid) -> Result<(), Invalid> {
        self.layer_factory(grid).build(layer).map(drop)
    }

    /// Checks that the fusion rule and the motion models of `settings` can be built.
    pub fn check_belief_settings(&self, settings: &BeliefSettings) -> Result<(), Invalid> {
        self.fusion_rules.build(&settings.fusion).map_err(|problem| problem.under("belief.fusion"))?;
        self.motion_models.build(&settings.motion).map_err(|problem| problem.under("belief.motion"))?;
        for (target, motion) in &settings.motion_of {
            self.motion_models
                .build(motion)
                .map_err(|problem| problem.under(format!("belief.motion_of.{target}")))?;
        }
        Ok(())
    }

    /// The properties of the fusion rule that `rule` describes.
    pub fn rule_properties(&self, rule: &Spec) -> Result<RuleProperties, Invalid> {
        Ok(self.fusion_rules.build(rule)?.properties())
    }

    pub(crate) fn layer_factory<'a>(&'a self, grid: &'a Grid) -> LayerFactory<'a> {
        LayerFactory { layers: &self.layers, planners: &self.planners, grid }
    }
}
