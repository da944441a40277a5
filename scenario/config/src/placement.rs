//! Checks the positions that a scenario gives, and samples those that are missing or do not fit the map.
//!
//! Each owner (a guard, a route and so on) has its own named random stream, so that adding one does not move the others.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use posse_common::ability::{Abilities, Ability};
use posse_common::geometry::{Cell, Point};
use posse_common::grid::{Access, FixtureKind, Grid, MapView};
use posse_common::random::{Seed, Stream};
use posse_common::settings::Leash;
use posse_common::spec::{Invalid, Params, parse};
use posse_common::units::Metres;
use posse_common::waypoint::{Stop, Waypoint};
use posse_scene::GuardSetup;
use serde_json::Value;

/// The approximate radius of a resampled route, as a path length from a random centre.
const ROUTE_RADIUS: Metres = Metres(24.0);

/// Chooses the positions of a scenario's guards, targets, objects and routes.
pub(crate) struct Placer<'a> {
    /// The ground of a guard who has every key.
    pub(crate) grid: &'a Grid,
    pub(crate) map: &'a MapView,
    seed: Seed,
    /// Whether the map replaces the scenario's own. If so, a position that does not fit is resampled and is no error.
    foreign_map: bool,
    /// The points of a foreign map's markers, which fit even outside `area`.
    drawn: &'a [Point],
    /// The cells of one connected area, from which every position is sampled.
    area: Vec<Cell>,
    /// The owners of the given positions that did not fit.
    moved: RefCell<BTreeSet<String>>,
}

impl<'a> Placer<'a> {
    /// Creates a placer that samples from the connected area around `anchor`, or else from the largest area. `foreign`
    /// holds the points of the map's markers if the map replaces the scenario's own.
    pub(crate) fn new(
        (map, grid): (&'a MapView, &'a Grid),
        seed: Seed,
        foreign: Option<&'a [Point]>,
        anchor: Option<Point>,
    ) -> Self {
        // Nobody is placed at random behind a locked door.
        let unlocked = map.ground(&Access::of_guard(&Abilities::to([Ability::Open])));
        let sectors = unlocked.sectors();
        let area = match anchor.and_then(|anchor| unlocked.sector_at(anchor.cell())) {
            Some(sector) => sectors.area_cells(sectors.area(sector)),
            None => sectors.largest_area(),
        };
        Self {
            grid,
            map,
            seed,
            foreign_map: foreign.is_some(),
            drawn: foreign.unwrap_or_default(),
            area,
            moved: RefCell::default(),
        }
    }

    /// Takes the list of owners whose positions were resampled, and describes it. Returns `None` if the list is empty.
    pub(crate) fn describe_moved(&self) -> Option<String> {
        let owners = self.moved.take();
        if owners.is_empty() {
            return None;
        }
        let owners: Vec<&str> = owners.iter().map(String::as_str).collect();
        Some(format!(
            "the positions of these, which do not fit and are drawn from the seed instead: {}",
            owners.join(", ")
        ))
    }

    pub(crate) fn area(&self) -> &[Cell] {
        &self.area
    }

    /// Returns the given position if it fits, or else one sampled from the stream of `owner`. On the scenario's own map,
    /// a given position that does not fit is an error.
    pub(crate) fn place(&self, given: Option<Point>, owner: &str) -> Result<Point, Invalid> {
        match given {
            Some(point) if self.fits(point) => Ok(point),
            Some(point) if !self.foreign_map => {
                match self.grid.fixture_at(point.cell()).map(|id| &self.grid.fixtures()[id]) {
                    Some(fixture) => {
                        Err(Invalid::new(format!("{point} is in `{}`, where no guard can go", fixture.name)))
                    }
                    None => self.grid.check_walkable(point).map(|()| point),
                }
            }
            _ => {
                if given.is_some() {
                    self.moved.borrow_mut().insert(owner.to_owned());
                }
                Ok(self.sample_cell(&mut self.stream("spawn", owner)).centre())
            }
        }
    }

    /// Like [`Placer::place`], for a target, which may also be in a vent or a locker.
    pub(crate) fn place_target(&self, given: Point, owner: &str) -> Result<Point, Invalid> {
        if !self.foreign_map && self.map.grid().is_walkable(given.cell()) {
            Ok(given)
        } else {
            self.place(Some(given), owner)
        }
    }

