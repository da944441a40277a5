#ifndef POSSE_H
#define POSSE_H

/* Made by cbindgen from bindings/c/src. Do not edit. docs/engines.md is the manual. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The loudness of a thrown stone.
#define POSSE_STONE 4.0

// A size of cell that suits people in buildings, in metres.
#define POSSE_DEFAULT_CELL 0.5

// What every function but `posse_last_error` returns. A call that is refused changes nothing.
//
// Every pointer must be null or point to as many values as its count says, and text is UTF-8 that ends with a zero.
// Any thread may call any function.
enum PosseStatus
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  // The call has worked.
  POSSE_STATUS_OK = 0,
  // A value is malformed or out of range, or a name is unknown.
  POSSE_STATUS_INVALID = 1,
  // A pointer that is needed is null.
  POSSE_STATUS_NULL_POINTER = 2,
  // A handle has been freed or has despawned, or never was one.
  POSSE_STATUS_STALE_HANDLE = 3,
  // The bytes are not a whole save that this library can read.
  POSSE_STATUS_DAMAGED_SAVE = 4,
  // A recording could not be written, and has stopped. The rest of the call has worked.
  POSSE_STATUS_IO = 5,
  // Posse has a bug. The squad can now only be freed.
  POSSE_STATUS_INTERNAL = 6,
};
#ifndef __cplusplus
typedef int32_t PosseStatus;
#endif // __cplusplus

// What a `PosseLine` shows.
enum PosseShape
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  // The edge of a cone or of a torch's beam, cut short by walls.
  POSSE_SHAPE_SIGHT = 0,
  // The range of any other sensor.
  POSSE_SHAPE_SENSOR = 1,
  // The guard's path.
  POSSE_SHAPE_PATH = 2,
  // A cross where the guard thinks that an intruder is.
  POSSE_SHAPE_PEAK = 3,
  // The edge of the grid's floor.
  POSSE_SHAPE_WALL = 4,
};
#ifndef __cplusplus
typedef int32_t PosseShape;
#endif // __cplusplus

// How a guard moves.
enum PosseGait
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  // The guard stands, although it may have a destination.
  POSSE_GAIT_STAND = 0,
  // The guard walks.
  POSSE_GAIT_WALK = 1,
  // The guard runs.
  POSSE_GAIT_RUN = 2,
};
#ifndef __cplusplus
typedef int32_t PosseGait;
#endif // __cplusplus

// A guard's alert level.
enum PosseAlert
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  // Nothing has happened lately.
  POSSE_ALERT_CALM = 0,
  // Something is worth a look.
  POSSE_ALERT_SUSPICIOUS = 1,
  // The guard knows that an intruder is about.
  POSSE_ALERT_SEARCHING = 2,
  // The guard or a comrade has just seen an intruder.
  POSSE_ALERT_CHASING = 3,
};
#ifndef __cplusplus
typedef int32_t PosseAlert;
#endif // __cplusplus

// What a `PosseEvent` is.
enum PosseEventKind
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  // The door, locker or lamp `name` is now open or lit if `is_on`. `guard` is 0 for a locker that swings shut.
  POSSE_EVENT_KIND_SWITCHED = 0,
  // `guard` has woken `patient`.
  POSSE_EVENT_KIND_REVIVED = 1,
  // `guard` has picked up an object of the kind `name`, which lay `at`.
  POSSE_EVENT_KIND_PICKED_UP = 2,
};
#ifndef __cplusplus
typedef int32_t PosseEventKind;
#endif // __cplusplus

// Who changed a door, a lamp or some loot.
enum PosseCause
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  // A guard who sees the change takes it for a clue.
  POSSE_CAUSE_INTRUDER = 0,
  // Guards expect the change.
  POSSE_CAUSE_ROUTINE = 1,
};
#ifndef __cplusplus
typedef int32_t PosseCause;
#endif // __cplusplus

// What the engine's own ray casts say that a guard sees of an intruder.
enum PosseSight
#ifdef __cplusplus
  : int32_t
#endif // __cplusplus
 {
  // The guard's own cone decides, on the level's grid.
  POSSE_SIGHT_BY_GRID = 0,
  // The guard cannot see the intruder.
  POSSE_SIGHT_HIDDEN = 1,
  // The share `exposure` of the intruder is in view, and the guard's awareness fills accordingly.
  POSSE_SIGHT_EXPOSED = 2,
  // The guard has seen the intruder, and its awareness is full at once.
  POSSE_SIGHT_SEEN = 3,
};
#ifndef __cplusplus
typedef int32_t PosseSight;
#endif // __cplusplus

// A squad. No handle is 0, and none is used twice.
typedef uint64_t PosseSquad;

// A point or a direction on the ground, in metres.
typedef struct {
  // The first horizontal axis.
  float x;
  // The second, which is z in most 3D engines.
  float y;
} PosseVec2;

// Where a body is, and which way it looks.
typedef struct {
  // In metres.
  PosseVec2 position;
  // A direction, of any length but 0.
  PosseVec2 facing;
} PossePose;

// A guard of one squad. It is never 0, is never used again, and stays valid across a save.
typedef uint32_t PosseGuard;

// An intruder, by its index among the `[[targets]]`. The first is 0.
typedef uint32_t PosseIntruder;

// One straight line of a debug shape.
typedef struct {
  // One end.
  PosseVec2 from;
  // The other end.
  PosseVec2 to;
  // What the line is part of.
  PosseShape shape;
} PosseLine;

// A belief, as the probability of each cell.
typedef struct {
  // `columns * rows` numbers, row by row from the least x and y. They are the squad's, and last until its next `posse_heat`.
  const float *values;
  // The corner with the least x and y.
  PosseVec2 origin;
  // The side of a cell, in metres.
  float cell;
  // The number of cells along x.
  uint32_t columns;
  // The number of cells along y.
  uint32_t rows;
} PosseHeat;

// A level. No handle is 0, and none is used twice.
typedef uint64_t PosseLevel;

// What one guard wants its body to do, and its state of mind.
typedef struct {
  // The tick at which these orders were given.
  uint64_t tick;
  // A cue to voice, such as "spotted", or null. It is there only until the next update.
  const char *bark;
  // Where the squad has walked the body, or else where the game last placed it.
  PossePose pose;
  // Where the guard wants to be, if `has_destination`. `posse_path` gives a way there.
  PosseVec2 destination;
  // A point to turn towards. The guard sees only where the body faces.
  PosseVec2 look_at;
  // How to move.
  PosseGait gait;
  // The speed of that gait, in metres a second.
  float speed;
  // The fastest that the guard turns, in degrees a second.
  float turn_rate;
  // The guard's fullest awareness meter, from 0 to 1.
  float awareness;
  // The guard's alert level.
  PosseAlert alert;
  // The intruder that the guard can lay hands on, if `is_touching`.
  PosseIntruder touched;
  // Whether the guard has somewhere to go.
  bool has_destination;
  // Whether an intruder is within the guard's reach. The game decides what comes of that.
  bool is_touching;
  // Whether the guard has its torch lit.
  bool is_torch_lit;
  // Whether the guard is making a radio call. A takedown in time stops the alarm.
  bool is_radioing;
  // Whether the guard is knocked out or dead.
  bool is_down;
} PosseOrders;

// Something that a guard did, for the game to show. The squad already counts it as done.
typedef struct {
  // The name of a fixture or a kind of object, or null.
  const char *name;
  // Which of the other fields apply.
  PosseEventKind kind;
  // The guard who did it.
  PosseGuard guard;
  // The guard who woke.
  PosseGuard patient;
  // Where the object lay.
  PosseVec2 at;
  // The fixture's new state.
  bool is_on;
} PosseEvent;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Adds a guard. `role` may be null, for the role `blank`. A `route` of one point is a post, and a longer one is a patrol.
// The squad walks the body until the first `posse_place`.
PosseStatus posse_spawn(PosseSquad squad,
                        const char *name,
                        const char *role,
                        PossePose pose,
                        const PosseVec2 *route,
                        size_t route_count,
                        PosseGuard *guard);

// Removes a guard. Its comrades take over its patrol and suspect nothing, unless it had been taken down.
PosseStatus posse_despawn(PosseSquad squad, PosseGuard guard);

// Lists the guards. Like every list, it writes at most `capacity` items, and sets `count` to the number that there are.
PosseStatus posse_guards(PosseSquad squad,
                         PosseGuard *buffer,
                         size_t capacity,
                         size_t *count);

// Finds the guard called `name`.
PosseStatus posse_find_guard(PosseSquad squad, const char *name, PosseGuard *guard);

// A guard's name. Like all text that a squad gives out, it lasts as long as the squad, and equal texts have one address.
PosseStatus posse_guard_name(PosseSquad squad,
                             PosseGuard guard,
                             const char **name);

// Says where a guard's body is at the end of this frame. From now on the game moves it. A pose off the floor counts as the
// nearest floor.
PosseStatus posse_place(PosseSquad squad,
                        PosseGuard guard,
                        PossePose pose);

// Puts a guard's body at `pose`. From now on the squad walks it, and the `pose` of its orders says where it is.
PosseStatus posse_walk_from(PosseSquad squad,
                            PosseGuard guard,
                            PossePose pose);

// Takes a guard down until a comrade revives it, or until `posse_wake`.
PosseStatus posse_knock_out(PosseSquad squad, PosseGuard guard);

// Takes a guard down, so that no comrade can revive it.
PosseStatus posse_kill(PosseSquad squad, PosseGuard guard);

// Gets a guard back on its feet.
PosseStatus posse_wake(PosseSquad squad, PosseGuard guard);

// Finds the intruder that is called `name` in `[[targets]]`.
PosseStatus posse_find_intruder(PosseSquad squad, const char *name, PosseIntruder *intruder);

// Says where an intruder is at the end of this frame. Guards learn of that only through their senses.
PosseStatus posse_place_intruder(PosseSquad squad, PosseIntruder intruder, PosseVec2 position);

// Takes an intruder's body out of the level until it is placed again. Guards are not told, and go on hunting it.
PosseStatus posse_remove_intruder(PosseSquad squad,
                                  PosseIntruder intruder);

// Says whether an intruder runs, which makes its footsteps loud.
PosseStatus posse_set_running(PosseSquad squad, PosseIntruder intruder, bool is_running);

// Tells the guards that an intruder has been caught or has got away. They hunt it no more until `posse_new_round`.
PosseStatus posse_retire_intruder(PosseSquad squad,
                                  PosseIntruder intruder);

// Makes the guards calm, and wipes their beliefs. Every intruder is at large again.
PosseStatus posse_new_round(PosseSquad squad);

// Lists the lines of one guard's sensors and path, and of the peaks of its beliefs.
PosseStatus posse_shapes(PosseSquad squad,
                         PosseGuard guard,
                         PosseLine *buffer,
                         size_t capacity,
                         size_t *count);

// Lists the lines round the floor, with closed doors as wall. They show where the grid differs from the game.
PosseStatus posse_wall_shapes(PosseSquad squad, PosseLine *buffer, size_t capacity, size_t *count);

// Where `guard` believes that `intruder` is. If `guard` is 0, it is the mean over all who are awake.
PosseStatus posse_heat(PosseSquad squad, PosseGuard guard, PosseIntruder intruder, PosseHeat *heat);

// Makes a noise, which travels round walls. A guard hears it with the probability
// `loudness * (1 - path length / range of its hearing)`.
PosseStatus posse_noise(PosseSquad squad, PosseVec2 at, float loudness);

// Opens or closes a door or a locker, switches a lamp, or takes or returns loot. `cause` is a `PosseCause`.
PosseStatus posse_switch(PosseSquad squad, const char *fixture, bool is_on, int32_t cause);

// Whether a door or a locker is open, a lamp is lit, or loot is in its place.
PosseStatus posse_is_on(PosseSquad squad, const char *fixture, bool *is_on);

// Tells a guard that an intruder is probably within `radius` metres of `at`.
PosseStatus posse_tip(PosseSquad squad, PosseGuard guard, PosseIntruder intruder, PosseVec2 at, float radius);

// Gives the result of the engine's own ray casts, which the guard believes whatever the grid says. `sight` is a
// `PosseSight`, and `exposure` is from 0 to 1. The report holds until the next one, or for half a second.
PosseStatus posse_report_sight(PosseSquad squad,
                               PosseGuard guard,
                               PosseIntruder intruder,
                               int32_t sight,
                               float exposure);

// Says that a guard has heard something at `at`, by the engine's own acoustics.
PosseStatus posse_report_sound(PosseSquad squad, PosseGuard guard, PosseVec2 at);

// Gives the next tick's reading of the guard's sensor of the kind `sensor`, such as the one number 1 for a `pad` that has
// been stepped on. No numbers mean that it sensed nothing. Lengths are in cells.
PosseStatus posse_report_reading(PosseSquad squad,
                                 PosseGuard guard,
                                 const char *sensor,
                                 PosseIntruder intruder,
                                 const float *values,
                                 size_t count);

// Makes a level from a text map: `#` is wall, `.` floor, `~` glass, and `1` to `9` foliage. Each character is `cell` metres
// wide. The first is at the origin, and y grows from each line to the next.
PosseStatus posse_level_from_text(const char *map,
                                  float cell,
                                  PosseLevel *level);

// The same, from `columns * rows` bytes, row by row. Any but 0 is wall.
PosseStatus posse_level_from_cells(uint32_t columns,
                                   uint32_t rows,
                                   const uint8_t *cells,
                                   float cell,
                                   PosseLevel *level);

// Makes a level that is floor from `min` to `max`, except for the walls. Wall i has the next `sizes[i]` of `points`. It is a
// solid polygon, or a line if it has two.
PosseStatus posse_level_from_walls(PosseVec2 min,
                                   PosseVec2 max,
                                   const PosseVec2 *points,
                                   size_t point_count,
                                   const uint32_t *sizes,
                                   size_t wall_count,
                                   float cell,
                                   PosseLevel *level);

// Makes a level that is floor on a navmesh, each of whose triangles is three of `indices` into `vertices`. The floor is
// widened by the `agent_radius` with which the mesh was baked.
PosseStatus posse_level_from_navmesh(const PosseVec2 *vertices,
                                     size_t vertex_count,
                                     const uint32_t *indices,
                                     size_t index_count,
                                     float agent_radius,
                                     float cell,
                                     PosseLevel *level);

// Moves a level, so that its corner with the least x and y is at `origin`.
PosseStatus posse_level_set_origin(PosseLevel level, PosseVec2 origin);

// Says that y points up the screen, so that the viewer draws the level the right way round. The first row of a text map or
// of cells is then the one with the greatest y.
PosseStatus posse_level_set_y_up(PosseLevel level);

// Writes the level as a text map, with which to check what became of a game's geometry. `count` includes the final zero.
PosseStatus posse_level_to_text(PosseLevel level,
                                char *buffer,
                                size_t capacity,
                                size_t *count);

// Frees a level. The squads that were made on it are not affected.
PosseStatus posse_level_free(PosseLevel level);

// Reads a guard's orders.
PosseStatus posse_orders(PosseSquad squad, PosseGuard guard, PosseOrders *orders);

// Lists the corners of a way to the guard's destination, nearest first.
PosseStatus posse_path(PosseSquad squad, PosseGuard guard, PosseVec2 *buffer, size_t capacity, size_t *count);

// Moves `pose` as a body would that obeys the guard's orders for `seconds`. It is a controller for a game that has none.
PosseStatus posse_follow(PosseSquad squad,
                         PosseGuard guard,
                         PossePose pose,
                         float seconds,
                         PossePose *moved);

// Lists what the guards did to the level and to one another in the last update.
PosseStatus posse_events(PosseSquad squad, PosseEvent *buffer, size_t capacity, size_t *count);

// Records the squad to a new file, which `posse replay` opens. A file that exists is never overwritten.
PosseStatus posse_start_recording(PosseSquad squad, const char *path);

// Finishes the recording, if there is one.
PosseStatus posse_stop_recording(PosseSquad squad);

// Makes a squad on `level`. `roles` is TOML in the words of a scenario file, and may be "".
PosseStatus posse_squad_new(PosseLevel level, const char *roles, PosseSquad *squad);

// Frees a squad, with every name and buffer that it has given out. It finishes any recording.
PosseStatus posse_squad_free(PosseSquad squad);

// Moves the squad on by a frame of `seconds`. Call it after saying where the bodies are, and before reading the orders.
PosseStatus posse_update(PosseSquad squad,
                         double seconds);

// Lets at most this many guards think in one update, or any number if it is 0. With too few, orders come late.
PosseStatus posse_set_budget(PosseSquad squad,
                             uint32_t guards);

// How many seconds the guards are behind the game, because of the budget.
PosseStatus posse_lag(PosseSquad squad, double *seconds);

// The seconds until the squad next samples the game. A game that ends a frame there needs no interpolation.
PosseStatus posse_seconds_to_next_tick(PosseSquad squad, double *seconds);

// Saves everything, the level and the roles included. The bytes are the squad's, and last until its next save.
PosseStatus posse_save(PosseSquad squad,
                       const uint8_t **bytes,
                       size_t *size);

// Makes a squad that goes on exactly as the saved one would have. Its guards have the same handles.
PosseStatus posse_load(const uint8_t *bytes, size_t size, PosseSquad *squad);

// The message of this thread's last failure, or "" if it has had none. The next failure overwrites it.
const char *posse_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* POSSE_H */
