//! The briefing: everything that a guard is told when it joins. A guard never sees the scenario.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ability::{Abilities, Ability};
use crate::grid::Grid;
use crate::ids::{GuardId, Identity};
use crate::layer::LayerSpec;
use crate::limits::{MAX_LAYERS, MAX_SENSORS, MAX_SPEED};
use crate::prior::Prior;
use crate::random::Seed;
use crate::settings::Settings;
use crate::spec::{Invalid, Spec, count_within, within};
use crate::units::Metres;

/// The first message that the world sends to a guard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Briefing {
    /// The guard's name, run and incarnation.
    pub identity: Identity,
    /// The map.
    pub grid: Arc<Grid>,
    /// Whether `grid` is only the map's size, with floor everywhere, so that the guard must map the ground itself.
    #[serde(default)]
    pub is_map_unknown: bool,
    /// The guard's body, sensors, layers and settings.
    pub kit: Kit,
    /// The names of the targets, in the order of their ids.
    pub targets: Vec<String>,
    /// Where the guard expects each target to start a round. A target with no entry may start anywhere.
    #[serde(default)]
    pub priors: Vec<Prior>,
    /// The names of the guards so far, including this one.
    pub roster: Vec<GuardId>,
    /// The guard's own seed, a one-way hash of the run's seed.
    pub seed: Seed,
    /// The seed that decides which radio messages are lost or delayed.
    pub radio_seed: Seed,
}

impl Briefing {
    /// Creates the briefing of a lone guard with one target. Its seed follows from its run and its name. Set the other
    /// fields as needed.
    pub fn new(identity: Identity, grid: Arc<Grid>, kit: Kit) -> Self {
        let targets = vec!["intruder".to_owned()];
        let roster = vec![identity.guard.clone()];
        let seed = Seed(identity.run.0).derive(identity.guard.as_str());
        Self {
            identity,
            grid,
            is_map_unknown: false,
            kit,
            targets,
            priors: Vec::new(),
            roster,
            seed,
            radio_seed: Seed::default(),
        }
    }
}

/// What a guard starts with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kit {
    /// The limits of the guard's body.
    pub body: Body,
    /// The guard's actions and starting items. Whether it can walk depends only on its speed.
    pub abilities: Abilities,
    /// The guard's sensors, with the parameters that the guard assumes. The true ones may differ.
    pub sensors: Vec<Spec>,
    /// The guard's behaviour stack, lowest layer first.
    pub layers: Vec<LayerSpec>,
    /// The guard's belief, radio and teaming settings.
    pub settings: Settings,
}

impl Default for Kit {
    /// A guard who can walk and speak, and has no sensor and no layer.
    fn default() -> Self {
        Self {
            body: Body::default(),
            abilities: Abilities::to([Ability::Speak]),
            sensors: Vec::new(),
            layers: Vec::new(),
            settings: Settings::default(),
        }
    }
}

impl Kit {
    /// This kit with one more sensor.
    pub fn with_sensor(mut self, sensor: Spec) -> Self {
        self.sensors.push(sensor);
        self
    }

    /// This kit with one more layer, above the others.
    pub fn with_layer(mut self, layer: Spec) -> Self {
        self.layers.push(LayerSpec::new(layer));
        self
    }

    /// Whether the guard can take `action`.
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

    /// Checks everything but the parameters of sensors and layers, which their builders check.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("speed", self.body.speed, 0.0..=MAX_SPEED)?;
        within("run_speed", self.body.run_speed.unwrap_or(0.0), 0.0..=MAX_SPEED)?;
        within("turn_rate", self.body.turn_rate, 0.0..=180.0)?;
        within("notice", self.body.notice, 0.0..=1000.0)?;
        within("reach", self.body.reach, 0.01..=1000.0)?;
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
    /// The walking speed, in cells per tick. A fixed device has 0.
    pub speed: f32,
    /// The running speed, if the guard can go faster than it walks.
    #[serde(default)]
    pub run_speed: Option<f32>,
    /// The top turn rate, in degrees per tick.
    pub turn_rate: f32,
    /// The radius in cells within which the guard notices objects and fallen guards, in any direction, given a line of
    /// sight.
    pub notice: f32,
    /// The distance in cells within which the guard can catch a target, pick up an object or revive a guard.
    #[serde(default = "default_reach")]
    pub reach: f32,
}

fn default_reach() -> f32 {
    Body::ARM
}

impl Default for Body {
    fn default() -> Self {
        Self { speed: 0.5, run_speed: None, turn_rate: 45.0, notice: 6.0, reach: Self::ARM }
    }
}

impl Body {
    /// The default [`reach`](Self::reach), in cells.
    pub const ARM: f32 = 1.0;
    /// Half the width of a person, which is the room that a guard leaves when it cuts a corner.
    pub const RADIUS: Metres = Metres(0.3);

    /// Whether the body can walk.
    pub fn has_legs(&self) -> bool {
        self.speed > 0.0
    }

    /// The fastest that the body can go, in cells per tick.
    pub fn top_speed(&self) -> f32 {
        self.run_speed.filter(|_| self.has_legs()).map_or(self.speed, |running| running.max(self.speed))
    }
}
