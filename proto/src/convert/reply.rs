//! Wire conversions for a guard's reply to the world.

use posse_common::ids::{ObjectId, Tick};
use posse_common::limits::MAX_NOTES;
use posse_common::reply::{Action, Counters, Deed, Reply};
use posse_common::spec::Invalid;

use super::{all, bounded, name, optional, required};
use crate::v1;

impl From<(Tick, &Reply)> for v1::Reply {
    fn from((tick, reply): (Tick, &Reply)) -> Self {
        Self {
            tick: tick.0,
            action: Some((&reply.action).into()),
            counters: Some(reply.counters.into()),
            digest: reply.digest,
            report: reply.report.as_ref().map(Into::into),
            notes: all(&reply.notes),
        }
    }
}

impl TryFrom<v1::Reply> for Reply {
    type Error = Invalid;

    fn try_from(wire: v1::Reply) -> Result<Self, Invalid> {
        let mut reply = Self::new(optional("action", wire.action)?.unwrap_or_default());
        reply.counters = wire.counters.unwrap_or_default().into();
        reply.digest = wire.digest;
        reply.report = optional("report", wire.report)?;
        reply.notes = bounded("notes", wire.notes, MAX_NOTES)?;
        Ok(reply)
    }
}

impl From<&Action> for v1::Action {
    fn from(action: &Action) -> Self {
        let deed = match &action.deed {
            Some(Deed::PickUp(object)) => Some(v1::action::Deed::PickUp(object.0)),
            Some(Deed::Revive(guard)) => Some(v1::action::Deed::Revive(guard.to_string())),
            Some(Deed::Radio) => Some(v1::action::Deed::Radio(true)),
            Some(Deed::Operate(fixture, on)) => {
                Some(v1::action::Deed::Operate(v1::Operate { fixture: fixture.clone(), on: *on }))
            }
            _ => None,
        };
        Self {
            move_to: action.move_to.map(Into::into),
            face: action.face,
            deed,
            bark: action.bark.clone(),
            torch: action.is_torch_lit,
        }
    }
}

impl TryFrom<v1::Action> for Action {
    type Error = Invalid;

    fn try_from(wire: v1::Action) -> Result<Self, Invalid> {
        if wire.face.is_some_and(|heading| !heading.is_finite()) {
            return Err(Invalid::new("is not finite").under("face"));
        }
        let mut action = Self::new(optional("move_to", wire.move_to)?, wire.face);
        action.deed = match wire.deed {
            Some(v1::action::Deed::PickUp(object)) => Some(Deed::PickUp(ObjectId(object))),
            Some(v1::action::Deed::Revive(guard)) => Some(Deed::Revive(required("revive", Some(guard))?)),
            Some(v1::action::Deed::Radio(true)) => Some(Deed::Radio),
            Some(v1::action::Deed::Operate(v1::Operate { fixture, on })) => {
                Some(Deed::Operate(name("operate", fixture)?, on))
            }
            Some(v1::action::Deed::Radio(false)) | None => None,
        };
        action.bark = wire.bark.map(|cue| name("bark", cue)).transpose()?;
        action.is_torch_lit = wire.torch;
        Ok(action)
    }
}

macro_rules! convert_counters {
    ($($field:ident),*) => {
        impl From<Counters> for v1::Counters {
            fn from(counters: Counters) -> Self {
                Self { $($field: counters.$field),* }
            }
        }

        impl From<v1::Counters> for Counters {
            fn from(wire: v1::Counters) -> Self {
                let mut counters = Self::default();
                $(counters.$field = wire.$field;)*
                counters
            }
        }
    };
}
convert_counters!(
    belief_messages,
    belief_bytes,
    transfers,
    stale_messages,
    lost_messages,
    dropped_messages,
    repeated_messages,
    radio_bytes
);
