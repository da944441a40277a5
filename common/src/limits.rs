//! The bound on every list, queue and table of a running squad. Outside data is checked against these on input.
//!
//! `docs/faults.md` has the same table, and a test keeps the two equal.

/// Cells along one side of a map.
pub const MAX_MAP_SIDE: u32 = 4096;
/// Guards in one run, recruits and fixed devices included.
pub const MAX_GUARDS: usize = 1024;
/// Targets in one run.
pub const MAX_TARGETS: usize = 64;
/// Objects on the floor.
pub const MAX_OBJECTS: usize = 100_000;
/// Changed cells in one observation, and so cells in all doors, lockers and vents together.
pub const MAX_CHANGED_CELLS: usize = 4096;
/// Doors, lamps, lockers, vents and loot in one level.
pub const MAX_FIXTURES: usize = 1024;
/// Cells that a lamp's light reaches.
pub const MAX_LAMP_RADIUS: f32 = 128.0;
/// Painted regions of light in one level.
pub const MAX_LIGHT_REGIONS: usize = 4096;
/// Cells from a guard within which it sees fixtures, and maps unknown ground.
pub const MAX_MAPPING_RANGE: i32 = 128;
/// Blocks of 8 by 8 cells in one message of map news, and separately fixtures.
pub const MAX_MAP_NEWS: usize = 64;
/// Blocks of 8 by 8 cells in one observation, and that a report shows as seen.
pub const MAX_REPORTED_BLOCKS: usize = 16_384;
/// Faults in one scenario.
pub const MAX_FAULTS: usize = 10_000;
/// Kinds of item in one run, and so in one inventory or list of requirements.
pub const MAX_ITEM_KINDS: usize = 64;
/// Bytes in the name of a guard, target, layer or kind.
pub const MAX_NAME_BYTES: usize = 64;
/// Bytes in a reason, a note, a status or a recruit's key.
pub const MAX_TEXT_BYTES: usize = 512;
/// Cells that a body or particle moves in one tick.
pub const MAX_SPEED: f32 = 100.0;
/// Ticks of trail that a target leaves.
pub const MAX_TRAIL: usize = 1000;
/// Noises made by observers that are waiting for the next tick.
pub const MAX_PENDING_NOISES: usize = 64;
/// The most tip-offs that one guard gets in one tick.
pub const MAX_TIPS: usize = 16;
/// The most regions in the prior of one target.
pub const MAX_PRIOR_REGIONS: usize = 16_384;

/// Sensors on one guard.
pub const MAX_SENSORS: usize = 16;
/// Numbers in a reading that is radioed.
pub const MAX_READING_VALUES: usize = 64;
/// Particles in one belief.
pub const MAX_PARTICLES: usize = 1_000_000;
/// Particles in every belief of every guard together, which take 40 to 100 bytes each.
pub const MAX_SQUAD_PARTICLES: u64 = 150_000_000;
/// Top-level layers in one stack.
pub const MAX_LAYERS: usize = 256;
/// Behaviours inside one hierarchical layer, at every depth together.
pub const MAX_PARTS: usize = 64;
/// Nesting depth of layer groups.
pub const MAX_GROUP_DEPTH: usize = 4;
/// Points of one route.
pub const MAX_WAYPOINTS: usize = 1000;
/// `move` layers in one run, and so holder records in one guard's table.
pub const MAX_RECORDS: usize = 1024;
/// Cells that a path search expands in one tick.
pub const PLANNING_BUDGET: usize = 5000;

/// Guards named in an observation as being in radio reach.
pub const MAX_REACH: usize = 16;
/// Objects in one observation, and separately fallen guards.
pub const MAX_NOTICED: usize = 16;
/// Particles in the sketches of one report, over all targets.
pub const SKETCH_PARTICLES: usize = 1000;
/// Points of one route that a report shows.
pub const MAX_PLACES: usize = 256;
/// Notes in one reply.
pub const MAX_NOTES: usize = 2000;

