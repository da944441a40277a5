//! The squad while a scenario is being checked, with the key at which each guard and layer is written.

use posse_scene::GuardSetup;

pub(crate) struct Roster {
    pub(crate) guards: Vec<GuardSetup>,
    pub(crate) recruit: GuardSetup,
    /// Every guard, including those that `squad.size` leaves out. Leaving one out should not make the file wrong.
    pub(crate) entries: Vec<RosterEntry>,
}

pub(crate) struct RosterEntry {
    pub(crate) setup: GuardSetup,
    /// The key of the guard's table. It is empty for a blank guard that only makes up the numbers.
    pub(crate) key: String,
    /// The key at which each of the guard's layers is written.
    pub(crate) layer_keys: Vec<String>,
}
