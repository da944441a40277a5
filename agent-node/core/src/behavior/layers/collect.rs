//! The `collect` layer: walks to the objects that the guard notices, and picks them up.

use posse_common::ability::Ability;
use posse_common::geometry::Point;
use posse_common::ids::ObjectId;
use posse_common::layer::Effector;
use posse_common::observation::Object;
use posse_common::random::Stream;
use posse_common::reply::Deed;
use posse_common::spec::{Invalid, parse_params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::behavior::layer::saves_its_state;
use crate::behavior::{Layer, LayerRegistry, Proposal, Situation};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Collect {
    /// The kind of object to collect. Without one, the guard collects every kind.
    object: Option<String>,
    /// The object that the guard is walking to. It is remembered because the path may lead out of sight of it.
    #[serde(skip)]
    state: Option<(ObjectId, Point)>,
}

pub(super) fn register(registry: &mut LayerRegistry) {
    registry
        .register("collect", |params, _| Ok(Box::new(parse_params::<Collect>(params)?)))
        .describe::<Collect>("Picks up the objects that the guard notices");
}

impl Collect {
    fn wants(&self, object: &Object, situation: &Situation<'_>) -> bool {
        self.object.as_ref().is_none_or(|kind| *kind == object.kind) && situation.can_reach(object.position)
    }
}

impl Layer for Collect {
    fn effectors(&self) -> &[Effector] {
        &[Effector::Legs, Effector::Hands]
    }

    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], _: &mut Stream) -> Proposal {
        let nearest = situation.objects.iter().find(|object| self.wants(object, situation));
        if let Some(object) = nearest.filter(|object| situation.can_touch(object.position)) {
            self.state = None;
            return Proposal::new("picking it up")
                .walk_to(situation.pose.position)
                .doing(Deed::PickUp(object.id));
        }
        let may_be_there = |&(id, position): &(ObjectId, Point)| {
            situation.objects.iter().any(|object| object.id == id) || !situation.can_touch(position)
        };
        if !free.contains(&Effector::Legs) {
            self.state = None;
        } else if !self.state.as_ref().is_some_and(may_be_there) {
            self.state = nearest.map(|object| (object.id, object.position));
        }
        match self.state {
            Some((_, position)) => Proposal::new("fetching an object").walk_to(position),
            None => Proposal::new("nothing to collect"),
        }
    }

    fn needs(&self) -> &[Ability] {
        &[Ability::PickUp]
    }

    saves_its_state!();
}
