//! The squad's response to a stimulus, as one guard takes part in it: which stimulus it attends to, the call that tells
//! its peers, and the election of those who go.

mod alarms;
mod context;
mod election;
mod incident;

pub(crate) use self::alarms::AlarmSender;
pub(crate) use self::context::ResponseContext;
pub(crate) use self::election::{Candidate, Election};
pub(crate) use self::incident::Incident;
