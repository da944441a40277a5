//! The behaviour stack as the meta-layer sees it: a list of definitions.

use posse_common::ability::Abilities;
use posse_common::geometry::Point;
use posse_common::grid::Grid;
use posse_common::layer::LayerSpec;
use posse_common::spec::Invalid;
use smallvec::SmallVec;

pub(crate) type LayerInfos<'a> = SmallVec<[LayerInfo<'a>; 16]>;

/// What the meta-layer may do to the stack below it.
pub(crate) trait LayerStore {
    /// The guard's layers, lowest first.
    fn layers(&self) -> LayerInfos<'_>;
    /// Those of them that are handed over and not copied.
    fn move_layers(&self) -> LayerInfos<'_>;
    /// Whether the guard has a layer called `name`.
    fn has_layer(&self, name: &str) -> bool;
    /// Whether the guard would go and look for a peer who fell silent.
    fn answers_silence(&self) -> bool;
    /// Fails for a layer that the guard cannot build.
    fn profile(&self, layer: &LayerSpec) -> Result<LayerProfile, Invalid>;
    /// Checks that the guard could take `layer` on.
    fn check(&self, layer: &LayerSpec) -> Result<(), Invalid>;
    fn insert(&mut self, layer: LayerSpec) -> Result<(), Invalid>;
    fn remove(&mut self, name: &str);
}

/// A layer in the guard's stack.
pub(crate) struct LayerInfo<'a> {
    pub(crate) spec: &'a LayerSpec,
    pub(crate) is_duty: bool,
    /// The layer is a route or a post.
    pub(crate) has_rounds: bool,
    /// The guard cannot do the layer's work, for whatever reason.
    pub(crate) is_failing: bool,
    /// No path leads from the guard to any of the layer's places.
    pub(crate) is_unreachable: bool,
}

/// What decides which guards are fit for a layer.
pub(crate) struct LayerProfile {
    pub(crate) needs: Abilities,
    pub(crate) places: Vec<Point>,
    pub(crate) is_reflex: bool,
}

impl LayerProfile {
    /// Why a guard with `abilities` at `position` could not run the layer, if it could not.
    pub(crate) fn obstacle(
        &self,
        grid: &Grid,
        abilities: &Abilities,
        position: Option<Point>,
    ) -> Option<String> {
        let is_cut_off = |from: Point| {
            !self.places.is_empty()
                && !self.places.iter().any(|place| grid.connects(from.cell(), place.cell()))
        };
        match abilities.shortfall(&self.needs) {
            None if position.is_some_and(is_cut_off) => Some("it is out of his reach".to_owned()),
            shortfall => shortfall,
        }
    }

    /// The straight distance from `position` to the nearest of the layer's places, or 0 if it has none.
    pub(super) fn distance(&self, position: Point) -> f32 {
        self.places.iter().map(|place| place.distance(position)).reduce(f32::min).unwrap_or(0.0)
    }
}