/// Messages in one batch, and messages waiting to be batched.
pub const MAX_BATCH: usize = 256;
/// Particles in one radio message.
pub const MAX_MESSAGE_PARTICLES: usize = 10_000;
/// Bytes in the opaque payload of a fusion rule.
pub const MAX_OPAQUE_BYTES: usize = 1_048_576;
/// Bytes in all the opaque payloads that a guard sends in one tick. A batch then fits in one gRPC message.
pub const MAX_OPAQUE_BYTES_PER_TICK: usize = 3_145_728;
/// Tiles in one patch of evidence.
pub const MAX_TILES: usize = 4096;
/// The most origins whose evidence a guard can make up or pass on, itself included.
pub const MAX_LEDGER_ORIGINS: usize = 32;
/// Sightings in one message of evidence.
pub const MAX_SIGHTINGS: usize = 16;
/// Holder records in one radio message.
pub const MAX_RECORDS_PER_MESSAGE: usize = 32;
/// Duties in one check-in, and separately vouches.
pub const MAX_CHECK_IN_ENTRIES: usize = 64;
/// Hops that evidence may travel, including the origin's own transmission.
pub const MAX_HOPS: u32 = 16;
/// Ticks that a routine message may wait to share a batch.
pub const MAX_LINGER: u64 = 10;
/// Ticks after which a message expires, and the most by which its tick may be ahead of the receiver's.
pub const MESSAGE_LIFETIME_TICKS: u64 = 200;
/// Ticks of silence that a guard can announce in advance.
pub const MAX_ANNOUNCED_SILENCE: u64 = 3000;

/// Messages that a guard holds until they are due.
pub const MAX_INBOX: usize = 4096;
/// Messages from one sender that a guard holds until they are due.
pub const MAX_INBOX_PER_SENDER: usize = 1024;
/// Patches about one target that a guard fuses from one sender in one tick.
pub const MAX_PATCHES_PER_TICK: usize = 128;
/// Message sequence numbers remembered for each sender.
pub const MAX_REMEMBERED_MESSAGES: usize = 512;
/// Evidence sequence numbers remembered for each origin, and evidence kept while a guard waits for a catch-up.
pub const MAX_REMEMBERED_EVIDENCE: usize = 256;
/// Batches queued for one peer.
pub const MAX_QUEUED_BATCHES: usize = 16;
/// Messages queued at either end of one world stream.
pub const MAX_QUEUED_TICKS: usize = 256;

/// Bytes in one gRPC message from the world, which may hold the largest map.
pub const MAX_WORLD_MESSAGE_BYTES: usize = 67_108_864;
/// Bytes in one gRPC message from a guard to the world, which may hold all the guard's particles.
pub const MAX_REPLY_BYTES: usize = 16_777_216;
/// Bytes in one gRPC message between guards.
pub const MAX_PEER_MESSAGE_BYTES: usize = 4_194_304;
/// Bytes that a guard accepts from one peer between two ticks.
pub const MAX_PEER_BYTES_PER_TICK: usize = 8_388_608;
/// Nested messages and strings in one gRPC message, unless it is the world's.
pub const MAX_WIRE_PARTS: usize = 131_072;
/// Nested messages and strings directly inside one message.
pub const MAX_WIRE_LIST: usize = 2048;
/// Depth of nested messages.
pub const MAX_WIRE_DEPTH: usize = 64;
/// Connections to one listener.
pub const MAX_CONNECTIONS: usize = 4096;
/// Unauthenticated connections to one listener. One more closes the oldest.
pub const MAX_PENDING_CONNECTIONS: usize = 256;
/// Seconds that a connection has to authenticate.
pub const HANDSHAKE_SECONDS: u64 = 5;
/// Bytes of log that wait for standard error to be read.
pub const MAX_QUEUED_LOG_BYTES: usize = 1_048_576;
/// Calls in progress on one connection.
pub const MAX_CALLS: u32 = 64;

/// Observers of one world, and their queued orders.
pub const MAX_WATCHERS: usize = 64;
/// Frames queued for one observer. An observer that falls further behind skips to the newest.
pub const MAX_QUEUED_FRAMES: usize = 4;
/// Events in one frame.
pub const MAX_FRAME_EVENTS: usize = 4096;
/// Frames that a live viewer keeps.
pub const MAX_KEPT_FRAMES: usize = 3000;
/// Bytes in the frames that a live viewer keeps.
pub const MAX_KEPT_FRAME_BYTES: usize = 100_663_296;

/// Names of guards in the logs that `posse traffic` reads at once.
pub const MAX_TRAFFIC_NAMES: usize = 4096;
/// Events that `posse traffic` follows or draws at once.
pub const MAX_TRAFFIC_EVENTS: usize = 100_000;
/// Bytes in a line that `posse traffic` reads. A longer line is skipped.
pub const MAX_LOG_LINE_BYTES: usize = 65_536;
/// Bytes in the scenario and map files that `posse compose` puts into a Compose file.
pub const MAX_COMPOSE_INPUT_BYTES: usize = 33_554_432;
