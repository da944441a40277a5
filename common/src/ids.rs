//! Newtypes for names and counters, so that they cannot be mixed up.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Add;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use crate::limits::MAX_NAME_BYTES;
use crate::spec::Invalid;

macro_rules! counter {
    ($(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub $inner);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

counter! {
    /// World time. The first tick is 1, and ticks never reset.
    Tick(u64)
}
counter! {
    /// One hunt, from the intruder's entry to capture or escape. The first round is 1.
    Round(u32)
}
counter! {
    /// How many times a guard has joined this run.
    Incarnation(u32)
}
counter! {
    /// Identifies one run of the world process. It never affects a result.
    RunId(u64)
}
counter! {
    /// A target's index in the briefing's list of targets.
    TargetId(u32)
}

counter! {
    /// Identifies an object on the floor.
    ObjectId(u32)
}

impl Tick {
    /// Ticks since `earlier`, or 0 if that is in the future.
    pub fn since(self, earlier: Tick) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<u64> for Tick {
    type Output = Tick;

    fn add(self, ticks: u64) -> Tick {
        Tick(self.0.saturating_add(ticks))
    }
}

impl TargetId {
    /// The id as an index into per-target lists.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A guard's name, unique within a run.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct GuardId {
    /// The first bytes of the name, padded with zeros, as a number that sorts as they do. Guards look one another up in
    /// every tick, and this settles most comparisons.
    prefix: u64,
    name: Arc<str>,
}

impl GuardId {
    const PREFIX_BYTES: usize = 8;

    /// `name` has no control character, and so no zero byte.
    fn new(name: &str) -> Self {
        let byte = |index| name.as_bytes().get(index).copied().unwrap_or(0);
        Self { prefix: u64::from_be_bytes(std::array::from_fn(byte)), name: name.into() }
    }

    /// The name that stands in the `guard` field of log events about no guard in particular.
    #[doc(hidden)]
    pub const WORLD: &'static str = "world";

    /// The names that recruits take, in order.
    #[doc(hidden)]
    pub fn recruits() -> impl Iterator<Item = GuardId> {
        (1_u32..).map(|number| Self::new(&format!("recruit-{number}")))
    }

    /// Whether this is a recruit's name, `recruit-N`, under which any process may join.
    #[doc(hidden)]
    pub fn is_recruit(&self) -> bool {
        self.name.strip_prefix("recruit-").is_some_and(|number| number.parse::<u32>().is_ok())
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.name
    }
}

impl Ord for GuardId {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.prefix.cmp(&other.prefix).then_with(|| {
            if self.name.len() < Self::PREFIX_BYTES { Ordering::Equal } else { self.name.cmp(&other.name) }
        })
    }
}

impl PartialOrd for GuardId {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for GuardId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for GuardId {}

impl Serialize for GuardId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}

impl fmt::Debug for GuardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GuardId").field(&self.name).finish()
    }
}

impl FromStr for GuardId {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        check_name(name)?;
        if name == Self::WORLD {
            return Err(Invalid::new("the name `world` is reserved for the world's own log events"));
        }
        Ok(Self::new(name))
    }
}

impl TryFrom<String> for GuardId {
    type Error = Invalid;

    fn try_from(name: String) -> Result<Self, Invalid> {
        name.parse()
    }
}

impl fmt::Display for GuardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// Checks the name of a guard, target or layer.
#[doc(hidden)]
pub fn check_name(name: &str) -> Result<(), Invalid> {
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        return Err(Invalid::new(format!("a name needs 1 to {MAX_NAME_BYTES} bytes, not {}", name.len())));
    }
    if name.chars().any(char::is_control) {
        return Err(Invalid::new(format!("the name {name:?} has a control character")));
    }
    Ok(())
}

/// The identity of a guard's process. The world issues it when the guard joins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Identity {
    /// The run that the guard joined.
    pub run: RunId,
    /// The guard's name.
    pub guard: GuardId,
    /// 1 when the guard first joins, and one more each time it rejoins.
    pub incarnation: Incarnation,
}

/// Identifies one message within a run. It prints as `guard/incarnation/sequence`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MessageId {
    /// The sender.
    pub guard: GuardId,
    /// The sender's incarnation.
    pub incarnation: Incarnation,
    /// Counts from 1 within the incarnation.
    pub sequence: u64,
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.guard, self.incarnation, self.sequence)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::GuardId;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn guards_sort_as_their_names_do(first in "a{5,8}[aé]{0,2}", second in "a{5,8}[aé]{0,2}") {
            let [one, other] = [&first, &second].map(|name| name.parse::<GuardId>().unwrap());
            prop_assert_eq!((one.cmp(&other), one == other), (first.cmp(&second), first == second));
        }
    }
}
