//! Wire conversions for check-ins, claims, alarms and abilities.

use posse_common::ability::Abilities;
use posse_common::geometry::Pose;
use posse_common::ids::{GuardId, Tick, check_name};
use posse_common::limits::{MAX_CHECK_IN_ENTRIES, MAX_HOPS, MAX_REACH};
use posse_common::spec::{Invalid, length_within, parse, within};
use posse_common::stimulus::{Alarm, Responder, Stimulus, StimulusKind};
use posse_common::team::{Alert, Announcement, CheckIn, Claim, Intent};

use super::{all, bounded, known, names, optional, required};
use crate::v1;

impl From<&Abilities> for v1::Abilities {
    fn from(abilities: &Abilities) -> Self {
        Self { actions: names(&abilities.actions), items: names(&abilities.items) }
    }
}

impl TryFrom<v1::Abilities> for Abilities {
    type Error = Invalid;

    /// An action that this build does not know is left out.
    fn try_from(wire: v1::Abilities) -> Result<Self, Invalid> {
        let mut abilities = Self::to(wire.actions.into_iter().filter_map(|action| parse(action.into()).ok()));
        abilities.items = wire.items.into_iter().collect();
        abilities.validate()?;
        Ok(abilities)
    }
}

/// Converts a layer's requirements. Unlike in a guard's abilities, an unknown action is an error.
pub(super) fn requirements(wire: v1::Abilities) -> Result<Abilities, Invalid> {
    parse(serde_json::json!({ "actions": wire.actions, "items": wire.items }))
}

impl From<Claim> for v1::Claim {
    fn from(Claim { intent, goal }: Claim) -> Self {
        let intent = match intent {
            Intent::Chase => v1::Intent::Chase,
            Intent::Cover => v1::Intent::Cover,
            _ => v1::Intent::Search,
        };
        Self { intent: intent.into(), goal: Some(goal.into()) }
    }
}

impl TryFrom<v1::Claim> for Claim {
    type Error = Invalid;

    fn try_from(wire: v1::Claim) -> Result<Self, Invalid> {
        let intent = match known("intent", wire.intent)? {
            v1::Intent::Unspecified | v1::Intent::Search => Intent::Search,
            v1::Intent::Chase => Intent::Chase,
            v1::Intent::Cover => Intent::Cover,
        };
        Ok(Self { intent, goal: required("goal", wire.goal)? })
    }
}

impl From<&Announcement> for v1::Announcement {
    fn from(news: &Announcement) -> Self {
        Self {
            origin: news.origin.as_ref().map(GuardId::to_string),
            age: news.age,
            hops_left: news.hops_left,
            position: Some(news.position.into()),
            claim: news.claim.map(Into::into),
        }
    }
}

impl TryFrom<v1::Announcement> for Announcement {
    type Error = Invalid;

    fn try_from(wire: v1::Announcement) -> Result<Self, Invalid> {
        within("hops_left", wire.hops_left, 0..=MAX_HOPS)?;
        Ok(Self {
            origin: optional("origin", wire.origin)?,
            age: wire.age,
            hops_left: wire.hops_left,
            position: required("position", wire.position)?,
            claim: optional("claim", wire.claim)?,
        })
    }
}

impl From<&Alarm> for v1::Alarm {
    fn from(Alarm { stimulus, responders, hops_left }: &Alarm) -> Self {
        Self {
            kind: stimulus.kind.to_string(),
            alert: stimulus.alert.to_string(),
            position: Some(stimulus.at.into()),
            tick: stimulus.tick.0,
            witness: stimulus.witness.to_string(),
            fallen: stimulus.fallen.as_ref().map(GuardId::to_string),
            responders: all(responders),
            hops_left: *hops_left,
        }
    }
}

impl TryFrom<v1::Alarm> for Alarm {
    type Error = Invalid;

    fn try_from(wire: v1::Alarm) -> Result<Self, Invalid> {
        within("hops_left", wire.hops_left, 0..=MAX_HOPS)?;
        let kind = parse(wire.kind.into()).unwrap_or(StimulusKind::Signal);
        let alert = parse::<Alert>(wire.alert.into()).unwrap_or_default().max(Alert::Suspicious);
        let witness = required("witness", Some(wire.witness))?;
        let mut stimulus =
            Stimulus::new(kind, alert, required("position", wire.position)?, Tick(wire.tick), witness);
        stimulus.fallen = optional("fallen", wire.fallen)?;
        let responders = bounded("responders", wire.responders, MAX_REACH)?;
        Ok(Self { stimulus, responders, hops_left: wire.hops_left })
    }
}

impl From<&Responder> for v1::Responder {
    fn from(Responder { guard, position, tick }: &Responder) -> Self {
        Self { guard: guard.to_string(), position: Some((*position).into()), tick: tick.0 }
    }
}

impl TryFrom<v1::Responder> for Responder {
    type Error = Invalid;

    fn try_from(wire: v1::Responder) -> Result<Self, Invalid> {
        let guard = required("guard", Some(wire.guard))?;
        Ok(Self { guard, position: required("position", wire.position)?, tick: Tick(wire.tick) })
    }
}

impl From<&CheckIn> for v1::CheckIn {
    fn from(check_in: &CheckIn) -> Self {
        let vouch = |(guard, tick): &(GuardId, Tick)| v1::Vouch { guard: guard.to_string(), tick: tick.0 };
        Self {
            records_digest: check_in.records_digest,
            position: Some(check_in.pose.position.into()),
            heading: check_in.pose.heading,
            claim: check_in.claim.map(Into::into),
            duties: check_in.duties.clone(),
            abilities: Some((&check_in.abilities).into()),
            answers_silence: check_in.answers_silence,
            raises_alarms: check_in.raises_alarms,
            next: check_in.next.0,
            wants_answer: check_in.wants_answer,
            vouches: check_in.vouches.iter().map(vouch).collect(),
        }
    }
}

impl TryFrom<v1::CheckIn> for CheckIn {
    type Error = Invalid;

    fn try_from(wire: v1::CheckIn) -> Result<Self, Invalid> {
        within("heading", wire.heading, 0.0..=360.0)?;
        length_within("duties", wire.duties.len(), 0..=MAX_CHECK_IN_ENTRIES)?;
        length_within("vouches", wire.vouches.len(), 0..=MAX_CHECK_IN_ENTRIES)?;
        for duty in &wire.duties {
            check_name(duty).map_err(|bad| bad.under("duties"))?;
        }
        let vouch = |vouch: v1::Vouch| Ok((required("vouches", Some(vouch.guard))?, Tick(vouch.tick)));
        let mut check_in = Self::default();
        check_in.pose = Pose { position: required("position", wire.position)?, heading: wire.heading };
        check_in.claim = optional("claim", wire.claim)?;
        check_in.abilities = optional("abilities", wire.abilities)?.unwrap_or_default();
        check_in.vouches = wire.vouches.into_iter().map(vouch).collect::<Result<_, Invalid>>()?;
        check_in.duties = wire.duties;
        check_in.records_digest = wire.records_digest;
        check_in.next = Tick(wire.next);
        check_in.answers_silence = wire.answers_silence;
        check_in.raises_alarms = wire.raises_alarms;
        check_in.wants_answer = wire.wants_answer;
        Ok(check_in)
    }
}
