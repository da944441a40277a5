//! Levels and squads by their handles. A handle is a number and no address, so a stale one is an error and not a crash.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use posse_squad::{Heat, Level, Line, Squad};
use posse_squad_recorder::Recorder;

use crate::status::{Failure, PosseStatus, guarded};

/// A level. No handle is 0, and none is used twice.
pub type PosseLevel = u64;
/// A squad. No handle is 0, and none is used twice.
pub type PosseSquad = u64;

pub(crate) static LEVELS: Table<Level> = Table::new("level");
pub(crate) static SQUADS: Table<Session> = Table::new("squad");
/// The tables share it, so that a level's handle is no squad's.
static LAST_HANDLE: AtomicU64 = AtomicU64::new(0);

/// A squad, with the memory that the caller's pointers lead into.
pub(crate) struct Session {
    pub(crate) squad: Squad,
    pub(crate) recorder: Option<Recorder<File>>,
    pub(crate) names: Names,
    pub(crate) save: Vec<u8>,
    pub(crate) lines: Vec<Line>,
    pub(crate) heat: Heat,
}

/// Each name as a C string, which stays at one address for the life of the squad.
#[derive(Default)]
pub(crate) struct Names(BTreeMap<String, CString>);

pub(crate) struct Table<T> {
    what: &'static str,
    entries: Mutex<BTreeMap<u64, Arc<Mutex<T>>>>,
}

impl Session {
    pub(crate) fn new(squad: Squad) -> Self {
        Self {
            squad,
            recorder: None,
            names: Names::default(),
            save: Vec::new(),
            lines: Vec::new(),
            heat: Heat::default(),
        }
    }
}

impl Names {
    pub(crate) fn get(&mut self, name: &str) -> *const c_char {
        if let Some(known) = self.0.get(name) {
            return known.as_ptr();
        }
        self.0.entry(name.to_owned()).or_insert(CString::new(name).unwrap_or_default()).as_ptr()
    }
}

impl<T> Table<T> {
    const fn new(what: &'static str) -> Self {
        Self { what, entries: Mutex::new(BTreeMap::new()) }
    }

    pub(crate) fn add(&self, value: T) -> u64 {
        let handle = LAST_HANDLE.fetch_add(1, Ordering::Relaxed) + 1;
        self.entries().insert(handle, Arc::new(Mutex::new(value)));
        handle
    }

    /// The table is not locked meanwhile, so that squads on different threads do not wait for one another.
    pub(crate) fn with<R>(
        &self,
        handle: u64,
        body: impl FnOnce(&mut T) -> Result<R, Failure>,
    ) -> Result<R, Failure> {
        let entry = self.entries().get(&handle).cloned().ok_or_else(|| self.stale(handle))?;
        let broken =
            || Failure::new(PosseStatus::Internal, format!("an earlier call has broken this {}", self.what));
        body(&mut *entry.lock().map_err(|_| broken())?)
    }

    pub(crate) fn remove(&self, handle: u64) -> Result<(), Failure> {
        self.entries().remove(&handle).map(drop).ok_or_else(|| self.stale(handle))
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<Mutex<T>>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stale(&self, handle: u64) -> Failure {
        Failure::new(
            PosseStatus::StaleHandle,
            format!("{handle} is no {}, or one that has been freed", self.what),
        )
    }
}

/// The body of an exported function that works on a squad.
pub(crate) fn with_session(
    squad: PosseSquad,
    body: impl FnOnce(&mut Session) -> Result<(), Failure>,
) -> PosseStatus {
    guarded(|| SQUADS.with(squad, body))
}

/// The same, for one that only passes its arguments on.
pub(crate) fn with_squad(
    squad: PosseSquad,
    body: impl FnOnce(&mut Squad) -> Result<(), posse_squad::Error>,
) -> PosseStatus {
    with_session(squad, |session| Ok(body(&mut session.squad)?))
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::{posse_last_error, posse_squad_free, posse_update};

    #[test]
    fn a_panic_is_a_status_and_leaves_a_squad_that_can_only_be_freed() {
        let squad = SQUADS.add(Session::new(Squad::new(Level::from_text("..", 1.0).unwrap(), "").unwrap()));
        assert_eq!(with_squad(squad, |_| panic!("{}", "é".repeat(600))), PosseStatus::Internal);
        let message = unsafe { CStr::from_ptr(posse_last_error()) }.to_str().unwrap();
        assert!(message.starts_with("Posse has a bug: éé") && message.len() == 1023, "{message}");
        assert_eq!(posse_update(squad, 0.1), PosseStatus::Internal);
        assert_eq!(posse_squad_free(squad), PosseStatus::Ok);
    }
}
