//! How a guard reacts to stimuli: what alerts it, for how long, and whether it goes to look.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::Point;
use crate::limits::MAX_GUARDS;
use crate::spec::{Invalid, within};
use crate::stimulus::StimulusKind;
use crate::units::Dimension;

/// What alerts a guard, how long it stays alert, and how it responds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AlertSettings {
    /// The ticks for which the guard stays suspicious after a stimulus. The default is 15 s.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub suspicious_for: Option<u64>,
    /// The ticks for which the guard keeps chasing after the last sighting. The default is 4 s.
    #[schemars(range(min = 1, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub chasing_for: Option<u64>,
    /// The ticks for which the guard searches after a chase or an alarm. The default is 30 s.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub searching_for: Option<u64>,
    /// The ticks after a search for which the guard is quicker to notice and to raise the alarm. The default is 60 s.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub wary_for: Option<u64>,
    /// The ticks that the guard stands still to radio a stimulus. The default is none.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub call_takes: Option<u64>,
    /// The guards that go to look at something suspicious. The default is 2.
    #[schemars(range(min = 0, max = MAX_GUARDS))]
    pub investigators: Option<usize>,
    /// The guards that leave their duties for a chase or a search. The default is 3.
    #[schemars(range(min = 0, max = MAX_GUARDS))]
    pub responders: Option<usize>,
    /// How much each kind of stimulus adds to the guard's suspicion.
    pub weights: Option<StimulusWeights>,
    /// The ground that the guard does not leave to investigate, search or chase.
    pub leash: Option<Leash>,
    /// Whether the guard aims its gaze afresh in every tick, whichever way it walks. That finds a target sooner, and looks
    /// like a machine.
    pub free_gaze: Option<bool>,
    /// The ticks before the guard barks the same cue again. The default is 5 s.
    #[schemars(range(min = 0, max = 1_000_000), extend("dimension" = Dimension::Duration))]
    pub bark_cooldown: Option<u64>,
}

impl AlertSettings {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn validate(&self) -> Result<(), Invalid> {
        let durations = [
            ("suspicious_for", self.suspicious_for, 1),
            ("chasing_for", self.chasing_for, 1),
            ("searching_for", self.searching_for, 0),
            ("wary_for", self.wary_for, 0),
            ("call_takes", self.call_takes, 0),
            ("bark_cooldown", self.bark_cooldown, 0),
        ];
        for (key, ticks, least) in durations {
            within(key, ticks.unwrap_or(least), least..=1_000_000)?;
        }
        within("investigators", self.investigators.unwrap_or(0), 0..=MAX_GUARDS)?;
        within("responders", self.responders.unwrap_or(0), 0..=MAX_GUARDS)?;
        self.weights.unwrap_or_default().validate().map_err(|problem| problem.under("weights"))?;
        self.leash.map_or(Ok(()), Leash::validate).map_err(|problem| problem.under("leash"))
    }
}

/// What each kind of stimulus adds to a guard's suspicion. The guard is suspicious from 1, and searches from 2.5.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StimulusWeights {
    /// A footstep or a thrown stone.
    #[schemars(range(min = 0, max = 100))]
    pub noise: f32,
    /// A trail.
    #[schemars(range(min = 0, max = 100))]
    pub scent: f32,
    /// A detection by a tripwire, a pad or any other sensor that is not visual.
    #[schemars(range(min = 0, max = 100))]
    pub signal: f32,
    /// A tip-off.
    #[schemars(range(min = 0, max = 100))]
    pub tip: f32,
    /// A peer that stops answering its radio.
    #[schemars(range(min = 0, max = 100))]
    pub silence: f32,
    /// Something seen while the awareness meter is not yet full.
    #[schemars(range(min = 0, max = 100))]
    pub glimpse: f32,
    /// A fallen peer, or the guard's own knock-out once it wakes.
    #[schemars(range(min = 0, max = 100))]
    pub body: f32,
    /// A door that is not as it should be.
    #[schemars(range(min = 0, max = 100))]
    pub door: f32,
    /// A lamp that is not as it should be.
    #[schemars(range(min = 0, max = 100))]
    pub lamp: f32,
    /// Missing loot.
    #[schemars(range(min = 0, max = 100))]
    pub theft: f32,
    /// A radioed alarm. From 1 the guard takes it as it is, from 0.5 as merely suspicious, and below that not at all.
    #[schemars(range(min = 0, max = 100))]
    pub report: f32,
}

impl Default for StimulusWeights {
    fn default() -> Self {
        Self {
            noise: 1.0,
            scent: 1.0,
            signal: 2.0,
            tip: 2.0,
            silence: 1.5,
            glimpse: 1.5,
            body: 3.0,
            door: 1.5,
            lamp: 1.5,
            theft: 3.0,
            report: 1.0,
        }
    }
}

impl StimulusWeights {
    /// The weight of one of the guard's own stimuli. A sighting has none, since it always starts a chase.
    pub fn of(self, kind: StimulusKind) -> Option<f32> {
        Some(match kind {
            StimulusKind::Noise => self.noise,
            StimulusKind::Scent => self.scent,
            StimulusKind::Signal => self.signal,
            StimulusKind::Tip => self.tip,
            StimulusKind::Door => self.door,
            StimulusKind::Lamp => self.lamp,
            StimulusKind::Theft => self.theft,
            StimulusKind::Silence => self.silence,
            StimulusKind::Glimpse => self.glimpse,
            StimulusKind::Body | StimulusKind::Blow => self.body,
            StimulusKind::Sighting => return None,
        })
    }

    fn validate(self) -> Result<(), Invalid> {
        let weights = [
            ("noise", self.noise),
            ("scent", self.scent),
            ("signal", self.signal),
            ("tip", self.tip),
            ("silence", self.silence),
            ("glimpse", self.glimpse),
            ("body", self.body),
            ("door", self.door),
            ("lamp", self.lamp),
            ("theft", self.theft),
            ("report", self.report),
        ];
        weights.into_iter().try_for_each(|(key, weight)| within(key, weight, 0.0..=100.0))
    }
}

/// The ground within `radius` of a point, of a box, or of the guard's own posts and routes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table such as `{ radius = 6 }`")]
#[non_exhaustive]
pub struct Leash {
    /// The point, or one corner of the box. Without it, the leash is tied to the guard's posts and routes.
    #[schemars(extend("corner" = true))]
    pub at: Option<Point>,
    /// The opposite corner of the box.
    #[schemars(extend("corner" = true))]
    pub to: Option<Point>,
    /// How far beyond that the guard may go, in cells.
    #[schemars(range(min = 0, max = 10_000), extend("dimension" = Dimension::Length))]
    pub radius: f32,
}

impl Leash {
    fn validate(self) -> Result<(), Invalid> {
        if self.to.is_some() && self.at.is_none() {
            return Err(Invalid::new("a box needs its other corner, `at`").under("to"));
        }
        within("radius", self.radius, 0.0..=10_000.0)
    }
}
