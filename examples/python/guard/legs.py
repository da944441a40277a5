"""Path following: to a goal, and around a route."""

import math

from guard.terrain import Cell, Place, Terrain, cell_of

ARRIVED = 0.05


class Legs:
    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._planned: tuple[Cell, int] | None = None
        self._way: list[Place] | None = None

    def towards(self, here: Place, goal: Place) -> Place | None:
        """The point to walk straight towards, or None if the guard has arrived or no path exists."""
        plan = cell_of(goal), self._terrain.revision
        if plan != self._planned or (self._way and math.dist(here, self._way[0]) > 2):
            self._planned, self._way = plan, self._terrain.path(here, goal)
        if self._way is None:
            return None
        self._way[-1] = goal
        if len(self._way) > 1 and math.dist(here, self._way[0]) < ARRIVED:
            self._way.pop(0)
        return self._way[0] if math.dist(here, self._way[0]) >= ARRIVED else None


class Patrol:
    """A closed route, joined at the nearest waypoint."""

    def __init__(self, terrain: Terrain, route: list[Place], here: Place) -> None:
        self.route = route
        self._legs = Legs(terrain)
        self._next = min(range(len(route)), key=lambda i: math.dist(here, route[i]))

    def step(self, here: Place) -> Place | None:
        # A waypoint behind a closed door is skipped, like one that the guard has reached.
        for _ in self.route:
            if point := self._legs.towards(here, self.route[self._next]):
                return point
            self._next = (self._next + 1) % len(self.route)
        return None
