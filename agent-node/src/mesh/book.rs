//! The address book of one run.

use std::collections::BTreeMap;

use posse_common::ids::{GuardId, Identity};
use posse_common::limits::MAX_GUARDS;
use posse_common::spec::Invalid;
use posse_proto::v1;
use posse_shell::net::{Address, GUARD_PORT};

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
pub(super) struct Book {
    me: Contact,
    others: BTreeMap<GuardId, Contact>,
}

impl Book {
    pub(super) fn new(me: Contact) -> Self {
        Self { me, others: BTreeMap::new() }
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

    /// Whether `contact` was news. The newer incarnation wins, and other runs are ignored.
    pub(super) fn learn(&mut self, contact: Contact) -> bool {
        let Identity { run, guard, incarnation } = &contact.identity;
        let is_newer = match self.others.get(guard) {
            Some(known) => *incarnation > known.identity.incarnation,
            None => self.others.len() < MAX_GUARDS,
        };
        let is_news = is_newer && *run == self.me.identity.run && *guard != self.me.identity.guard;
        if is_news {
            self.others.insert(guard.clone(), contact);
        }
        is_news
    }

    /// Whether any of a peer's book was news. A bad entry does not spoil the rest.
    pub(super) fn learn_all(&mut self, book: Vec<v1::Contact>) -> bool {
        let contacts = book.into_iter().filter_map(|wire| Contact::try_from(wire).ok());
        contacts.filter(|contact| self.learn(contact.clone())).count() > 0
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
        let mut book = Book::new(contact(1, "ada", 1, "here"));
        assert!(book.learn(contact(1, "bob", 2, "new")));
        assert!(!book.learn(contact(1, "bob", 1, "old")));
        assert!(!book.learn(contact(2, "bob", 3, "elsewhere")));
        assert!(!book.learn(contact(1, "ada", 9, "impostor")));
        assert_eq!(book.others().collect::<Vec<_>>(), [&contact(1, "bob", 2, "new")]);
    }
}
