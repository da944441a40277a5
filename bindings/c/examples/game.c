/* A small game with no graphics: a thief robs a vault and hides, and guards hunt him down.
 * The level is a navmesh, and the squad walks the guards. Give a file name to record the game. */

#include "check.h"

enum { FRAMES_A_SECOND = 60, MAX_GUARDS = 8, MAX_EVENTS = 8 };

static const char ROLES[] = "doors = [{ name = 'vault', at = ['12 m', '3 m'], to = ['12 m', '5 m'] }]";

/* A hall, a doorway and a vault, as baked for an agent of radius 0.5 m. */
static const PosseVec2 VERTICES[] = {
    {0.5f, 0.5f},  {11.4f, 0.5f}, {11.4f, 7.5f}, {0.5f, 7.5f},  {11.4f, 3.5f}, {12.6f, 3.5f},
    {12.6f, 4.5f}, {11.4f, 4.5f}, {12.6f, 0.5f}, {19.5f, 0.5f}, {19.5f, 7.5f}, {12.6f, 7.5f},
};
static const uint32_t INDICES[] = {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7, 8, 9, 10, 8, 10, 11};

/* The thief walks through the door, and waits in a corner of the vault. */
static PosseVec2 thief_at(float seconds) {
    PosseVec2 at = {10.0f + 2.0f * seconds, 4.0f};
    if (at.x > 14.0f) {
        at.y = at.x < 17.0f ? at.x - 10.0f : 7.0f;
        at.x = 14.0f;
    }
    return at;
}

static PosseSquad make_squad(void) {
    PosseLevel level;
    PosseSquad squad;
    CHECK(posse_level_from_navmesh(VERTICES, 12, INDICES, 18, 0.5f, POSSE_DEFAULT_CELL, &level));
    CHECK(posse_squad_new(level, ROLES, &squad));
    CHECK(posse_level_free(level));
    return squad;
}

static void spawn(PosseSquad squad, const char *name) {
    static const PosseVec2 patrol[] = {{2.0f, 7.0f}, {9.0f, 7.0f}, {9.0f, 1.0f}};
    const PossePose gate = {{1.0f, 1.0f}, {0.0f, 1.0f}};
    PosseGuard guard;
    CHECK(posse_spawn(squad, name, NULL, gate, patrol, 3, &guard));
}

static PosseSquad save_and_load(PosseSquad squad) {
    const uint8_t *bytes;
    size_t size;
    PosseSquad loaded;
    CHECK(posse_save(squad, &bytes, &size));
    CHECK(posse_load(bytes, size, &loaded));
    CHECK(posse_squad_free(squad));
    return loaded;
}

/* An engine would draw each guard at `orders.pose`. Returns whether one has caught the thief. */
static bool show(PosseSquad squad, float seconds) {
    PosseGuard guards[MAX_GUARDS];
    PosseEvent events[MAX_EVENTS];
    size_t count;
    bool is_caught = false;
    CHECK(posse_guards(squad, guards, MAX_GUARDS, &count));
    for (size_t i = 0; i < count && i < MAX_GUARDS; i++) {
        PosseOrders orders;
        const char *name;
        CHECK(posse_orders(squad, guards[i], &orders));
        CHECK(posse_guard_name(squad, guards[i], &name));
        if (orders.bark) printf("%5.1f s  %s: %s\n", seconds, name, orders.bark);
        is_caught |= orders.is_touching;
    }
    CHECK(posse_events(squad, events, MAX_EVENTS, &count));
    for (size_t i = 0; i < count && i < MAX_EVENTS; i++) {
        if (events[i].kind == POSSE_EVENT_KIND_SWITCHED) {
            printf("%5.1f s  %s %s\n", seconds, events[i].name, events[i].is_on ? "opens" : "closes");
        }
    }
    return is_caught;
}

int main(int argc, char **argv) {
    PosseSquad squad = make_squad();
    bool is_caught = false;
    spawn(squad, "ada");
    for (int frame = 1; frame < 180 * FRAMES_A_SECOND && !is_caught; frame++) {
        float seconds = (float)frame / FRAMES_A_SECOND;
        if (frame == 30) CHECK(posse_switch(squad, "vault", true, POSSE_CAUSE_INTRUDER));
        if (frame == 90) {
            squad = save_and_load(squad);
            if (argc > 1) CHECK(posse_start_recording(squad, argv[1]));
        }
        if (frame == 180) spawn(squad, "bob");
        CHECK(posse_place_intruder(squad, 0, thief_at(seconds)));
        CHECK(posse_update(squad, 1.0 / FRAMES_A_SECOND));
        is_caught = show(squad, seconds);
    }
    CHECK(posse_squad_free(squad));
    puts(is_caught ? "the thief is caught" : "the thief got away");
    return is_caught ? EXIT_SUCCESS : EXIT_FAILURE;
}
