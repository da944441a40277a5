//! Everything that a guard is told when he joins. He never sees the scenario.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ability::{Abilities, Ability};
use crate::grid::Grid;
use crate::ids::{GuardId, Identity};
use crate::layer::LayerSpec;
use crate::limits::{MAX_LAYERS, MAX_SENSORS, MAX_SPEED};
use crate::random::Seed;
use crate::settings::Settings;
use crate::spec::{Invalid, Spec, count_within, within};

/// The first thing that the world sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Briefing {
    /// Who he is.
    pub identity: Identity,
    /// The map.
    pub grid: Arc<Grid>,
    /// His body, sensors, layers and settings.
    pub kit: Kit,
    /// The names of the targets, in the order of their ids.
    pub targets: Vec<String>,
    /// The names of the guards so far, his own included.
    pub roster: Vec<GuardId>,
    /// His own seed, derived one way from the run's.
    pub seed: Seed,
    /// Decides which radio messages are lost or delayed.
    pub radio_seed: Seed,
}

impl Briefing {
    /// The briefing of a guard who is alone with one target. Set the other fields as needed.
    pub fn new(identity: Identity, grid: Arc<Grid>, kit: Kit) -> Self {
        let (targets, roster) = (vec!["intruder".to_owned()], vec![identity.guard.clone()]);
        Self { identity, grid, kit, targets, roster, seed: Seed::default(), radio_seed: Seed::default() }
    }
}

/// What a guard starts with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kit {
    /// What his body can do.
    pub body: Body,
    /// The actions that he can take, and the items that he starts with. Walking goes by his speed alone.
    pub abilities: Abilities,
    /// His sensors, as he believes them to be.
    pub sensors: Vec<Spec>,
    /// His stack, lowest layer first.
    pub layers: Vec<LayerSpec>,
    /// His settings.
    pub settings: Settings,
}

impl Kit {
    /// Whether he can take `action`.
    pub fn can(&self, action: Ability) -> bool {
        if action == Ability::Walk { self.body.has_legs() } else { self.abilities.actions.contains(&action) }
    }

    /// The guard's actions and starting items. The actions include walking exactly if the body has a speed.
    pub fn starting_abilities(&self) -> Abilities {
        let mut abilities = self.abilities.clone();
        if self.body.has_legs() {
            abilities.actions.insert(Ability::Walk);
        } else {
            abilities.actions.remove(&Ability::Walk);
        }
        abilities
    }

    /// Checks everything but the parameters of sensors and layers, which their builders judge.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("speed", self.body.speed, 0.0..=MAX_SPEED)?;
        within("turn_rate", self.body.turn_rate, 0.0..=180.0)?;
        within("notice", self.body.notice, 0.0..=100.0)?;
        self.abilities.validate()?;
        count_within("sensors", self.sensors.len(), 0..=MAX_SENSORS)?;
        count_within("layers", self.layers.len(), 0..=MAX_LAYERS)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let key = format!("layers[{index}]");
            layer.validate().map_err(|problem| problem.under(&key))?;
            if self.layers[..index].iter().any(|earlier| earlier.name == layer.name) {
                let problem = format!("two layers are called `{}`; give one a `name`", layer.name);
                return Err(Invalid::new(problem).under(key));
            }
        }
        self.settings.validate()
    }
}

/// The limits that the world enforces on a guard's moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// Cells a tick. A fixed device has 0.
    pub speed: f32,
    /// Degrees a tick.
    pub turn_rate: f32,
    /// He notices objects and fallen comrades within this many cells, all round, if he has a line of sight.
    pub notice: f32,
}

impl Default for Body {
    fn default() -> Self {
        Self { speed: 0.5, turn_rate: 45.0, notice: 6.0 }
    }
}

impl Body {
    /// How far his hands reach, in cells.
    pub const ARM: f32 = 1.0;

    /// Whether he can walk.
    pub fn has_legs(&self) -> bool {
        self.speed > 0.0
    }
}
