/* Each mistake that a caller can make gives a status and a message, and leaves the squad usable. */

#include <math.h>
#include <string.h>

#include "../examples/check.h"

static int failures = 0;

static void expect(int line, PosseStatus status, PosseStatus wanted, const char *words) {
    if (status != wanted || !strstr(posse_last_error(), words)) {
        fprintf(stderr, "line %d: the status is %d, and the message is: %s\n", line, status, posse_last_error());
        failures++;
    }
}

#define EXPECT(status, words, call) expect(__LINE__, call, POSSE_STATUS_##status, words)

static const PosseVec2 HERE = {0.5f, 0.5f};
static const PossePose POSE = {{0.5f, 0.5f}, {1.0f, 0.0f}};

static void null_pointers(PosseLevel level, PosseSquad squad, PosseGuard guard) {
    uint64_t handle;
    uint32_t number;
    size_t count;
    const uint8_t *bytes;
    bool flag;
    EXPECT(NULL_POINTER, "`map`", posse_level_from_text(NULL, 1.0f, &handle));
    EXPECT(NULL_POINTER, "`level`", posse_level_from_text("..", 1.0f, NULL));
    EXPECT(NULL_POINTER, "`cells`", posse_level_from_cells(2, 2, NULL, 1.0f, &handle));
    EXPECT(NULL_POINTER, "`points`", posse_level_from_walls(HERE, HERE, NULL, 2, &number, 1, 1.0f, &handle));
    EXPECT(NULL_POINTER, "`sizes`", posse_level_from_walls(HERE, HERE, &HERE, 1, NULL, 1, 1.0f, &handle));
    EXPECT(NULL_POINTER, "`vertices`", posse_level_from_navmesh(NULL, 3, NULL, 0, 0.5f, 1.0f, &handle));
    EXPECT(NULL_POINTER, "`indices`", posse_level_from_navmesh(&HERE, 1, NULL, 3, 0.5f, 1.0f, &handle));
    EXPECT(NULL_POINTER, "`buffer`", posse_level_to_text(level, NULL, 1, &count));
    EXPECT(NULL_POINTER, "`roles`", posse_squad_new(level, NULL, &handle));
    EXPECT(NULL_POINTER, "`squad`", posse_squad_new(level, "", NULL));
    EXPECT(NULL_POINTER, "`name`", posse_spawn(squad, NULL, NULL, POSE, NULL, 0, &number));
    EXPECT(NULL_POINTER, "`route`", posse_spawn(squad, "bob", NULL, POSE, NULL, 2, &number));
    EXPECT(NULL_POINTER, "`guard`", posse_spawn(squad, "bob", NULL, POSE, NULL, 0, NULL));
    EXPECT(INVALID, "bob", posse_find_guard(squad, "bob", &number));
    EXPECT(NULL_POINTER, "`buffer`", posse_guards(squad, NULL, 4, &count));
    EXPECT(NULL_POINTER, "`count`", posse_guards(squad, NULL, 0, NULL));
    EXPECT(NULL_POINTER, "`name`", posse_find_guard(squad, NULL, &number));
    EXPECT(NULL_POINTER, "`name`", posse_guard_name(squad, guard, NULL));
    EXPECT(NULL_POINTER, "`intruder`", posse_find_intruder(squad, "intruder", NULL));
    EXPECT(NULL_POINTER, "`orders`", posse_orders(squad, guard, NULL));
    EXPECT(NULL_POINTER, "`count`", posse_path(squad, guard, NULL, 0, NULL));
    EXPECT(NULL_POINTER, "`moved`", posse_follow(squad, guard, POSE, 0.1f, NULL));
    EXPECT(NULL_POINTER, "`buffer`", posse_events(squad, NULL, 1, &count));
    EXPECT(NULL_POINTER, "`count`", posse_shapes(squad, guard, NULL, 0, NULL));
    EXPECT(NULL_POINTER, "`buffer`", posse_wall_shapes(squad, NULL, 1, &count));
    EXPECT(NULL_POINTER, "`heat`", posse_heat(squad, 0, 0, NULL));
    EXPECT(NULL_POINTER, "`fixture`", posse_switch(squad, NULL, true, POSSE_CAUSE_INTRUDER));
    EXPECT(NULL_POINTER, "`fixture`", posse_is_on(squad, NULL, &flag));
    EXPECT(NULL_POINTER, "`values`", posse_report_reading(squad, guard, "cone", 0, NULL, 2));
    EXPECT(NULL_POINTER, "`seconds`", posse_lag(squad, NULL));
    EXPECT(NULL_POINTER, "`seconds`", posse_seconds_to_next_tick(squad, NULL));
    EXPECT(NULL_POINTER, "`size`", posse_save(squad, &bytes, NULL));
    EXPECT(NULL_POINTER, "`bytes`", posse_load(NULL, 100, &handle));
    EXPECT(NULL_POINTER, "`path`", posse_start_recording(squad, NULL));
}

