//! Newtypes for names and counters, so that they cannot be mixed up.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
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
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct GuardId {
    /// The first bytes of the name, padded with zeros. Guards look one another up in every tick, so a usual name is
    /// compared as one integer, and copied without touching the heap.
    prefix: [u8; Self::PREFIX_BYTES],
    /// The whole of a name that is longer.
    long: Option<Arc<String>>,
}

impl GuardId {
    const PREFIX_BYTES: usize = 16;

    /// `name` has no control character, and so no zero byte.
    fn new(name: &str) -> Self {
        let prefix = std::array::from_fn(|index| name.as_bytes().get(index).copied().unwrap_or(0));
        Self { prefix, long: (name.len() > Self::PREFIX_BYTES).then(|| Arc::new(name.to_owned())) }
    }

    /// A number that sorts as the prefix does.
    #[inline]
    fn rank(&self) -> u128 {
        u128::from_be_bytes(self.prefix)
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
        self.as_str().strip_prefix("recruit-").is_some_and(|number| number.parse::<u32>().is_ok())
    }

    /// The name as text.
    pub fn as_str(&self) -> &str {
        match &self.long {
            Some(name) => name,
            None => {
                let length = Self::PREFIX_BYTES - self.rank().trailing_zeros() as usize / 8;
                std::str::from_utf8(&self.prefix[..length]).expect("the prefix is the whole name")
            }
        }
    }
}

impl Ord for GuardId {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.long, &other.long) {
            (None, None) => self.rank().cmp(&other.rank()),
            (own, others) => (self.rank(), own).cmp(&(other.rank(), others)),
        }
    }
}

impl PartialOrd for GuardId {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for GuardId {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        for &word in self.prefix.as_chunks().0 {
            state.write_u64(u64::from_le_bytes(word));
        }
        if let Some(name) = &self.long {
            state.write(&name.as_bytes()[Self::PREFIX_BYTES..]);
        }
    }
}

impl Serialize for GuardId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl fmt::Debug for GuardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GuardId").field(&self.as_str()).finish()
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
        self.as_str().fmt(f)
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
        fn guards_sort_as_their_names_do(first in "a{13,16}[aé]{0,2}", second in "a{13,16}[aé]{0,2}") {
            let [one, other] = [&first, &second].map(|name| name.parse::<GuardId>().unwrap());
            prop_assert_eq!((one.cmp(&other), one == other), (first.cmp(&second), first == second));
            prop_assert_eq!(one.as_str(), first);
        }
    }
}
