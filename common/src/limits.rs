//! The bound on every list, queue and table. Outside data is checked against these on the way in.

/// Cells along one side of a map.
pub const MAX_MAP_SIDE: u32 = 4096;
/// Guards in one run, recruits and fixed devices included.
pub const MAX_GUARDS: usize = 1024;
/// Targets in one run.
pub const MAX_TARGETS: usize = 64;
/// Bytes in the name of a guard, target or layer.
pub const MAX_NAME_BYTES: usize = 64;
/// Sensors on one guard.
pub const MAX_SENSORS: usize = 16;
/// Particles in one belief.
pub const MAX_PARTICLES: usize = 1_000_000;
/// Particles in one radio message.
pub const MAX_MESSAGE_PARTICLES: usize = 10_000;
/// Guards named in an observation as being in radio reach.
pub const MAX_REACH: usize = 16;
/// Top-level layers in one stack.
pub const MAX_LAYERS: usize = 256;
/// `move` layers in one run, and so holder records in one guard's table.
pub const MAX_RECORDS: usize = 1024;
/// Holder records in one radio message.
pub const MAX_RECORDS_PER_MESSAGE: usize = 32;
/// Messages in one batch.
pub const MAX_BATCH: usize = 256;
/// Messages that a guard holds until they are due.
pub const MAX_INBOX: usize = 4096;
/// Ticks after which a message is void, and after which it need not be remembered as seen.
pub const MESSAGE_LIFETIME_TICKS: u64 = 200;
/// Cells that a path search expands in one tick.
pub const PLANNING_BUDGET: usize = 5000;
/// Cells that a body or particle moves in one tick.
pub const MAX_SPEED: f32 = 100.0;
/// Tiles in one patch of evidence.
pub const MAX_TILES: usize = 4096;
/// Sightings in one message of evidence.
pub const MAX_SIGHTINGS: usize = 16;
/// Times that evidence may be sent on its way, the first included.
pub const MAX_HOPS: u32 = 16;
/// Sequences of evidence remembered for each origin.
pub const MAX_REMEMBERED_EVIDENCE: usize = 256;
/// Ticks of trail that a target leaves.
pub const MAX_TRAIL: usize = 1000;
/// Behaviours inside one hierarchical layer, at every depth together.
pub const MAX_PARTS: usize = 64;
/// Kinds of item in one run, and so in one inventory or list of requirements.
pub const MAX_ITEM_KINDS: usize = 64;
/// Objects on the floor.
pub const MAX_OBJECTS: usize = 100_000;
/// Objects, and also fallen comrades, in one observation.
pub const MAX_NOTICED: usize = 16;
/// Duties, and also vouches, in one check-in.
pub const MAX_CHECK_IN_ENTRIES: usize = 64;
/// Particles in the sketches of one report, over all targets.
pub const SKETCH_PARTICLES: usize = 1000;
/// Notes in one reply.
pub const MAX_NOTES: usize = 64;