static void stale_handles(PosseLevel level, PosseSquad squad) {
    PosseSquad freed;
    PosseGuard gone;
    PosseOrders orders;
    CHECK(posse_squad_new(level, "", &freed));
    CHECK(posse_squad_free(freed));
    EXPECT(STALE_HANDLE, "freed", posse_update(freed, 0.1));
    EXPECT(STALE_HANDLE, "freed", posse_squad_free(freed));
    EXPECT(STALE_HANDLE, "0 is no squad", posse_update(0, 0.1));
    EXPECT(STALE_HANDLE, "no squad", posse_update(level, 0.1));
    EXPECT(STALE_HANDLE, "no level", posse_level_free(squad));
    CHECK(posse_spawn(squad, "cy", NULL, POSE, NULL, 0, &gone));
    CHECK(posse_despawn(squad, gone));
    EXPECT(STALE_HANDLE, "has despawned", posse_orders(squad, gone, &orders));
    EXPECT(STALE_HANDLE, "has despawned", posse_place(squad, gone, POSE));
    EXPECT(STALE_HANDLE, "has despawned", posse_despawn(squad, gone));
    EXPECT(STALE_HANDLE, "never was", posse_knock_out(squad, 99));
    EXPECT(STALE_HANDLE, "no intruder 1", posse_place_intruder(squad, 1, HERE));
}

static void bad_values(PosseLevel level, PosseSquad squad, PosseGuard guard) {
    const PosseVec2 nowhere = {NAN, 0.0f};
    const PossePose lost = {nowhere, POSE.facing};
    const float reading[] = {1.0f, INFINITY};
    uint64_t handle;
    uint32_t number = 2;
    PossePose moved;
    EXPECT(INVALID, "cell", posse_level_from_text("..", NAN, &handle));
    EXPECT(INVALID, "UTF-8", posse_level_from_text("\xff", 1.0f, &handle));
    EXPECT(INVALID, "add up to 2", posse_level_from_walls(HERE, HERE, &HERE, 1, &number, 1, 1.0f, &handle));
    EXPECT(INVALID, "3 indices", posse_level_from_navmesh(&HERE, 1, &number, 1, 0.5f, 1.0f, &handle));
    EXPECT(INVALID, "cannot have", posse_level_from_navmesh(&HERE, (size_t)-1, NULL, 0, 0.5f, 1.0f, &handle));
    EXPECT(INVALID, "origin", posse_level_set_origin(level, nowhere));
    EXPECT(INVALID, "line 1", posse_squad_new(level, "preset = 'brutal'", &handle));
    EXPECT(INVALID, "NaN", posse_update(squad, NAN));
    EXPECT(INVALID, "-1", posse_update(squad, -1.0));
    EXPECT(INVALID, "position", posse_spawn(squad, "bob", NULL, lost, NULL, 0, &number));
    EXPECT(INVALID, "route", posse_spawn(squad, "bob", NULL, POSE, &nowhere, 1, &number));
    EXPECT(INVALID, "position", posse_place(squad, guard, lost));
    EXPECT(INVALID, "facing", posse_walk_from(squad, guard, (PossePose){HERE, nowhere}));
    EXPECT(INVALID, "position", posse_follow(squad, guard, lost, 0.1f, &moved));
    EXPECT(INVALID, "NaN", posse_follow(squad, guard, POSE, NAN, &moved));
    EXPECT(INVALID, "position", posse_place_intruder(squad, 0, nowhere));
    EXPECT(INVALID, "loudness", posse_noise(squad, HERE, NAN));
    EXPECT(INVALID, "radius", posse_tip(squad, guard, 0, HERE, NAN));
    EXPECT(INVALID, "at", posse_report_sound(squad, guard, nowhere));
    EXPECT(INVALID, "exposure", posse_report_sight(squad, guard, 0, POSSE_SIGHT_EXPOSED, NAN));
    EXPECT(INVALID, "-1 is no PosseSight", posse_report_sight(squad, guard, 0, -1, 0.0f));
    EXPECT(INVALID, "2 is no PosseCause", posse_switch(squad, "door", true, 2));
    EXPECT(INVALID, "not finite", posse_report_reading(squad, guard, "cone", 0, reading, 2));
    EXPECT(INVALID, "length 2", posse_report_reading(squad, guard, "cone", 0, reading, 1));
}

static void damaged_saves(PosseSquad squad) {
    const uint8_t *bytes;
    size_t size;
    PosseSquad loaded;
    CHECK(posse_save(squad, &bytes, &size));
    uint8_t *copy = malloc(size);
    if (copy == NULL) exit(1);
    for (size_t place = 0; place < size; place += place < 32 ? 1 : size / 50) {
        memcpy(copy, bytes, size);
        EXPECT(DAMAGED_SAVE, "save", posse_load(copy, place, &loaded));
        copy[place] ^= 0x10;
        EXPECT(DAMAGED_SAVE, "save", posse_load(copy, size, &loaded));
    }
    free(copy);
}

int main(int argc, char **argv) {
    PosseLevel level;
    PosseSquad squad;
    PosseGuard guard;
    CHECK(posse_level_from_text("......\n......", 1.0f, &level));
    CHECK(posse_squad_new(level, "", &squad));
    CHECK(posse_spawn(squad, "ada", NULL, POSE, NULL, 0, &guard));
    CHECK(posse_update(squad, 0.3));
    null_pointers(level, squad, guard);
    stale_handles(level, squad);
    bad_values(level, squad, guard);
    damaged_saves(squad);
    EXPECT(IO, "exists", posse_start_recording(squad, argv[argc - 1]));
    CHECK(posse_update(squad, 0.3));
    CHECK(posse_squad_free(squad));
    CHECK(posse_level_free(level));
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
