//! The [`Layer`] trait, and what a layer may ask for.

use std::borrow::Cow;
use std::fmt::Debug;

use posse_common::ability::Ability;
use posse_common::geometry::Point;
use posse_common::layer::Effector;
use posse_common::random::Stream;
use posse_common::reply::Deed;
use posse_common::spec::Invalid;
use posse_common::team::{Alert, Intent};
use serde_json::Value;

use crate::perception::Situation;

/// One behaviour. It keeps its own state and shares none, which is what lets it move between guards.
///
/// ```
/// use posse_agent_core::prelude::*;
///
/// #[derive(Debug)]
/// struct Whistle;
///
/// impl Layer for Whistle {
///     fn effectors(&self) -> &[Effector] {
///         &[Effector::Voice]
///     }
///
///     fn propose(&mut self, situation: &Situation<'_>, _: &[Effector], _: &mut Stream) -> Proposal {
///         match situation.alert {
///             Alert::Calm => Proposal::new("bored").say("whistle"),
///             _ => Proposal::new("too tense"),
///         }
///     }
/// }
///
/// let mut registries = Registries::default();
/// registries.layers.register("whistle", |_params, _grid| Ok(Box::new(Whistle)));
/// ```
pub trait Layer: Debug + Send + Sync {
    /// The effectors that the layer may ask for. The layer is not consulted while higher layers hold them all.
    fn effectors(&self) -> &[Effector];

    /// Returns what the layer wants in this tick. `free` lists those of its effectors that no higher layer took.
    fn propose(&mut self, situation: &Situation<'_>, free: &[Effector], stream: &mut Stream) -> Proposal;

    /// Called when the layer loses an effector that it held in the last tick, to a higher layer or a knock-out. Losing
    /// the voice does not count.
    fn on_suppressed(&mut self) {}

    /// Called when the layer leaves the stack. It will not be consulted again.
    fn on_removed(&mut self) {}

    /// The layer's role, which decides its place in a receiver's stack and whether its guard counts as idle.
    fn purpose(&self) -> Purpose {
        Purpose::Duty
    }

    /// The actions that a guard needs to run the layer. If the layer may ask for the legs, a guard that receives it
    /// must also be able to walk.
    fn needs(&self) -> &[Ability] {
        &[]
    }

    /// The fixed places where the layer works, if any. A guard that receives it must be able to walk to one of them.
    fn places(&self) -> &[Point] {
        &[]
    }

    /// Whether the layer walks to where a peer fell silent, which is [`Situation::errand`].
    fn answers_silence(&self) -> bool {
        false
    }

    /// Whether the layer would take the guard to a stimulus that calls for `alert` and is `distance` cells away. Only a
    /// guard with such a layer volunteers, and the layer should then act on [`Situation::is_responding`].
    fn responds(&self, _alert: Alert, _distance: f32) -> bool {
        false
    }

    /// Whether the layer has found a fallen peer to help, which comes before any search.
    #[doc(hidden)]
    fn has_patient(&self) -> bool {
        false
    }

    /// Returns the layer's state, for a snapshot.
    fn save(&self) -> Value {
        Value::Null
    }

    /// Restores the state that [`Layer::save`] returned.
    fn restore(&mut self, _state: Value) -> Result<(), Invalid> {
        Ok(())
    }
}

/// The role of a layer in a guard's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// An idle behaviour, such as wandering, for when the guard has no work.
    Pastime,
    /// Work. A guard that has such a layer is not idle.
    Duty,
    /// Work that is scheduled round-robin with the guard's other `Round` layers, as patrols and posts are. Each ends
    /// its turn with [`Proposal::turn_over`].
    Round,
    /// A reaction to events, such as a chase. The layer asks for nothing most of the time.
    Reflex,
}

/// What a layer wants in one tick. An effector that it leaves alone goes to the layers below.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Proposal {
    /// The point to walk to, by the shortest path.
    pub legs: Option<Point>,
    /// Why the guard walks there, if it claims the place so that its peers go elsewhere.
    pub intent: Option<Intent>,
    /// The heading to face, in degrees.
    pub gaze: Option<f32>,
    /// Whether the gaze is only a glance, which gives way to looking where the guard is going.
    pub is_glance: bool,
    /// What to do with the hands.
    pub hands: Option<Deed>,
    /// The cue to bark. The same one is voiced at most once in `alert.bark_cooldown`.
    pub voice: Option<Cow<'static, str>>,
    /// What the layer is doing or why it is idle, for the report.
    pub reason: Cow<'static, str>,
    /// Whether the layer has finished its turn, so that the guard's other [`Purpose::Round`] layers get theirs.
    pub turn_over: bool,
    /// Whether the layer cannot do its work, so that another guard should take it over.
    pub failing: bool,
}

impl Proposal {
    /// A proposal that asks for nothing yet.
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { reason: reason.into(), ..Self::default() }
    }

    /// A proposal that asks for nothing, and reports that the layer cannot do its work.
    pub fn failure(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { failing: true, ..Self::new(reason) }
    }

    /// Asks for the legs.
    pub fn walk_to(self, goal: Point) -> Self {
        Self { legs: Some(goal), ..self }
    }

    /// Claims the place that the guard walks to.
    pub fn claiming(self, intent: Intent) -> Self {
        Self { intent: Some(intent), ..self }
    }

    /// Asks for the gaze.
    pub fn face(self, heading: f32) -> Self {
        Self { gaze: Some(heading), is_glance: false, ..self }
    }

    /// Asks for the gaze, as far as a guard can turn its head without walking sideways or backwards.
    pub fn glance(self, heading: f32) -> Self {
        Self { gaze: Some(heading), is_glance: true, ..self }
    }

    /// Asks for the hands.
    pub fn doing(self, deed: Deed) -> Self {
        Self { hands: Some(deed), ..self }
    }

    /// Asks for the voice.
    pub fn say(self, cue: impl Into<Cow<'static, str>>) -> Self {
        Self { voice: Some(cue.into()), ..self }
    }

    pub(super) fn say_if(self, condition: bool, cue: &'static str) -> Self {
        if condition { self.say(cue) } else { self }
    }

    pub(super) fn uses(&self, effector: Effector) -> bool {
        match effector {
            Effector::Legs => self.legs.is_some(),
            Effector::Gaze => self.gaze.is_some(),
            Effector::Hands => self.hands.is_some(),
            Effector::Voice => self.voice.is_some(),
            _ => unreachable!("a proposal has no field for the effector {effector}"),
        }
    }
}

/// Implements `save` and `restore` for a layer that keeps all that changes in a field named `state`.
/// That field's serialised form is part of the snapshot format, so a change to it needs a migration.
macro_rules! saves_its_state {
    () => {
        fn save(&self) -> serde_json::Value {
            serde_json::json!(self.state)
        }

        fn restore(&mut self, state: serde_json::Value) -> Result<(), Invalid> {
            self.state = posse_common::spec::parse(state)?;
            Ok(())
        }
    };
}
pub(super) use saves_its_state;
