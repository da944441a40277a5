/* The script of bindings/squad/examples/session.rs. Usage: session FPS LEVEL_TEXT ROLES_TEXT */

#include <inttypes.h>
#include <string.h>

#include "../examples/check.h"

enum { MAX_GUARDS = 8, MAX_CORNERS = 256 };

static const double THIEF_ROUTE[][2] = {{27.5, 1.5}, {16.5, 1.5}, {16.5, 4.5}, {6.5, 4.5}, {6.5, 9.5}, {26.5, 9.5}};
static const double CY_ROUTE[][2] = {{27.5, 10.5}, {17.5, 10.5}};

static PosseVec2 along(const double route[][2], int count, double now) {
    int leg = (int)(now / 8.0);
    const double *from = route[leg % count];
    const double *to = route[(leg + 1) % count];
    double share = now / 8.0 - leg;
    return (PosseVec2){(float)(from[0] + (to[0] - from[0]) * share), (float)(from[1] + (to[1] - from[1]) * share)};
}

static PossePose cy_at(double now) { return (PossePose){along(CY_ROUTE, 2, now), {-1.0f, 0.0f}}; }

static PosseGuard find(PosseSquad squad, const char *name) {
    PosseGuard guard;
    CHECK(posse_find_guard(squad, name, &guard));
    return guard;
}

static void print_bits(PosseVec2 point) {
    uint32_t bits[2];
    memcpy(bits, &point, sizeof bits);
    printf(" %08" PRIx32 ",%08" PRIx32, bits[0], bits[1]);
}

static void print_orders(PosseSquad squad, PosseGuard guard) {
    PosseOrders orders;
    PosseVec2 path[MAX_CORNERS];
    const char *name;
    size_t corners;
    CHECK(posse_orders(squad, guard, &orders));
    CHECK(posse_guard_name(squad, guard, &name));
    CHECK(posse_path(squad, guard, path, MAX_CORNERS, &corners));
    printf("%" PRIu64 " %s %d %d %s %d%d%d", orders.tick, name, orders.alert, orders.gait, orders.bark ? orders.bark : "-",
           orders.is_down, orders.is_radioing, orders.is_touching);
    print_bits((PosseVec2){orders.speed, orders.awareness});
    print_bits(orders.look_at);
    if (orders.has_destination) print_bits(orders.destination);
    for (size_t i = 0; i < corners && i < MAX_CORNERS; i++) print_bits(path[i]);
    putchar('\n');
}

/* Returns the squad, which a save replaces. */
static PosseSquad play_events(PosseSquad squad, double start, double end) {
#define IS_DUE(time) (start < (time) && (time) <= end)
    if (IS_DUE(3.0)) CHECK(posse_noise(squad, (PosseVec2){10.5f, 9.5f}, POSSE_STONE));
    if (IS_DUE(12.0)) {
        const PosseVec2 route[] = {{25.5f, 6.5f}, {21.5f, 5.5f}};
        PosseGuard di;
        CHECK(posse_spawn(squad, "di", "sentry", (PossePose){route[0], {0.0f, -1.0f}}, route, 2, &di));
    }
    if (IS_DUE(17.0)) CHECK(posse_switch(squad, "vault", true, POSSE_CAUSE_INTRUDER));
    if (IS_DUE(30.0)) CHECK(posse_knock_out(squad, find(squad, "bob")));
    if (IS_DUE(35.0)) {
        const uint8_t *bytes;
        size_t size;
        PosseSquad saved = squad;
        CHECK(posse_save(saved, &bytes, &size));
        CHECK(posse_load(bytes, size, &squad));
        CHECK(posse_squad_free(saved));
    }
    if (IS_DUE(45.0)) CHECK(posse_despawn(squad, find(squad, "di")));
    return squad;
}

int main(int argc, char **argv) {
    if (argc != 4) return EXIT_FAILURE;
    int fps = atoi(argv[1]);
    PosseLevel level;
    PosseSquad squad;
    PosseGuard cy;
    CHECK(posse_level_from_text(argv[2], 1.0f, &level));
    CHECK(posse_squad_new(level, argv[3], &squad));
    CHECK(posse_level_free(level));
    CHECK(posse_spawn(squad, "cy", NULL, cy_at(0.0), NULL, 0, &cy));
    CHECK(posse_place(squad, cy, cy_at(0.0)));
    CHECK(posse_place_intruder(squad, 0, along(THIEF_ROUTE, 6, 0.0)));
    uint64_t printed = 0;
    uint32_t dice = 1;
    for (double now = 0.0; now < 60.0;) {
        dice = dice * 1664525u + 1013904223u;
        double seconds = fps == 0 ? (2 + (dice >> 16) % 39) / 1000.0 : 1.0 / fps;
        squad = play_events(squad, now, now + seconds);
        now += seconds;
        CHECK(posse_report_sight(squad, cy, 0, now >= 8.0 && now < 10.0 ? POSSE_SIGHT_EXPOSED : POSSE_SIGHT_HIDDEN, 0.5f));
        CHECK(posse_place(squad, cy, cy_at(now)));
        CHECK(posse_place_intruder(squad, 0, along(THIEF_ROUTE, 6, now)));
        CHECK(posse_update(squad, seconds));

        PosseOrders orders;
        CHECK(posse_orders(squad, cy, &orders));
        if (orders.tick > printed) {
            PosseGuard guards[MAX_GUARDS];
            size_t count;
            printed = orders.tick;
            CHECK(posse_guards(squad, guards, MAX_GUARDS, &count));
            for (size_t i = 0; i < count; i++) print_orders(squad, guards[i]);
        }
    }
    CHECK(posse_squad_free(squad));
    return EXIT_SUCCESS;
}
