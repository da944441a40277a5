//! Replies that the world must ignore. A checked run sends them in every tick, so that the checker would see their effect.

use posse_common::ids::{Identity, Incarnation, RunId};
use posse_common::observation::Observation;
use posse_common::reply::{Action, Reply};

/// The same guard in another run, and in its previous incarnation.
pub(crate) fn stale_identities(identity: &Identity) -> [Identity; 2] {
    let other_run = Identity { run: RunId(!identity.run.0), ..identity.clone() };
    let superseded = Identity { incarnation: Incarnation(identity.incarnation.0 - 1), ..identity.clone() };
    [other_run, superseded]
}

/// A reply that turns the guard round, which would show in the body if the world obeyed it.
pub(crate) fn forged_reply(observation: &Observation) -> Reply {
    let backwards = observation.pose.heading + 170.0;
    Reply::new(Action::new(Some(observation.pose.position.offset(backwards, 1.0)), Some(backwards)))
}