    /// Like [`Placer::place`], but a position that does not fit moves to a waypoint of one of the guards' routes. On a
    /// large map the guards would otherwise never meet the intruder who heads for that position.
    pub(crate) fn place_guarded(
        &self,
        given: Point,
        owner: &str,
        guards: &[GuardSetup],
    ) -> Result<Point, Invalid> {
        let layers = guards.iter().flat_map(|guard| &guard.kit.layers);
        let routes = layers.filter_map(|layer| layer.behavior.params.get("route")).map(Waypoint::positions);
        let waypoints: Vec<Point> =
            routes.flatten().filter(|point| self.grid.connects(self.area[0], point.cell())).collect();
        match self.stream("spawn", owner).choose(&waypoints) {
            Some(&waypoint) if self.foreign_map && !self.fits(given) => {
                self.moved.borrow_mut().insert(owner.to_owned());
                Ok(waypoint)
            }
            _ => self.place_target(given, owner),
        }
    }

    /// Checks that a leash is tied on the map. On a foreign map, one that is not is tied to its guard's duties instead.
    pub(crate) fn refit_leash(&self, leash: &mut Leash, owner: &str) -> Result<(), Invalid> {
        let Some(at) = leash.at else { return Ok(()) };
        // A box may overhang the map, as long as one corner is on it.
        let checked = self.grid.check_inside(at).or_else(|bad| self.grid.check_inside(leash.to.ok_or(bad)?));
        if checked.is_err() && self.foreign_map {
            self.moved.borrow_mut().insert(format!("leash/{owner}"));
            leash.at = None;
            leash.to = None;
            return Ok(());
        }
        checked.map_err(|bad| bad.under("at"))
    }

    /// Samples a heading for `owner`, in whole degrees from 0 to 359.
    pub(crate) fn heading(&self, owner: &str) -> f32 {
        (self.stream("heading", owner).uniform() * 360.0).floor()
    }

    /// On a foreign map, resamples a layer's post or route if any of its points does not fit. Recurses into groups.
    pub(crate) fn refit(&self, layer: &mut Params, owner: &str) {
        if !self.foreign_map {
            return;
        }
        for (key, value) in layer.iter_mut() {
            match (key.as_str(), value) {
                ("route", route) => self.refit_route(route, owner),
                ("at", post) => {
                    if let Ok(given) = parse(post.clone())
                        && let Ok(point) = self.place(Some(given), &format!("post/{owner}"))
                    {
                        *post = serde_json::json!(point);
                    }
                }
                ("layers", Value::Array(members)) => {
                    for (index, member) in members.iter_mut().filter_map(Value::as_object_mut).enumerate() {
                        self.refit(member, &format!("{owner}/{index}"));
                    }
                }
                _ => {}
            }
        }
    }

    fn refit_route(&self, route: &mut Value, owner: &str) {
        let Ok(waypoints) = parse::<Vec<Waypoint>>(route.clone()) else { return };
        if waypoints.iter().all(|Waypoint(stop)| self.fits(stop.at)) {
            return;
        }
        self.moved.borrow_mut().insert(format!("route/{owner}"));
        let mut stream = self.stream("route", owner);
        let sectors = self.grid.sectors();
        let start: Vec<_> = self.grid.sector_at(self.sample_cell(&mut stream)).into_iter().collect();
        let radius = self.grid.scale().cells(ROUTE_RADIUS);
        let near = sectors.nearest_first(&start).take_while(|&(_, distance)| distance <= radius);
        let cells: Vec<Cell> = near.flat_map(|(sector, _)| sectors.cells(sector)).copied().collect();
        let resample =
            |Waypoint(stop)| Waypoint(Stop { at: cells[stream.below(cells.len())].centre(), ..stop });
        let resampled: Vec<Waypoint> = waypoints.into_iter().map(resample).collect();
        *route = serde_json::json!(resampled);
    }

    /// Whether `point` is usable: walkable on the scenario's own map, and in `area` or drawn on a foreign map.
    fn fits(&self, point: Point) -> bool {
        if self.foreign_map {
            self.grid.connects(self.area[0], point.cell()) || self.drawn.contains(&point)
        } else {
            self.grid.is_walkable(point.cell())
        }
    }

    fn sample_cell(&self, stream: &mut Stream) -> Cell {
        self.area[stream.below(self.area.len())]
    }

    fn stream(&self, purpose: &str, owner: &str) -> Stream {
        self.seed.stream(&format!("{purpose}/{owner}"))
    }
}

/// The ground of a guard who can open every door.
pub(crate) fn guards_ground(map: &MapView) -> Arc<Grid> {
    let mut abilities = Abilities::to([Ability::Open]);
    for fixture in map.grid().fixtures() {
        if let FixtureKind::Door { key: Some(key), .. } = &fixture.kind {
            abilities.items.insert(key.clone());
        }
    }
    map.ground(&Access::of_guard(&abilities))
}
