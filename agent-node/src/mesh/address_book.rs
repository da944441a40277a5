//! The address book: the latest known incarnation and address of each peer in one run.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use posse_common::ids::{GuardId, Identity};
use posse_common::limits::MAX_GUARDS;
use posse_common::spec::Invalid;
use posse_proto::v1;
use posse_runtime::net::{Address, GUARD_PORT};

/// For this long after a peer calls, the contact that the peer gave takes precedence over gossip about the peer.
const DIRECT_CONTACT_TTL: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Contact {
    pub(super) identity: Identity,
    pub(super) address: Address<GUARD_PORT>,
}

impl From<&Contact> for v1::Contact {
    fn from(contact: &Contact) -> Self {
        Self { identity: Some((&contact.identity).into()), address: contact.address.to_string() }
    }
}

impl TryFrom<v1::Contact> for Contact {
    type Error = Invalid;

    fn try_from(wire: v1::Contact) -> Result<Self, Invalid> {
        let identity = wire.identity.ok_or_else(|| Invalid::new("a contact needs an identity"))?;
        Ok(Self { identity: identity.try_into()?, address: wire.address.parse().map_err(Invalid::new)? })
    }
}

#[derive(Debug)]
pub(super) struct AddressBook {
    me: Contact,
    others: BTreeMap<GuardId, Contact>,
    /// When each peer last called with the contact that is stored for it.
    called: BTreeMap<GuardId, Instant>,
}

impl AddressBook {
    pub(super) fn new(me: Contact) -> Self {
        Self { me, others: BTreeMap::new(), called: BTreeMap::new() }
    }

    pub(super) fn get(&self, guard: &GuardId) -> Option<&Contact> {
        self.others.get(guard)
    }

    pub(super) fn others(&self) -> impl ExactSizeIterator<Item = &Contact> + Clone {
        self.others.values()
    }

    pub(super) fn to_wire(&self) -> Vec<v1::Contact> {
        self.others().chain([&self.me]).map(Into::into).collect()
    }

    /// Records a caller's own contact, and returns whether the entry changed. The contact replaces any entry except a
    /// newer incarnation that has also called recently, so a forged incarnation does not last.
    pub(super) fn record_caller(&mut self, contact: Contact, now: Instant) -> bool {
        let guard = contact.identity.guard.clone();
        let is_superseded = self.is_fresh(&guard, now)
            && self.others[&guard].identity.incarnation > contact.identity.incarnation;
        if is_superseded {
            return false;
        }
        let mut changed = false;
        if self.others.get(&guard) != Some(&contact) {
            changed = self.insert(contact);
        }
        if self.others.contains_key(&guard) {
            self.called.insert(guard, now);
        }
        changed
    }

    /// Merges a peer's address book, and returns whether any entry changed. The newer incarnation wins, and invalid
    /// entries are skipped.
    pub(super) fn merge(&mut self, book: Vec<v1::Contact>, now: Instant) -> bool {
        let mut changed = false;
        for contact in book.into_iter().filter_map(|wire| Contact::try_from(wire).ok()) {
            let Identity { guard, incarnation, .. } = &contact.identity;
            let is_newer =
                self.others.get(guard).is_none_or(|known| *incarnation > known.identity.incarnation);
            if is_newer && !self.is_fresh(guard, now) {
                changed |= self.insert(contact);
            }
        }
        changed
    }

    fn is_fresh(&self, guard: &GuardId, now: Instant) -> bool {
        self.called.get(guard).is_some_and(|&called| now.duration_since(called) < DIRECT_CONTACT_TTL)
    }

    /// Stores `contact` and returns true, unless the book is full or the contact is this guard or belongs to another
    /// run.
    fn insert(&mut self, contact: Contact) -> bool {
        let Identity { run, guard, .. } = &contact.identity;
        let has_room = self.others.len() < MAX_GUARDS || self.others.contains_key(guard);
        let belongs = has_room && *run == self.me.identity.run && *guard != self.me.identity.guard;
        if belongs {
            self.others.insert(guard.clone(), contact);
        }
        belongs
    }
}

#[cfg(test)]
mod tests {
    use posse_common::ids::{Incarnation, RunId};

    use super::*;

    fn contact(run: u64, guard: &str, incarnation: u32, address: &str) -> Contact {
        let identity = Identity {
            run: RunId(run),
            guard: guard.parse().unwrap(),
            incarnation: Incarnation(incarnation),
        };
        Contact { identity, address: address.parse().unwrap() }
    }

    #[test]
    fn the_newer_incarnation_of_this_run_wins() {
        let mut book = AddressBook::new(contact(1, "ada", 1, "here"));
        let mut merge = |contact: Contact| book.merge(vec![(&contact).into()], Instant::now());
        assert!(merge(contact(1, "bob", 2, "new")));
        assert!(!merge(contact(1, "bob", 1, "old")));
        assert!(!merge(contact(2, "bob", 3, "elsewhere")));
        assert!(!merge(contact(1, "ada", 9, "impostor")));
        assert_eq!(book.others().collect::<Vec<_>>(), [&contact(1, "bob", 2, "new")]);
    }

    #[test]
    fn a_forged_incarnation_is_replaced_by_the_guard_that_keeps_calling() {
        let mut book = AddressBook::new(contact(1, "ada", 1, "here"));
        let start = Instant::now();
        let real = contact(1, "bob", 1, "real");
        let forged = contact(1, "bob", u32::MAX, "forged");
        assert!(book.record_caller(forged.clone(), start));
        assert!(!book.record_caller(real.clone(), start + DIRECT_CONTACT_TTL / 2));
        assert!(book.record_caller(real.clone(), start + DIRECT_CONTACT_TTL));
        assert!(!book.merge(vec![(&forged).into()], start + DIRECT_CONTACT_TTL));
        assert_eq!(book.others().collect::<Vec<_>>(), [&real]);
    }
}
